"""The rows that `ordersum label` writes, and what a resumed run takes from them."""

import json
from collections.abc import Iterator
from typing import Any

from ordersum_hf.batch.claims import cannot_resume
from ordersum_hf.batch.row_formats import as_json, encoded

from .documents import Numbered
from .prompts import Choice

_OPENING = b'{"source": '


def as_row(source: str, document: Numbered, choice: Choice, origin: dict[str, Any]) -> bytes:
    """`picks` and `also` count the row's `sentences`, which stand at its `spans`, so they outlast the splitter."""
    text = {"text": document.text, "sentences": document.sentences, "spans": document.spans}
    return encoded(as_json({"source": source} | choice._asdict() | origin | text) + "\n")


def earlier_rows(path: str, origin: dict[str, Any]) -> Iterator[tuple[bytes, dict[str, Any]]]:
    """Each whole row, as it was written and as it reads. A last row that was cut short is left out."""
    with open(path, "rb") as file:
        for number, line in enumerate(file, start=1):
            if not line.strip():
                continue
            try:
                row = json.loads(line)
                missing = {"text", "spans", *Choice._fields, *origin} - row.keys()
            except (ValueError, AttributeError):
                if not line.endswith(b"\n") and _OPENING.startswith(line.rstrip(b"\0")[: len(_OPENING)]):
                    return
                missing = {"text"}
            if missing:
                raise cannot_resume(path, f"its row {number:,} is not one that `ordersum label` wrote")
            for name, value in origin.items():
                if row[name] != value:
                    made = f"was made with --{name} {row[name]!r}, and not {value!r}"
                    raise cannot_resume(path, f"its row {number:,} {made}")
            yield line.rstrip(b"\r\n") + b"\n", row
