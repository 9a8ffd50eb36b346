"""Decides which line breaks end a sentence and which only wrap it."""

import itertools
from collections.abc import Iterator

import regex

Span = tuple[int, int]

_LINE = regex.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_BREAK = regex.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_HEADING = regex.compile(r"\s*(?:#{1,6}\s|={2,}|-{3,}\s*$|```|~~~|\|)")
_ITEM = regex.compile(r"\s*(?:[-*+•◦▪‣·]\s|\(?\d{1,3}[.)]\s|\(?[a-z]\)\s|\[\d[^\]]{0,30}\]\s)")
_SPEAKER = regex.compile(r"\s*(?:[\p{L}#@][\w#.'-]{0,24}(?: \p{Lu}[\w.'-]{0,24}){0,2}[:：]\s|<[\w -]{1,24}>\s)")
ENDS_SENTENCE = regex.compile(r"(?r)[\p{Sentence_Terminal}…][\s\"'\p{Pf}\p{Pi}\p{Pe}*_]*$")
_WRAP_WIDTHS = range(20, 161)


def lines(text: str) -> list[Span]:
    """The lines that are not blank."""
    return [line.span() for line in _LINE.finditer(text) if not line.group().isspace()]


def passages(text: str) -> Iterator[Span]:
    """Stretches that no sentence crosses: paragraphs, titles, list items and turns of a chat."""
    for paragraph in _paragraphs(text):
        texts = [text[start:end] for start, end in paragraph]
        start = paragraph[0][0]
        for number, continues in enumerate(_continuations(texts)):
            if not continues:
                yield start, paragraph[number][1]
                start = paragraph[number + 1][0]
        yield start, paragraph[-1][1]


def _paragraphs(text: str) -> Iterator[list[Span]]:
    paragraph: list[Span] = []
    for start, end in lines(text):
        if paragraph and len(_BREAK.findall(text, paragraph[-1][1], start)) > 1:
            yield paragraph
            paragraph = []
        paragraph.append((start, end))
    if paragraph:
        yield paragraph


def _continuations(paragraph: list[str]) -> Iterator[bool]:
    """For each line but the first, whether it may carry on the sentence of the line above."""
    width = max(map(len, paragraph))
    is_chat = sum(bool(_SPEAKER.match(line)) for line in paragraph) >= max(2, len(paragraph) / 3)
    # A list of unpunctuated phrases also has lines of like length, but nothing in it reads as prose.
    is_prose = any(ENDS_SENTENCE.match(line) or line.lstrip()[0].islower() for line in paragraph[1:])
    for line, following in itertools.pairwise(paragraph):
        is_full = len(line) + 1 + len(following.split(maxsplit=1)[0]) > 0.8 * width
        is_wrapped = is_prose and is_full and width in _WRAP_WIDTHS
        if _HEADING.match(line) or _HEADING.match(following) or (is_chat and _SPEAKER.match(following)):
            yield False
        elif _ITEM.match(following):
            # "…rose to\n12. Then…" wraps before a number; a list follows a colon, a full stop or another item.
            yield is_wrapped and line.rstrip()[-1].isalpha() and not _ITEM.match(line) and following[0].isdigit()
        else:
            yield is_wrapped or (following.lstrip()[0].islower() and not ENDS_SENTENCE.match(line))
