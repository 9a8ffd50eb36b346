"""HTML to blocks. It follows the parser's events and builds no tree, so no depth of nesting loses text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..text.blocks import Block, Kind
from ..text.layout import ENDS_SENTENCE, leads_on
from ..text.words import count_words
from ..text.wrapping import unwrap
from .errors import needs_extra
from .notes import raised

try:
    from lxml import etree
except ImportError as error:
    raise needs_extra("html", error) from None

_INLINE = frozenset(
    """a abbr b bdi bdo big cite code data del dfn em font i img ins kbd label mark math nobr q ruby s samp small span
    strike strong sub sup time tt u var wbr mi mn mo mrow msub msup mfrac semantics rb o:p""".split()
)
_UNSEEN = frozenset(
    "head script style noscript template svg iframe object select button textarea rt rp annotation".split()
)
# By tag, role or class. A page's wrapper often has a class such as "has-sidebar", so classes match whole.
_KINDS = {
    Kind.CODE: "pre",
    Kind.CAPTION: "figcaption caption wp-caption-text thumbcaption image-caption",
    Kind.REFERENCE: "references reflist footnotes footnote bibliography ref-list doc-endnotes doc-bibliography "
    "doc-footnote",
    Kind.QUOTED: "gmail_quote yahoo_quoted",
    Kind.FURNITURE: "nav footer aside dialog address navigation contentinfo banner complementary toc navbox hatnote "
    "cookie-banner cookie-notice sidebar breadcrumbs advertisement "
    "infobox mw-editsection headerlink sr-only visually-hidden gmail_signature moz-signature moz-cite-prefix",
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}
_HIDDEN = re.compile(r"display\s*:\s*none")
_NOTE_ID = re.compile(r"(?:footnote|endnote|cite_note|fn)[-:_]?\d")
_HEADING = re.compile(r"h([1-6])")
# A cell with this many words that ends as a sentence is part of a page's layout, not of a table of data.
_PARAGRAPH_WORDS = 25


class Found(NamedTuple):
    block: Block
    position: int
    """The same for blocks inside elements of the same tags and classes."""
    deepest: int
    """The greatest depth of nesting so far."""


@dataclass(frozen=True)
class _Context:
    kind: Kind | None = None
    """What an element around says that everything in it is."""
    own: Kind = Kind.PROSE
    level: int = 0
    is_unseen: bool = False
    in_link: bool = False
    position: int = 0
    label: str = ""
    breaks: bool = True


@dataclass
class _Table:
    blocks: list[Block] = field(default_factory=list)
    has_columns: bool = False
    cells_in_row: int = 0

    def close(self) -> None:
        cells = [block for block in self.blocks if block.kind in (Kind.PROSE, Kind.ITEM)]
        has_paragraph = any(
            count_words(cell.text) >= _PARAGRAPH_WORDS and ENDS_SENTENCE.match(cell.text) for cell in cells
        )
        if self.has_columns and not has_paragraph and not any(block.level for block in self.blocks):
            for cell in cells:
                cell.kind = Kind.TABLE


def html_blocks(html: str) -> list[Found]:
    parser = etree.HTMLParser(target=_Gatherer(), huge_tree=True, encoding="utf-8")
    return etree.fromstring(html.encode(errors="replace") or b" ", parser)


class _Gatherer:
    def __init__(self) -> None:
        self.found: list[Found] = []
        self.stack = [_Context()]
        self.pieces: list[str] = []
        self.linked = self.deepest = 0
        self.superscript: int | None = None
        self.after_break = False
        self.tables: list[_Table] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        outer = self.stack[-1]
        classes = attributes.get("class", "").split() if tag not in ("html", "body") else []
        named = next(filter(None, map(_KIND_OF.get, (tag, attributes.get("role", ""), *classes))), None)
        if tag == "li" and _NOTE_ID.match(attributes.get("id", "")):
            named = Kind.REFERENCE
        if tag == "blockquote" and attributes.get("type") == "cite":
            named = Kind.QUOTED
        is_hidden = tag in _UNSEEN or "hidden" in attributes or _HIDDEN.search(attributes.get("style", ""))
        context = replace(outer, is_unseen=outer.is_unseen or (bool(is_hidden) and tag not in ("html", "body")))
        if tag in _INLINE or tag == "br" or context.is_unseen:
            is_unseen = context.is_unseen or named in (Kind.FURNITURE, Kind.REFERENCE)
            is_link = tag == "a" and "href" in attributes
            context = replace(context, is_unseen=is_unseen, in_link=outer.in_link or is_link, breaks=False)
            if tag == "br":
                self._line_break()
            elif tag == "sup" and self.superscript is None:
                self.superscript = len(self.pieces)
        else:
            self._finish()
            context = self._block_context(context, tag, named, " ".join(classes[:1]) or attributes.get("id", ""))
        self.stack.append(context)
        self.deepest = max(self.deepest, len(self.stack))

    def _block_context(self, context: _Context, tag: str, named: Kind | None, label: str) -> _Context:
        if tag == "table":
            self.tables.append(_Table())
        elif tag in ("tr", "td", "th") and self.tables:
            table = self.tables[-1]
            table.cells_in_row = 0 if tag == "tr" else table.cells_in_row + 1
            table.has_columns |= table.cells_in_row > 1
        own, level = context.own, 0
        if heading := _HEADING.fullmatch(tag):
            own, level = Kind.HEADING, int(heading[1])
        elif tag in ("li", "dd"):
            own = Kind.ITEM
        elif own == Kind.HEADING:  # A heading that was never closed must not swallow the page.
            own, level = (own, context.level) if tag == "div" else (Kind.PROSE, 0)
        label = label.rstrip("0123456789") or context.label
        position = context.position if label == context.label else hash((context.position, label))
        return replace(
            context, kind=context.kind or named, own=own, level=level, position=position, label=label, breaks=True
        )

    def end(self, tag: str) -> None:
        if self.stack[-1].breaks:
            self._finish()
            if tag == "table" and self.tables:
                self.tables.pop().close()
        elif tag == "sup" and self.superscript is not None:
            before, text = (
                "".join(self.pieces[max(0, self.superscript - 3) : self.superscript]),
                "".join(self.pieces[self.superscript :]),
            )
            self.pieces[self.superscript :], self.superscript = [raised(before, text)], None
        self.stack.pop()

    def data(self, text: str) -> None:
        context = self.stack[-1]
        if context.is_unseen:
            return
        if self.after_break and text.strip():
            if not text.lstrip()[0].islower() and not self._is_wrapped():
                self._finish()
            self.after_break = False
        self.pieces.append(text)
        self.linked += len(text.strip()) * context.in_link

    def close(self) -> list[Found]:
        self._finish()
        return self.found

    def _line_break(self) -> None:
        if self.after_break:
            self._finish()
        self.after_break = True
        self.pieces.append(" ")

    def _is_wrapped(self) -> bool:
        """Whether the line before a `<br>` is a long one that stops inside a sentence."""
        line = "".join(self.pieces[-8:])[-200:].rstrip()
        return len(line) > 55 and leads_on(line)

    def _finish(self) -> None:
        context, text = self.stack[-1], unwrap("".join(self.pieces).replace("\n", " "))
        if text:
            kind = context.kind or context.own
            if kind in (Kind.PROSE, Kind.ITEM) and self.linked > 0.8 * len(text) and not text.endswith("."):
                kind = Kind.FURNITURE
            block = Block(kind, text, level=context.level if kind == Kind.HEADING else 0)
            self.found.append(Found(block, context.position, self.deepest))
            if self.tables:
                self.tables[-1].blocks.append(block)
        self.pieces, self.linked, self.superscript, self.after_break = [], 0, None, False
