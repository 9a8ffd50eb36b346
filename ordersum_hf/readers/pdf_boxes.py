"""Gathers a page's lines in boxes: tables, and lines that stand below one another. Line numbers are dropped."""

import itertools
import re
from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .pdf_lines import SPACE, Line, Page
from .pdf_tables import find_tables, level_rows

Box = list[Line]

_INITIAL = re.compile(r"[\"'“‘„«¿¡]?[^\W\d_]['’]?")
_WORD = re.compile(r"[^\W\d_]+")


class BoxedPage(NamedTuple):
    width: float
    height: float
    boxes: list[Box]


def boxed(pages: list[Page]) -> list[BoxedPage]:
    found = []
    for page, lines in zip(pages, _without_line_numbers(pages), strict=True):
        lines = _with_initials(lines, pages)
        tables, others = find_tables(lines, page.shapes)
        _mark_bullets(others, page.shapes)
        order = {id(line): at for at, line in enumerate(lines)}
        found.append(BoxedPage(page.width, page.height, tables + _boxes(others, order)))
    return found


def join(pieces: list[Line]) -> Line:
    """Pieces that stand level, as one line."""
    if len(pieces) == 1:
        return pieces[0]
    gaps = [(other.left - one.right) / one.size for one, other in itertools.pairwise(pieces)]
    spaces = ["" if abs(gap) < SPACE else " " for gap in gaps]
    return replace(
        max(pieces, key=lambda line: len(line.text)),
        text="".join(space + line.text for space, line in zip(["", *spaces], pieces, strict=True)),
        left=pieces[0].left,
        right=max(line.right for line in pieces),
        is_bold=all(line.is_bold for line in pieces if len(line.text) > 3) and any(line.is_bold for line in pieces),
        cells=1 + sum(gap > 2 for gap in gaps),
    )


def is_number(line: Line) -> bool:
    return line.text.isdecimal() and len(line.text) < 6


def _without_line_numbers(pages: list[Page]) -> list[list[Line]]:
    """They count up evenly in a margin of their own. Where one page shows that, a few on another page go too."""
    found = [(numbers, page) for page in pages for numbers in _numbered_margins(page.lines)]
    known = {round(numbers[-1].right / 4) for numbers, page in found if _counts_lines(numbers, page.lines)}
    dropped = {id(line) for numbers, _ in found if round(numbers[-1].right / 4) in known for line in numbers}
    return [[line for line in page.lines if id(line) not in dropped] for page in pages]


def _numbered_margins(lines: list[Line]) -> list[Box]:
    """Columns of whole numbers that no other text reaches into. A table's column has a header."""
    numbers = [line for line in lines if is_number(line)]
    columns: list[Box] = []
    for line in sorted(numbers, key=lambda line: line.left):
        if columns and line.left < columns[-1][-1].right:
            columns[-1].append(line)
        else:
            columns.append([line])

    def is_clear(column: Box) -> bool:
        left, right, top, bottom = column[-1].left, column[-1].right, column[0].baseline, column[-1].baseline
        across = [line for line in lines if line.left < right and left < line.right and not line.text.isdecimal()]
        has_header = any(0 < line.baseline - top < 2.5 * line.size for line in across)
        return not has_header and 5 * sum(bottom <= line.baseline <= top for line in across) < len(column)

    outer = (sorted(column, key=lambda line: -line.baseline) for column in columns[:2] + columns[2:][-2:])
    return list(filter(is_clear, outer))


def _counts_lines(numbers: Box, lines: list[Line]) -> bool:
    values = [int(line.text) for line in numbers]
    steps = Counter(other - one for one, other in itertools.pairwise(values))
    step, count = steps.most_common(1)[0] if steps else (0, 0)
    is_even = step in (1, 2, 3, 4, 5, 10) and count >= max(2 - (step == 5 and not values[0] % 5), 0.7 * steps.total())
    if not is_even or (1800 < values[0] < 2100 and len(values) < 20):
        return False
    top, bottom = numbers[0].baseline + 2, numbers[-1].baseline - 2
    beside = [len(line.text) for line in lines if bottom < line.baseline < top and not line.text.isdecimal()]
    return len(beside) < len(values) / 2 or 3 * sum(length > 25 for length in beside) > len(beside)


