"""The levels of a PDF's headings, from their type and their numbering. In doubt, a heading has none below it."""

import re
from collections import Counter, defaultdict

from ..text.blocks import LOWEST, Block, Kind
from .pdf_lines import Line

_NUMBER = re.compile(r"(?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2})*(?=\.? )|[A-Z](?=\. )")
# Capitals that are fewer may be an acronym.
_CAPITALS = 7


_Style = tuple[int, bool, bool, bool]
"""The size, and whether it is in capitals, bold and upright. The greater of two is the higher."""


def set_levels(headings: list[tuple[Block, Line]], body: float) -> None:
    """Change the blocks in place. Each comes with its first line."""
    styles = [_style(line, body) for _, line in headings]
    depths = [found[0].count(".") + 1 if (found := _NUMBER.match(block.text)) else 0 for block, _ in headings]
    usual, pages = defaultdict[_Style, Counter[int]](Counter), defaultdict(list)
    for (_, line), style, depth in zip(headings, styles, depths, strict=True):
        usual[style].update([depth] * bool(depth))
        pages[style].append(line.page)
    is_long = any(line.page > 2 for _, line in headings)
    has_title = bool(styles) and len(pages[styles[0]]) == 1 and styles[0] == max(styles)
    above: list[tuple[_Style, int]] = []
    for number, ((block, _), style, depth) in enumerate(zip(headings, styles, depths, strict=True)):
        # One without a number is a peer of the highest numbered ones in its style.
        rank = style, depth or min(usual[style], default=0)
        if block.kind == Kind.FURNITURE:  # A list of references is no part of the last section, however small.
            del above[has_title:]
        while above and not _is_above(above[-1], rank):
            above.pop()
        block.level = min(len(above) + 1, LOWEST)
        # Authors' names stand out on the first page, and a table's title may do so once.
        recurs = len(pages[style]) > 1 and (pages[style][-1] > 1 or not is_long)
        if depth or recurs or (has_title and not number):
            above.append(rank)


def _style(line: Line, body: float) -> _Style:
    """Small capitals are as large as the text around them."""
    is_upper = line.text.isupper() and sum(map(str.isalpha, line.text)) >= _CAPITALS
    return round(max(line.size, body * is_upper)), is_upper, line.is_bold, not line.is_italic


def _is_above(one: tuple[_Style, int], other: tuple[_Style, int]) -> bool:
    """Each is a style and the number of parts in a heading's number. "2.1" is below "2" in any type."""
    (style, depth), (other_style, other_depth) = one, other
    return depth < other_depth if depth and other_depth and max(depth, other_depth) > 1 else style > other_style
