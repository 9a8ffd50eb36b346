"""The outputs that are of use only when complete: text, JSON, Markdown and HTML. Each yields its text in pieces."""

import re
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from ..summary.html_view import PAGE_END, document_name, page_start, places_of, render_section
from ..summary.layout import OMITTED
from ..text.words import squeeze
from .inputs import Record
from .row_formats import Result, added_columns, as_json
from .terminal import printable

Results = Iterable[tuple[Record, Result]]

_MARKUP = re.compile(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)|#(?=#*$)|^[-+#=]|:(?=//)|\.(?<=www\.)|@(?=\w)")
_NUMBERED = re.compile(r"^(\d+)(?=[.)](?: |$))")
_BULLET = re.compile(r"^[-*+•] ")
_FENCED = re.compile(r"\s*(`{3,}|~{3,})[^\n`]*\n(.*)\n\s*\1", re.DOTALL)
_NO_BULLETS = ("heading", "table", "code")


class Writing(NamedTuple):
    args: Namespace
    is_many: bool
    details: Mapping[str, str]

    def names(self, record: Record) -> list[str] | None:
        return record.columns["documents"] if self.args.together else None


def _text(results: Results, writing: Writing) -> Iterator[str]:
    """One line for each input. A lone cut keeps its lines, and so do digests and several answers, under labels."""
    has_labels = writing.is_many and (writing.args.by or isinstance(writing.args.query, list))
    for number, (record, result) in enumerate(results):
        text = result["summary_text"]
        if has_labels:
            label = squeeze(f"{record.label}: {record.query}" if record.query else record.label)
            text = "\n" * bool(number) + f"==> {label} <==\n{text or record.problem or result.get('note', '')}"
        elif writing.is_many or "outline" not in result:
            text = squeeze(text)
        yield printable(text) + "\n"


def _json(results: Results, writing: Writing) -> Iterator[str]:
    yield "["
    for number, (record, result) in enumerate(results):
        added = added_columns(record, result, writing.args.prefix, writing.details)
        yield ("," if number else "") + "\n" + as_json(record.columns | added)
    yield "\n]\n"


def _html(results: Results, writing: Writing) -> Iterator[str]:
    yield page_start("Summaries" if writing.is_many else "Summary")
    for number, (record, result) in enumerate(results):
        yield printable(render_section(result, record.label, f"r{number}", writing.names(record), record.problem))
    yield PAGE_END


def _markdown(results: Results, writing: Writing) -> Iterator[str]:
    for number, (record, result) in enumerate(results):
        yield "\n" * bool(number)
        yield from as_markdown(result, record.label, writing.names(record), record.problem)


def as_markdown(result: Result, title: str, names: list[str] | None, problem: str | None) -> Iterator[str]:
    yield f"# {_escaped(title)}\n"
    if problem:
        yield f"\nNot summarized: {_escaped(problem)}\n"
    elif "query" in result:
        yield f"\nQuestion: {_escaped(result['query'])}\n"
    if "note" in result:
        yield f"\n{_escaped(result['note'])}\n"
    yield from _outline(result["outline"], names) if "outline" in result else _sections(result["sentences"], names)
    if result["sentences"] and result.get("left_out"):
        unheard = ", ".join(document_name(own, names) for own in result["left_out"])
        yield f"\nNothing was taken from {_escaped(unheard)}.\n"


def _sections(sentences: list[Result], names: list[str] | None) -> Iterator[str]:
    """The sections come in the source's order, and a section's sentences in the summary's."""
    sections = defaultdict(list)
    for sentence in sentences:
        sections[sentence.get("section")].append(sentence)
    for section in sorted(sections, key=lambda name: (name is not None, min(map(_position, sections[name])))):
        yield f"\n## {_escaped(section)}\n\n" if section else "\n"
        yield from (_bullet(sentence, names) for sentence in sections[section])


def _outline(pieces: list[Result], names: list[str] | None) -> Iterator[str]:
    for document, own in groupby(pieces, lambda piece: piece.get("document")):
        if document is not None:
            yield f"\n## {_escaped(document_name(document, names))}\n"
        for kind, run in groupby(own, lambda piece: piece["kind"] if piece["kind"] in _NO_BULLETS else None):
            if kind == "heading":
                top = 2 if document is None else 3
                yield from (f"\n{'#' * min(6, top + piece['depth'])} {_escaped(piece['text'])}\n" for piece in run)
            elif kind:
                yield _fenced(list(run), names)
            else:
                yield "\n"
                yield from (_bullet(piece, names) for piece in run)


def _fenced(pieces: list[Result], names: list[str] | None) -> str:
    text = printable("\n".join(piece["text"] + f"\n{OMITTED}" * _is_cut_short(piece) for piece in pieces))
    text = own[2] if (own := _FENCED.fullmatch(text)) else text
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    places = _escaped(", ".join(places_of(pieces[-1], names)))
    return f"\n{fence}\n{text}\n{fence}\n" + f"\n({places})\n" * bool(places)


def _bullet(sentence: Result, names: list[str] | None) -> str:
    text = _BULLET.sub("", sentence["text"]) if sentence.get("kind") == "item" else sentence["text"]
    speaker = f"{sentence['speaker']}: " if sentence.get("speaker") else ""
    places = ", ".join(places_of(sentence, names))
    line = speaker + text + f" ({places})" * bool(places)
    return f"{'  ' * sentence.get('depth', 0)}- {_escaped(line)}{f' {OMITTED}' * _is_cut_short(sentence)}\n"


def _is_cut_short(piece: Result) -> bool:
    """Bullets are plainly excerpts, but a list or a table could pass for whole."""
    return piece.get("kind") in ("item", "table") and piece["omits"]


def _position(sentence: Result) -> tuple[int, int]:
    return sentence.get("document", 0), sentence["index"]


def _escaped(text: str) -> str:
    return _NUMBERED.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", printable(squeeze(text))))


WRITERS: dict[str, Callable[[Results, Writing], Iterator[str]]] = {
    "text": _text,
    "json": _json,
    "markdown": _markdown,
    "html": _html,
}
