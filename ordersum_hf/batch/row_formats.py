"""The outputs that have one row for each input, and that can be resumed: JSON Lines, CSV and TSV."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from .inputs import Record
from .terminal import printable

ADDED = ("text", "score", "sentences", "error")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?")
# JSON escapes the other control characters.
_CONTROL = re.compile(r"[\x7f-\x9f\u2028\u2029]")

Result = dict[str, Any]
NO_SUMMARY: Result = {"summary_text": "", "score": None, "sentences": []}


def added_columns(record: Record, result: Result, prefix: str, details: Mapping[str, str]) -> dict[str, Any]:
    """`details` is from `detail_columns`. A row has those that apply to it."""
    if record.problem:
        return {prefix + name: None for name in ADDED} | {f"{prefix}error": record.problem}
    values = result["summary_text"], result["score"], result["sentences"]
    known = {name: result["details"][key] for name, key in details.items() if key in result["details"]}
    return {prefix + name: value for name, value in zip(ADDED, values, strict=False)} | known


def as_json(value: Any) -> str:
    try:
        text = json.dumps(value, ensure_ascii=False, default=str, allow_nan=False)
    except ValueError:  # JSON has no NaN.
        text = json.dumps(json.loads(json.dumps(value, default=str), parse_constant=lambda _: None), ensure_ascii=False)
    return _CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


@dataclass(frozen=True)
class JsonLines:
    prefix: str
    details: Mapping[str, str]
    header = b""

    def opening(self, record: Record) -> bytes:
        """What a record's row starts with, whatever its summary."""
        return encoded(as_json(record.columns | {f"{self.prefix}text": None}).removesuffix("null}"))

    def row(self, record: Record, result: Result) -> bytes:
        return encoded(as_json(record.columns | added_columns(record, result, self.prefix, self.details)) + "\n")

    def split(self, lines: Iterable[bytes]) -> Iterator[tuple[bytes, bool]]:
        """Each row, and whether it is whole."""
        return ((line, line.endswith(b"\n")) for line in lines)

    def sentences(self, row: bytes) -> list[dict[str, Any]] | None:
        """None for a row that records an error."""
        return json.loads(row)[f"{self.prefix}sentences"]


@dataclass(frozen=True)
class Spreadsheet:
    prefix: str
    details: Mapping[str, str]
    columns: list[str]
    separator: str
    is_a_file: bool

    @property
    def added(self) -> list[str]:
        return [*(self.prefix + name for name in ADDED), *self.details]

    @property
    def header(self) -> bytes:
        # Excel takes a file without the mark for one in the system's old encoding.
        mark = "\ufeff" * self.is_a_file
        return encoded(mark) + self._line([*self.columns, *self.added])

    def opening(self, record: Record) -> bytes:
        return self._line([*map(record.columns.get, self.columns), ""])[: -len("\r\n")] if self.columns else b""

    def row(self, record: Record, result: Result) -> bytes:
        added = added_columns(record, result, self.prefix, self.details)
        return self._line([*map(record.columns.get, self.columns), *map(added.get, self.added)])

    def split(self, lines: Iterable[bytes]) -> Iterator[tuple[bytes, bool]]:
        held, quotes = [], 0
        for line in lines:
            held.append(line)
            quotes += line.count(b'"')
            if quotes % 2 == 0 and line.endswith(b"\n"):
                yield b"".join(held), True
                held = []
        if held:
            yield b"".join(held), False

    def sentences(self, row: bytes) -> list[dict[str, Any]] | None:
        csv.field_size_limit(max(csv.field_size_limit(), len(row)))
        cells = next(csv.reader(io.StringIO(row.decode(), newline=""), delimiter=self.separator))
        return json.loads(cells[len(self.columns) + ADDED.index("sentences")] or "null")

    def _line(self, values: list[Any]) -> bytes:
        csv.writer(line := io.StringIO(), delimiter=self.separator).writerow(map(_cell, values))
        return encoded(line.getvalue() if self.is_a_file else printable(line.getvalue()))


def _cell(value: Any) -> str:
    """A spreadsheet shows a cell that starts with an apostrophe as text."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    text = as_json(value) if isinstance(value, dict | list) else str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


RowFormat = JsonLines | Spreadsheet
