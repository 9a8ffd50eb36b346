"""Reads one document from a text, Markdown, HTML or PDF file, or from standard input."""

import io
import re
import sys
import warnings
from importlib import import_module
from typing import Any

from markdown_it import MarkdownIt

from ordersum_hf.text.sentences import MAX_CHARACTERS

_MAX_TEXT_BYTES = 4 * MAX_CHARACTERS
_MAX_PDF_BYTES = 500_000_000
_NOT_PROSE = ("fence", "code_block", "html_block", "table_open", "hr")
_FRONT_MATTER = re.compile(r"\A---[ \t]*\r?\n(?=[\w-]+:).*?\n---[ \t]*(?=\r?\n|\Z)", re.DOTALL)
_LINE_MARKS = re.compile(r"^[ \t]*(?:#{1,6}(?=\s)|(?:>[ \t]?)+|[=-]{2,}[ \t]*(?=\r?$))", re.MULTILINE)


def read_document(name: str, kind: str, encoding: str) -> str:
    """The text to summarize. For text and Markdown, its offsets are those of the file."""
    limit = _MAX_PDF_BYTES if kind == "pdf" else _MAX_TEXT_BYTES
    if name == "-":
        data = sys.stdin.buffer.read(limit + 1)
    else:
        with open(name, "rb") as file:
            data = file.read(limit + 1)
    if len(data) > limit:
        raise ValueError(f"it is over the limit of {limit:,} bytes or {MAX_CHARACTERS:,} characters")
    if kind == "pdf":
        return _pdf_text(data)
    if kind == "html":
        # Given bytes, trafilatura follows the page's own charset.
        text = _extra("trafilatura", "html").extract(
            data, include_comments=False, include_tables=False, favor_recall=True
        )
        if not text:
            raise ValueError("no article text was found in the page")
        return text.replace("\n", "\n\n")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise ValueError(
            f"it is not valid {error.encoding} (byte {error.start}); name its encoding with --encoding"
        ) from None
    if "\0" in text:
        raise ValueError(
            "it holds NUL characters, so it is not text; if it was saved as Unicode, pass --encoding utf-16"
        )
    return _markdown_prose(text) if kind == "markdown" else text


def _blank(text: str) -> str:
    return re.sub(r"[^\r\n]", " ", text)


def _markdown_prose(text: str) -> str:
    """A copy of the same length with spaces in place of front matter, code, tables, raw HTML and heading marks."""
    text = _FRONT_MATTER.sub(lambda match: _blank(match.group()), text)
    lines = io.StringIO(text, newline="").readlines()
    for token in MarkdownIt("commonmark").enable("table").disable("inline").parse(text):
        if token.type in _NOT_PROSE and token.map:
            lines[token.map[0] : token.map[1]] = map(_blank, lines[token.map[0] : token.map[1]])
    return _LINE_MARKS.sub(lambda match: _blank(match.group()), "".join(lines))


def _pdf_text(data: bytes) -> str:
    pypdf = _extra("pypdf", "pdf")
    try:
        pages = [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages]
    except pypdf.errors.PyPdfError as error:
        raise ValueError(f"it cannot be read as a PDF ({error})") from None
    empty = [number for number, page in enumerate(pages, start=1) if not page.strip()]
    if len(empty) == len(pages):
        raise ValueError("the PDF holds no text; a scan needs OCR first")
    if empty:
        warnings.warn(f"These PDF pages hold no text, and may be scans: {empty}.", stacklevel=2)
    return "\n".join(page.strip() for page in pages)


def _extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError:
        raise ValueError(f"reading it needs the package's [{extra}] extra: pip install {module}") from None
