"""Finds how far an earlier run got, and that its rows are this input's."""

import gzip
import os
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import replace

from ..text.sources import MAY_ANSWER, read_source
from .claims import cannot_resume
from .inputs import File, Record
from .origin import Origin
from .output import Output, is_packed
from .row_formats import RowFormat
from .terminal import tell
from .workers import read


def as_begun(name: str, form: RowFormat) -> RowFormat:
    """A spreadsheet that was begun without the columns of details goes on without them."""
    bare = replace(form, details={})
    if not form.header or bare.header == form.header or next(form.split(_lines(name)), None) != (bare.header, True):
        return form
    tell(f"{name} was begun without the columns {', '.join(form.details)}, and goes on without them")
    return bare


def carry_over(
    name: str, form: RowFormat, records: Iterator[Record], output: Output, origin: Origin
) -> tuple[int, int]:
    """Copy the whole rows to `output`, and their entries to `origin`. Gives their count, and how many had failed."""
    rows, count, failures = form.split(_lines(name)), 0, 0
    if form.header:
        header, is_whole = next(rows, (b"", False))
        if not form.header.startswith(header.rstrip(b"\0")) or (is_whole and header != form.header):
            earlier = origin.earlier(next(rows, (b"", False))[0])
            if earlier and (differences := origin.differences(earlier.settings)):
                raise cannot_resume(name, f"it was made with {' and '.join(differences)}")
            raise cannot_resume(name, "its columns are not this input's")
    written, earlier = os.path.getmtime(name), None
    for row, is_whole in rows:
        if not is_whole and not (row := row.rstrip(b"\0")):  # A power cut can leave zeros.
            break
        if (record := next(records, None)) is None:
            raise cannot_resume(name, f"it has more rows than the input's {count:,}")
        opening = form.opening(record)
        if not row.startswith(opening) and (is_whole or not opening.startswith(row)):
            raise cannot_resume(name, f"its row {count + 1:,} is not that of {record.label}")
        if not is_whole:
            break
        try:
            sentences = form.sentences(row)
        except (ValueError, LookupError):
            raise cannot_resume(name, f"its row {count + 1:,} is damaged") from None
        if not count and (earlier := origin.earlier(row)) and (differences := origin.differences(earlier.settings)):
            raise cannot_resume(name, f"it was made with {' and '.join(differences)}")
        if isinstance(record.item, File):
            record = record._replace(digest=record.item.digest())
            if earlier and count in earlier.digests:
                if earlier.digests[count] != record.digest:
                    raise cannot_resume(name, f"{record.label} has changed since its row {count + 1:,} was made")
            elif sentences and _lacks(record, sentences, written if count else 0):
                raise cannot_resume(name, f"{record.label} no longer has the sentences of its row {count + 1:,}")
        origin.add(count, record, row)
        output.write(row)
        count, failures = count + 1, failures + (sentences is None)
    if count and not earlier:
        tell(f"warning: {name} has no record of its model and settings, so they are taken to be those given now")
    return count, failures


def _lacks(record: Record, sentences: list[dict[str, object]], since: float) -> bool:
    """All that can be checked without a record. Reading is slow, so only a file newer than the output is read."""
    if os.path.getmtime(record.item.path) < since:
        return False
    with warnings.catch_warnings(action="ignore"):
        record = read(record)
        text = "".join("".join(read_source(record.item, None, "sentences", MAY_ANSWER).sentences).split())
    return any("".join(str(sentence["text"]).split()) not in text for sentence in sentences)


def _lines(name: str) -> Iterator[bytes]:
    with gzip.open(name) if is_packed(name) else open(name, "rb") as file:
        try:
            yield from file
        except EOFError:
            return  # A run that was killed did not close the stream.
        except (gzip.BadGzipFile, zlib.error) as error:
            raise cannot_resume(name, f"it is damaged ({error})") from None
