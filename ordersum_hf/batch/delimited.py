"""CSV and TSV as people save them. Where a file could be read in two ways, it is refused with the line."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from ..readers import formats
from .columns import plain_name

_SEPARATORS = ",;\t|"
_ONE_COLUMN = "\x1f"
_HEADER_LINES = 30
_LONGEST_HEADER = 20_000
_LONGEST_NAME = 60
_NUMBER = re.compile(r"[-+]?\d[\d.,:/ -]*")
# This many more lines for one reading of quotation marks than for the other settle it.
_DECISIVE = 50


class Layout(NamedTuple):
    header_line: int
    """Counted from 0."""
    has_title: bool
    separator: str
    header: list[str]
    is_quoted: bool = True
    """False for tab-separated text in which a quotation mark is a character like any other."""

    def cells(self, lines: Iterable[str]) -> Iterator[list[str]]:
        quoting = csv.QUOTE_MINIMAL if self.is_quoted else csv.QUOTE_NONE
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True, quoting=quoting)  # type: ignore[arg-type]

    def fits(self, cells: list[str]) -> bool:
        """Spreadsheets pad rows with empty cells under no name."""
        return not any(cells[len(self.header) :]) and not any(self.header[len(cells) :])


def find_layout(label: str, lines: Callable[[], Iterator[str]], names: Collection[str], is_named: bool) -> Layout:
    """`names` are those that the text column may have; `is_named` says that the user gave it."""
    csv.field_size_limit(formats.MAX_BYTES["text"])
    layout = _find_header(label, list(islice(lines(), _HEADER_LINES)), names, is_named)
    named = [name for name in layout.header if name]
    if len(set(named)) < len(named):
        raise ValueError(f"{label}: the header names a column twice: {layout.header}.")
    if layout.separator == "\t" or (layout.separator == _ONE_COLUMN and formats.suffix_of(label) == ".tsv"):
        return layout._replace(is_quoted=_is_quoted(layout, islice(lines(), layout.header_line + 1, None)))
    return layout


def _split(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _width(cells: list[str]) -> int:
    return max((place for place, cell in enumerate(cells, start=1) if cell), default=0)


def _find_header(label: str, top: list[str], names: Collection[str], is_named: bool) -> Layout:
    """The first line that names a text column, if what stands above it is a title and not a table."""
    readings = [
        (number, separator, _split(line, separator))
        for number, line in enumerate(top)
        if line.strip() and len(line) <= _LONGEST_HEADER
        for separator in _SEPARATORS
    ]
    first = max((cells for number, _, cells in readings if number == readings[0][0]), key=len, default=[])
    advice = f"The first line has the columns {[cell[:40] for cell in first]}; name one with --text_column."
    headers = [reading for reading in readings if any(plain_name(cell) in names for cell in reading[2])]
    if not headers:
        raise ValueError(f"{label}: no header with a text column ({', '.join(islice(names, 4))}) was found. {advice}")
    number, separator, cells = min(headers, key=lambda header: (header[0], -len(header[2])))
    widths = [_width(_split(line[:_LONGEST_HEADER], separator)) for line in top]
    as_wide = [line for line, width in zip(top[:number], widths, strict=False) if width >= _width(cells)]
    if as_wide:
        are_names = not any(_NUMBER.fullmatch(cell) or len(cell) > _LONGEST_NAME for cell in cells)
        is_set_off = not widths[number - 1] and any(widths[number + 1 : number + 2])
        is_prose = f"{separator} " not in top[number] and all(f"{separator} " in line for line in as_wide)
        if not (are_names and (is_set_off or is_prose or (is_named and len(as_wide) == 1))):
            raise ValueError(
                f"{label}: line {number + 1} has a text column's name, but may be a row, since a line above it has "
                f"as many cells. {advice} If line {number + 1} is the header, delete those above it."
            )
    return Layout(number, any(widths[:number]), separator if len(cells) > 1 else _ONE_COLUMN, cells)


def _is_quoted(layout: Layout, lines: Iterator[str]) -> bool:
    """A quoted cell of several lines leaves a line that is not a whole row for each whose quotes do not match."""
    if layout.separator == _ONE_COLUMN:  # Any line is a whole row.
        return _parses(layout, lines)
    balance = 0
    for line in filter(str.strip, lines):
        if not layout.fits(line.rstrip("\n").split("\t")):
            balance += 1
        elif '"' in line and not _parses(layout, [line]):
            balance -= 1
        if abs(balance) >= _DECISIVE:
            break
    return balance >= 0


def _parses(layout: Layout, lines: Iterable[str]) -> bool:
    try:
        return all(cells is not None for cells in layout.cells(lines))
    except csv.Error:
        return False


def read_delimited(label: str, lines: Iterator[str], layout: Layout) -> Iterator[tuple[dict[str, str], str | None]]:
    """Each row's values, and its problem if it has one."""
    csv.field_size_limit(formats.MAX_BYTES["text"])  # A spawned worker starts with the default.
    lines, taken = islice(lines, layout.header_line + 1, None), list[str]()
    number = layout.header_line + 2

    def recorded() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    while True:
        try:
            for cells in layout.cells(recorded()):
                yield from _row(layout, cells, "".join(taken))
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            # What an unclosed quote swallowed is either rows or the rest of its cell.
            rest = list(chain(taken[1:], islice(recorded(), 1)))
            if not all(_is_plainly_a_row(layout, line) for line in rest if line.strip()):
                fault = "a cell is over the limit" if "limit" in str(error) else "its quotes do not match"
                raise ValueError(
                    f"{label}, line {number}: {fault} ({error}), so where that row ends is unclear. Mend or delete it."
                ) from None
            yield {"raw": taken[0].rstrip("\n")}, f"its quotes do not match ({error})"
            for line in rest:
                yield from _row(layout, next(layout.cells([line])), line)
            number += len(taken)
            taken.clear()


def _is_plainly_a_row(layout: Layout, line: str) -> bool:
    """Prose has a space after its commas."""
    if len(layout.header) < 2 or line.count('"') % 2 or not _parses(layout, [line]):
        return False
    outside_quotes = "".join(line.split('"')[::2])
    return layout.fits(next(layout.cells([line]))) and f"{layout.separator} " not in outside_quotes


def _row(layout: Layout, cells: list[str], raw: str) -> Iterator[tuple[dict[str, str], str | None]]:
    if not "".join(cells).strip() and raw.strip() != '""':
        return
    if not layout.fits(cells):
        yield {"raw": raw.rstrip("\n")}, f"it has {len(cells)} cells and the header has {len(layout.header)}"
        return
    named = enumerate(zip(layout.header, cells, strict=False), start=1)
    yield {name or f"column_{place}": cell for place, (name, cell) in named if name or cell}, None
