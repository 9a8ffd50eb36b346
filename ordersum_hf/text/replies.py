"""The parts of a message that its writer did not write for it: headers, quoted replies and signatures."""

import re
from itertools import takewhile

from .blocks import Kind
from .marked_lines import Line, Mark
from .words import count_words

_SENDER = "from|von|de|da|van|fra|från|od|от|发件人|差出人"
_HEADER = re.compile(
    rf"\*?(?:(?P<sender>{_SENDER})|to|cc|bcc|subject|date|sent|reply-to|importance|attachments|an|betreff|gesendet"
    r"|datum|à|objet|envoyé|para|asunto|enviado(?: el)?|fecha|assunto|a|oggetto|inviato|data|aan|onderwerp|verzonden"
    r"|кому|тема|отправлено|收件人|主题|发送时间|宛先|件名|送信日時"
    r"|message-id|in-reply-to|mime-version|content-[\w-]+|x-[\w-]+)[ \xa0\u202f]?[:：]",
    re.IGNORECASE,
)
# In mail, a header in any language.
_ANY_HEADER = re.compile(r"\*?[^\W\d][^:：]{0,19}[:：]")
_ADDRESS, _CLOCK = re.compile(r"\w@\w"), re.compile(r"\d[:.]\d\d\b")
_FORWARDED = re.compile(
    r"-{2,} ?(?:forwarded|weitergeleitete|message transféré|mensaje reenviado)|begin forwarded", re.I
)
_ORIGINAL = re.compile(r"-{2,} ?(?:original |ursprüngliche |message d'origine|mensaje original).{0,20}-{2}", re.I)
_WROTE = re.compile(r"\b(?:wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|написал)\b.*:$")
_SIGN_OFF = re.compile(
    r"(?:(?:(?:with )?(?:best|kind|kindest|warm|many) )?(?:regards|wishes|thanks)|best|all the best|cheers|thank you"
    r"|(?:yours )?(?:sincerely|faithfully|truly)|(?:mit freundlichen|viele|beste|liebe) grü(?:ß|ss)en?|cordialement"
    r"|saludos|atentamente|cordiali saluti|met vriendelijke groet)[,.!]?",
    re.IGNORECASE,
)
_SENT_FROM = re.compile(r"(?:Sent from my|Get Outlook for) \w+(?: \w+)?\.?")
_ITSELF = re.compile(
    r"\b(?:this|the|diese[rn]?|ce|este|esta|questo)\s(?:\w+\s){0,2}"
    r"(?:e-?mail|mess|mensa|nachricht|co(?:mm|urr|rre)|transm)"
)
_LEGAL = re.compile(
    r"confiden[tcz]i[ae]l|vertraulich|riservat|privileged|intended (?:only |solely )?(?:for|recipient)|addressee"
    r"|adressat|destinata|in error|by mistake|irrtümlich|par erreur|por error|per errore|the sender|absender"
    r"|expéditeur|remitente|prohibi|unauthori[sz]ed|unbefugt|interdite|no (?:liability|responsibility)|viruses"
)
_SHORT = 40
_SIGNATURE_WORDS = 8


def reply_marks(lines: list[Line], is_mail: bool) -> list[Mark]:
    """Outside mail, `>` is a quotation only below headers or "… wrote:". A blank or long line ends a signature."""
    marks = []
    number, has_body, in_thread = 0, False, is_mail
    # What the lines that follow are, unless they say otherwise.
    rest: Kind | None = None
    while number < len(lines):
        line, text = lines[number], lines[number].text.lstrip()
        if rest == Kind.FURNITURE and not is_mail and not 0 < count_words(text) <= _SIGNATURE_WORDS:
            rest = None
        last, kind = number, rest
        if not text:
            kind = None
        elif text[0] == ">" and in_thread:
            kind, rest = Kind.QUOTED, None if rest == Kind.FURNITURE else rest
        elif text[0] in "-Bb" and _FORWARDED.match(text):
            kind, rest = Kind.FURNITURE, Kind.ASIDE if has_body else None
            has_body = False
        elif text[0] == "-" and _ORIGINAL.match(text):
            kind, rest = Kind.FURNITURE, Kind.QUOTED
        elif (end := max(_headers_end(lines, number), is_mail and _foreign_headers_end(lines, number))) > number:
            last, kind, in_thread = end, Kind.FURNITURE, True
            rest = Kind.QUOTED if is_mail and has_body else rest
        elif (end := _attribution_end(lines, number)) >= number:
            quotes = any(other.text.lstrip().startswith(">") for other in lines[end + 1 : end + 4])
            if quotes or is_mail:
                last, kind, in_thread = end, Kind.FURNITURE, True
                rest = None if quotes else Kind.QUOTED
        elif is_mail and _introduces_a_quotation(lines, number):
            kind = Kind.FURNITURE
        elif is_mail and has_body and rest is None and (end := _disclaimer_end(lines, number)) >= number:
            last, kind = end, Kind.ASIDE
        elif len(text) < _SHORT and has_body and rest is None and _starts_signature(lines, number, is_mail):
            kind = rest = Kind.FURNITURE
        elif rest == Kind.FURNITURE and text.startswith(("PS", "P.S")):
            kind = rest = None
        elif is_mail and not has_body and len(text) < _SHORT and text.endswith(",") and text.count(" ") < 4:
            kind = Kind.FURNITURE  # The greeting
        if kind is not None:
            marks.append(Mark.of(line, lines[last], kind))
        has_body = has_body or (kind is None and bool(text))
        number = last + 1
    return marks


