"""Chooses the best candidate summary among a document's key sentences."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, permutations
from math import perm
from typing import NamedTuple

import numpy as np
import torch

from ..configuration_ordersum import OrderSumConfig
from ..text.words import trigrams
from .cosines import mean_cosines, order_cosines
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

    config: OrderSumConfig
    sentences: Sequence[str]
    vectors: torch.Tensor
    """The document's vector, then each sentence's."""
    words: WordOdds | None
    logits: Sequence[float]


def rerank(document: Candidates, keys: list[int], sizes: list[int], block: bool) -> Summary | None:
    """Eq. 5 over the candidates of `keys` that blocking allows. None if there is none at a trained size."""
    config = document.config
    sizes = [size for size in sizes if size in config.sizes and size <= len(keys)]
    if not sizes:
        return None
    keys = sorted(keys) if config.slot_order == "source" else keys
    grams = [trigrams(document.sentences[key]) if block else set() for key in keys]
    conflicts = np.array([[one is not other and not one.isdisjoint(other) for other in grams] for one in grams])
    whole, vectors = document.vectors[0], document.vectors[1:][keys]
    is_ordered = config.reranker == "ordersum"
    words = document.words if config.coverage_weight else None

    logits, trust = np.array([document.logits[key] for key in keys]), config.extractor_weight

    if is_ordered and ((words is None and not trust) or sum(perm(len(keys), size) for size in sizes) > _MOST_LISTED):
        found = []
        for size in sizes:
            slots = _best_scored(logits, conflicts, size) if trust else list(range(len(keys)))
            if len(slots) >= size and (
                best := best_ordering(whole, vectors[slots], size, conflicts[np.ix_(slots, slots)])
            ):
                found.append(Summary([keys[slots[slot]] for slot in best.keys], best.cosine))
        return max(found, key=lambda summary: summary.cosine or 0, default=None)

    patterns, members = _candidates(len(keys), tuple(sizes), is_ordered)
    allowed = ~(members @ conflicts & members).any(1)
    if not allowed.any():
        return None
    patterns, members = patterns[allowed], members[allowed]
    batch = whole[None], vectors[None], torch.from_numpy(patterns)[None]
    cosines = scores = (order_cosines(*batch, sizes) if is_ordered else mean_cosines(*batch))[0].numpy()
    if words is not None:
        weight = config.coverage_weight
        scores = (1 - weight) * _standardized(cosines) + weight * _standardized(expected_rouge(words, keys, members))
    blended = scores
    if trust:
        blended = (1 - trust) * _standardized(scores) - trust * _standardized(_shortfalls(logits, members))
    winner = np.lexsort((-cosines, -scores, -blended))[0]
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
    return (values - values.mean()) / (values.std() + 1e-4)
