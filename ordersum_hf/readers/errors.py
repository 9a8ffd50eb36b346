"""The readers' failures and notices, each as one line that follows a file's name."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..text.notices import notice
from ..text.sentences import MAX_CHARACTERS
from ..text.words import squeeze
from .formats import MAX_BYTES, MAX_UNPACKED_BYTES


class Unreadable(ValueError):
    pass


def needs_extra(extra: str, error: ImportError) -> Unreadable:
    return Unreadable(f'reading it needs the [{extra}] extra, for {error.name}: pip install "ordersum-hf[{extra}]"')


def unsupported(suffix: str) -> Unreadable:
    return Unreadable(f"{suffix} files cannot be read; save it as text, Word (.docx), PDF or CSV")


def check_bytes(size: int, kind: str) -> None:
    if size > MAX_BYTES[kind]:
        raise Unreadable(f"it is over the limit of {MAX_BYTES[kind]:,} bytes or {MAX_CHARACTERS:,} characters")


def check_unpacked(size: int, kind: str) -> None:
    if size > MAX_UNPACKED_BYTES[kind]:
        raise Unreadable(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES[kind]:,} bytes")


@contextmanager
def damaged(what: str) -> Iterator[None]:
    """Around a library's parser, which on a damaged file can raise anything."""
    try:
        yield
    except (Unreadable, KeyboardInterrupt, SystemExit):
        raise
    except RecursionError:
        raise Unreadable(f"it is nested too deeply to be read as {what}") from None
    except BaseException as error:  # A panic in a library written in Rust is no `Exception`.
        reason = squeeze(str(error))[:120] or type(error).__name__
        raise Unreadable(f"it cannot be read as {what} ({reason})") from error


def notice_includes(count: int) -> None:
    if count:
        notice(f"{count:,} included files were not read.")


def notice_hidden(characters: int) -> None:
    """For the text that a file itself marks as hidden, deleted or struck through, without its white space."""
    if characters:
        notice(f"{characters:,} characters of hidden, deleted or struck text were left out.")
