"""Word, PowerPoint, OpenDocument and RTF files, through anydoc.

anydoc keeps hidden text, and drops superscripts, styles' names and slides' numbers. So each format has a module that
first takes out the one and marks the others.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from typing import Any

from ..text.blocks import Document
from ..text.layout import BULLETS
from .errors import Unreadable, damaged, needs_extra, notice_hidden

try:
    import anydoc
except ImportError as error:
    raise needs_extra("office", error) from None

from .converted import read_converted
from .formats import MAX_CELLS
from .formulas import from_tex
from .marks import CLOSE, MARK, OPEN, mark
from .open_document import clean_open_document
from .rtf import clean_rtf
from .slides import clean_slides
from .word import clean_word

_FORMATS = {
    "docx": ("a Word file", clean_word),
    "pptx": ("a PowerPoint file", clean_slides),
    "odt": ("an OpenDocument text", clean_open_document),
    "rtf": ("RTF", clean_rtf),
}
_TAGS = {f"h{level}": f"h{level}" for level in range(1, 7)} | {"pre": "pre", "li": "dd", "inner": "dd"}
_TYPED_BULLET = re.compile(rf"((?:{OPEN}\w*{CLOSE})*)\s*[{BULLETS}]\s")
_CLASSES = ("caption", "bibliography", "toc")


def read_office(data: bytes, kind: str) -> Document:
    name, clean = _FORMATS[kind]
    with damaged(name):
        cleaned = clean(data)
        try:
            html = _Writer().html(anydoc.to_document(cleaned.data, kind).blocks)  # type: ignore[arg-type]
        except anydoc.EncryptedError:
            raise Unreadable("it has a password; save it without one") from None
    notice_hidden(cleaned.hidden)
    # Each line of code is a paragraph of its own.
    document = read_converted(re.sub("</pre><pre[^>]*>", "\n", html), *cleaned.stated)
    return replace(document, place=document.place or "page") if kind == "pptx" else document


class _Writer:
    def __init__(self) -> None:
        self.cells = 0

    def html(self, blocks: list[Any]) -> str:
        return "".join(map(self._block, blocks))

    def _block(self, block: Any) -> str:
        match block.kind:
            case "heading" | "paragraph":
                return _element(f"h{min(block.level, 6)}" if block.level else "p", "".join(_inlines(block.content)))
            case "code_block" | "math":
                return _element("pre", escape(from_tex(block.text) if block.kind == "math" else block.text))
            case "block_quote":
                return self.html(block.blocks)
            case "list":
                return f"<ul>{''.join(f'<li>{self.html(item.blocks)}</li>' for item in block.list.items)}</ul>"
        return "".join(self._table(block.table)) if block.kind == "table" else ""

    def _table(self, table: Any) -> Iterator[str]:
        grid, headers = table.grid, table.header_rows
        self.cells += sum(map(len, grid))
        if self.cells > MAX_CELLS:
            raise Unreadable(f"its tables have more than the limit of {MAX_CELLS:,} cells")
        yield '<table role="presentation">' if table.kind == "layout" else "<table>"
        for number, row in enumerate(grid):
            tag = "th" if number < headers else "td"
            cells = (f"<{tag}>{self.html(slot.cell.blocks) if slot.cell else ''}</{tag}>" for slot in row)
            yield f"<tr>{''.join(cells)}</tr>"
        yield "</table>"


def _inlines(inlines: list[Any]) -> Iterator[str]:
    for inline in inlines:
        match inline.kind:
            case "text":
                yield escape(inline.text)
            case "link":
                yield f'<a href="{"#" * (inline.target.kind == "anchor")}">{"".join(_inlines(inline.content))}</a>'
            case "math":
                yield escape(from_tex(MARK.sub("", inline.text)))
            case "line_break":
                yield "<br>"


def _element(tag: str, content: str) -> str:
    attributes: dict[str, str] = {}
    if tag == "p" and (bullet := _TYPED_BULLET.match(content)):
        tag, content = "dd", bullet[1] + content[bullet.end() :]
    for name in (names := MARK.findall(content)):
        tag = _TAGS.get(name, tag)
        attributes |= {"class": name} if name in _CLASSES else {"data-page": name} if name.isdecimal() else {}
    content = content.replace(mark("/sup") + mark("sup"), "")
    content = MARK.sub(lambda found: f"<{found[1]}>" if found[1] in ("sup", "/sup") else "", content)
    html = f"<{tag}{''.join(f' {name}={value}' for name, value in attributes.items())}>{content}</{tag}>"
    return f"<ul><li>{html}</li></ul>" if "inner" in names else html
