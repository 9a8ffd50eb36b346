"""The outputs that are of use only when complete: text, JSON, Markdown and HTML. Each yields its text in pieces."""

import re
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..summary.html_view import PAGE_END, page_start, render_section
from ..text.words import squeeze
from .inputs import Record
from .row_formats import Result, added_columns, as_json
from .terminal import printable

Results = Iterable[tuple[Record, Result]]

_MARKUP = re.compile(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)|#(?=#*$)|^[-+#=]|:(?=//)|\.(?<=www\.)|@(?=\w)")
_NUMBERED = re.compile(r"^(\d+)(?=[.)](?: |$))")


def _text(results: Results, args: Namespace, is_many: bool) -> Iterator[str]:
    """One line for each input."""
    for _, result in results:
        yield printable(squeeze(result["summary_text"])) + "\n"


def _json(results: Results, args: Namespace, is_many: bool) -> Iterator[str]:
    yield "["
    for number, (record, result) in enumerate(results):
        yield ("," if number else "") + "\n" + as_json(record.columns | added_columns(record, result, args.prefix))
    yield "\n]\n"


def _names(record: Record, args: Namespace) -> list[str] | None:
    return record.columns["documents"] if args.together else None


def _html(results: Results, args: Namespace, is_many: bool) -> Iterator[str]:
    yield page_start("Summaries" if is_many else "Summary")
    for record, result in results:
        yield printable(render_section(result, record.label, _names(record, args), record.problem))
    yield PAGE_END


def _markdown(results: Results, args: Namespace, is_many: bool) -> Iterator[str]:
    """The sections come in the source's order, and a section's sentences in the summary's."""
    for number, (record, result) in enumerate(results):
        yield "\n" * bool(number) + f"# {_escaped(record.label)}\n"
        if record.problem:
            yield f"\nNot summarized: {_escaped(record.problem)}\n"
        elif "query" in result:
            yield f"\nQuestion: {_escaped(result['query'])}\n"
        sections = defaultdict(list)
        for sentence in result["sentences"]:
            sections[sentence.get("section")].append(sentence)
        for section in sorted(sections, key=lambda name: (name is not None, min(map(_position, sections[name])))):
            yield f"\n## {_escaped(section)}\n\n" if section else "\n"
            for sentence in sections[section]:
                places = ", ".join(_places(sentence, _names(record, args)))
                yield f"- {_escaped(sentence['text'])}{f' ({places})' if places else ''}\n"


def _position(sentence: dict[str, Any]) -> tuple[int, int]:
    return sentence.get("document", 0), sentence["index"]


def _places(sentence: dict[str, Any], names: list[str] | None) -> Iterator[str]:
    if "document" in sentence:
        yield _escaped(names[sentence["document"]]) if names else f"document {sentence['document'] + 1}"
    if "page" in sentence:
        yield f"p. {sentence['page']}"
    if "time" in sentence:
        minutes, seconds = divmod(int(sentence["time"]), 60)
        yield f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def _escaped(text: str) -> str:
    return _NUMBERED.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", printable(squeeze(text))))


WRITERS: dict[str, Callable[[Results, Namespace, bool], Iterator[str]]] = {
    "text": _text,
    "json": _json,
    "markdown": _markdown,
    "html": _html,
}
