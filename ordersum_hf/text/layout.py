"""Decides which line breaks end a sentence and which only wrap it."""

import itertools
import re
from collections.abc import Iterator

import regex

Span = tuple[int, int]

_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_HEADING = re.compile(r"\s*(?:#{1,6}\s|={2,}|-{3,}\s*$|```|~~~|\|)")
_LETTERS = r"(?:[^\W\d_]|[ivx]{2,5}|[IVX]{2,5})"
MARKER = rf"\(?(?:\d{{1,3}}|{_LETTERS})(?:\.\)?|\))"
BULLETS = "•◦▪‣·●○■□➢►✓⁃\uf0b7\uf0a7"
ITEM = re.compile(rf"\s*(?:[-*+{BULLETS}]|\(?(?:\d{{1,3}}[.)]|{_LETTERS}\))|\[\d[^\]]{{0,30}}\])\s")
# "A. Smith" and "v. Jones" can start a wrapped line, so these are markers only in a series.
_LETTERED = re.compile(rf"\s*({_LETTERS})\.\s")
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split()
SPEAKER = regex.compile(r"\s*(?:[\p{L}#@][\w#.'-]{0,24}(?: [\p{Lu}\d][\w.'-]{0,24}){0,2}[:：]\s|<[\w -]{1,24}>\s)")
ENDS_SENTENCE = regex.compile(
    r"(?r)(?:[\p{Sentence_Terminal}…\u037e][\s\"'\p{Pf}\p{Pi}\p{Pe};*_†‡⁰¹²³⁴-⁹]*"
    r"(?:\[[^\[\]]{1,25}\]|(?<=\D\.)\d{1,3}(?:[,–-]\d{1,3})*)*|[\p{Thai}\p{Lao}])\s*$"
)
_LEADS_ON = re.compile(r"(?:,|\b(?:the|an?|of|and|or|to|for|with|by|from|that))\s*$")
_WRAP_WIDTHS = range(20, 161)


def lines(text: str) -> list[Span]:
    """The lines that are not blank."""
    return [line.span() for line in _LINE.finditer(text) if not line.group().isspace()]


def passages(text: str) -> Iterator[Span]:
    """Stretches that no sentence crosses: paragraphs, titles, list items and turns of a chat."""
    for paragraph in _rejoined(text, list(_paragraphs(text))):
        start = paragraph[0][0]
        if len(paragraph) > 1:
            for number, continues in enumerate(_continuations([text[a:b] for a, b in paragraph])):
                if not continues:
                    yield start, paragraph[number][1]
                    start = paragraph[number + 1][0]
        yield start, paragraph[-1][1]


def is_item(text: str) -> bool:
    return bool(ITEM.match(text) or _LETTERED.match(text))


def leads_on(line: str) -> bool:
    """Whether a line ends where no title or item would."""
    return bool(_LEADS_ON.search(line, max(0, len(line) - 12)))


def _paragraphs(text: str) -> Iterator[list[Span]]:
    paragraph: list[Span] = []
    for start, end in lines(text):
        if paragraph and len(_BREAK.findall(text, paragraph[-1][1], start)) > 1:
            yield paragraph
            paragraph = []
        paragraph.append((start, end))
    if paragraph:
        yield paragraph


def _rejoined(text: str, paragraphs: list[list[Span]]) -> list[list[Span]]:
    """Text extractors leave a blank line at a page's end, or after every line, in the middle of a sentence."""
    edges = [(text[slice(*a[-1])].strip(), text[slice(*b[0])].strip()) for a, b in itertools.pairwise(paragraphs)]
    is_cut = [len(line) in _WRAP_WIDTHS and (line[-1].isalnum() or line[-1] in ",-") for line, _ in edges]
    if not any(is_cut) or text.islower():
        return paragraphs
    width = min(max(end - start for paragraph in paragraphs for start, end in paragraph), _WRAP_WIDTHS[-1])
    is_cut = [cut and _is_full(*edge, 0.9 * width) for cut, edge in zip(is_cut, edges, strict=True)]
    goes_on = [cut and line[0].islower() and not is_item(line) for cut, (_, line) in zip(is_cut, edges, strict=True)]
    is_double_spaced = 5 * sum(goes_on) >= len(edges) and all(len(paragraph) == 1 for paragraph in paragraphs)
    joined = paragraphs[:1]
    for paragraph, joins in zip(paragraphs[1:], is_cut if is_double_spaced else goes_on, strict=True):
        if joins:
            joined[-1] += paragraph
        else:
            joined.append(paragraph)
    return joined


def _is_full(line: str, following: str, width: float) -> bool:
    return len(line) + 1 + len(following.split(maxsplit=1)[0]) > 0.8 * width


def _continuations(paragraph: list[str]) -> Iterator[bool]:
    """For each line but the first, whether it may carry on the sentence of the line above."""
    width = max(map(len, paragraph))
    speaks = [(":" in line or "：" in line or ">" in line) and bool(SPEAKER.match(line)) for line in paragraph]
    is_chat = sum(speaks) >= max(2, len(paragraph) / 3)
    lettered = _lettered(paragraph)
    # A list of unpunctuated phrases also has lines of like length, but nothing in it reads as prose.
    is_prose = any(ENDS_SENTENCE.match(line) or line.lstrip()[0].islower() for line in paragraph[1:])
    for number, (line, following) in enumerate(itertools.pairwise(paragraph), start=1):
        is_wrapped = (is_prose or leads_on(line)) and width in _WRAP_WIDTHS and _is_full(line, following, width)
        if _HEADING.match(line) or _HEADING.match(following) or (is_chat and speaks[number]) or number in lettered:
            yield False
        elif ITEM.match(following):
            # "…rose to\n12. Then…" wraps before a number; a list follows a colon, a full stop or another item.
            yield is_wrapped and line.rstrip()[-1].isalpha() and not ITEM.match(line) and following[0].isdigit()
        else:
            yield is_wrapped or (following.lstrip()[0].islower() and not ENDS_SENTENCE.match(line))


def _lettered(paragraph: list[str]) -> set[int]:
    """The lines that start with a letter or numeral of a series: a. b. c. or I. II. III."""
    marks = [(number, match[1].lower()) for number, match in enumerate(map(_LETTERED.match, paragraph)) if match]
    found = set()
    for (one, mark), (other, later) in itertools.pairwise(marks):
        if later == chr(ord(mark[-1]) + 1) or (mark, later) in itertools.pairwise(_ROMAN):
            found |= {one, other}
    return found
