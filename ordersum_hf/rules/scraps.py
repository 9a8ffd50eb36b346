"""Units that are not whole sentences, or that say next to nothing."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from ..text.blocks import Kind
from ..text.layout import ENDS_SENTENCE, MARKER, SPEAKER
from ..text.words import words

_FEWEST_WORDS = 3
# "2. Grant of Copyright License." runs into its paragraph.
_NUMBERED_TITLE = re.compile(
    r"\(?\d[\d.]*[.)]? (?:[A-Z][a-z’'-]+[,;]? (?:(?:of|and|or|the|to|in|for|on) )*){1,5}[A-Z][a-z]+\."
)
_FIRST_WORD = re.compile(rf"(?:{MARKER} )?[^\w\s]* ?([\w-]+)")
_OPEN_END = re.compile(r"(?:[,;:]|; and|; or)\s*$")
_CHATTER = frozenset(
    """a about actually all also an and any anyway are as at be because bit but by can cause could d did do does
    don for from get go going gonna good got great had has have he here hm hmm how i if in is it just kind know like
    ll m maybe me mean mm more my no not now of oh ok okay on one or really re right s she so some something sort
    stuff sure t that the them then there they thing things think this to uh um up us ve very wanna was we well
    what when which will with would yeah yep yes you your""".split()
)
_HESITATIONS = frozenset("ah eh er erm hm hmm mm uh um".split())
# A transcriber's mark, such as "{gap}" or "[laughter]".
_NOISE = re.compile(r"[{\[][a-z]+[}\]]")
_FEWEST_TELLING_WORDS, _MOST_STUMBLES = 6, 0.1
_MANY = 20
_SHORT_EXCHANGE, _NAMED, _LATE = 60, 1.5, 2.0


def spoken(sentence: str, kind: str) -> str:
    """Without the name of its speaker."""
    label = SPEAKER.match(sentence) if kind == Kind.TURN else None
    return sentence[label.end() :] if label else sentence


def find_scraps(sentences: Sequence[str], kinds: Sequence[str]) -> set[int]:
    """In any language: the places of units of a word or two and, in a text of whole sentences, of half ones."""
    texts = list(map(spoken, sentences, kinds))
    scraps = {
        index for index, text in enumerate(texts) if len(words(text)) < _FEWEST_WORDS or _NUMBERED_TITLE.fullmatch(text)
    }
    first_words = [match[1] if (match := _FIRST_WORD.match(text)) else "" for text in texts]
    openings = Counter(first_words)
    has_capitals = sum(word[:1].isupper() for word in first_words) > sum(word[:1].islower() for word in first_words)
    halves = set()
    for index, (text, kind, word) in enumerate(zip(texts, kinds, first_words, strict=True)):
        # A name such as "restic" never has a capital, and no open sentence stands before it.
        starts_late = has_capitals and word.isalpha() and word.islower()
        if starts_late and word not in _CHATTER and word.capitalize() not in openings:
            is_first = not index or kinds[index - 1] == Kind.HEADING or kind == Kind.ITEM
            starts_late = openings[word] == 1 and not is_first and not ENDS_SENTENCE.match(texts[index - 1])
        if ENDS_SENTENCE.match(text):
            is_half = starts_late or (text.startswith("(") and text.endswith(".)"))
        else:  # A list's items need no full stop, and writers often leave out their last.
            is_half = bool(_OPEN_END.search(text[-9:])) or (kind != Kind.ITEM and index + 1 < len(texts))
        if is_half and index not in scraps:
            halves.add(index)
    whole = len(texts) - len(scraps) - len(halves)
    return scraps | halves if whole >= (1 if whole >= _MANY else 2) * len(halves) else scraps


def find_chatter(sentences: Sequence[str], kinds: Sequence[str]) -> set[int]:
    """In English: the places of turns that are mostly small words or stumbles, in a talk that has many that are not."""
    turns = (index for index in range(len(sentences)) if kinds[index] == Kind.TURN)
    said = {index: words(_NOISE.sub("uh", spoken(sentences[index], Kind.TURN))) for index in turns}
    empty = {index for index, own in said.items() if len(set(own) - _CHATTER) < _FEWEST_TELLING_WORDS}
    halting = {index for index, own in said.items() if _stumbles(own) > _MOST_STUMBLES * len(own)}
    return next((found for found in (empty | halting, empty) if len(said) - len(found) >= _MANY), set())


def _stumbles(said: list[str]) -> int:
    return sum(word in _HESITATIONS or word == before for before, word in pairwise(["", *said]))


def favoured_turns(sentences: Sequence[str], kinds: Sequence[str]) -> dict[int, float]:
    """In any language: what to add to the logits of a short exchange, which states its business at the start.

    A sentence that names its speaker is worth more than the rest of its turn, which a reader cannot place.
    """
    turns = [index for index in range(len(sentences)) if kinds[index] == Kind.TURN]
    if len(sentences) > _SHORT_EXCHANGE or 2 * len(turns) < len(sentences):
        return {}
    return {index: _NAMED * bool(SPEAKER.match(sentences[index])) - _LATE * index / len(sentences) for index in turns}
