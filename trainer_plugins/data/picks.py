"""A reader's picks, given as sentence numbers, spans or quotations, matched to a document's sentences."""

import ast
import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from ordersum_hf.text.layout import Span
from ordersum_hf.text.sources import Source

Pick = dict[int, float]
"""The sentences that a pick falls in, and its share in each. Empty in what a summary never quotes, such as code."""

_LISTS = list | tuple | np.ndarray


class Picks(NamedTuple):
    readers: list[list[Pick]]
    """Each reader's, in reading order."""
    also: list[Pick]

    @property
    def sentences(self) -> list[int]:
        """The first reader's, in their order."""
        return _sentences(self.readers[0])

    @property
    def nearly(self) -> list[int]:
        """Those that would do nearly as well, or that only other readers picked."""
        return sorted(set(_sentences(sum(self.readers[1:], self.also))) - set(self.sentences))


def _sentences(picks: Iterable[Pick]) -> list[int]:
    """A span that only grazes a sentence does not pick it."""
    return list(dict.fromkeys(index for pick in picks for index in pick if 4 * pick[index] >= max(pick.values())))


def found(picks: Sequence[Pick], chosen: Iterable[int]) -> float:
    """The share of the picks that are among the chosen sentences."""
    among = set(chosen)
    return sum(share for pick in picks for index, share in pick.items() if index in among) / len(picks)


def as_list(value: Any) -> list[Any]:
    """A spreadsheet's cell holds a list as text: JSON, numbers with anything between them, or a quotation a line.

    >>> as_list("0; 4, 7"), as_list("[[0, 12]]"), as_list("It rained.\\nThen not.")
    ([0, 4, 7], [[0, 12]], ['It rained.', 'Then not.'])
    """
    if not isinstance(value, str):
        return [] if value is None else list(value) if isinstance(value, _LISTS) else [value]
    if re.fullmatch(r"\s*\[?[\d\s,;|]*\]?\s*", value):
        return [int(number) for number in re.findall(r"\d+", value)]
    if re.match(r'\s*\[\s*(?:["\[{]|-?\d[\d\s,.-]*\]\s*$)', value):
        with suppress(ValueError):
            return json.loads(value)
    if re.match(r"""\s*\[\s*['"({]""", value):  # As pandas writes a list.
        with suppress(SyntaxError, ValueError):
            return list(ast.literal_eval(value.strip()))
    return [line for line in value.splitlines() if line.strip()]


def read_picks(text: Any, source: Source, picks: Any, also: Any, sentences: Any, spans: Any) -> Picks:
    """Numbers count a row's own `sentences` or `spans` if it has them, and otherwise the sentences of `source`.

    Sentences that come without their document have no offsets, so there a list of lists holds several readers' picks.
    """
    given, own = as_list(picks), source.spans
    readers = [given]
    if own is None:
        ends = np.cumsum([len(sentence) + 1 for sentence in source.sentences]).tolist()
        text, own = " ".join(source.sentences), list(zip([0, *ends], [end - 1 for end in ends], strict=False))
        readers = given if given and all(isinstance(reader, _LISTS) for reader in given) else readers
        numbered = own
    else:
        text = text or ""
        numbered = [_span(span, text) for span in as_list(spans)] or _located(as_list(sentences), text) or own
    starts, ends = [start for start, _ in own], [end for _, end in own]

    def touched(start: int, end: int) -> range:
        return range(bisect_right(ends, start), bisect_left(starts, end))

    def left_over(place: Span) -> int:
        """A quotation means the first place where it is most nearly a whole sentence, and not an echo in a longer."""
        return sum(ends[index] - starts[index] for index in touched(*place)) or len(text)

    def matched(given: Any) -> Pick:
        if isinstance(given, Integral) and not isinstance(given, bool):
            if not 0 <= int(given) < len(numbered):
                raise ValueError(f"The pick {given} is not a sentence number from 0 to {len(numbered) - 1}.")
            start, end = numbered[int(given)]
        else:
            start, end = min(_places(given, text), key=left_over) if isinstance(given, str) else _span(given, text)
        overlaps = {
            index: size for index in touched(start, end) if (size := min(end, ends[index]) - max(start, starts[index]))
        }
        return {index: size / sum(overlaps.values()) for index, size in overlaps.items()}

    for reader in readers:
        if len(set(map(repr, reader))) < len(reader):
            raise ValueError(f"The picks {list(reader)!r:.80} hold one twice. They name sentences, and are not labels.")
    return Picks([list(map(matched, reader)) for reader in readers], list(map(matched, as_list(also))))


def _span(given: Any, text: str) -> Span:
    pair = (given.get("start"), given.get("end")) if isinstance(given, Mapping) else given
    if not (isinstance(pair, _LISTS) and len(pair) == 2 and all(isinstance(offset, Integral) for offset in pair)):
        raise TypeError(f"A pick is a sentence number, a [start, end] span or a quotation, not {given!r:.60}.")
    if not 0 <= pair[0] < pair[1] <= len(text):
        raise ValueError(f"The span {list(pair)} is not within the document's {len(text):,} characters.")
    return int(pair[0]), int(pair[1])


def _pattern(quotation: str) -> re.Pattern[str]:
    """Letters and digits alone count, since whoever quotes changes spacing, capitals, quotation marks and markup."""
    pieces = re.findall(r"[^\W_]+", quotation) or [quotation.strip()]
    return re.compile(r"[\W_]*".join(map(re.escape, pieces)), re.IGNORECASE)


def _places(quotation: str, text: str) -> list[Span]:
    if not (places := [match.span() for match in _pattern(quotation).finditer(text) if match[0]]):
        raise ValueError(f"The pick {quotation!r:.80} is not in the document.")
    return places


def _located(sentences: Sequence[str], text: str) -> list[Span]:
    spans, end = [], 0
    for number, sentence in enumerate(sentences):
        if (start := text.find(sentence, end)) >= 0:
            end = start + len(sentence)
        elif match := _pattern(sentence).search(text, end):
            start, end = match.span()
        else:
            raise ValueError(f"Sentence {number}, {sentence!r:.60}, is not in the document after those before it.")
        spans.append((start, end))
    return spans
