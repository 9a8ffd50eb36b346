"""Recognises a dataset's text and summary columns. Imports nothing heavy, so the command can use it early."""

from collections.abc import Sequence
from typing import NamedTuple

# Within a group, two matches are ambiguous. A later group counts only if no earlier one matches.
TEXT_NAMES = (
    ("text", "article", "document", "dialogue"),
    ("sentences",),
    ("full_text", "fulltext", "full text", "full-text", "article_text", "body_text"),
    ("content", "body", "transcript", "conversation", "story"),
    # These are often a teaser or a prompt.
    ("description", "input"),
)
SUMMARY_NAMES = (
    ("summary_indices",),
    ("summary", "highlights"),
    ("abstract", "headline", "tldr", "target", "reference"),
)
QUERY_NAMES = (("query",), ("question",))
ANSWER_NAMES = ("answers", "answer")
LABEL_NAMES = ("labels", "sentence_labels")
# With a query, a list under one of these names is of documents.
DOCUMENTS_NAMES = ("documents", "passages", "contexts")


class Columns(NamedTuple):
    text: str
    summary: str | None
    picks: str | None = None
    also: str | None = None
    sentences: str | None = None
    spans: str | None = None
    """The last two are a document's own units, if the numbers in `picks` count those."""


class AskedColumns(NamedTuple):
    """Of rows for a model that reads a query. `summary` may name sentence labels or answer strings."""

    text: str
    summary: str | None
    query: str | None


def plain_name(column: str) -> str:
    return column.strip().casefold()


def find_column(columns: Sequence[str], wanted: str | None, usual: Sequence[Sequence[str]], option: str) -> str | None:
    """The column named `wanted`, or else the one with a usual name, if any. Case and outer spaces are ignored."""
    if wanted in columns:
        return wanted
    for names in usual if wanted is None else [[plain_name(wanted)]]:
        matches = [column for column in columns if plain_name(column) in names]
        if len(matches) > 1:
            raise ValueError(f"More than one column could be meant: {matches}. Choose one with {option}.")
        if matches:
            return matches[0]
    if wanted is not None:
        raise ValueError(f"There is no column {wanted!r} ({option}). The columns are {list(columns)}.")
    return None


def text_names(is_asked: bool) -> tuple[tuple[str, ...], ...]:
    return (*TEXT_NAMES[:-1], DOCUMENTS_NAMES, ("context", "passage"), TEXT_NAMES[-1]) if is_asked else TEXT_NAMES


def find_text_column(columns: Sequence[str], wanted: str | None, is_asked: bool = False) -> str:
    text = find_column(columns, wanted, text_names(is_asked), "text_column")
    if text is None:
        raise ValueError(f"No text column was recognised. The columns are {list(columns)}; name one with text_column.")
    return text


def _text_and_summary(
    columns: Sequence[str], text_column: str | None, summary_column: str | None, require_summary: bool = True
) -> Columns:
    # Indices count the given sentences, so these two belong together whatever else the rows hold.
    if text_column is None and summary_column is None and {"sentences", "summary_indices"} <= set(columns):
        return Columns("sentences", "summary_indices")
    text = find_text_column([column for column in columns if column != summary_column], text_column)
    others = columns if summary_column else [column for column in columns if column != text]
    summary = find_column(others, summary_column, SUMMARY_NAMES, "summary_column") if others else None
    if summary is None and require_summary:
        raise ValueError(
            f"No summary column was recognised. The columns are {list(columns)}; name one with summary_column."
        )
    return Columns(text, summary)


def find_columns(
    columns: Sequence[str], text_column: str | None, summary_column: str | None, require_summary: bool = True
) -> Columns:
    """A row's picks are its target, unless it has none or another summary column is named."""
    named = {name: find_column(columns, None, [[name]], "a name of its own") for name in Columns._fields[2:]}
    if named["picks"] is None or plain_name(summary_column or "picks") != "picks":
        return _text_and_summary(columns, text_column, summary_column, require_summary)
    text, summary, *_ = _text_and_summary(columns, text_column, None, require_summary=False)
    return Columns(text, summary, **{name: own for name, own in named.items() if own != text})


def find_asked_columns(
    columns: Sequence[str], text_column: str | None, summary_column: str | None, require_summary: bool = True
) -> AskedColumns:
    query = find_column(columns, None, QUERY_NAMES, "a column named query")
    text_column = find_column(columns, text_column, text_names(is_asked=True), "text_column")
    targets = (SUMMARY_NAMES[0], LABEL_NAMES, *SUMMARY_NAMES[1:], ANSWER_NAMES)
    others = [column for column in columns if column != text_column]
    summary_column = find_column(others, summary_column, targets, "summary_column")
    return AskedColumns(*_text_and_summary(columns, text_column, summary_column, require_summary)[:2], query)