def _with_initials(lines: list[Line], pages: list[Page]) -> list[Line]:
    """A drop capital joins the first of the lines beside it, which then start where it does."""
    for initial in [line for line in lines if len(line.text) < 4 and line.size > 14 and _INITIAL.fullmatch(line.text)]:
        beside = [
            line
            for line in lines
            if 1.7 * line.size < initial.size
            and -0.3 * initial.size < line.left - initial.right < 1.5 * line.size
            and -1.3 * line.size < line.baseline - initial.baseline < 0.8 * initial.size
        ]
        if beside and (word := _WORD.match((first := max(beside, key=lambda line: line.baseline)).text)):
            is_spaced = first.left - min(line.left for line in beside) > 0.15 * first.size
            is_word = initial.text[-1] in "AIOÀÉY" and (is_spaced or _is_a_word(initial.text, word[0], first, pages))
            first.text = initial.text + " " * is_word + first.text
            for line in beside:
                line.left = initial.left
            lines = [line for line in lines if line is not initial]
    return lines


def _is_a_word(initial: str, rest: str, own: Line, pages: list[Page]) -> bool:
    """Whether the pages nearby have the rest as a word, and not the two together."""
    near = (line for page in pages if page.lines and abs(page.lines[0].page - own.page) < 9 for line in page.lines)
    words = set(_WORD.findall(" ".join(line.text for line in near if line is not own).lower()))
    return rest.lower() in words and (initial[-1] + rest).lower() not in words


def _mark_bullets(lines: list[Line], shapes: np.ndarray) -> None:
    """Browsers draw a bullet as a shape."""
    sides = shapes[:, 2:] - shapes[:, :2]
    dots = shapes[(sides.min(1) > 2) & (sides.max(1) < 8) & (np.ptp(sides, axis=1) < 0.5)]
    for line in lines if len(dots) else ():
        gaps, rises = (line.left - dots[:, 2]) / line.size, (dots[:, 1] - line.baseline) / line.size
        if ((gaps > 0.2) & (gaps < 1.5) & (rises > -0.1) & (rises < 0.4)).any():
            line.text = f"• {line.text}"


def _boxes(pieces: list[Line], order: dict[int, int]) -> list[Box]:
    """A line joins the box of one of its size just above it that has the same start, end or middle."""

    def is_apart(one: Line, other: Line) -> bool:
        """A gutter is no wider than some spaces, but the file seldom goes straight across it."""
        is_next, is_label = abs(order[id(one)] - order[id(other)]) == 1, len(one.text) < 7
        return other.left - one.right > one.size * ((1.5 if is_label else 0.95) if is_next else 0.4)

    boxes: list[Box] = []
    by_level: dict[int, list[Box]] = defaultdict(list)
    for row in level_rows(pieces):
        cuts = [at for at in range(1, len(row)) if is_apart(row[at - 1], row[at])]
        for line in (join(row[start:end]) for start, end in itertools.pairwise([0, *cuts, len(row)])):
            levels = range(int(line.baseline // 8), int((line.baseline + 1.5 * min(line.size, 200)) // 8) + 1)
            box = next((box for level in levels for box in by_level[level] if _is_below(line, box[-1])), None)
            if box is None:
                boxes.append(box := [])
            box.append(line)
            by_level[int(line.baseline // 8)].append(box)
    return boxes


def _is_below(line: Line, above: Line) -> bool:
    slack, start, end = 0.5 * line.size, line.left - above.left, line.right - above.right
    return (
        0 < above.baseline - line.baseline < 3 * slack
        and abs(above.size - line.size) <= slack
        and min(abs(start), abs(end), abs(start + end) / 2) <= slack
    )
