"""Greedy choice among ranked sentences, to a count or a budget, with trigram blocking."""

import warnings
from collections.abc import Callable, Sequence
from math import floor
from typing import NamedTuple

import numpy as np

from .options import Options
from .words import canonical, count_words, words

# Once this many better sentences have not fitted, what still fits is a scrap that does not belong in the summary.
_MISSES = 10


class TokenCounter(NamedTuple):
    """A sentence's tokens at least and at most (a leading space can change them), and the special tokens of a text."""

    span: Callable[[str], tuple[int, int]]
    special: int


def trigrams(sentence: str) -> set[tuple[str, str, str]]:
    tokens = words(sentence)
    return set(zip(tokens, tokens[1:], tokens[2:], strict=False))


def rank_distinct(sentences: Sequence[str], scores: np.ndarray) -> list[int]:
    """Indices from best to worst, without blank sentences, and with only the best copy of a repeated one."""
    best: dict[str, int] = {}
    for index in np.argsort(-scores, kind="stable").tolist():
        best.setdefault(canonical(sentences[index]), index)
    best.pop("", None)
    return list(best.values())


def requested_count(options: Options, available: int) -> int | None:
    if options.ratio is not None:
        return min(available, max(1, floor(options.ratio * available + 0.5)))
    return None if options.num_sentences is None else min(available, options.num_sentences)


class Chooser:
    """Takes sentences from the top of `ranked`."""

    def __init__(self, sentences: Sequence[str], ranked: list[int], block: bool) -> None:
        self.sentences, self.ranked, self.block = sentences, ranked, block

    def by_count(self, count: int, exactly: bool) -> list[int]:
        """`exactly` brings blocked sentences back if too few others are left."""
        chosen = self._take(lambda _: 1, count, self.block, [], enough=lambda taken: len(taken) >= count)
        if exactly:
            chosen = self._take(lambda _: 1, count, False, chosen, enough=lambda taken: len(taken) >= count)
        return chosen

    def by_words(self, limit: int) -> list[int]:
        chosen = self._take(count_words, limit, self.block, [], misses=_MISSES)
        return chosen or self._nothing_fits(f"max_words={limit}")

    def by_tokens(self, preferred: list[int], least: int, most: int | None, counter: TokenCounter) -> list[int]:
        """`preferred` if it is within the limits; otherwise cut down or filled up by rank."""
        room = float("inf") if most is None else most - counter.special

        def upper(sentence: str) -> int:
            return counter.span(sentence)[1]

        lower: dict[int, int] = {}

        def is_long_enough(taken: list[int]) -> bool:
            lower.update((index, counter.span(self.sentences[index])[0]) for index in taken[len(lower) :])
            return sum(lower.values()) >= least

        chosen = preferred
        if sum(upper(self.sentences[index]) for index in chosen) > room:
            chosen = self._take(upper, room, self.block, [], lambda taken: len(taken) >= len(preferred), _MISSES)
        if not chosen:
            return self._nothing_fits(f"max_length={most}")
        for block in (self.block, False):
            chosen = self._take(upper, room, block, chosen, is_long_enough)
        if not is_long_enough(chosen):
            warnings.warn(
                f"The summary is under min_length={least}: no further sentence is there or fits.", stacklevel=2
            )
        return chosen

    def _take(
        self,
        cost: Callable[[str], int],
        room: float,
        block: bool,
        start: list[int],
        enough: Callable[[list[int]], bool] = lambda _: False,
        misses: float = float("inf"),
    ) -> list[int]:
        chosen, had = list(start), set(start)
        room -= sum(cost(self.sentences[index]) for index in start)
        seen = set().union(*(trigrams(self.sentences[index]) for index in start)) if block else set()
        for index in self.ranked:
            if enough(chosen) or misses <= 0:
                break
            sentence = self.sentences[index]
            own = trigrams(sentence) if block else set()
            if index in had or not seen.isdisjoint(own):
                continue
            if (price := cost(sentence)) > room:
                misses -= bool(chosen)
                continue
            chosen.append(index)
            room -= price
            seen |= own
        return chosen

    def _nothing_fits(self, limit: str) -> list[int]:
        warnings.warn(f"No sentence fits {limit}, so the summary is the best sentence, whole.", stacklevel=2)
        return self.ranked[:1]
