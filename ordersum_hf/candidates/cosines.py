"""The cosine of every candidate with its document (Eq. 3 to 5), without building the candidates.

Eq. 4 lays r vectors end to end and averages each run of r values. Slot i therefore fills its own stretch of the
pooled vector and shares at most one element with each neighbour, so the dot product and the squared norm are sums of
small table entries.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from ..encoding.devices import sent

EPSILON = 1e-12


class Tables(NamedTuple):
    """What key sentence s adds from slot i of a candidate. Each table is (..., slots, key sentences)."""

    dot: torch.Tensor
    """To the dot product with the unit document vector."""
    square: torch.Tensor
    """To the squared norm."""
    tail: torch.Tensor
    """To the element shared with the next slot; 0 if they share none."""
    head: torch.Tensor
    """To the slot's first element. Neighbours s, t add 2 * tail[i, s] * head[i + 1, t] to the squared norm."""


@cache
def _layout(width: int, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each slot: the channels that each of its pooled elements sums, those elements, and which is shared.

    The index `width` stands for a zero.
    """
    slots = np.arange(size)[:, None]
    elements = slots * width // size + np.arange(width // size + 2)
    channels = (elements * size - slots * width)[..., None] + np.arange(size)
    channels = np.where((channels >= 0) & (channels < width), channels, width)
    shared = (elements == (slots + 1) * width // size) & ((slots + 1) * width % size > 0)
    return channels, np.minimum(elements, width), shared


def order_tables(document: torch.Tensor, keys: torch.Tensor, size: int) -> Tables:
    """Tables for candidates of `size` sentences, from a document (..., d) and its key sentences (..., k, d)."""
    channels, elements, shared = (sent(torch.from_numpy(part), keys.device) for part in _layout(keys.shape[-1], size))
    pieces = functional.pad(keys, (0, 1)).index_select(-1, channels.flatten()).unflatten(-1, channels.shape)
    pieces = pieces.sum(-1).transpose(-2, -3) / size  # (..., slots, key sentences, elements)
    unit = functional.pad(functional.normalize(document, dim=-1), (0, 1))[..., elements]
    return Tables(
        dot=(pieces * unit[..., None, :]).sum(-1),
        square=pieces.square().sum(-1),
        tail=(pieces * shared[:, None]).sum(-1),
        head=pieces[..., 0],
    )


def order_cosines(document: torch.Tensor, keys: torch.Tensor, patterns: torch.Tensor, sizes: list[int]) -> torch.Tensor:
    """(batch, candidates) cosines. `patterns` (batch, candidates, slots) index `keys`, padded with -1.

    A pattern whose size is not in `sizes` scores 0.
    """
    batch, _, slots = patterns.shape
    # One table for each size from 0 up, with an extra column of zeros for the padding to land on.
    tables = [keys.new_zeros(batch, slots, keys.shape[1] + 1, 4)] * (slots + 1)
    for size in sizes:
        if size <= slots:
            stacked = torch.stack(order_tables(document, keys, size), dim=-1)
            tables[size] = functional.pad(stacked, (0, 0, 0, 1, 0, slots - size))
    rows = torch.arange(batch, device=keys.device)[:, None, None]
    lengths = (patterns >= 0).sum(-1, keepdim=True)
    entries = torch.stack(tables, dim=1)[rows, lengths, torch.arange(slots, device=keys.device), patterns]
    dot, square, tail, head = entries.unbind(-1)
    squared_norm = square.sum(-1) + 2 * (tail[..., :-1] * head[..., 1:]).sum(-1)
    return dot.sum(-1) * squared_norm.clamp(min=EPSILON).rsqrt()


def listed_cosines(document: np.ndarray, keys: np.ndarray, patterns: np.ndarray, sizes: list[int]) -> np.ndarray:
    """`order_cosines` for one document, in far fewer steps, where no gradient is needed.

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


def mean_cosines(document: torch.Tensor, keys: torch.Tensor, patterns: torch.Tensor) -> torch.Tensor:
    """CoLo's order-blind scores: the cosine of each candidate's mean vector. Shapes as in `order_cosines`."""
    members = (patterns[..., None] == torch.arange(keys.shape[1], device=keys.device)).sum(-2).to(keys.dtype)
    dot = (members @ (keys @ functional.normalize(document, dim=-1)[..., None]))[..., 0]
    squared_norm = ((members @ (keys @ keys.transpose(1, 2))) * members).sum(-1)
    return dot * squared_norm.clamp(min=EPSILON).rsqrt()
