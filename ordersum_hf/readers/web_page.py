"""A saved web page to blocks. trafilatura says which of them are the article."""

from ..text.blocks import ELIGIBLE, Block, Kind
from ..text.layout import ENDS_SENTENCE
from ..text.sections import organize
from ..text.words import trigrams, words
from .errors import Unreadable, damaged, needs_extra
from .html import Found, html_blocks
from .notes import without_bracketed_marks

try:
    import trafilatura
    from trafilatura.utils import decode_file
except ImportError as error:
    raise needs_extra("html", error) from None

# trafilatura's parser stops for good at a depth of 256.
_DEEPEST_SEEN = 250


def read_web_page(data: bytes) -> list[Block]:
    """trafilatura's own text is not used, since it joins loose text and stops in a deeply nested page."""
    with damaged("HTML"):
        html = decode_file(data)
        if "\0" in html:
            raise ValueError("it holds NUL characters")
        found = html_blocks(html)
        article = trafilatura.extract(html, include_comments=False, favor_recall=True, fast=True) or ""
    blocks = _article(found, article)
    if not any(block.kind in ELIGIBLE for block in blocks):  # A wrapper's tag or class can mislead.
        for block in blocks:
            if block.kind == Kind.FURNITURE and ENDS_SENTENCE.match(block.text):
                block.kind = Kind.PROSE
    if all(block.kind == Kind.FURNITURE for block in blocks):
        raise Unreadable("no article text was found in the page")
    return organize(without_bracketed_marks(blocks))


def _article(found: list[Found], article: str) -> list[Block]:
    known, lines = trigrams(article), {" ".join(words(line)) for line in article.splitlines()}

    def is_known(text: str) -> bool:
        own = trigrams(text)
        return 2 * len(own & known) >= len(own) if own else " ".join(words(text)) in lines

    kept = [not article or deepest > _DEEPEST_SEEN or is_known(block.text) for block, _, deepest in found]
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
