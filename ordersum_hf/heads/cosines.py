"""The candidates' cosines for training: in batches, and with gradients. `candidates.cosines` explains the tables."""

import torch
from torch.nn import functional

from ..candidates.cosines import Tables, slot_layout
from ..encoder.devices import sent
from ..measures.arithmetic import EPSILON


def _order_tables(document: torch.Tensor, keys: torch.Tensor, size: int) -> Tables:
    """Tables for candidates of `size` sentences, from a document (..., d) and its key sentences (..., k, d)."""
    channels, elements, shared = (
        sent(torch.from_numpy(part), keys.device) for part in slot_layout(keys.shape[-1], size)
    )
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
            stacked = torch.stack(_order_tables(document, keys, size), dim=-1)
            tables[size] = functional.pad(stacked, (0, 0, 0, 1, 0, slots - size))
    rows = torch.arange(batch, device=keys.device)[:, None, None]
    lengths = (patterns >= 0).sum(-1, keepdim=True)
    entries = torch.stack(tables, dim=1)[rows, lengths, torch.arange(slots, device=keys.device), patterns]
    dot, square, tail, head = entries.unbind(-1)
    squared_norm = square.sum(-1) + 2 * (tail[..., :-1] * head[..., 1:]).sum(-1)
    return dot.sum(-1) * squared_norm.clamp(min=EPSILON).rsqrt()


def mean_cosines(document: torch.Tensor, keys: torch.Tensor, patterns: torch.Tensor) -> torch.Tensor:
    """CoLo's order-blind scores: the cosine of each candidate's mean vector. Shapes as in `order_cosines`."""
    members = (patterns[..., None] == torch.arange(keys.shape[1], device=keys.device)).sum(-2).to(keys.dtype)
    dot = (members @ (keys @ functional.normalize(document, dim=-1)[..., None]))[..., 0]
    squared_norm = ((members @ (keys @ keys.transpose(1, 2))) * members).sum(-1)
    return dot * squared_norm.clamp(min=EPSILON).rsqrt()
