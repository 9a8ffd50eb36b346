"""A turn of speech, from the timed lines that subtitles and transcripts cut it into."""

from array import array
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import regex

from ..text.blocks import Block, Kind
from ..text.wrapping import unwrap

# Such as "Ann Orde", "Orde, Ann (Guest)", "SPEAKER_00" or a telephone number.
NAME = r"[\p{L}~@+#](?:[^\s:：|<>\[\]!?]| (?=[^\s\-–—])){0,59}?"
LABEL = regex.compile(rf"[\[<]?(?P<name>{NAME})(?:\]? ?(?::(?:\s+|$)|：)|>\s)")
_MOST_WORDS, _MOST_SMALL_WORDS = 6, 2


class Said(NamedTuple):
    text: str
    time: float
    start: int | None = None
    """Where the text stands in a text file."""


def is_name(text: str) -> bool:
    words = text.partition("(")[0].split()
    is_small = [word.islower() for word in words]
    is_short = 0 < len(words) <= _MOST_WORDS and sum(is_small) <= _MOST_SMALL_WORDS
    return is_short and (len(words) == 1 or not is_small[-1])


def speakers_among(lines: Iterable[str], count: int) -> set[str]:
    """A label is a speaker's if it comes back or is in capitals, or if most of the `count` cues have one."""
    labels = Counter(label["name"] for line in lines if (label := LABEL.match(line)) and is_name(label["name"]))
    is_usual = 2 * labels.total() > max(count, 2)
    has_speakers = any(times > 1 for times in labels.values()) and 10 * labels.total() > count
    full_names = {name for name in labels if has_speakers and name.istitle() and " " in name}
    return full_names | {name for name, times in labels.items() if is_usual or times > 1 or name.isupper()}


def turn_block(turn: list[Said], speaker: str | None) -> Block:
    pieces: list[str] = []
    places, length, starts = [], 0, array("l")
    for text, time, start in turn:
        edge = pieces[-1][-1:] if pieces else ""
        gap = " " if edge and " " in unwrap(f"{edge}\n{text[:1]}") else ""
        places.append((length + len(gap), time))
        pieces.append(gap + text)
        length += len(pieces[-1])
        if start is not None:
            starts.extend(range(start - len(gap), start + len(text)))
    offsets = (starts, array("l", (start + 1 for start in starts))) if starts else None
    return Block(Kind.TURN, "".join(pieces), places=places, offsets=offsets, speaker=speaker)
