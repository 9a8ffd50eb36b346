"""Chooses a whole summary of any count among the best sentences, by the reader head. Constants are from validation."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..measures.arithmetic import sigmoid
from ..text.words import trigrams, words
from .cosines import cosine, listed_cosines
from .coverage import expected_rouge
from .links import CLOSES, OPENS, OWN, SHARE, link
from .reranking import Candidates, Summary

# The most sentences that the model chooses by itself, and the most that are chosen as a set.
CEILING, LONGEST_SET = 10, 24
# Past this count the model's own estimate grows faster than a reader's, so only a share of the excess is kept.
_USUAL_COUNT, _EXCESS = 6, 0.5
# Its choice is not as good as a reader's, so it needs a little more room to say as much.
_MARGIN = 1.1
# A candidate leaves out this many key sentences, from among this many of the lowest.
_SPARE, _CONTESTED = 5, 11
# What is added to the sum of a candidate's logits, for each unit of the reader head's score, and of the surprise if a
# sentence that lacks its neighbour were to stand alone.
_READER, _ADRIFT = 0.25, 0.15
# The same for the paper's cosine and the expected ROUGE-1, which count at the sizes that the cosine was trained for.
_COSINE, _COVERAGE = 4.0, 140.0
# Taken off for a sentence that points back, if the one before it is not there.
_DANGLING = 5.0
# Two sentences that share this much of their words say the same.
_NEAR_REPEAT = 0.7


class Reader(NamedTuple):
    factors: np.ndarray
    leans: np.ndarray
    """Each sentence's probability that it cannot be understood alone."""
    points_back: frozenset[int]
    ranked: list[int]
    """The sentences that a summary may hold, from best to worst."""


def usual_count(logits: np.ndarray, factors: np.ndarray, prose: int) -> int:
    """How many sentences a reader would pick. A summary is at most half of its text."""
    count = _MARGIN * float(sigmoid(logits + factors[:, SHARE]).sum())
    return max(1, min(round(min(count, _USUAL_COUNT + _EXCESS * (count - _USUAL_COUNT))), CEILING, prose // 2))


def best_set(document: Candidates, reader: Reader, count: int, block: bool) -> Summary | None:
    """In source order. None if there are too few sentences that are not repeats."""
    factors, leans, points_back, ranked = reader
    best = _distinct(document.sentences, ranked, count + _SPARE, block)
    if len(best) < count:
        return None
    order, config = np.argsort(best), document.config
    keys, members = np.array(best)[order], _members(len(best), count)[:, order]
    slots = members.nonzero()[1].reshape(-1, count)
    own, gaps = factors[keys], np.maximum(keys - keys[:, None], 1)
    adrift = _ADRIFT * np.log1p(-np.minimum(leans[keys], 0.99)) - _DANGLING * np.array(
        [key in points_back for key in keys]
    )
    links = _READER * link(own[:, None], own, gaps) + adrift * (gaps > 1)
    scores = members @ (np.array([document.logits[key] for key in keys]) + _READER * own[:, OWN])
    scores += links[slots[:, :-1], slots[:, 1:]].sum(1)
    scores += (_READER * own[:, OPENS] + 2 * adrift)[slots[:, 0]] + _READER * own[slots[:, -1], CLOSES]
    whole, vectors = document.vectors[0], document.vectors[1:][keys]
    if count in config.sizes:
        scores += _COSINE * listed_cosines(whole, vectors, slots, [count])
        if document.words is not None:
            scores += _COVERAGE * config.coverage_weight * expected_rouge(document.words, keys.tolist(), members)
    winner = slots[scores.argmax()]
    return Summary(keys[winner].tolist(), cosine(whole, vectors[winner]))


def _distinct(sentences: Sequence[str], ranked: Iterable[int], wanted: int, block: bool) -> list[int]:
    taken: dict[int, set[str]] = {}
    seen: set[tuple[str, str, str]] = set()
    for place in ranked:
        own, grams = set(words(sentences[place])), trigrams(sentences[place]) if block else set()
        is_new = all(len(own & other) ** 2 < _NEAR_REPEAT**2 * len(own) * len(other) for other in taken.values())
        if is_new and seen.isdisjoint(grams):
            taken[place] = own
            seen |= grams
        if len(taken) == wanted:
            break
    return list(taken)


@cache
def _members(keys: int, count: int) -> np.ndarray:
    """(candidates, keys): which of the keys, from best to worst, each holds."""
    left_out = list(combinations(range(max(0, keys - _CONTESTED), keys), keys - count))
    return (np.array(left_out, dtype=np.int64)[..., None] != np.arange(keys)).all(1)
