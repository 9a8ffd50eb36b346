"""Puts a PDF's lines in reading order, without what is repeated in the pages' margins."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from operator import attrgetter

from ..text.layout import ENDS_SENTENCE
from .pdf_boxes import Box, BoxedPage, is_number, join
from .pdf_lines import Line
from .pdf_tables import level_rows

_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:(?i:page|seite|página|p\.) ?)?(?:\d+|[ivx]+)(?: ?(?:of|/|von|de|sur) ?\d+)?[-–— ]*"
)
_DIGITS = re.compile(r"\d+")
# Shares of a page's height and width.
_TOP_AND_BOTTOM, _EDGE, _LEFT, _RIGHT = 0.16, 0.07, 0.1, 0.2
_DEEPEST = 12
_NARROW = 18
_PLACE = attrgetter("left", "right", "baseline", "size")


def body_size(pages: list[BoxedPage]) -> float:
    """The largest font that sets a good share of the prose. Notes and references can outweigh the body."""
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for box in page.boxes for line in box):
        is_prose = not line.is_row and (line.text.count(" ") > 5 or ENDS_SENTENCE.match(line.text))
        sizes[round(2 * line.size) / 2] += len(line.text) * (10 if is_prose else 1)
    return max(size for size, count in sizes.items() if count >= max(sizes.values()) / 2)


def without_furniture(pages: list[BoxedPage], body: float) -> list[BoxedPage]:
    def key(line: Line) -> tuple[str, int]:
        # Headings, and sentences of the body, that differ in a number are different.
        is_sentence = len(line.text) > 60 or ENDS_SENTENCE.match(line.text)
        is_body = line.size > body + (-0.6 if is_sentence else 0.6)
        return line.text if is_body else _DIGITS.sub("", line.text).strip(), round(line.baseline / 8)

    def repeats(box: Box) -> bool:
        return all(counts[key(line)] > 1 or _PAGE_NUMBER.fullmatch(line.text) for line in box)

    def is_furniture(box: Box, page: BoxedPage) -> bool:
        """A header that changes from page to page stands level with those that do not, or is small and far out."""
        line = box[0]
        is_far_out = line.size < body - 0.6 and not _EDGE < line.baseline / page.height < 1 - _EDGE
        is_level = key(line)[1] in levels and line.size < body + 0.6 and not ENDS_SENTENCE.match(line.text)
        return repeats(box) or (len(box) == 1 and (is_far_out or (is_level and len(line.text) < 60)))

    numbers = (line for page in pages for box in page.boxes for line in box[-1:] if is_number(line))
    offsets = Counter(offset for offset, _ in {(int(line.text) - line.page, line.page) for line in numbers})
    margins = [_in_margins(page, offsets) for page in pages]
    counts = Counter(one for boxes in margins for one in {key(line) for box in boxes for line in box})
    levels = {key(box[0])[1] for boxes in margins for box in boxes if repeats(box)}
    dropped = {id(box) for page, boxes in zip(pages, margins, strict=True) for box in boxes if is_furniture(box, page)}
    return [page._replace(boxes=[box for box in page.boxes if id(box) not in dropped]) for page in pages]


def _in_margins(page: BoxedPage, offsets: Counter[int]) -> list[Box]:
    """Short boxes near an edge, and a page's first and last if they are one line among several boxes."""
    bounds = list(map(_bounds, page.boxes))
    ends = (min(own[2] for own in bounds), max(own[2] for own in bounds)) if len(bounds) > 1 else ()

    def is_in_a_row(line: Line) -> bool:
        """A figure beside other text is a value, unless it counts the pages."""
        others = (other for box in page.boxes for other in box if other is not line)
        is_value = is_number(line) and offsets[int(line.text) - line.page] < 2
        is_value &= _EDGE < line.baseline / page.height < 1 - _EDGE
        return is_value and any(abs(other.baseline - line.baseline) < 1 for other in others)

    return [
        box
        for box, (left, right, bottom, top) in zip(page.boxes, bounds, strict=True)
        if len(box) <= 3 - box[0].is_row
        and (
            top < _TOP_AND_BOTTOM * page.height
            or bottom > (1 - _TOP_AND_BOTTOM) * page.height
            or right < _LEFT * page.width
            or left > (1 - _RIGHT) * page.width
            or (len(box) == 1 and bottom in ends and not ENDS_SENTENCE.match(box[0].text))
        )
        and not is_in_a_row(box[0])
    ]


