"""Puts a PDF's lines in reading order, without what is repeated in the pages' margins."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from ..text.layout import ENDS_SENTENCE
from .pdf_lines import Line, Page

Box = list[Line]

_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:(?i:page|seite|página|p\.) ?)?(?:\d+|[ivx]+)(?: ?(?:of|/|von|de|sur) ?\d+)?[-–— ]*"
)
_DIGITS = re.compile(r"\d+")
# Shares of a page's height and width.
_TOP_AND_BOTTOM, _EDGE, _LEFT, _RIGHT = 0.16, 0.07, 0.1, 0.2
_DEEPEST = 12


def body_size(pages: list[Page]) -> float:
    """The largest font that sets a good share of the prose. Notes and references can outweigh the body."""
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for box in page.boxes for line in box):
        is_prose = line.text.count(" ") > 5 or ENDS_SENTENCE.match(line.text)
        sizes[round(2 * line.size) / 2] += len(line.text) * (10 if is_prose else 1)
    return max(size for size, count in sizes.items() if count >= max(sizes.values()) / 2)


def without_furniture(pages: list[Page], body: float) -> list[Page]:
    def key(line: Line) -> tuple[str, int]:
        # Headings, and sentences of the body, that differ in a number are different.
        is_sentence = len(line.text) > 60 or ENDS_SENTENCE.match(line.text)
        is_body = line.size > body + (-0.6 if is_sentence else 0.6)
        return line.text if is_body else _DIGITS.sub("", line.text).strip(), round(line.baseline / 8)

    def repeats(box: Box) -> bool:
        return all(counts[key(line)] > 1 or _PAGE_NUMBER.fullmatch(line.text) for line in box)

    def is_furniture(box: Box, page: Page) -> bool:
        """A header that changes from page to page stands level with those that do not, or is small and far out."""
        line = box[0]
        is_far_out = line.size < body - 0.6 and not _EDGE < line.baseline / page.height < 1 - _EDGE
        is_level = key(line)[1] in levels and line.size < body + 0.6 and not ENDS_SENTENCE.match(line.text)
        return repeats(box) or (len(box) == 1 and (is_far_out or (is_level and len(line.text) < 60)))

    margins = list(map(_in_margins, pages))
    counts = Counter(one for boxes in margins for one in {key(line) for box in boxes for line in box})
    levels = {key(box[0])[1] for boxes in margins for box in boxes if repeats(box)}
    dropped = {id(box) for page, boxes in zip(pages, margins, strict=True) for box in boxes if is_furniture(box, page)}
    return [page._replace(boxes=[box for box in page.boxes if id(box) not in dropped]) for page in pages]


def _in_margins(page: Page) -> list[Box]:
    """Short boxes near an edge, and a page's first and last if they are one line among several boxes."""
    bounds = list(map(_bounds, page.boxes))
    ends = (min(own[2] for own in bounds), max(own[2] for own in bounds)) if len(bounds) > 1 else ()
    return [
        box
        for box, (left, right, bottom, top) in zip(page.boxes, bounds, strict=True)
        if len(box) <= 3
        and (
            top < _TOP_AND_BOTTOM * page.height
            or bottom > (1 - _TOP_AND_BOTTOM) * page.height
            or right < _LEFT * page.width
            or left > (1 - _RIGHT) * page.width
            or (len(box) == 1 and bottom in ends and not ENDS_SENTENCE.match(box[0].text))
        )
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
    yield from _rows([line for box in boxes for line in box])


def _bounds(box: Box) -> tuple[float, float, float, float]:
    return (
        min(line.left for line in box),
        max(line.right for line in box),
        min(line.baseline for line in box),
        max(line.baseline + 0.7 * line.size for line in box),
    )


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
    # Bullets, numbers and a table's cells are narrow, and are read across.
    is_text = [any(len(line.text) > 18 for box in column for line in box) for column in columns]
    joined = columns[:1]
    for column, both in zip(columns[1:], map(min, is_text, is_text[1:]), strict=True):
        if both:
            joined.append(column)
        else:
            joined[-1] = joined[-1] + column
    return joined


def _bands(boxes: list[Box]) -> list[list[Box]]:
    """Paragraphs of two columns can end level with each other. Such bands join again."""
    bands: list[list[Box]] = []
    outline: list[Box] = []  # One stand-in for each column of the last band
    for band in _apart(boxes, lambda box: (-_bounds(box)[3], -_bounds(box)[2])):
        columns = _columns(outline + band)
        if outline and len(columns) > 1 and max(len(outline), len(_columns(band))) > 1:
            bands[-1] += band
        else:
            bands.append(band)
            columns = _columns(band)
        outline = [_stand_in([line for box in column for line in box]) for column in columns]
    return bands


def _stand_in(lines: Box) -> Box:
    left, right, _, _ = _bounds(lines)
    return [replace(max(lines, key=lambda line: len(line.text)), left=left, right=right)]


def _rows(lines: list[Line]) -> Iterator[Line]:
    """Top to bottom. pdfminer cuts a line at a wide space, and such pieces join again."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: -line.baseline):
        if rows and rows[-1][0].baseline - line.baseline < 0.4 * max(line.size, rows[-1][0].size):
            rows[-1].append(line)
        else:
            rows.append([line])
    for row in rows:
        row.sort(key=lambda line: line.left)
        gaps = sum(other.left - one.right > 2 * one.size for one, other in itertools.pairwise(row))
        yield replace(
            max(row, key=lambda line: len(line.text)),
            text=" ".join(line.text for line in row),
            left=row[0].left,
            right=max(line.right for line in row),
            cells=1 + gaps,
        )
