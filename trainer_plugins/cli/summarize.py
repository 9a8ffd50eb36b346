"""`ordersum summarize`: data to standard output, progress and problems to standard error."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain, tee
from typing import Any

from tqdm.auto import tqdm

from ordersum_hf.many.dates import read_dates
from ordersum_hf.readers.formats import TABLES, format_of

from ..data.columns import find_column
from .records import Record, kind_of, read_records
from .summarizer import load_summarizer
from .writers import WRITERS

_DATE_NAMES = (("date",), ("published", "timestamp", "time", "datetime"))


def run(args: Namespace) -> int:
    args.files = args.files or ["-"]
    _check(args)
    has_table = any(kind_of(name, args) in TABLES for name in args.files)
    by_suffix = {"html": "html", "jsonl": "jsonl", "json": "jsonl"}.get(format_of(args.output or ""))
    form = args.format or by_suffix or ("jsonl" if has_table and not args.together else "text")

    records = read_records(args)
    first = next(records, None)  # Report an unreadable table before loading the model.
    records = chain([first] if first else [], records)
    if args.together:
        records = iter([_as_one(list(records), args)])
    options = {name: getattr(args, name) for name in ("order", "ordering_method", "orderer")}
    options["split"] = args.sentence_split
    summarizer = load_summarizer(args, return_source=form == "html", **options)
    failures = 0

    def results() -> Iterator[tuple[Record, dict[str, Any]]]:
        nonlocal failures
        ahead, behind = tee(records)
        pairs = zip(behind, summarizer(record.item for record in ahead), strict=True)
        for record, result in tqdm(pairs, desc="Summarizing", unit="doc", disable=not is_many):
            if record.problem:
                failures += 1
                tqdm.write(f"ordersum: {record.label}: {record.problem}", file=sys.stderr)
            yield record, result

    is_many = not args.together and (has_table or len(args.files) > 1)
    with ExitStack() as stack:
        if not is_many:
            bar = stack.enter_context(tqdm(desc="Reading", unit="window", delay=2))
            summarizer.model.encoder.register_forward_hook(partial(_count_windows, bar))
        target = stack.enter_context(open(args.output, "wb")) if args.output else sys.stdout.buffer
        for chunk in WRITERS[form](results(), args, is_many):
            target.write(chunk.encode("utf-8", "backslashreplace"))
            target.flush()
    return 1 if failures else 0


def _count_windows(bar: Any, encoder: Any, inputs: Any, outputs: Any) -> None:
    bar.update(len(outputs[0]))


def _check(args: Namespace) -> None:
    for name in ("dates", "date_column", "ordering_method", "orderer"):
        if getattr(args, name) and not args.together:
            raise ValueError(f"--{name} applies only with --together.")
    if args.output and format_of(args.output) in ("csv", "parquet", "pdf") and not args.format:
        raise ValueError(f"{args.output}: the output is text, JSON Lines or HTML. Name it .txt, .jsonl or .html.")
    if args.output and os.path.exists(args.output):
        for name in filter(os.path.exists, args.files):
            if os.path.samefile(name, args.output):
                raise ValueError(f"--output would overwrite the input {name}.")


def _as_one(records: list[Record], args: Namespace) -> Record:
    """All the documents as one input. A bad one stops the command, since the summary would silently lack it."""
    if args.dates and len(args.dates) != len(records):
        raise ValueError(f"--dates gives {len(args.dates)} dates for {len(records)} documents.")
    documents = []
    for number, record in enumerate(records):
        if record.problem:
            raise ValueError(f"{record.label}: {record.problem}")
        column = find_column(list(record.columns), args.date_column, _DATE_NAMES, "--date_column")
        date = record.columns[column] if column else None
        if args.dates:
            date = None if args.dates[number] == "-" else args.dates[number]
        read_dates([date], [record.label])
        documents.append((record.item if isinstance(record.item, dict) else {"text": record.item}) | {"date": date})
    return Record("Summary", {"documents": [record.label for record in records]}, {"documents": documents})
