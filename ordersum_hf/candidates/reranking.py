"""Chooses the best candidate summary among a document's key sentences."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, permutations
from math import perm
from typing import NamedTuple

import numpy as np

from ..measures.arithmetic import unit_vector
from ..settings import Settings
from ..text.words import trigrams
from .cosines import listed_cosines
from .coverage import WordOdds, expected_rouge
from .search import best_ordering

# The search knows only cosines. Anything else is blended with them where candidates can be listed.
_MOST_LISTED = 20_000


class Summary(NamedTuple):
    indices: list[int]
    cosine: float | None
    """None if the reranker did not score it."""


class Candidates(NamedTuple):
    """One document, as the reranker reads it."""

    config: Settings
    sentences: Sequence[str]
    vectors: np.ndarray
    """The document's vector, then each sentence's."""
    words: WordOdds | None
    logits: Sequence[float]


class Rules(NamedTuple):
    """What a candidate needs in order to be readable."""

    leaning: frozenset[int] = frozenset()
    """Each of these needs the sentence before it."""
    dependent: frozenset[int] = frozenset()
    """None of these may be the earliest."""
    opening: int | None = None
    """This one must be there."""

    def allow(self, keys: list[int], members: np.ndarray) -> np.ndarray:
        """For each row of `members` (candidates, keys), which says what it holds."""
        allowed = np.ones(len(members), dtype=bool)
        for slot, key in enumerate(keys):
            if key == self.opening:
                allowed &= members[:, slot]
            elif key in self.dependent:
                needs_one_of = [other == key - 1 if key in self.leaning else other < key for other in keys]
                allowed &= ~members[:, slot] | members[:, needs_one_of].any(1)
        return allowed


_NO_RULES = Rules()


def rerank(
    document: Candidates, keys: list[int], sizes: list[int], block: bool, rules: Rules = _NO_RULES
) -> Summary | None:
    """Eq. 5 over the candidates of `keys` that blocking and the rules allow. None if no trained size has one."""
    config = document.config
    sizes = [size for size in sizes if size in config.sizes and size <= len(keys)]
    if not sizes:
        return None
    words, trust = document.words if config.coverage_weight else None, config.extractor_weight
    is_ordered = config.reranker == "ordersum"
    is_searched = is_ordered and (
        (words is None and not trust) or sum(perm(len(keys), size) for size in sizes) > _MOST_LISTED
    )
    if is_searched:  # The search knows no rules.
        keys = [key for key in keys if key not in rules.dependent]
    if len(keys) < min(sizes) or (is_searched and rules.opening is not None):
        return None
    keys = sorted(keys) if config.slot_order == "source" else keys
    grams = [trigrams(document.sentences[key]) if block else set() for key in keys]
    conflicts = np.array([[one is not other and not one.isdisjoint(other) for other in grams] for one in grams])
    whole, vectors = document.vectors[0], document.vectors[1:][keys]
    logits = np.array([document.logits[key] for key in keys])

    if is_searched:
        found = []
        for size in sizes:
            slots = _best_scored(logits, conflicts, size) if trust else list(range(len(keys)))
            if len(slots) >= size and (
                best := best_ordering(whole, vectors[slots], size, conflicts[np.ix_(slots, slots)])
            ):
                found.append(Summary([keys[slots[slot]] for slot in best.keys], best.cosine))
        return max(found, key=lambda summary: summary.cosine or 0, default=None)

    patterns, members = _candidates(len(keys), tuple(sizes), is_ordered)
    allowed = ~(members @ conflicts & members).any(1) & rules.allow(keys, members)
    if not allowed.any():
        return None
    patterns, members = patterns[allowed], members[allowed]
    if is_ordered:
        cosines = scores = listed_cosines(whole, vectors, patterns, sizes)
    else:
        cosines = scores = unit_vector(members @ vectors) @ unit_vector(whole)
    if words is not None:
        weight = config.coverage_weight
        scores = (1 - weight) * _standardized(cosines) + weight * _standardized(expected_rouge(words, keys, members))
    blended = scores
    if trust:
        blended = (1 - trust) * _standardized(scores) - trust * _standardized(_shortfalls(logits, members))
    winner = max(np.flatnonzero(blended == blended.max()), key=lambda row: (scores[row], cosines[row]))
    return Summary([keys[slot] for slot in patterns[winner] if slot >= 0], float(cosines[winner]))


def _shortfalls(logits: np.ndarray, members: np.ndarray) -> np.ndarray:
    """How far each candidate's sentence logits fall short of the best of its size. That leaves the size open."""
    sums, sizes = (members * logits).sum(1), members.sum(1)
    best = np.full(sizes.max() + 1, -np.inf)
    np.maximum.at(best, sizes, sums)
    return best[sizes] - sums


def _best_scored(logits: np.ndarray, conflicts: np.ndarray, size: int) -> list[int]:
    """The extractor's own choice, under blocking."""
    slots: list[int] = []
    for slot in np.argsort(-logits, kind="stable").tolist():
        slots += [] if conflicts[slot, slots].any() else [slot]
    return sorted(slots[:size])


@cache
def _candidates(keys: int, sizes: Sequence[int], is_ordered: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each candidate's slots, padded with -1, and which keys it holds."""
    choose = permutations if is_ordered else combinations
    patterns = np.array([slots + (-1,) * (max(sizes) - size) for size in sizes for slots in choose(range(keys), size)])
    return patterns, (patterns[..., None] == np.arange(keys)).any(1)


def _standardized(values: np.ndarray) -> np.ndarray:
    """Scores that differ only by rounding stay near zero."""
    centred = values - values.sum() / len(values)
    return centred / (np.sqrt(centred @ centred / len(values)) + 1e-4)
