"""Bytes to text, as the file says or as it is told."""

import codecs

import webencodings

from ..text.notices import notice
from .errors import Unreadable


def decode(data: bytes, encoding: str = "utf-8", errors: str = "strict") -> str:
    """A byte order mark overrules `encoding`."""
    return webencodings.decode(data, webencodings.Encoding(encoding, codecs.lookup(encoding)), errors)[0]


def marked_encoding(start: bytes) -> str | None:
    """For a file that is read as a stream: the codec that takes off its byte order mark, if it has one."""
    _, marked = webencodings.decode(start, "latin1")
    return {"utf-8": "utf-8-sig", "utf-16le": "utf-16", "utf-16be": "utf-16"}.get(marked.name)


def decoded(data: bytes, encoding: str) -> str:
    """For a file that does not name its charset."""
    try:
        text = decode(data, encoding)
    except UnicodeDecodeError as error:
        raise Unreadable(
            f"it is not valid {error.encoding} (byte {error.start}); save it as UTF-8, or give the command --encoding"
        ) from None
    if "\0" in text:
        raise Unreadable("it holds NUL characters; if it is text, save it as UTF-8 or pass --encoding utf-16-le")
    return text


def as_labelled(data: bytes, label: str | None) -> str:
    """For a mail or a page, which does. What is not valid in that charset is replaced, with a notice."""
    text = decode(data, codec_of(label), "replace")
    if damage := text.count("\ufffd"):
        notice(f"{damage:,} characters are not valid in the charset {label or 'utf-8'}.")
    return text


def codec_of(label: str | None) -> str:
    """What browsers and mail programs take a charset's name to mean. By ASCII or by none, people mean UTF-8.

    >>> [codec_of(label) for label in ("ISO-8859-1", "gb2312", "windows-874", "utf-7", "unknown-8bit", "us-ascii")]
    ['cp1252', 'gb18030', 'cp874', 'utf-7', 'utf-8', 'utf-8']
    """
    if not label or label.lower() == "us-ascii":
        return "utf-8"
    known = webencodings.lookup(label)
    try:
        name = (known.codec_info if known and known.name != "replacement" else codecs.lookup(label)).name
        b"a".decode(name, "replace")
    except (LookupError, ValueError):
        return "utf-8"
    # Punycode is no charset, and takes quadratic time.
    return {"gbk": "gb18030", "iso2022_jp": "iso2022_jp_ext", "punycode": "utf-8"}.get(name, name)
