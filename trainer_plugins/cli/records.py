"""The files named on the command line as one stream of things to summarize."""

import shutil
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from typing import Any, NamedTuple

from ordersum_hf.readers.files import read_file, read_stream
from ordersum_hf.readers.formats import TABLES, format_of
from ordersum_hf.text.sentences import check_size

from ..data.columns import find_text_column
from .tables import Row, read_rows


class Record(NamedTuple):
    label: str
    """Names the file, or the row, in messages and pages."""
    columns: dict[str, Any]
    item: Any
    """The pipeline's input. An empty string if there is a problem, so that the record keeps its place."""
    problem: str | None = None


def kind_of(name: str, args: Namespace) -> str:
    return args.input_format or format_of(name)


def read_records(args: Namespace) -> Iterator[Record]:
    for name in args.files:
        kind = kind_of(name, args)
        label = "standard input" if name == "-" else name
        if kind not in TABLES:
            try:
                if name == "-":
                    yield Record(label, {"file": name}, read_stream(sys.stdin.buffer, kind, args.encoding))
                else:
                    yield Record(label, {"file": name}, read_file(name, kind, args.encoding))
            except (OSError, ValueError) as error:
                yield Record(label, {"file": name}, "", getattr(error, "strerror", None) or str(error))
        elif name == "-":
            with tempfile.NamedTemporaryFile() as copy:
                shutil.copyfileobj(sys.stdin.buffer, copy)
                copy.flush()
                yield from _table(copy.name, label, kind, args)
        else:
            yield from _table(name, label, kind, args)


def _table(path: str, label: str, kind: str, args: Namespace) -> Iterator[Record]:
    for row in read_rows(path, kind, args.encoding, args.text_column):
        item, problem = "", row.problem
        # Only in JSON can one row lack a column that the others have. Elsewhere that is the whole file's error.
        if problem is None and kind in ("csv", "parquet") and row.number == 1:
            find_text_column(list(row.values), args.text_column)
        if problem is None:
            try:
                item = _item(row, find_text_column(list(row.values), args.text_column))
            except (TypeError, ValueError) as error:
                problem = str(error)
        yield Record(f"{label}, row {row.number}", row.values, item, problem)


def _item(row: Row, column: str) -> Any:
    value = row.values[column]
    if isinstance(value, str):
        check_size(len(value))
        return value
    if isinstance(value, list) and all(isinstance(sentence, str) for sentence in value):
        check_size(sum(map(len, value)))
        return {"sentences": value}
    raise TypeError(f"{column!r} is {value!r:.40}, not text or a list of sentences")
