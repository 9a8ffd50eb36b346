"""The new message of a mail file, as blocks."""

import re
from collections.abc import Iterator
from email.message import Message
from importlib.util import find_spec

from ..text.blocks import Block, Document, Kind
from ..text.notices import notice
from ..text.plain import plain_blocks
from ..text.wrapping import unwrap
from .errors import Unreadable, damaged, notice_hidden
from .mime import date_of, header, parse_message, text_of
from .stated import document_of

# A link's address, which a mailer writes after its text, and the place of a picture.
_ADDED = re.compile(r"(?<=\S) ?<(?:https?://|mailto:)[^<>\s]+>|\[(?:cid|image):[^\[\]]*\]")
_FLOWED = re.compile(r"(?m)^(?!>|-- $)(.* )\n(?!>|-- $)")
# Mail is laid out in tables, so a cell with any sentence is taken for prose.
_PARAGRAPH_WORDS = 5


def read_mail(data: bytes) -> Document:
    with damaged("mail"):
        message = parse_message(data)
        body = Body(message)
    if not body.blocks:
        raise Unreadable("the message has no text")
    tell_losses([body])
    return stated_by(message, body.blocks)


def stated_by(message: Message, blocks: list[Block]) -> Document:
    date = moment.isoformat() if (moment := date_of(message)) else None
    return document_of(blocks, header(message, "subject"), date, header(message, "content-language"))


def tell_losses(bodies: list["Body"]) -> None:
    if names := [name for body in bodies for name in body.attachments]:
        notice(f"A message's attachments are not read: {names[:20]}{' and more' * (len(names) > 20)}.")
    notice_hidden(sum(body.hidden for body in bodies))


class Body:
    """What a mail program shows of a message."""

    def __init__(self, message: Message) -> None:
        self.attachments: list[str] = []
        self.hidden = 0
        self.blocks = plain_blocks(_ADDED.sub("", "\n\n".join(self._texts(message))), is_mail=True)
        for block in self.blocks:
            block.text = block.text if block.kind == Kind.CODE else unwrap(re.sub(r"(?m)^[> ]+", "", block.text))

    def _texts(self, part: Message) -> Iterator[str]:
        kind = part.get_content_type()
        inner: list[Message] = part.get_payload() if part.is_multipart() else []  # type: ignore[assignment]
        if kind == "multipart/encrypted" or kind.endswith("pkcs7-mime"):
            raise Unreadable("the message is encrypted")
        if part.get_content_disposition() == "attachment":
            self.attachments += [part.get_filename() or kind] * (not kind.endswith("-signature"))
        elif kind == "multipart/alternative":
            # The plain part may be a stub, or have the words that the HTML hides or strikes through.
            ranked = sorted(inner, key=lambda own: (own.get_content_type() == "text/plain") == _reads_html())
            for own in ranked:
                if any(map(str.strip, texts := list(self._texts(own)))) or self.hidden:
                    yield from texts
                    break
        elif inner:
            yield from ["---------- Forwarded message ----------"] * (kind == "message/rfc822")
            for own in inner[:1] if kind == "multipart/related" else inner:
                yield from self._texts(own)
        elif kind == "text/html":
            yield self._as_plain(text_of(part))
        elif kind == "text/plain":
            yield _unflowed(part)
        elif part.get_filename() and not kind.startswith("image/"):
            self.attachments.append(str(part.get_filename()))

    def _as_plain(self, html: str) -> str:
        """As a mailer would write it, so that one set of rules finds the replies and signatures of both."""
        from .html import html_blocks
        from .visible import visible

        page, lines = visible(html), []
        self.hidden += page.hidden
        for block, _, _ in html_blocks(page, _PARAGRAPH_WORDS):
            form = {Kind.QUOTED: "> {}", Kind.HEADING: "#" * block.level + " {}", Kind.TABLE: "| {} |"}
            if block.kind not in (Kind.FURNITURE, Kind.REFERENCE):
                lines.append(form.get(block.kind, "{}").format(block.text))
        # Header lines and a table's rows stay together; anything else is a paragraph.
        text = re.sub(r"(?m)^(\w[^:：\n]{0,19}[:：] ?\S.*\n)\n(?=\w[^:：\n]{0,19}[:：] ?\S)", r"\1", "\n\n".join(lines))
        return text.replace("|\n\n|", "|\n|")


def _reads_html() -> bool:
    return all(map(find_spec, ("lxml", "cssselect2")))


def _unflowed(part: Message) -> str:
    if str(part.get_param("format")).lower() != "flowed":
        return text_of(part)
    return _FLOWED.sub(lambda line: line[1][:-1] if part.get_param("delsp") == "yes" else line[1], text_of(part))
