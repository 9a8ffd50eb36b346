"""An EPUB book: its chapters in reading order, each read as HTML with its own style sheets."""

import re

from ..text.blocks import Block, Document
from .charsets import decode
from .converted import as_document
from .errors import Unreadable, damaged, notice_hidden
from .html import html_blocks
from .packages import Package, beside
from .visible import visible

# XHTML may close any tag at once. To a parser of HTML, `<script/>` or `<title/>` would hold the rest of the chapter.
_CLOSED_AT_ONCE = re.compile(r"<(?!br\b)([a-zA-Z][\w:]*)((?:\s[^<>]*)?)/>")


def read_epub(data: bytes) -> Document:
    blocks: list[Block] = []
    hidden = 0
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
                own, count = _chapter(package, chapter)
                blocks += own
                hidden += count
    notice_hidden(hidden)
    return as_document(blocks, *(index.findtext("{*}metadata/{*}" + name) for name in ("title", "date", "language")))


def _chapter(package: Package, name: str) -> tuple[list[Block], int]:
    def text_of(part: str) -> str:
        return decode(package.read(part), errors="replace" if part.endswith(".css") else "strict")

    def linked(address: str) -> str | None:
        return text_of(part) if (part := beside(name, address)) in package.names else None

    page = visible(_CLOSED_AT_ONCE.sub(r"<\1\2></\1>", text_of(name)), linked)
    return [found.block for found in html_blocks(page)], page.hidden