def in_reading_order(boxes: list[Box], depth: int = 0) -> Iterator[Line]:
    """Cut the page into columns where a gutter runs its whole height, and otherwise into bands that have one."""
    if len(boxes) > 1 and depth < _DEEPEST:
        groups = _columns(boxes)
        if len(groups) == 1:
            groups = _bands(boxes)
        if len(groups) > 1:
            for group in groups:
                yield from in_reading_order(group, depth + 1)
            return
    for row in level_rows([line for box in boxes for line in box]):
        yield from row if any(line.is_row for line in row) else [join(row)]


def _bounds(box: Box) -> tuple[float, float, float, float]:
    if len(box) == 1:
        return box[0].left, box[0].right, box[0].baseline, box[0].baseline + 0.7 * box[0].size
    lefts, rights, baselines, sizes = zip(*map(_PLACE, box), strict=True)
    return min(lefts), max(rights), min(baselines), max(baselines) + 0.7 * max(sizes)


def _apart(boxes: list[Box], extent: Callable[[Box], tuple[float, float]]) -> list[list[Box]]:
    groups: list[list[Box]] = []
    reach = float("-inf")
    for (start, end), number in sorted((extent(box), number) for number, box in enumerate(boxes)):
        groups += [[]] * (start > reach)
        groups[-1].append(boxes[number])
        reach = max(reach, end)
    return groups


def _columns(boxes: list[Box]) -> list[list[Box]]:
    columns = _apart(boxes, lambda box: _bounds(box)[:2])
    if len(columns) == 1:
        return columns
    # Bullets, numbers and a table's cells are narrow, and are read across.
    is_wide = (any(len(line.text) > _NARROW for box in column for line in box) for column in columns)
    is_text = [wide or _is_list(column, boxes) for wide, column in zip(is_wide, columns, strict=True)]
    joined = columns[:1]
    for column, both in zip(columns[1:], map(min, is_text, is_text[1:]), strict=True):
        if both:
            joined.append(column)
        else:
            joined[-1] = joined[-1] + column
    return joined


def _is_list(column: list[Box], boxes: list[Box]) -> bool:
    """Whether a narrow column, such as a paper's keywords, runs on its own beside a paragraph."""
    words = [line for box in column for line in box if len(line.text) > 3 and line.text[0].isalpha()]
    if len(words) < 3:
        return False
    own = set(map(id, column))
    starts = set()
    for box in (box for box in boxes if id(box) not in own):
        left, right, _, _ = _bounds(box)
        is_last = [True, *(line.right < right - (right - left) / 4 for line in box)]
        starts |= {round(line.baseline) for line in itertools.compress(box, is_last) if not line.text[0].islower()}
    return 2 * sum(round(line.baseline) in starts for line in words) <= len(words)


def _strips(boxes: list[Box]) -> list[list[Box]]:
    """From the top. Short headings that stand level stay with the columns below them."""
    strips: list[list[Box]] = []
    for strip in _apart(boxes, lambda box: (-(own := _bounds(box))[3], -own[2])):
        last = strips[-1] if strips else []
        if len(last) > 1 and all(len(box) == 1 for box in last) and len(_columns(last + strip)) >= len(last):
            last += strip
        else:
            strips.append(strip)
    return strips


def _bands(boxes: list[Box]) -> list[list[Box]]:
    """Paragraphs of two columns can end level with each other. Such bands join again."""
    bands: list[list[Box]] = []
    outline: list[Box] = []  # One stand-in for each column of the last band
    for band in _strips(boxes):
        columns = _columns(outline + band)
        if outline and len(columns) > 1 and max(len(outline), len(_columns(band))) > 1:
            bands[-1] += band
        else:
            bands.append(band)
            columns = _columns(band)
        outline = []
        for lines in ([line for box in column for line in box] for column in columns):
            left, right, _, _ = _bounds(lines)
            outline.append([replace(max(lines, key=lambda line: len(line.text)), left=left, right=right)])
    return bands
