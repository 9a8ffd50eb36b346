"""What a document's headings say of its sentences: which part of a paper each is in, and which are its own summary."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise, takewhile
from typing import NamedTuple

from ..text.blocks import ELIGIBLE, Kind
from ..text.sections import heading_name
from ..text.words import words


class Role(IntEnum):
    NONE = 0
    INTRODUCTION = 1
    METHODS = 2
    RESULTS = 3
    DISCUSSION = 4
    CONCLUSION = 5


_ROLES = {
    Role.INTRODUCTION: r"introduction|background|overview|motivation|einleitung|introducción|引言|서론",
    Role.METHODS: r"(?:[\w/]+,? ){0,3}?(?:and )?(?:methods?|methodology)(?:(?: and |/)\w+)?"
    r"|experimental (?:procedures?|section|setup|design)|related work|methoden|méthodes|métodos|方法|방법",
    Role.RESULTS: r"(?:\w+ )?(?:results?|findings)(?: and \w+)?|experiments|evaluation|ergebnisse|résultats|结果|결과",
    Role.DISCUSSION: r"(?:general )?discussions?|comment|diskussion|discusión|讨论",
    Role.CONCLUSION: r"(?:\w+ and )?(?:conclusions?|summary)(?: and [\w ]+)?|concluding remarks|fazit|结论|결론",
}
_ROLE = re.compile("|".join(f"(?P<{role.name}>{names})" for role, names in _ROLES.items()))
_ABSTRACT = (
    r"abstract|(?:executive )?summary|synopsis|tl;? ?dr|key (?:points|findings|takeaways)|zusammenfassung|résumé"
    r"|resumen|resumo|sommario|аннотация|摘要|要旨|초록|요약"
)
_ABSTRACT_HEADING = re.compile(_ABSTRACT)
_ABSTRACT_LABEL = re.compile(rf"(?i:{_ABSTRACT}) ?[:：.—–]|(?:ABSTRACT|Abstract) (?=[A-Z])")
_NEXT_FIELD = re.compile(r"(?i:dates?|address(?:es)?|contacts?|doi|(?:for further|supplementary) information[\w ]*):")
# In sentences: an abstract or a lead, and one labelled part of a structured abstract.
_LONGEST_LEAD, _LONGEST_PART = 25, 7
_LONG_TITLE = 6


class Section(NamedTuple):
    heading: int | None
    body: range
    role: Role
    """A section with no usual name has that of the one before it."""


class Lead(NamedTuple):
    places: Sequence[int] = ()
    is_abstract: bool = False
    """An abstract tends to open with background. Any other lead opens by saying what the text is about."""


def sections_of(sentences: Sequence[str], kinds: Sequence[str]) -> list[Section]:
    headings = [index for index, kind in enumerate(kinds) if kind == Kind.HEADING]
    edges, role = [*headings, len(kinds)], Role.NONE
    sections = [Section(None, range(edges[0]), role)] if edges[0] else []
    for heading, end in pairwise(edges):
        role = _role(sentences[heading]) or role
        sections.append(Section(heading, range(heading + 1, end), role))
    return sections


def _role(heading: str) -> Role:
    match = _ROLE.fullmatch(heading_name(heading))
    return Role[str(match.lastgroup)] if match else Role.NONE


def find_lead(sentences: Sequence[str], kinds: Sequence[str]) -> Lead:
    """The abstract; or else what stands before the first section, in a text that has several."""
    sections = sections_of(sentences, kinds)
    abstract = _abstract(sentences, sections)
    # A notice goes on from its summary to "DATES:" and the like.
    abstract = abstract[:1] + list(takewhile(lambda index: not _NEXT_FIELD.match(sentences[index]), abstract[1:]))
    found = abstract or _preamble(sentences, kinds, sections)
    return Lead([index for index in found if kinds[index] in ELIGIBLE][:_LONGEST_LEAD], bool(abstract))


def _abstract(sentences: Sequence[str], sections: list[Section]) -> list[int]:
    """Only near the top: a "Summary" further down sums up a chapter."""
    top = max(_LONGEST_LEAD, len(sentences) // 5)
    for number, (heading, body, _) in enumerate(sections):
        if body.start > top:
            break
        if heading is not None and _ABSTRACT_HEADING.fullmatch(heading_name(sentences[heading])):
            return list(body) or _labelled_parts(sections[number + 1 :])
        for index in body[: top - body.start] if len(sections) > 1 else ():
            if _ABSTRACT_LABEL.match(sentences[index]):
                return list(range(index, body.stop))
    return []


def _labelled_parts(sections: list[Section]) -> list[int]:
    """A structured abstract has short sections, in the order of a paper's own."""
    found: list[int] = []
    reached = Role.NONE
    for _, body, role in sections:
        role = role if found or role != Role.CONCLUSION else Role.NONE  # That is the role of "Summary" itself.
        if len(body) > _LONGEST_PART or role < reached:
            break
        found += body
        reached = role
    return found


def _preamble(sentences: Sequence[str], kinds: Sequence[str], sections: list[Section]) -> list[int]:
    filled = [section for section in sections if any(kinds[index] in ELIGIBLE for index in section.body)]
    if len(filled) < 3 or 3 * len(filled[0].body) > len(sentences):
        return []
    heading, body, role = filled[0]
    if heading is None:
        return list(body)
    first = next(index for index in body if kinds[index] in ELIGIBLE)
    return list(body) if not role and _is_title(words(sentences[heading]), words(sentences[first])) else []


def _is_title(heading: list[str], below: list[str]) -> bool:
    """The text below a title opens with its subject, or shares words with a long one. Not so below "Early life"."""
    named = [word for word in heading if len(word) > 3 or not word.isascii()]
    return bool(
        set(named).intersection(below) if len(heading) >= _LONG_TITLE else set(named[:1]).intersection(below[:2])
    )
