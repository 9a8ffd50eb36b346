"""The parts of a mail or of a page that was saved as one file."""

from datetime import UTC, datetime
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from email.utils import parsedate_to_datetime

from ..text.words import squeeze
from .charsets import as_labelled, codec_of, decode

_LONGEST_HEADER = 10_000


class Policy(Compat32):
    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        """The library takes quadratic time over a header's words and parameters."""
        name, value = super().header_source_parse(sourcelines)
        return name, value[:_LONGEST_HEADER]


def parse_message(data: bytes) -> Message:
    """Bytes that are not UTF-8 come through as they were, for each part to be read in its own charset."""
    data = decode(data, errors="surrogateescape").encode(errors="surrogateescape")
    message = message_from_bytes(data.lstrip(), policy=Policy())
    if not any(name in message for name in ("from", "to", "subject", "date", "content-type")):
        raise ValueError("it has no headers")
    return message


def payload(part: Message) -> bytes:
    return part.get_payload(decode=True)  # type: ignore[return-value]


def text_of(part: Message) -> str:
    return as_labelled(payload(part), part.get_content_charset()).replace("\r\n", "\n")


def header(message: Message, name: str) -> str:
    """Empty if there is none."""
    try:
        pieces = decode_header(message.get(name, ""))
    except HeaderParseError:
        return squeeze(str(message[name]))
    words = (own if isinstance(own, str) else decode(own, codec_of(label), "replace") for own, label in pieces)
    return squeeze("".join(words))


def date_of(message: Message) -> datetime | None:
    try:
        moment = parsedate_to_datetime(header(message, "date"))
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
