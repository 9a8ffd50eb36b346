"""HTML to what a browser shows of it: a stream of openings, texts and closings. No depth of nesting loses text."""

from collections.abc import Callable, Iterator, Mapping
from html import escape
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder

from .errors import Unreadable, needs_extra
from .formats import MAX_NESTING
from .formulas import from_mathml
from .hidden import ink
from .looks import Look, look_of, style_of
from .notes import raised
from .sheets import Sheets, is_for_screen

try:
    from lxml import etree
except ImportError as error:
    raise needs_extra("html", error) from None

_NOT_TEXT = frozenset(
    """head title script style noscript template svg iframe object select button textarea rt rp datalist video audio
    canvas""".split()
)
# Formulas are often drawn as a picture or a heap of spans, beside a hidden copy in MathML. The copy is the one read.
_DRAWN_FORMULAS = frozenset({"katex-html", "mjx-math"})
_FORMULA_COPIES = frozenset({"katex-mathml", "mwe-math-mathml-a11y", "mjx-assistive-mml"})
# What an article is told by. Spans are not among them, since trafilatura writes out every cell that they cover.
_NAMING = frozenset("class id role href itemprop aria-hidden".split())
_LONGEST_SUPERSCRIPT = 100


class Opening(NamedTuple):
    tag: str
    attributes: Mapping[str, str]
    display: str = ""


Event = Opening | str | None
"""None closes the last element that is open."""
Linked = Callable[[str], str | None]
"""Gives the style sheet at an address, if the same file holds it."""


class Visible(NamedTuple):
    root: Element
    events: list[Event]
    hidden: int
    """How many characters were left out."""

    def as_html(self) -> str:
        pieces, tags = [], []
        for event in self.events:
            if isinstance(event, Opening):
                tags.append(event.tag)
                kept = (f' {name}="{escape(value)}"' for name, value in event.attributes.items() if name in _NAMING)
                pieces.append(f"<{event.tag}{''.join(kept)}>")
            else:
                pieces.append(f"</{tags.pop()}>" if event is None else escape(event, quote=False))
        return "".join(pieces)


class _Builder:
    """lxml's own tree stops at a certain depth, without a word."""

    def __init__(self) -> None:
        self.builder, self.depth = TreeBuilder(), 0
        self.data = self.builder.data
        self.builder.start("document", {})  # Text after </html> comes as a second root.

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Unreadable(f"its elements are nested over {MAX_NESTING:,} deep")
        self.builder.start(tag, dict(attributes))

    def end(self, tag: str) -> None:
        self.depth -= 1
        self.builder.end(tag)

    def close(self) -> Element:
        roots = list(self.builder.end("document")) or [Element("html")]
        roots[0].extend(roots[1:])
        return roots[0]


def visible(html: str, linked: Linked = lambda address: None, shared: Sheets | None = None) -> Visible:
    parser = etree.HTMLParser(target=_Builder(), huge_tree=True, encoding="utf-8")
    root = etree.fromstring(html.encode(errors="replace") or b" ", parser)
    sheets = [
        element.text or "" if element.tag == "style" else linked(element.get("href", ""))
        for element in _shown_or_styling(root)
        if (element.tag == "style" or (element.tag == "link" and element.get("rel", "").lower() == "stylesheet"))
        and is_for_screen(element.get("media", ""))
    ]
    walk = _Walk(shared or Sheets())
    is_known = all(sheet is not None and "@import" not in sheet for sheet in set(sheets))
    page = Look() if is_known else Look(colour=None, background=None)
    walk.run(walk.sheets.apply(filter(None, sheets), root, len(html)), page)
    return Visible(root, walk.events, walk.hidden)


def _shown_or_styling(root: Element) -> Iterator[Element]:
    """In order, without what is for a browser that runs no scripts."""
    waiting = [root]
    while waiting:
        yield (element := waiting.pop())
        waiting += [] if element.tag in ("noscript", "template") else reversed(element)


class _Walk:
    def __init__(self, sheets: Sheets) -> None:
        self.sheets, self.hidden = sheets, 0
        self.events: list[Event] = []

    def run(self, root: Any, page: Look) -> None:
        # For each open element: its children to come, its look, and for a superscript where its events begin.
        stack: list[tuple[Any, Iterator[Any], Look, int | None]] = [(None, iter([root]), page, None)]
        while stack:
            parent, children, outer, superscript = stack[-1]
            if (child := next(children, None)) is None:
                stack.pop()
                if stack:
                    self.events += [] if outer.is_gone else [None]
                    if superscript is not None and len(self.events) - superscript < _LONGEST_SUPERSCRIPT:
                        self._raise(superscript)
                    self._text(parent.tail, stack[-1][2])
                continue
            element = child.etree_element
            names = {element.tag, *element.get("class", "").split()}
            if element.tag in _NOT_TEXT or names & _DRAWN_FORMULAS:
                self._text(element.tail, outer)
                continue
            style = {} if names & _FORMULA_COPIES else style_of(element.tag, element.attrib, self.sheets.of(child))
            look = look_of(element.tag, style, outer)
            if element.tag.rpartition(":")[2] == "math":
                self._text(from_mathml(element), look)
                self._text(element.tail, outer)
                continue
            is_raised = (element.tag == "sup" or style.get("vertical-align") == "super") and not look.is_gone
            stack.append((element, child.iter_children(), look, len(self.events) if is_raised else None))
            if not look.is_gone:
                self.events.append(Opening(element.tag, element.attrib, style.get("display", "")))
            self._text(element.text, look)

    def _text(self, text: str | None, look: Look) -> None:
        if text and look.hides_text:
            self.hidden += ink(text)
            self.events += [" "] * (not look.is_gone)  # It still takes up room.
        elif text:
            self.events.append(text)

    def _raise(self, start: int) -> None:
        """Put an exponent in place of a superscript's events, or nothing for a footnote's mark."""
        earlier, inside = self.events[max(0, start - 6) : start], self.events[start:]
        before, text = ("".join(one for one in events if isinstance(one, str)) for events in (earlier, inside))
        links = (one for one in (*earlier[-1:], *inside) if isinstance(one, Opening) and one.tag == "a")
        is_mark = len(text) < 30 and any("#" in link.attributes.get("href", "") for link in links)
        if len(text) < _LONGEST_SUPERSCRIPT:
            self.events[start:] = [] if is_mark else [raised(before, text)]
