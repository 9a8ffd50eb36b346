"""Opens a file and hands it to its format's reader."""

import gzip
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from io import BufferedIOBase
from typing import Any

from ..text.blocks import Document
from ..text.layout import Span
from ..text.notices import about, notice
from ..text.sentences import check_size
from .charsets import decoded
from .errors import Unreadable, check_bytes, damaged, unsupported
from .formats import BY_SUFFIX, MAX_BYTES, OTHER_DOCUMENTS, TABLES, UNSUPPORTED, format_of, suffix_of
from .transcripts import transcript_of_text

_FILE_NAME = re.compile(r"(?:[~.]{0,2}[/\\]|[A-Za-z]:[/\\])[^\n]*|(?:[^\s,;!?]*[^\s.,;:!?] ){0,3}\S+")
_LONGEST_NAME = 300
_CHUNK = 1_000_000


def opened(item: Any) -> Any:
    """A path's document. Any other input comes back as it is."""
    if isinstance(item, os.PathLike):
        name = os.fsdecode(item)
        try:
            with about(name):
                return read_file(name, format_of(name))
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    name = item.strip() if isinstance(item, str) and len(item) < _LONGEST_NAME else ""
    if _FILE_NAME.fullmatch(name) and suffix_of(name) in (*BY_SUFFIX, *OTHER_DOCUMENTS):
        notice(
            f"{name!r} looks like a file's name, but a string is summarized as text. To read the file, pass "
            f"pathlib.Path({name!r})."
        )
    return item


def read_file(name: str, kind: str, encoding: str = "utf-8-sig", messages: tuple[Span, ...] = ()) -> Document:
    """Of a mailbox, `messages` are those of one thread. Without them it is read whole."""
    if kind in UNSUPPORTED:
        raise unsupported(kind)
    if kind in TABLES:
        raise Unreadable("it is a table, not one document; pass its texts, or use `ordersum summarize`")
    if kind == "mailbox":
        from .threads import read_mailbox, read_thread

        with tempfile.TemporaryDirectory() as scratch, open(plain_mailbox(name, scratch), "rb") as box:
            return _laid_out(read_thread(box, messages) if messages else read_mailbox(box))
    with _unpacking(name, kind) as file:
        check_bytes(len(data := file.read(MAX_BYTES[kind] + 1)), kind)
    if kind not in ("text", "markdown"):
        return _laid_out(_extracted(data, kind, encoding))
    check_size(len(text := decoded(data, encoding)))
    if kind == "markdown":
        from .markdown import read_markdown

        return read_markdown(text)
    turns = suffix_of(name) != ".log" and transcript_of_text(text)
    return Document(turns, "time") if turns else Document(text)


@contextmanager
def _unpacking(name: str, kind: str) -> Iterator[BufferedIOBase]:
    check_bytes(os.path.getsize(name), kind)
    with open(name, "rb") as file, damaged("gzip") if _is_packed(name) else nullcontext():
        yield gzip.GzipFile(fileobj=file) if _is_packed(name) else file


def _is_packed(name: str) -> bool:
    return name.lower().endswith(".gz")


def plain_mailbox(name: str, scratch: str) -> str:
    """Its name, or that of a copy in `scratch`. Its messages are read out of order, which gzip does not allow."""
    with _unpacking(name, "mailbox") as source:
        if not _is_packed(name):
            return name
        with tempfile.NamedTemporaryFile(suffix=".mbox", dir=scratch, delete=False) as copy:
            while copy.write(source.read(_CHUNK)):
                check_bytes(copy.tell(), "mailbox")
        return copy.name


def _extracted(data: bytes, kind: str, encoding: str) -> Document:
    """A reader is imported only when it is needed, since its library may be absent."""
    if kind in ("docx", "pptx", "odt", "rtf"):
        from .office import read_office

        return read_office(data, kind)
    if kind in ("srt", "vtt"):
        from .subtitles import read_subtitles

        return Document(read_subtitles(decoded(data, encoding), kind), "time")
    read: Callable[[Any], Document]
    match kind:
        case "pdf":
            from .pdf import read_pdf as read
        case "html":
            from .web_page import read_web_page as read
        case "mhtml":
            from .web_page import read_mhtml as read
        case "epub":
            from .epub import read_epub as read
        case "jats":
            from .jats import read_jats as read
        case "rst":
            from .rst import read_rst as read
        case "latex":
            from .latex import read_latex as read
        case "notebook":
            from .notebook import read_notebook as read
        case _:
            from .mail import read_mail as read
    return read(decoded(data, encoding) if kind in ("rst", "latex") else data)


def _laid_out(document: Document) -> Document:
    """Offsets index the blocks' texts, laid end to end with a blank line between them."""
    assert isinstance(document.content, list)
    start = 0
    for block in document.content:
        block.start = start
        start += len(block.text) + len("\n\n")
    check_size(document.characters)
    return document
