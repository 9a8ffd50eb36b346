"""The cosine of every candidate with its document (Eq. 3 to 5), without building the candidates.

Eq. 4 lays r vectors end to end and averages each run of r values. Slot i therefore fills its own stretch of the
pooled vector and shares at most one element with each neighbour, so the dot product and the squared norm are sums of
small table entries.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..measures.arithmetic import EPSILON, unit_vector


class Tables(NamedTuple):
    """What key sentence s adds from slot i of a candidate. Each table is (..., slots, key sentences)."""

    dot: Any
    """To the dot product with the unit document vector."""
    square: Any
    """To the squared norm."""
    tail: Any
    """To the element shared with the next slot; 0 if they share none."""
    head: Any
    """To the slot's first element. Neighbours s, t add 2 * tail[i, s] * head[i + 1, t] to the squared norm."""


@cache
def slot_layout(width: int, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each slot: the channels that each of its pooled elements sums, those elements, and which is shared.

    The index `width` stands for a zero.
    """
    slots = np.arange(size)[:, None]
    elements = slots * width // size + np.arange(width // size + 2)
    channels = (elements * size - slots * width)[..., None] + np.arange(size)
    channels = np.where((channels >= 0) & (channels < width), channels, width)
    shared = (elements == (slots + 1) * width // size) & ((slots + 1) * width % size > 0)
    return channels, np.minimum(elements, width), shared


def order_tables(document: np.ndarray, keys: np.ndarray, size: int) -> Tables:
    """For candidates of `size` sentences, from a document (d,) and its key sentences (k, d)."""
    channels, elements, shared = slot_layout(keys.shape[1], size)
    pieces = np.pad(keys, ((0, 0), (0, 1)))[:, channels].sum(-1).swapaxes(0, 1) / size
    unit = np.append(unit_vector(document), 0)[elements]
    dot, tail = ((pieces * weights[:, None]).sum(-1) for weights in (unit, shared))
    return Tables(dot, np.square(pieces).sum(-1), tail, pieces[..., 0])


def listed_cosines(document: np.ndarray, keys: np.ndarray, patterns: np.ndarray, sizes: list[int]) -> np.ndarray:
    """Each pattern's cosine. `patterns` (candidates, slots) index `keys`, padded with -1.

    Eq. 4 is linear, so a candidate's vector is the sum of what each of its sentences gives when alone in its slot.
    """
    count, width = keys.shape
    parts, firsts = [np.zeros((1, width), dtype=keys.dtype)], np.zeros(patterns.shape[1] + 1, dtype=np.int64)
    for size in sizes:
        firsts[size] = sum(map(len, parts))
        alone = np.eye(size, dtype=keys.dtype)[:, None, :, None] * keys[:, None]
        parts.append((alone.reshape(-1, size) @ np.full(size, 1 / size, dtype=keys.dtype)).reshape(-1, width))
    vectors, slots = np.concatenate(parts), np.ascontiguousarray(patterns.T)
    is_real = slots >= 0
    rows = (firsts[is_real.sum(0)] + count * np.arange(len(slots))[:, None] + slots) * is_real
    dots = (vectors @ document)[rows].sum(0) / max(np.sqrt(document @ document), EPSILON)
    squared_norms = (vectors @ vectors.T)[rows[:, None], rows].sum((0, 1))
    return dots / np.sqrt(np.maximum(squared_norms, EPSILON))


def cosine(document: np.ndarray, sentences: np.ndarray) -> float:
    """Of one candidate, from its sentences' vectors in order."""
    return float(unit_vector(sentences.reshape(-1, len(sentences)).mean(1)) @ unit_vector(document))
