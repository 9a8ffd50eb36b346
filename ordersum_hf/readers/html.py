"""What a browser shows of some HTML, as blocks."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..text.blocks import Block, Kind
from ..text.layout import ENDS_SENTENCE, leads_on
from ..text.words import count_words, squeeze
from ..text.wrapping import unwrap
from .visible import Opening, Visible

_INLINE = frozenset(
    """a abbr acronym b bdi bdo big br cite code data dfn em font i img ins kbd label mark nobr q ruby samp small span
    strong sub sup time tt u var wbr rb o:p""".split()
)
# Any other tag is inline inside a paragraph, and a block outside one.
_BLOCKS = frozenset(
    """address article aside blockquote caption center dd details div dl dt fieldset figcaption figure footer form h1
    h2 h3 h4 h5 h6 header hr li main nav ol p pre section summary table tbody td tfoot th thead tr ul""".split()
)
_PARAGRAPHS = frozenset("p li dd dt td th pre h1 h2 h3 h4 h5 h6".split())
# By tag, role or class. A page's wrapper often has a class such as "has-sidebar", so classes match whole.
_KINDS = {
    Kind.CODE: "pre",
    Kind.CAPTION: "figcaption caption wp-caption-text thumbcaption image-caption MsoCaption",
    Kind.REFERENCE: "references reflist footnotes footnote endnotes endnote rearnotes bibliography ref-list "
    "doc-endnotes doc-bibliography doc-footnote noteref doc-noteref MsoFootnoteText MsoFootnoteReference",
    Kind.QUOTED: "yahoo_quoted",
    Kind.FURNITURE: "nav footer aside dialog address navigation contentinfo banner complementary toc hatnote "
    "cookie-banner cookie-notice sidebar breadcrumbs advertisement pagebreak doc-pagebreak copyright-page "
    "mw-editsection headerlink sr-only visually-hidden gmail_signature moz-signature moz-cite-prefix",
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}
_NOTE_ID = re.compile(r"(?:(?:sd)?(?:footnote|endnote)|cite_note|fn|ftn)[-:_]?\d")
_TIMED = re.compile(r".{0,40}\d:\d\d\W?")
_HEADING = re.compile(r"h([1-6])")
# A cell with this many words that ends as a sentence is part of a page's layout, not of a table of data.
_PARAGRAPH_WORDS = 25
_WIDEST_SPAN = 50


class Found(NamedTuple):
    block: Block
    position: int
    """The same for blocks inside elements of the same tags and classes."""
    deepest: int
    """The greatest depth of nesting so far."""


@dataclass(frozen=True)
class _Context:
    tag: str = ""
    kind: Kind | None = None
    """What an element around says that everything in it is."""
    own: Kind = Kind.PROSE
    level: int = 0
    items: int = 0
    page: int = 0
    is_unseen: bool = False
    in_link: bool = False
    in_paragraph: bool = False
    in_reply: bool = False
    position: int = 0
    label: str = ""
    breaks: bool = True


@dataclass
class _Row:
    cells: list[list[Found]] = field(default_factory=list)
    is_header: bool = True
    spanned: int = 0


@dataclass
class _Table:
    first: int
    """The number of its first block."""
    is_layout: bool
    rows: list[_Row] = field(default_factory=list)
    covered: dict[int, int] = field(default_factory=dict)
    """For each column, the last row that a cell from above reaches."""

    def add_cell(self, opening: Opening, in_head: bool) -> None:
        """A place that another cell covers is an empty cell, so that the rest stay below their headers."""
        self.rows = self.rows or [_Row()]
        row = self.rows[-1]
        row.cells += [[] for _ in range(row.spanned)]
        while self.covered.get(len(row.cells), 0) >= len(self.rows):
            row.cells.append([])
        spans = opening.attributes if len(row.cells) < _WIDEST_SPAN else {}
        width, height = (_span(spans.get(name, "")) for name in ("colspan", "rowspan"))
        self.covered |= dict.fromkeys(range(len(row.cells), len(row.cells) + width), len(self.rows) + height - 1)
        row.cells.append([])
        row.spanned, row.is_header = width - 1, row.is_header and (in_head or opening.tag == "th")

    def as_rows(self, paragraph_words: int) -> list[Found] | None:
        """None for a table that only lays out a page."""
        blocks = [found.block for row in self.rows for cell in row.cells for found in cell]
        if self.is_layout or not any(len(row.cells) > 1 for row in self.rows):
            return None
        if not any(block.kind in (Kind.PROSE, Kind.ITEM) for block in blocks) or any(
            block.level or block.kind == Kind.TABLE or _is_paragraph(block, paragraph_words) for block in blocks
        ):
            return None
        rows: list[Found] = []
        for row in self.rows:
            if first := next((found for cell in row.cells for found in cell), None):
                text = " | ".join(squeeze(" ".join(found.block.text for found in cell)) for cell in row.cells)
                is_header = not rows or (row.is_header and rows[-1].block.is_header)
                block = Block(Kind.TABLE, text.strip(), places=first.block.places, is_header=is_header)
                rows.append(first._replace(block=block))
        return rows


def _span(value: str) -> int:
    return min(max(int(value), 1), _WIDEST_SPAN) if value.isdecimal() and len(value) < 9 else 1


def _is_paragraph(block: Block, words: int) -> bool:
    return block.kind != Kind.CODE and count_words(block.text) >= words and bool(ENDS_SENTENCE.match(block.text))


def html_blocks(page: Visible, paragraph_words: int = _PARAGRAPH_WORDS) -> list[Found]:
    gatherer = _Gatherer(paragraph_words)
    for event in page.events:
        if event is None:
            gatherer.end()
        elif isinstance(event, str):
            gatherer.data(event)
        else:
            gatherer.start(event)
    return gatherer.found


class _Gatherer:
    def __init__(self, paragraph_words: int) -> None:
        self.paragraph_words = paragraph_words
        self.found: list[Found] = []
        self.stack = [_Context()]
        self.pieces: list[str] = []
        self.linked = self.deepest = 0
        self.after_break = False
        self.tables: list[_Table] = []

    def start(self, opening: Opening) -> None:
        (tag, attributes, display), outer = opening, self.stack[-1]
        classes = attributes.get("class", "").split() if tag not in ("html", "body") else []
        names = (*attributes.get("epub:type", "").split(), tag, attributes.get("role", ""), *classes)
        named = next(filter(None, map(_KIND_OF.get, names)), None)
        if tag in ("li", "div") and _NOTE_ID.match(attributes.get("id", "")):
            named = Kind.REFERENCE
        if tag == "div" and attributes.get("title") in ("header", "footer"):  # As LibreOffice writes a page's.
            named = Kind.FURNITURE
        in_reply = outer.in_reply or "gmail_quote" in classes
        if tag == "blockquote" and (in_reply or attributes.get("type") == "cite"):
            named = Kind.QUOTED
        is_inline = tag in _INLINE or (outer.in_paragraph and tag not in _BLOCKS)
        if outer.is_unseen or (is_inline and display != "block") or (tag, display) == ("div", "inline"):
            is_unseen = outer.is_unseen or named in (Kind.FURNITURE, Kind.REFERENCE)
            is_link = tag == "a" and "href" in attributes
            context = replace(outer, is_unseen=is_unseen, in_link=outer.in_link or is_link, breaks=False)
            if tag == "br":
                self._line_break()
        else:
            self._finish()
            self._enter_table(opening)
            context = self._block_context(opening, named, " ".join(classes[:1]) or attributes.get("id", ""), in_reply)
        self.stack.append(context)
        self.deepest = max(self.deepest, len(self.stack))

    def _enter_table(self, opening: Opening) -> None:
        if opening.tag == "table":
            self.tables.append(_Table(len(self.found), opening.attributes.get("role") in ("presentation", "none")))
        elif self.tables and opening.tag == "tr":
            self.tables[-1].rows.append(_Row())
        elif self.tables and opening.tag in ("td", "th"):
            self.tables[-1].add_cell(opening, any(outer.tag == "thead" for outer in self.stack[-2:]))

    def _block_context(self, opening: Opening, named: Kind | None, label: str, in_reply: bool) -> _Context:
        tag, outer = opening.tag, self.stack[-1]
        own, level = outer.own, 0
        if heading := _HEADING.fullmatch(tag):
            own, level = Kind.HEADING, int(heading[1])
        elif tag in ("li", "dd"):
            own = Kind.ITEM
        elif own == Kind.HEADING:  # A heading that was never closed must not swallow the page.
            own, level = (own, outer.level) if tag == "div" or tag in _INLINE else (Kind.PROSE, 0)
        label, page = label.rstrip("0123456789") or outer.label, opening.attributes.get("data-page", "")
        return replace(
            outer,
            tag=tag,
            kind=outer.kind or named,
            own=own,
            level=level,
            items=outer.items + (tag == "li"),
            page=int(page[:9]) if page.isdecimal() else outer.page,
            in_link=outer.in_link or (tag == "a" and "href" in opening.attributes),
            in_paragraph=tag in _PARAGRAPHS,
            in_reply=in_reply,
            position=outer.position if label == outer.label else hash((outer.position, label)),
            label=label,
            breaks=True,
        )

    def end(self) -> None:
        context = self.stack[-1]
        if context.breaks:
            self._finish()
            if context.tag == "table":
                self._close_table(self.tables.pop())
        self.stack.pop()

    def _close_table(self, table: _Table) -> None:
        if rows := table.as_rows(self.paragraph_words):
            in_cells = {id(found) for row in table.rows for cell in row.cells for found in cell}
            self.found[table.first :] = [one for one in self.found[table.first :] if id(one) not in in_cells] + rows
        if self.tables and len(self.found) > table.first:
            self.tables[-1].is_layout = True

    def data(self, text: str) -> None:
        context = self.stack[-1]
        if context.is_unseen:
            return
        if self.after_break and text.strip():
            if self._has_ended(text.lstrip()):
                self._finish()
            self.after_break = False
        self.pieces.append(text)
        self.linked += len(text.strip()) * context.in_link

    def _line_break(self) -> None:
        if self.stack[-1].kind == Kind.CODE:
            self.pieces.append("\n")
            return
        if self.after_break:
            self._finish()
        self.after_break = True
        self.pieces.append(" ")

    def _has_ended(self, following: str) -> bool:
        """Whether the line before a `<br>` is more than wrapped. A transcript's time stands above its words."""
        line = "".join(self.pieces[-8:])[-200:].rstrip()
        return bool(_TIMED.fullmatch(line)) or not (following[0].islower() or (len(line) > 55 and leads_on(line)))

    def _finish(self) -> None:
        context, text = self.stack[-1], "".join(self.pieces)
        kind = context.kind or context.own
        if text := text.rstrip().lstrip("\r\n") if kind == Kind.CODE else unwrap(text.replace("\n", " ")):
            if kind in (Kind.PROSE, Kind.ITEM) and self.linked > 0.8 * len(text) and not text.endswith("."):
                kind = Kind.FURNITURE
            block = Block(kind, text, level=context.level if kind == Kind.HEADING else 0)
            block.depth, block.places = max(context.items - 1, 0), [(0, context.page)] * bool(context.page)
            self.found.append(Found(block, context.position, self.deepest))
            if self.tables and self.tables[-1].rows and self.tables[-1].rows[-1].cells:
                self.tables[-1].rows[-1].cells[-1].append(self.found[-1])
        self.pieces, self.linked, self.after_break = [], 0, False
