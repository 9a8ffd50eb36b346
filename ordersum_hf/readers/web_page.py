"""A saved web page to blocks. trafilatura says which of them are the article."""

import re
import warnings
from itertools import groupby
from urllib.parse import urljoin

from ..text.blocks import ELIGIBLE, Block, Document, Kind
from ..text.layout import ENDS_SENTENCE
from ..text.sections import organize
from ..text.words import trigrams, words
from .charsets import as_labelled, decode
from .errors import Unreadable, check_bytes, damaged, needs_extra, notice_hidden
from .html import Found, html_blocks
from .mime import parse_message, payload
from .notes import without_bracketed_marks
from .stated import document_of
from .visible import Linked, Visible, visible

try:
    with warnings.catch_warnings(action="ignore"):  # Of what it would need for downloads, which it never makes here.
        import trafilatura
except ImportError as error:
    raise needs_extra("html", error) from None

# trafilatura's parser stops for good at a depth of 256.
_DEEPEST_SEEN = 250
# A name that can be read as ASCII is not in UTF-16, whatever it says.
_CHARSET = re.compile(rb"""(?i)<(?:meta[^<>]*charset|\?xml[^<>]*encoding)\s*=\s*["']?(?!utf-?16)([\w-]+)""")
_DATES = "article:published_time datepublished citation_publication_date citation_date dc.date dcterms.created date"


def read_web_page(data: bytes, charset: str | None = None, linked: Linked = lambda address: None) -> Document:
    """trafilatura's own text is not used, since it joins loose text and stops in a deeply nested page."""
    with damaged("HTML"):
        named = _CHARSET.search(data[:4096])
        html = as_labelled(data, charset or (named[1].decode() if named else None))
        if "\0" in html:
            raise ValueError("it holds NUL characters")
        page = visible(html, linked)
        found = html_blocks(page)
        article = trafilatura.extract(page.as_html(), include_comments=False, favor_recall=True, fast=True) or ""
    notice_hidden(page.hidden)
    blocks = _article(found, article)
    if not any(block.kind in ELIGIBLE for block in blocks):  # A wrapper's tag or class can mislead.
        for block in blocks:
            if block.kind == Kind.FURNITURE and ENDS_SENTENCE.match(block.text):
                block.kind = Kind.PROSE
    if all(block.kind == Kind.FURNITURE for block in blocks):
        raise Unreadable("no article text was found in the page")
    return document_of(organize(without_bracketed_marks(blocks)), *_stated(page))


def read_mhtml(data: bytes) -> Document:
    """A page that a browser or Word saved as one file, with the style sheets that came with it."""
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
        source, charset = payload(page), page.get_content_charset()
    check_bytes(len(source) + sum(map(len, set(sheets.values()))), "html")
    base = str(page.get("content-location", ""))
    return read_web_page(source, charset, lambda address: sheets.get(address, sheets.get(urljoin(base, address))))


def _stated(page: Visible) -> tuple[str | None, str | None, str | None]:
    named = {
        (meta.get("property") or meta.get("name") or meta.get("itemprop") or "").lower(): meta.get("content")
        for meta in page.root.iter("meta")
    }
    date = next(filter(None, map(named.get, [*_DATES.split(), "created"])), None)
    language = page.root.get("lang") or page.root.get("xml:lang")
    return named.get("og:title") or page.root.findtext("head/title"), date, language


def _article(found: list[Found], article: str) -> list[Block]:
    known, lines = trigrams(article), {" ".join(words(line)) for line in article.splitlines()}

    def is_known(text: str) -> bool:
        own = trigrams(text)
        return 2 * len(own & known) >= len(own) if own else " ".join(words(text)) in lines

    kept = [not article or deepest > _DEEPEST_SEEN or is_known(block.text) for block, _, deepest in found]
    for is_table, own in groupby(range(len(found)), lambda number: found[number].block.kind == Kind.TABLE):
        rows = list(own)
        if is_table and any(kept[number] for number in rows):
            kept[rows[0] : rows[-1] + 1] = [True] * len(rows)
    # A sentence that stands where the article's sentences stand is one of them.
    is_sentence = [block.kind in ELIGIBLE and bool(ENDS_SENTENCE.match(block.text)) for block, _, _ in found]
    positions = {one.position for one, *both in zip(found, kept, is_sentence, strict=True) if all(both)}
    last = max((number for number, keeps in enumerate(kept) if keeps), default=0)
    first = kept.index(True) if any(kept) else 0
    blocks: list[Block] = []
    below = 0  # The level of the highest heading between here and the article's next text; 0 for none.
    for number in reversed(range(len(found))):
        block, position, _ = found[number]
        if block.kind == Kind.HEADING:
            if kept[number] or block.level < below:
                blocks.append(block)
            below = min(below, block.level)
        elif kept[number] or (is_sentence[number] and position in positions and (position or first < number < last)):
            blocks.append(block)
            below = 7 if block.kind != Kind.FURNITURE else below
    return blocks[::-1]
