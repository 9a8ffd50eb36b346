"""The new message of a mail file, as blocks."""

import email.policy
import re
from email import message_from_bytes

from ..text.blocks import ELIGIBLE, LAST_RESORTS, Block, Kind
from ..text.notices import notice
from ..text.plain import plain_blocks
from ..text.wrapping import unwrap
from .errors import Unreadable, damaged

# A link's address, which a mailer writes after its text, and the place of a picture.
_ADDED = re.compile(r"(?<=\S) ?<(?:https?://|mailto:)[^<>\s]+>|\[(?:cid|image):[^\[\]]*\]")
_FLOWED = re.compile(r"(?m)^(?!>|-- $)(.* )\n(?!>|-- $)")


def read_mail(data: bytes) -> list[Block]:
    with damaged("mail"):
        message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)
        if not any(name in message for name in ("from", "to", "subject", "date", "content-type")):
            raise ValueError("it has no headers")
        bodies = [message.get_body((subtype,)) for subtype in ("plain", "html")]
        texts = [(body, _text(body)) for body in bodies if body is not None]
        names = [part.get_filename() for part in message.walk() if part.is_attachment()]
    body, text = next(((body, text) for body, text in texts if text.strip()), (None, ""))
    if body is None:
        raise Unreadable("the message has no text")
    if names:
        notice(f"A message's attachments are not read: {names}.")
    if body.get_content_subtype() == "html":
        text = _as_plain(text)
    elif str(body.get_param("format")).lower() == "flowed":
        text = _FLOWED.sub(lambda line: line[1][:-1] if body.get_param("delsp") == "yes" else line[1], text)
    blocks = plain_blocks(_ADDED.sub("", text), is_mail=True)
    for block in blocks:
        block.text = unwrap(re.sub(r"(?m)^[> ]+", "", block.text))
    return blocks


def _text(body: email.message.MIMEPart) -> str:
    """Without a charset the standard says ASCII, and people mean UTF-8."""
    return body.get_payload(decode=True).decode(body.get_content_charset() or "utf-8", "replace").replace("\r\n", "\n")  # type: ignore[union-attr]


def _as_plain(html: str) -> str:
    """As a mailer would write it, so that one set of rules finds the replies and signatures of both."""
    from .html import html_blocks

    lines = []
    for block, _, _ in html_blocks(html):
        if block.kind in ELIGIBLE or block.kind in LAST_RESORTS or block.kind == Kind.QUOTED:
            lines.append({Kind.QUOTED: "> ", Kind.HEADING: "#" * block.level + " "}.get(block.kind, "") + block.text)
    # Header lines stay together; anything else is a paragraph.
    return re.sub(r"(?m)^([\w-]+ ?: .*\n)\n(?=[\w-]+ ?: )", r"\1", "\n\n".join(lines))