def _headers_end(lines: list[Line], first: int) -> int:
    """The last line of a block of three headers or more that has a sender."""
    if ":" not in lines[first].text and "：" not in lines[first].text:
        return first
    last, count, has_sender = first, 0, False
    for number in range(first, min(first + 40, len(lines))):
        if header := _HEADER.match(lines[number].text):
            count, has_sender = count + 1, has_sender or bool(header["sender"])
        elif not count or lines[number].text[:1] not in (" ", "\t"):
            break
        last = number
    return last if count > 2 and has_sender else first


def _foreign_headers_end(lines: list[Line], first: int) -> int:
    """The last of four "Name: value" lines or more with a full date, and two mailboxes or a rule above them."""
    own = [line.text for line in takewhile(lambda line: _ANY_HEADER.match(line.text), lines[first : first + 8])]
    if len(own) < 4 or not any(_CLOCK.search(text) and re.search(r"\d{4}", text) for text in own[1:3]):
        return first
    is_ruled = any(line.text.startswith("_____") for line in lines[max(first - 2, 0) : first])
    has_mailbox = [text.endswith((">", "]")) and "@" in text for text in own]
    return first + len(own) - 1 if has_mailbox[0] and (is_ruled or sum(has_mailbox) > 1) else first


def _introduces_a_quotation(lines: list[Line], number: int) -> bool:
    """In any language: a line that ends in a colon, has an address or a time, and stands above `>`."""
    text, below = lines[number].text, (line.text for line in lines[number + 1 : number + 3] if line.text)
    is_attribution = (
        text[-1] in ":：" and len(text) < 250 and any(mark.search(text) for mark in (_ADDRESS, _CLOCK, _WROTE))
    )
    return is_attribution and next(below, "").startswith(">")


def _disclaimer_end(lines: list[Line], first: int) -> int:
    """The last line of a paragraph that speaks of the message itself in a lawyer's words; or -1."""
    if first and any(map(str.isalpha, lines[first - 1].text)):
        return -1
    own = list(takewhile(lambda line: line.text, lines[first : first + 30]))
    text = " ".join(line.text for line in own).lower()
    return first + len(own) - 1 if len(set(_LEGAL.findall(text))) > 2 and _ITSELF.search(text) else -1


def _attribution_end(lines: list[Line], first: int) -> int:
    """The last line of "On Monday, … wrote:", which is often wrapped; or -1."""
    for last in range(first, min(first + 2, len(lines))):
        if lines[last].text.endswith(":"):
            text = " ".join(line.text for line in lines[first : last + 1])
            is_whole = last == first or (any(map(str.isdigit, lines[first].text)) and lines[first].text[-1] != ".")
            if (
                len(text) < 250
                and is_whole
                and _WROTE.search(text)
                and re.search(r"@|\d:\d\d|\d{4}|^\S+( \S+){1,2}$", text)
            ):
                return last
    return -1


def _starts_signature(lines: list[Line], number: int, is_mail: bool) -> bool:
    text = lines[number].text.strip()
    below = next((line.text.strip() for line in lines[number + 1 : number + 3] if line.text), "")
    is_name = 0 < len(below) < _SHORT and below[0].isupper() and below[-1] not in ".!?:"
    if text == "--":
        return is_mail or is_name
    return bool(_SENT_FROM.fullmatch(text) or (_SIGN_OFF.fullmatch(text) and (is_name or not below)))
