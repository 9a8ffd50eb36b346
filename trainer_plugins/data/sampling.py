"""Anchor candidate sampling (Eq. 13), over slots that the key sentences fill after the forward pass."""

from collections.abc import Callable
from functools import cache
from itertools import combinations, permutations
from math import comb, perm

import numpy as np

from ordersum_hf.configuration_ordersum import OrderSumConfig
from ordersum_hf.heads.scale import sample_size

Pattern = tuple[int, ...]

# The ranking loss is quadratic in the number of candidates.
MAX_TRAINING_CANDIDATES = 2048


def sample_patterns(config: OrderSumConfig, sentences: int, rng: np.random.Generator) -> np.ndarray:
    """(candidates, slots), padded with -1: the anchors, which are in slot order, and then other orderings."""
    keys = min(config.num_key_sentences, sentences)
    sizes = tuple(size for size in config.sizes if size <= keys and config.reranker != "none")
    # Two slots at least, which the precedence head's pairs need.
    slots = max(2, *config.sizes)
    anchor_counts = [comb(keys, size) for size in sizes]
    other_counts = [perm(keys, size) - comb(keys, size) for size in sizes]
    anchors, others = sample_size(config, keys)
    if anchors + others > MAX_TRAINING_CANDIDATES:
        raise ValueError(
            f"Training would rank {anchors + others:,} candidates a document, and the limit is "
            f"{MAX_TRAINING_CANDIDATES:,}. Set a sampling_factor (the paper uses 2), or lower max_anchors."
        )

    def part(wanted: int, counts: list[int], is_anchor: bool) -> np.ndarray:
        if sum(counts) > 4 * wanted:
            return _padded(_draw(rng, keys, sizes, counts, wanted, is_anchor), slots)
        every = _every(keys, sizes, slots, is_anchor)
        return every if wanted == len(every) else every[rng.choice(len(every), wanted, replace=False)]

    return np.concatenate([part(anchors, anchor_counts, True), part(others, other_counts, False)])


@cache
def _every(keys: int, sizes: tuple[int, ...], slots: int, is_anchor: bool) -> np.ndarray:
    choose: Callable[..., object] = combinations if is_anchor else permutations
    patterns = [pattern for size in sizes for pattern in choose(range(keys), size)]  # type: ignore[attr-defined]
    return _padded([pattern for pattern in patterns if is_anchor or list(pattern) != sorted(pattern)], slots)


def _draw(
    rng: np.random.Generator, keys: int, sizes: tuple[int, ...], counts: list[int], wanted: int, is_anchor: bool
) -> list[Pattern]:
    """A uniform sample without repeats, from a set too large to list."""
    drawn: dict[Pattern, None] = {}
    # Orderings are drawn from all of them, anchors included, and the anchors thrown back.
    weights = np.array(
        [float(count + (0 if is_anchor else comb(keys, size))) for size, count in zip(sizes, counts, strict=True)]
    )
    while len(drawn) < wanted:
        missing = wanted - len(drawn)
        orders = rng.random((missing, keys)).argsort(1).tolist()
        for order, size in zip(orders, rng.choice(sizes, missing, p=weights / weights.sum()), strict=True):
            if is_anchor or order[:size] != sorted(order[:size]):
                drawn[tuple(sorted(order[:size]) if is_anchor else order[:size])] = None
    return list(drawn)


def _padded(patterns: list[Pattern], slots: int) -> np.ndarray:
    return np.array([pattern + (-1,) * (slots - len(pattern)) for pattern in patterns], dtype=np.int64).reshape(
        -1, slots
    )
