"""What the page shows and offers for a list of results."""

from html import escape
from typing import Any, NamedTuple

from ..batch.details import OF_A_FILE, with_details
from ..batch.inputs import Record
from ..batch.row_formats import NO_SUMMARY, Result, Spreadsheet
from ..batch.whole_formats import as_markdown
from ..summary.html_view import render_section
from ..text.words import without_surrogates

# A browser is slow to lay out more sentences than this at each move of the slider.
_MOST_SHOWN, _AROUND = 4_000, 30


class Shown(NamedTuple):
    title: str
    result: Result = NO_SUMMARY
    problem: str | None = None
    warnings: tuple[str, ...] = ()
    facts: dict[str, Any] | None = None
    names: list[str] | None = None
    """Of the documents, for a summary of several."""


def as_html(results: list[Shown]) -> str:
    parts = []
    for number, own in enumerate(results):
        result, warnings = own.result, list(own.warnings)
        if len(result.get("source", ())) > (most := _MOST_SHOWN // len(results)):
            result = _around_the_picks(result, most)
            warnings.append("The source is long, so only the text around the chosen sentences is shown.")
        parts.append(render_section(result, own.title, f"r{number}", own.names, own.problem))
        parts += map(as_note, warnings)
    return "".join(parts)


def as_note(text: str) -> str:
    return f'<p class="note" dir="auto">{escape(without_surrogates(text))}</p>'


def _around_the_picks(result: Result, most: int) -> Result:
    reach = min(_AROUND, most // (2 * len(result["sentences"]) or 1))
    steps = range(-reach, reach + 1)
    near = {(own.get("document"), own["index"] + step) for own in result["sentences"] for step in steps}
    return result | {"source": [own for own in result["source"] if (own.get("document"), own["index"]) in near]}


def as_files(results: list[Shown]) -> dict[str, str]:
    """The text to copy, and the two downloads, which are those that the command writes."""
    done = [own for own in results if not own.problem]
    texts = (
        f"{own.title}\n" * (len(done) > 1) + (own.result["summary_text"] or own.result.get("note", "")) for own in done
    )
    pages = ("".join(as_markdown(own.result, own.title, own.names, own.problem)) for own in results)
    details = {key: key for key in OF_A_FILE} | {"summary_note": "note"}
    sheet = Spreadsheet("summary_", details, ["file"], ",", is_a_file=True)
    rows = (
        sheet.row(
            Record(own.title, {"file": ", ".join(own.names or [own.title])}, problem=own.problem),
            with_details(own.result, own.facts or {}),
        )
        for own in results
    )
    files = {"text": "\n\n".join(texts), "md": "\n".join(pages), "csv": b"".join([sheet.header, *rows]).decode()}
    return {kind: without_surrogates(text) for kind, text in files.items()}
