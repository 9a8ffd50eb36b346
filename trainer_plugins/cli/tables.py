"""Streams the rows of a CSV, JSON Lines or Parquet file through `datasets`.

Text formats are streamed as lines and parsed here, because the library's own parsers lose a whole block to one bad
row and rewrite values such as "007" and "NA".
"""

import codecs
import csv
import glob
import json
import os
import sys
from collections import deque
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from datasets import IterableDataset

from ordersum_hf.text.sentences import MAX_CHARACTERS

from ..data.columns import TEXT_NAMES, plain_name

# A noncharacter stands where bytes could not be decoded, so that only their own row is lost.
_UNDECODABLE = "\ufdd0"
codecs.register_error("ordersum", lambda error: (_UNDECODABLE, error.end))  # type: ignore[attr-defined]
_SEPARATORS = ",;\t|"
_ONE_COLUMN = "\x1f"
_HEADER_LINES = 30
_LONGEST_HEADER = 20_000


class Row(NamedTuple):
    number: int
    """Counted from 1, without the header and empty rows."""
    values: dict[str, Any]
    problem: str | None = None


def read_rows(path: str, kind: str, encoding: str, text_column: str | None) -> Iterator[Row]:
    if not os.path.isfile(path):
        raise FileNotFoundError(f"There is no file {path}.")
    pattern = glob.escape(os.path.abspath(path))
    records: Iterator[tuple[dict[str, Any], str | None]]
    if kind == "parquet":
        records = ((row, None) for row in IterableDataset.from_parquet(pattern, batch_size=256))
    elif not os.path.getsize(path):
        records = iter(())
    else:
        codecs.lookup(encoding)
        options = {"encoding": encoding, "encoding_errors": "ordersum", "chunksize": 1 << 20}
        lines = (row["text"] for row in IterableDataset.from_text(pattern, keep_linebreaks=True, **options))
        first = next(lines, "")
        if "\0" in first:
            raise ValueError(f"{path} is not {encoding} text. If it was saved as Unicode, pass --encoding utf-16.")
        lines = chain([first], lines)  # type: ignore[assignment]
        if kind == "csv":
            names = [plain_name(text_column)] if text_column else list(chain(*TEXT_NAMES))
            records = _csv_records(path, lines, names)
        else:
            records = _json_array(path, lines) if first.lstrip().startswith("[") else _json_lines(lines)
    for number, (values, problem) in enumerate(records, start=1):
        if kind != "parquet" and _UNDECODABLE in json.dumps(values, ensure_ascii=False):
            problem = f"it is not valid {encoding.removesuffix('-sig')}; name the file's encoding with --encoding"
        yield Row(number, values, problem)


def _json_record(value: Any) -> tuple[dict[str, Any], str | None]:
    return (value, None) if isinstance(value, dict) else ({"raw": value}, "it is not a JSON object")


def _json_lines(lines: Iterator[str]) -> Iterator[tuple[dict[str, Any], str | None]]:
    for line in filter(str.strip, lines):
        try:
            yield _json_record(json.loads(line, strict=False))
        except (ValueError, RecursionError) as error:
            yield {"raw": line.rstrip("\n")}, f"it is not one line of valid JSON ({error})"


def _json_array(path: str, lines: Iterator[str]) -> Iterator[tuple[dict[str, Any], str | None]]:
    try:
        return map(_json_record, json.loads("".join(lines), strict=False))
    except ValueError as error:
        raise ValueError(f"{path} opens as a JSON array but is not one: {error}.") from None


def _find_header(path: str, top: list[str], names: Collection[str]) -> tuple[int, str, list[str]]:
    """The first line that names a text column: its number, separator and cells."""
    readings = [
        (number, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
        for number, line in enumerate(top)
        if len(line) <= _LONGEST_HEADER
        for separator in _SEPARATORS
    ]
    headers = [reading for reading in readings if any(plain_name(cell) in names for cell in reading[2])]
    if not headers:
        first = max((cells for number, _, cells in readings if number == readings[0][0]), key=len, default=[])
        raise ValueError(
            f"{path}: no header with a text column ({', '.join(islice(names, 4))}) was found. The first line has the "
            f"columns {[cell[:40] for cell in first]}; name one with --text_column."
        )
    number, separator, cells = min(headers, key=lambda header: (header[0], -len(header[2])))
    return number, separator if len(cells) > 1 else _ONE_COLUMN, [cell.strip() for cell in cells]


def _csv_records(
    path: str, lines: Iterator[str], names: Collection[str]
) -> Iterator[tuple[dict[str, Any], str | None]]:
    csv.field_size_limit(MAX_CHARACTERS)
    top = list(islice(lines, _HEADER_LINES))
    at, separator, header = _find_header(path, top, names)
    if any(line.strip() for line in top[:at]):
        print(f"ordersum: {path}: the header is on line {at + 1}; what stands above it is not read", file=sys.stderr)
    named = [name for name in header if name]
    if len(set(named)) < len(named):
        raise ValueError(f"{path}: the header names a column twice: {header}.")

    again, record = deque(top[at + 1 :]), list[str]()

    def feed() -> Iterator[str]:
        while (line := again.popleft() if again else next(lines, None)) is not None:
            record.append(line)
            yield line

    while True:
        record.clear()
        try:
            cells = next(csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True))
        except StopIteration:
            return
        except csv.Error as error:
            # An unclosed quote swallows the rows after it, so read those again.
            again.extendleft(reversed(record[1:]))
            yield {"raw": record[0].rstrip("\n")}, f"its quotes do not match ({error})"
            continue
        if not "".join(cells).strip() and record[0].strip() != '""':
            continue
        # Spreadsheets pad rows with empty cells under no name.
        values = {
            name or f"column_{place + 1}": cell
            for place, (name, cell) in enumerate(zip(header, cells, strict=False))
            if name or cell
        }
        if any(cells[len(header) :]) or any(header[len(cells) :]):
            yield {"raw": "".join(record).rstrip("\n")}, f"it has {len(cells)} cells and the header has {len(header)}"
        else:
            yield values, None
