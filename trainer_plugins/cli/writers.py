"""The output formats of `ordersum summarize`. Each yields its text piece by piece."""

import json
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ordersum_hf.summary.html_view import PAGE_END, page_start, render_section
from ordersum_hf.text.words import squeeze

from .records import Record

Results = Iterable[tuple[Record, dict[str, Any]]]


def _text(results: Results, args: Namespace, is_many: bool) -> Iterator[str]:
    """One line for each input."""
    for _, result in results:
        yield squeeze(result["summary_text"]) + "\n"


def _jsonl(results: Results, args: Namespace, is_many: bool) -> Iterator[str]:
    for record, result in results:
        added = {"text": result["summary_text"], "score": result["score"], "sentences": result["sentences"]}
        if record.problem:
            added = dict.fromkeys(added) | {"error": record.problem}
        added = {args.prefix + name: value for name, value in added.items()}
        if taken := sorted(added.keys() & record.columns.keys()):
            raise ValueError(f"{record.label} already has {', '.join(taken)}. Choose another --prefix.")
        yield json.dumps(record.columns | added, ensure_ascii=False, default=str) + "\n"


def _html(results: Results, args: Namespace, is_many: bool) -> Iterator[str]:
    yield page_start("Summaries" if is_many else "Summary")
    for record, result in results:
        names = record.columns["documents"] if args.together else None
        yield render_section(result, record.label, names, record.problem)
    yield PAGE_END


WRITERS: dict[str, Callable[[Results, Namespace, bool], Iterator[str]]] = {
    "text": _text,
    "jsonl": _jsonl,
    "html": _html,
}
