"""Tells what kind of file a name stands for."""

from pathlib import Path

TABLES = ("csv", "jsonl", "json", "parquet")
_BY_SUFFIX = {
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    ".json": "json",
    ".pdf": "pdf",
}
_UNSUPPORTED = (".doc", ".docx", ".odt", ".rtf", ".xls", ".xlsx", ".ods", ".epub", ".zip")


def format_of(name: str) -> str:
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if suffix in _UNSUPPORTED:
        raise ValueError(f"{name}: {suffix} files cannot be read. Save it as text, CSV or PDF.")
    return _BY_SUFFIX.get(suffix, "text")
