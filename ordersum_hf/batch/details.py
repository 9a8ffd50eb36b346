"""The columns after a row's summary: what its file states, why it has no answer, and which documents were left out."""

from argparse import Namespace
from collections.abc import Collection
from typing import Any

from ..text.blocks import Document, Kind
from ..text.words import count_words
from .inputs import File, Inputs, Record

OF_A_FILE = ("title", "date", "language", "length")


def detail_columns(inputs: Inputs, taken: Collection[str], args: Namespace) -> dict[str, str]:
    """Each column's key in a result's `details`. A table beside the files may have a `title` of its own."""
    has_files = inputs.has_folder or any(isinstance(p, Record) and isinstance(p.item, File) for p in inputs.parts)
    columns = {args.prefix + key if key in taken else key: key for key in OF_A_FILE if has_files}
    columns |= {f"{args.prefix}note": "note"} if args.query or args.query_column else {}
    columns |= {f"{args.prefix}left_out": "left_out"} if args.together else {}
    return {name: key for name, key in columns.items() if name not in taken}


def stated(document: Document) -> dict[str, Any]:
    """The length is in words. A file that states no language is given the one that it was read in."""
    content = document.content
    texts = [content] if isinstance(content, str) else [own.text for own in content if own.kind != Kind.FURNITURE]
    found = {"title": document.title, "date": document.date, "length": sum(map(count_words, texts))}
    return found | ({"language": document.language} if document.language else {})


def with_details(result: dict[str, Any], facts: dict[str, Any]) -> dict[str, Any]:
    """`facts` are from `stated`."""
    details = {"language": result["language"]} | facts if facts else {}
    return result | {"details": details | ({"note": result["note"]} if "note" in result else {})}
