"""The reader head: which sets of sentences a reader would take for a summary, and how long they would make it."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import nn
from torch.nn import functional

from ..candidates.links import CLOSES, OPENS, OWN, READER_WIDTH, SHARE, link
from ..configuration_ordersum import OrderSumConfig
from .optional import Head
from .targets import Targets, at

# The weight of the loss on the length; and within it of a row without picks, whose oracle is a poorer guide.
_LENGTH, _ORACLE = 2.0, 0.05


class ReaderHead(Head, nn.Linear, name="reader"):
    def __init__(self, config: OrderSumConfig, width: int) -> None:
        super().__init__(width, READER_WIDTH)

    def forward(self, sentences: torch.Tensor, state: Any, results: Mapping[str, Any]) -> torch.Tensor:  # type: ignore[override]
        """(batch, sentences, READER_WIDTH) factors for `candidates.links`."""
        return functional.linear(sentences, self.weight, self.bias).float()

    def loss(self, result: torch.Tensor, targets: Targets) -> torch.Tensor:
        if targets.picked is None or targets.oracle is None:
            raise ValueError("This model needs picked and oracle_indices. Use a collator with this model's config.")
        logits, mask, picked = targets.logits.detach(), targets.mask, targets.picked
        wanted = (targets.oracle >= 0).sum(1)
        count = ((logits + result[..., SHARE]).sigmoid() * mask).sum(1)
        errors = functional.smooth_l1_loss(count.log1p(), wanted.log1p(), reduction="none", beta=0.1)
        length = errors * (wanted > 0) * torch.where(picked[:, 0] >= 0, 1, _ORACLE)
        return (set_loss(result, logits, mask, picked) + _LENGTH * length).mean()


def set_loss(factors: torch.Tensor, logits: torch.Tensor, mask: torch.Tensor, picked: torch.Tensor) -> torch.Tensor:
    """(batch,): a soft triplet loss that ranks the reader's set above every set with one pick swapped for another.

    Those sets have the faults to learn: no subject, a reference without its source, a lead-in without its list.
    `picked` is (batch, picks), padded with -1.
    """
    count, is_real = mask.shape[1], picked >= 0
    places = torch.arange(count, device=mask.device)
    is_removed = picked[..., None] == places
    kept = is_removed.any(1, keepdim=True) & ~is_removed
    # For each pick taken out and each sentence put in: its neighbours in that set, or -1 and `count` for none.
    before = torch.where(kept, places, -1).cummax(-1).values
    after = torch.where(kept, places, count).flip(-1).cummin(-1).values.flip(-1)
    earlier, later = (
        at(factors, own.clamp(0, count - 1).flatten(1)).unflatten(1, own.shape[1:]) for own in (before, after)
    )

    def joined(one: torch.Tensor, other: torch.Tensor, first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
        inner = torch.where(second == count, one[..., CLOSES], link(one, other, (second - first).clamp(min=1)))
        return torch.where(first < 0, other[..., OPENS] * (second < count), inner)

    new = factors[:, None]
    gains = joined(earlier, new, before, places) + joined(new, later, places, after)
    gains = gains - joined(earlier, later, before, after) + (logits[:, None] + new[..., OWN])
    odds = gains.masked_fill(kept | ~mask[:, None], torch.finfo(gains.dtype).min).log_softmax(-1)
    return -(odds.masked_fill(~is_removed, 0)).sum((1, 2)) / is_real.sum(1).clamp(min=1)
