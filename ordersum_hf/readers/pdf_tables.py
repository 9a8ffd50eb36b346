"""Finds a page's tables by the gutters that run down them, and makes one line of each row."""

import itertools
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..text.layout import BULLETS, ENDS_SENTENCE, MARKER
from ..text.sections import is_caption
from ..text.wrapping import LineJoiner
from .pdf_lines import Line

Row = list[Line]
Extent = tuple[float, float]

_MARKER = re.compile(rf"[-–*{BULLETS}.\ufffd]|{MARKER}|\[\w{{1,9}}\]")
_FIGURE = re.compile(r"\W*\d[\d\W]*[a-zA-Z]{0,2}")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[/–-]\d{2,4})?")
_DEEPEST = 3


def level_rows(lines: list[Line]) -> list[Row]:
    """Top to bottom, and each from its start."""
    rows: list[Row] = []
    for line in sorted(lines, key=lambda line: -line.baseline):
        if rows and rows[-1][0].baseline - line.baseline < 0.4 * max(line.size, rows[-1][0].size):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.left) if len(row) > 1 else row for row in rows]


def find_tables(lines: list[Line], shapes: np.ndarray, depth: int = 0) -> tuple[list[list[Line]], list[Line]]:
    """The tables, each a line to a row, and the lines that are in none."""
    tables: list[list[Line]] = []
    others: list[Line] = []
    for rows, extents in _aligned(level_rows(lines)):
        own = [line for row in rows for line in row]
        if len(rows) < 2 or len(extents) < 2:
            others += own
            continue
        starts = [start for start, _ in extents]
        grid = [_by_column(row, starts) for row in _whole_rows(rows, extents, shapes)]
        is_prose = list(map(_is_prose, zip(*grid, strict=True)))
        for outer in (0, -1):
            is_prose[outer] |= _is_beside([row[outer] for row in grid], own)
        if not any(is_prose) and _is_table(grid):
            tables.append(_lines(grid, extents))
        elif any(is_prose) and len(extents) > 2 and depth < _DEEPEST:  # A table may stand beside a column of text.
            columns = zip(is_prose, _by_column(own, starts), strict=True)
            for prose, group in itertools.groupby(columns, lambda pair: pair[0]):
                part = [line for _, column in group for line in column]
                found, rest = ([], part) if prose else find_tables(part, shapes, depth + 1)
                tables += found
                others += rest
        else:
            others += own
    return tables, others


def _aligned(rows: list[Row]) -> Iterator[tuple[list[Row], list[Extent]]]:
    """Runs of rows whose pieces keep to the same columns, with those columns."""
    run: list[Row] = []
    extents: list[Extent] = []
    for row in rows:
        wider = _widened(extents, row) if len(extents) > 1 else None
        is_title = len(row) < 3 and is_caption(row[0].text)
        if wider is None or is_title or not _is_near(run[-1], row):
            wider = [(row[0].left, row[-1].right)] if is_title else _merged([(line.left, line.right) for line in row])
            own = [row]
            # The rows above may have passed for the lines of fewer columns.
            while len(wider) > len(extents) > 1 and run and len(run[-1]) > len(extents) and _is_near(run[-1], own[0]):
                if (widest := _widened(wider, run[-1])) is None:
                    break
                own, wider = [run.pop(), *own], widest
            yield from _trimmed(run, extents)
            run = own
        else:
            run.append(row)
        extents = wider
    yield from _trimmed(run, extents)


def _is_near(above: Row, row: Row) -> bool:
    return above[0].baseline - row[0].baseline < 3.6 * row[0].size


def _trimmed(run: list[Row], extents: list[Extent]) -> Iterator[tuple[list[Row], list[Extent]]]:
    """A short line below a table is no row, unless it is the rest of a cell."""
    end = max((number + 1 for number, row in enumerate(run) if len(row) > 1), default=0)
    while 0 < end < len(run) and run[end - 1][0].baseline - run[end][0].baseline < 1.35 * run[end][0].size:
        if run[end][0].left < extents[0][1] and not run[end][0].text[0].islower():
            break
        end += 1
    if end < len(run):
        extents = _merged([(line.left, line.right) for row in run[:end] for line in row])
    yield run[:end], extents
    yield run[end:], []


def _merged(extents: list[Extent]) -> list[Extent]:
    merged: list[Extent] = []
    for start, end in sorted(extents):
        if merged and start < merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _widened(extents: list[Extent], row: Row) -> list[Extent] | None:
    """None if the row bridges a gutter, or has one inside a column."""
    wider = _merged(extents + [(line.left, line.right) for line in row])
    starts = [start for start, _ in wider]
    if len({bisect_right(starts, start) for start, _ in extents}) < len(extents):
        return None
    for one, other in itertools.pairwise(row):
        is_apart = other.left - one.right > 1.5 * one.size and len(one.text) > 1
        if is_apart and bisect_right(starts, one.left) == bisect_right(starts, other.left):
            return None
    return wider


def _by_column(lines: list[Line], starts: list[float]) -> list[list[Line]]:
    columns: list[list[Line]] = [[] for _ in starts]
    for line in lines:
        columns[bisect_right(starts, line.left) - 1].append(line)
    return columns


