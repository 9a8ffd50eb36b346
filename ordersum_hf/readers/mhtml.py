"""A web page that a browser or Word saved as one file, with the style sheets that came with it."""

from urllib.parse import urljoin

from ..text.blocks import Document
from .charsets import decode
from .errors import Unreadable, damaged
from .formats import MAX_BYTES
from .mime import parse_message, payload, text_of
from .web_page import read_web_page


def read_mhtml(data: bytes) -> Document:
    with damaged("MHTML"):
        parts = list(parse_message(data).walk())
        if (page := next((part for part in parts if part.get_content_type() == "text/html"), None)) is None:
            raise ValueError("it holds no page")
        sheets = {
            address: decode(payload(part), errors="replace")
            for part in parts
            if part.get_content_type() == "text/css"
            for address in (part["content-location"], "cid:" + part.get("content-id", "").strip("<>"))
        }
        source = text_of(page) if page.get_content_charset() else payload(page)
    if len(source) + sum(map(len, set(sheets.values()))) > MAX_BYTES["html"]:
        raise Unreadable(f"its page is over the limit of {MAX_BYTES['html']:,} bytes")
    base = str(page.get("content-location", ""))
    return read_web_page(source, lambda address: sheets.get(address, sheets.get(urljoin(base, address))))
