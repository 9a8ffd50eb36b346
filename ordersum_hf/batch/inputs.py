"""The files, folders and standard input named on the command line, as records to summarize."""

import gzip
import hashlib
import math
import os
import sys
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..readers import formats
from ..readers.errors import unsupported
from ..readers.files import plain_mailbox
from ..readers.threads import find_threads
from ..text.layout import Span
from ..text.notices import about
from .claims import check_exist, check_output, files_of, identity, is_a_companion, is_a_file
from .columns import DOCUMENTS_NAMES, plain_name
from .tables import Table, choose_columns, open_table
from .terminal import tell

_MOST_NAMED = 100


class File(NamedTuple):
    """A document that is yet to be read."""

    path: str
    kind: str
    encoding: str
    messages: tuple[Span, ...] = ()
    """For one thread of a mailbox, where its messages stand."""

    def digest(self) -> str | None:
        """None if it cannot be read."""
        with suppress(OSError), open(self.path, "rb") as file:
            if self.messages:
                digest = hashlib.sha256()
                for start, end in self.messages:
                    file.seek(start)
                    digest.update(file.read(min(end - start, formats.MAX_BYTES["mail"])))
                return digest.hexdigest()
            if os.fstat(file.fileno()).st_size <= formats.MAX_BYTES.get(self.kind, 0):
                return hashlib.file_digest(file, "sha256").hexdigest()
        return None


class Record(NamedTuple):
    label: str
    """Names the file, or the row, in messages and pages."""
    columns: dict[str, Any]
    item: Any = ""
    """A `File`, or the pipeline's input."""
    problem: str | None = None
    query: Any = None
    digest: str | None = None
    """Of its file, as that was when it was read."""


class Rows(NamedTuple):
    table: Table
    column: str | None
    query_column: str | None
    holds_documents: bool
    """Whether a list in the text column is of documents, and not of sentences."""


@dataclass
class Inputs:
    parts: list[Record | Rows]
    has_folder: bool

    def __iter__(self) -> Iterator[Record]:
        for part in self.parts:
            yield from [part] if isinstance(part, Record) else _records(part)

    @property
    def tables(self) -> list[Table]:
        return [part.table for part in self.parts if isinstance(part, Rows)]


class Survey(NamedTuple):
    total: int
    types: dict[str, set[type]]
    """Every column, with the types of its values."""


def survey(inputs: Inputs) -> Survey:
    """Read every table through once, so that a fault at its end is found before the work and not after it."""
    total, types = 0, defaultdict[str, set[type]](set)
    for table in inputs.tables:
        types.update({name: set() for name in (table.layout.header if table.layout else ()) if name})
    for record in inputs:
        total += 1
        for name, value in record.columns.items():
            types[name].add(object if isinstance(value, int) and abs(value) > 2**53 else type(value))
    return Survey(total, dict(types))


def find_inputs(args: Namespace, scratch: str) -> Inputs:
    names = args.files or ["-"]
    _check_named(names, args)
    parts: list[Record | Rows] = []
    for number, name in enumerate(names):
        if os.path.isdir(name):
            parts += _in_folder(name, args)
        elif name == "-" or (os.path.exists(name) and not os.path.isfile(name)):
            parts.append(_part(name, _copied(name, os.path.join(scratch, str(number)), args), args))
        else:
            parts.append(_part(name, name, args))
    parts = [own for part in parts for own in _threads(part, scratch)]
    lone = [part for part in parts if isinstance(part, Record) and not part.problem]
    if lone and args.query_column and not args.query:
        raise ValueError(f"{lone[0].label} is not a table, so --query_column gives it no query. Use --query.")
    return Inputs(parts, any(map(os.path.isdir, names)))


def _kind(name: str, args: Namespace) -> str:
    return args.input_format or formats.format_of(name)


def _check_named(names: list[str], args: Namespace) -> None:
    missing = [name for name in names if name != "-" and not os.path.exists(name)]
    has_work_to_lose = args.output and os.path.isfile(args.output)
    # Otherwise a missing document is one bad input among good ones, and keeps its place.
    if len(missing) == len(names) or has_work_to_lose or args.together:
        check_exist(missing)
    if all(not os.path.isdir(name) and _kind(name, args) in formats.UNSUPPORTED for name in names):
        raise ValueError(f"{names[0]}: {unsupported(_kind(names[0], args))}.")
    if args.output:
        check_output(args.output, [*names, *files_of([args.orderer, args.model, args.budget_tokenizer])])
    written = identity(args.output or sys.stdout)
    for name in names:
        if written and written == identity(sys.stdin if name == "-" else name):
            raise ValueError(f"The output would overwrite the input {'on standard input' if name == '-' else name}.")


def _copied(name: str, copy: str, args: Namespace) -> str:
    """A pipe can be read only once. Past the limit of a document, the rest of it is not needed to refuse it."""
    kind = _kind(name, args)
    limit = formats.MAX_BYTES.get(kind, formats.MAX_BYTES["pdf"] if args.together else math.inf)
    with open(copy, "wb") as target, open(name if name != "-" else os.devnull, "rb") as named:
        source = sys.stdin.buffer if name == "-" else named
        while target.tell() <= limit and target.write(source.read(1_000_000)):
            pass
        if target.tell() > limit and kind in formats.TABLES:
            raise ValueError(f"The input is over the limit of {limit:,} bytes for --together.")
    return copy