def _whole_rows(rows: list[Row], extents: list[Extent], shapes: np.ndarray) -> list[Row]:
    """Join the lines of cells that wrap. Rules or fills tell where a row ends, or else the spacing and the words."""
    starts = [start for start, _ in extents]
    across = shapes[(shapes[:, 0] < starts[1]) & (shapes[:, 2] > starts[0] + 5) & (shapes[:, 2] - shapes[:, 0] > 15)]
    edges = sorted(across[:, [1, 3]].ravel().tolist())
    is_ruled = [
        bisect_right(edges, one[0].baseline - 0.1 * one[0].size)
        > bisect_right(edges, other[0].baseline + 0.6 * other[0].size)
        for one, other in itertools.pairwise(rows)
    ]
    has_rules = sum(is_ruled) >= max(2, len(is_ruled) / 5)
    whole = [[*rows[0]]]
    for (last, row), ruled in zip(itertools.pairwise(rows), is_ruled, strict=True):
        step = (last[0].baseline - row[0].baseline) / row[0].size
        taken = {bisect_right(starts, line.left) for line in whole[-1]}
        # A figure is never the rest of a cell.
        has_figure = any(_FIGURE.fullmatch(line.text) and bisect_right(starts, line.left) in taken for line in row)
        would_fit = last[0].right + 0.6 * row[0].size * len(row[0].text.split()[0]) < extents[0][1]
        opens = row[0].left < starts[1] and (len(row) > 1 or would_fit) and (has_figure or not row[0].text[0].islower())
        opens &= has_figure or 1 in taken or len(whole) == 1  # Cells may be set at the foot of their row.
        is_spaced = step > 1.45 and not (step < 1.7 and all(line.text[0].islower() for line in row))
        if ruled or (step > 0.9 and opens and has_figure) or (not has_rules and (is_spaced or (step > 0.9 and opens))):
            whole.append([])
        whole[-1] += row
    return whole


def _is_prose(column: tuple[list[Line], ...]) -> bool:
    """Whether its text runs on from one row to the next, or is in whole paragraphs."""
    cells = [cell for cell in column if cell]
    lines = [line for cell in cells for line in cell]
    if not lines or max(line.right - line.left - 7 * line.size for line in lines) < 0:
        return False
    width = max(line.right for line in lines) - min(line.left for line in lines)
    runs_on = sum(
        one[-1].right - one[-1].left > 0.75 * width
        and not ENDS_SENTENCE.match(one[-1].text)
        and other[0].text[0].isalpha()
        and not other[0].text[0].isupper()
        and not (one[0].text[0].islower() and len(one[0].text) < 25)
        for one, other in itertools.pairwise(cells)
    )
    is_long = max(map(len, cells)) > 12 or sum(len(line.text) for line in lines) > 160 * len(cells)
    # A short cell may start in lower case. Where cells wrap, a row that ends inside a sentence is no row.
    return is_long or runs_on >= (0.3 if len(lines) < 1.3 * len(cells) else 0.1) * len(cells)


def _is_beside(column: list[list[Line]], all_lines: list[Line]) -> bool:
    """Whether an outer column is none of the table's: a caption, or notes in the margin that are out of step."""
    lines = [line for cell in column for line in cell]
    own = set(map(id, lines))
    levels = {(round(line.baseline), line.size) for line in all_lines if id(line) not in own}
    in_step = sum((round(line.baseline), line.size) in levels for line in lines)
    is_sparse = sum(map(bool, column)) < 0.7 * len(column) or all(size > lines[0].size + 1.5 for _, size in levels)
    return any(is_caption(line.text) for line in lines) or (is_sparse and 2 * in_step <= len(lines))


def _is_table(grid: list[list[list[Line]]]) -> bool:
    """Not a list with its markers, nor sentences with a name or a number beside them."""
    filled = [[cell for cell in row if cell and not _MARKER.fullmatch(cell[0].text)] for row in grid]
    full = [row for row in filled if len(row) > 1]
    if 2 * sum(abs(row[0][0].size - row[-1][0].size) > 1.5 for row in full) > len(full):
        return False
    if sum(len(row) > 2 for row in full) > 1 + (sum(map(len, full)) < len(grid[0]) * len(full) - 1):
        cells = [cell for row in full for cell in row]
        ended = sum(bool(ENDS_SENTENCE.match(cell[-1].text)) for cell in cells)
        return (2 if len(full) > 2 else 4) * ended <= len(cells)
    sentences = sum(any(ENDS_SENTENCE.match(cell[-1].text) and " " in cell[0].text for cell in row) for row in full)
    return len(full) > max(2, len(grid) / 2) and 3 * sentences < len(full)


def _lines(grid: list[list[list[Line]]], extents: list[Extent]) -> list[Line]:
    joiner = LineJoiner(line.text for row in grid for cell in row if len(cell) > 1 for line in cell)
    texts = [["".join(joined(cell, joiner)) for cell in row] for row in grid]
    is_bold = [all(line.is_bold for cell in row for line in cell) for row in grid]
    lines = [
        replace(
            max((line for cell in row for line in cell), key=lambda line: line.baseline),
            text=" | ".join(cells).strip(),
            left=extents[0][0],
            right=extents[-1][1],
            cells=len(cells),
            is_row=True,
        )
        for row, cells in zip(grid, texts, strict=True)
    ]
    # A table that goes on from the page before, or one of names and values, may have no header.
    first, second = ([bool(_FIGURE.fullmatch(cell)) for cell in row[1:]] for row in texts[:2])
    is_named = all(_YEAR.fullmatch(cell) or not _FIGURE.fullmatch(cell) for cell in texts[0][1:])
    is_named &= len(first) > 1 or (all(second) and all(_FIGURE.fullmatch(row[1]) for row in texts[1:] if row[1]))
    lines[0].is_header = is_named or not texts[0][0] or is_bold[0] > is_bold[1]
    lines[0].is_bold = is_bold[0]
    return lines


def joined(lines: list[Line], joiner: LineJoiner) -> list[str]:
    """Each line as it is to stand before the next."""
    ends = [joiner.ending(one.text, other.text) for one, other in itertools.pairwise(lines)]
    return ends + [line.text for line in lines[-1:]]
