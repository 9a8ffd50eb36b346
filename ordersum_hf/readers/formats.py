"""Tells what kind of file a name stands for, and how large one may be."""

from pathlib import PurePath

DOCUMENTS = ("text", "markdown", "html", "pdf", "docx", "mail", "srt", "vtt")
TABLES = ("csv", "jsonl", "json", "parquet")
BY_SUFFIX = {
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **{f".{name}": name for name in ("json", "pdf", "docx", "srt", "vtt")},
    ".eml": "mail",
}
UNSUPPORTED = (".doc", ".odt", ".rtf", ".xls", ".xlsx", ".ods", ".ppt", ".pptx", ".epub", ".msg", ".zip")

_MEGABYTE = 1_000_000
# Pictures and attachments make these three large without making them slow.
MAX_BYTES = dict.fromkeys(DOCUMENTS, 40 * _MEGABYTE) | {
    "pdf": 500 * _MEGABYTE,
    "docx": 200 * _MEGABYTE,
    "mail": 100 * _MEGABYTE,
}
# Of the parts that are unpacked: a PDF's pages and fonts, and a Word file's XML.
MAX_UNPACKED_BYTES = {"pdf": 200 * _MEGABYTE, "docx": 30 * _MEGABYTE}
MAX_PAGES = 5_000


def suffix_of(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


def format_of(name: str) -> str:
    """A name that says nothing is a text file's. For a format that cannot be read, the suffix."""
    suffix = suffix_of(name)
    return suffix if suffix in UNSUPPORTED else BY_SUFFIX.get(suffix, "text")