def _part(name: str, path: str, args: Namespace) -> Record | Rows:
    label, kind = "standard input" if name == "-" else name, _kind(name, args)
    if kind in formats.TABLES:
        is_asked = bool(args.query or args.query_column)
        table = open_table(path, kind, args.encoding, args.text_column, label, is_asked)
        text, query = choose_columns(table, args.text_column, args.query_column, is_asked)
        return Rows(table, text, query, is_asked and not args.together and plain_name(text or "") in DOCUMENTS_NAMES)
    return Record(label, {"file": name}, File(path, kind, args.encoding))


def _threads(part: Record | Rows, scratch: str) -> list[Record | Rows]:
    """A mailbox is a record for each thread. Any other part stays one."""
    if isinstance(part, Rows) or not isinstance(part.item, File) or part.item.kind != "mailbox":
        return [part]
    try:
        path = plain_mailbox(part.item.path, scratch)
        with open(path, "rb") as file, about(part.label):
            threads = find_threads(file)
    except (OSError, ValueError) as error:
        return [part._replace(item="", problem=getattr(error, "strerror", None) or str(error))]
    return [
        Record(
            f"{part.label}, thread {number}" + f" ({subject[:80]})" * bool(subject),
            part.columns | {"thread": subject},
            part.item._replace(path=path, messages=messages),
        )
        for number, (subject, messages) in enumerate(threads, start=1)
    ]


def _folder_part(name: str, args: Namespace) -> Record | Rows:
    """A table that merely lies in a folder does not stop the rest."""
    try:
        part = _part(name, name, args)
        if isinstance(part, Rows) and not args.together:
            survey(Inputs([part], True))
        return part
    except (OSError, ValueError) as error:
        return Record(name, {"file": name}, problem=str(error).removeprefix(name).lstrip(":, "))


def _in_folder(folder: str, args: Namespace) -> list[Record | Rows]:
    """Its files of known kinds, by name, a folder's own before those of its folders."""
    found: list[Record | Rows] = []
    others, written = [], identity(args.output or sys.stdout)

    def refuse(error: OSError) -> None:
        found.append(Record(error.filename, {"file": error.filename}, problem=error.strerror))

    for root, folders, files in os.walk(folder, onerror=refuse):
        for name in sorted(files + folders):
            path = os.path.join(root, name)
            if name.startswith((".", "~$")) or (name in folders and os.path.islink(path)):
                others += [] if is_a_companion(name) else [path]
            elif written and identity(path) == written:
                _check_own_output(path, args)
            elif _is_read(path, args) and is_a_file(path):  # Also one that is out of reach, to be reported.
                found.append(_folder_part(path, args))
            elif not os.path.isdir(path):
                others.append(path)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
    if others:
        tell(f"{len(others):,} hidden, linked or of an unknown kind, and not read: {listed(others)}")
    if not found:
        raise ValueError(f"{folder} holds no file of a kind that can be read.")
    return found


def listed(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + f", and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)


def _is_read(path: str, args: Namespace) -> bool:
    if not args.input_format and path.lower().endswith(".xml") and os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:  # Most XML is not a journal's article.
            return b"<article" in file.read(4096).replace(b"\0", b"")
    return bool(args.input_format) or formats.suffix_of(path) in formats.BY_SUFFIX


def _check_own_output(path: str, args: Namespace) -> None:
    """An output inside an input folder is an earlier run's, or else an input. Resuming has a stricter check."""
    if os.path.getsize(path) and _is_read(path, args) and not args.resume and not _is_an_output(path, args.prefix):
        raise ValueError(f"--output would overwrite {path}, which is among the inputs. Move it, or name another.")


def _is_an_output(path: str, prefix: str) -> bool:
    """Text and Markdown bear no sign of it."""
    kind, names = formats.format_of(path), [prefix + name for name in ("text", "score", "sentences")]
    with suppress(OSError, ValueError, EOFError):
        if kind == "parquet":
            from pyarrow.parquet import read_schema

            return set(names) <= set(read_schema(path).names)
        with gzip.open(path) if path.lower().endswith(".gz") else open(path, "rb") as file:
            start = file.read(formats.MAX_BYTES["text"]).decode(errors="replace")
        if kind == "csv":
            return any(separator.join(names) in start.partition("\n")[0] for separator in ",\t")
        if kind in formats.TABLES:
            return all(f'"{name}": ' in start for name in names)
        return kind == "html" and '<section class="ordersum">' in start
    return False


def _records(rows: Rows) -> Iterator[Record]:
    for row in rows.table.rows():
        record = Record(f"{rows.table.label}, row {row.number}", row.values, problem=row.problem)
        value, query = (row.values.get(column) if column else None for column in (rows.column, rows.query_column))
        if row.problem:
            yield record
        elif rows.query_column and rows.query_column not in row.values:
            yield record._replace(problem=f"it has no {rows.query_column!r}, only {list(row.values)}")
        elif isinstance(value, str):
            yield record._replace(item=value, query=query)
        elif isinstance(value, list) and rows.holds_documents:
            yield record._replace(item={"documents": value}, query=query)
        elif isinstance(value, list) and all(isinstance(sentence, str) for sentence in value):
            yield record._replace(item={"sentences": value}, query=query)
        elif rows.column in row.values:
            yield record._replace(problem=f"{rows.column!r} is {value!r:.40}, not text or a list of sentences")
        else:
            yield record._replace(problem=f"it has no {rows.column!r}, only {list(row.values)}")
