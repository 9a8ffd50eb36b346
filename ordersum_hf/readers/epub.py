"""An EPUB book: its chapters in reading order, each read as HTML with its own style sheets."""

import re
from functools import cache

from ..text.blocks import Block, Document
from .charsets import decode
from .converted import as_document
from .errors import Unreadable, damaged, notice_hidden
from .html import html_blocks
from .packages import Package, beside
from .sheets import Sheets
from .visible import Visible, visible

# XHTML may close any tag at once. To a parser of HTML, `<script/>` or `<title/>` would hold the rest of the chapter.
_CLOSED_AT_ONCE = re.compile(r"<(?!br\b)([a-zA-Z][\w:]*)((?:\s[^<>]*)?)/>")


def read_epub(data: bytes) -> Document:
    blocks: list[Block] = []
    hidden, sheets = 0, Sheets()

    @cache
    def sheet(part: str) -> str | None:
        return decode(package.read(part), errors="replace") if part in package.names else None

    def page_of(part: str) -> Visible:
        html = _CLOSED_AT_ONCE.sub(r"<\1\2></\1>", decode(package.read(part)))
        return visible(html, lambda address: sheet(beside(part, address)), sheets)

    with damaged("an EPUB book"):
        package = Package(data, "epub")
        if (root := package.tree("META-INF/container.xml").find(".//{*}rootfile")) is None:
            raise ValueError("it has no table of its parts")
        index = package.tree(name := root.get("full-path"))
        items = {item.get("id"): item for item in index.iter("{*}item")}
        ciphers = package.tree("META-INF/encryption.xml").iter("{*}CipherReference")
        locked = {beside("", cipher.get("URI", "")) for cipher in ciphers}
        for item in (items[entry.get("idref")] for entry in index.iter("{*}itemref")):
            chapter = beside(name, item.get("href"))
            if chapter in locked:
                raise Unreadable("it is copy-protected")
            if "html" in item.get("media-type", "html") and "nav" not in item.get("properties", "").split():
                page = page_of(chapter)
                blocks += [found.block for found in html_blocks(page)]
                hidden += page.hidden
    notice_hidden(hidden)
    return as_document(blocks, *(index.findtext("{*}metadata/{*}" + name) for name in ("title", "date", "language")))
