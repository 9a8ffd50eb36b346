"""The lines of a plain text that say what they are: code, tables, headings, markup and data."""

import re
from typing import NamedTuple

from .blocks import LOWEST, Kind

_MARKED = re.compile(
    r"[ \t]*(?:(?P<fence>`{3,}|~{3,})[^`]*"
    r"|(?P<hashes>#{1,6})[ \t]+(?P<title>\S.*)"
    r"|(?P<equals>={2,6})[ \t]*(?P<wiki>[^=\s][^=]*)(?P=equals)"
    r"|(?P<rule>[-=_*~+]{3,}|(?:[-*] ){2,}[-*])"
    r"|(?P<divider>\|? ?:?-{3,}:? ?(?:\| ?:?-+:? ?)+\|?)"
    r"|(?P<row>\|.*\||\+[-=+]+\+)"
    r"|(?P<note>\[\^[^\]\s]+\]:.*)"
    r"|(?P<markup>\[[^\[\]]+\]: +\S*[/#.]\S+(?: +[\"'(].*)?"
    r"|(?:\[?!\[[^\[\]]*\]\([^()]*\)(?:\]\([^()]*\))? *)+|<!--.*-->|(?=.*<img\s)(?:<[^<>]*> *)+)"
    r"|(?P<json>[\[{][\[{\s]*\".{200,}[\]}],?))"
)
_FIRST = frozenset("`~#=-_*+|:[!<{")
_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t\r]*\n(?=[\w\"'-]+ *[:=]|[#\[])(?s:.*?)\n(?:\1|\.\.\.)[ \t\r]*(?=\n|\Z)"
)
_ENCODED = re.compile(r"[A-Za-z0-9+/=_-]{60,}")


class Line(NamedTuple):
    start: int
    text: str
    """Without white space at its end."""


class Mark(NamedTuple):
    start: int
    end: int
    kind: Kind
    level: int = 0
    shown: tuple[int, int] | None = None
    """The part that is not markup, if some is."""

    @classmethod
    def of(cls, first: Line, last: Line, kind: Kind) -> "Mark":
        return cls(first.start, last.start + len(last.text), kind)


def front_matter_end(text: str) -> int:
    return match.end() if (match := _FRONT_MATTER.match(text)) else 0


def marked_lines(lines: list[Line]) -> list[Mark]:
    marks: list[Mark] = []
    closings = _closing_fences(lines)
    number = 0
    while number < len(lines):
        line = lines[number]
        last = number
        if line.text.lstrip()[:1] in _FIRST and (match := _MARKED.fullmatch(line.text)):
            if match["fence"]:
                last = closings.get(number, number)
                marks.append(Mark.of(line, lines[last], Kind.CODE if last > number else Kind.FURNITURE))
            elif match["divider"]:
                while last + 1 < len(lines) and "|" in lines[last + 1].text:
                    last += 1
                first = number - 1 if number and "|" in lines[number - 1].text else number
                marks += [Mark.of(row, row, Kind.TABLE) for row in lines[first : last + 1]]
            else:
                marks.append(_one_line(match, lines, number))
        elif " " not in line.text and _ENCODED.fullmatch(line.text):  # Base64, wrapped
            while last + 1 < len(lines) and _ENCODED.fullmatch(lines[last].text) and " " not in lines[last + 1].text:
                last += 1
            marks += [Mark.of(line, lines[last], Kind.FURNITURE)] * (last > number + 1)
        number = last + 1
    return marks


def _closing_fences(lines: list[Line]) -> dict[int, int]:
    """For each fence, the next bare one of its kind that is as long."""
    closings: dict[int, int] = {}
    nearest: dict[str, int] = {}
    for number in reversed(range(len(lines))):
        text = lines[number].text.lstrip()
        if text.startswith(("```", "~~~")):
            fence = text[: len(text) - len(text.lstrip(text[0]))][:9]
            if later := [place for other, place in nearest.items() if fence in other]:
                closings[number] = min(later)
            if not text.strip(text[0]):
                nearest[fence] = number
    return closings


def _one_line(match: re.Match[str], lines: list[Line], number: int) -> Mark:
    line = lines[number]
    if title := match["title"] or match["wiki"]:
        start = line.start + match.start("title" if match["title"] else "wiki")
        title = title.rstrip("#") if title.rstrip("#").endswith(" ") else title
        level = len(match["hashes"] or match["equals"])
        return Mark.of(line, line, Kind.HEADING)._replace(level=level, shown=(start, start + len(title.rstrip())))
    if match["rule"] and number and (number < 2 or not lines[number - 2].text):
        above = lines[number - 1]
        if 0 < len(above.text) < 100 and above.text[-1] not in ".:|" and above.text.lstrip()[0].isalnum():
            shown = (above.start, above.start + len(above.text))
            return Mark.of(above, line, Kind.HEADING)._replace(level=LOWEST, shown=shown)
    return Mark.of(line, line, Kind.TABLE if match["row"] else Kind.REFERENCE if match["note"] else Kind.FURNITURE)
