"""The precedence head: which of two sentences a summary should give first."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import nn
from torch.nn import functional

from ..configuration_ordersum import OrderSumConfig
from .optional import Head
from .shapes import INERTIA, PRECEDENCE_RANK
from .targets import Targets, at

PRECEDENCE_WIDTH = 2 * PRECEDENCE_RANK + 2
# ROUGE-L differences between two orders are a few hundredths. This brings the loss near the others.
_PRECEDENCE_SCALE = 20


class PrecedenceHead(Head, nn.Linear, name="precedence"):
    stage = 1

    def __init__(self, config: OrderSumConfig, width: int) -> None:
        super().__init__(width, PRECEDENCE_WIDTH)

    def forward(self, sentences: torch.Tensor, state: Any, results: Mapping[str, Any]) -> torch.Tensor:  # type: ignore[override]
        """(batch, sentences, PRECEDENCE_WIDTH) factors for `precedence_scores`."""
        likeliest = results["word"].likeliest if "word" in results else 0
        return functional.linear(sentences + likeliest, self.weight, self.bias).float()

    def loss(self, result: torch.Tensor, targets: Targets) -> torch.Tensor:
        scores = precedence_scores(at(result, targets.paired), targets.paired)
        rouge_l = targets.to_device(targets.pair_rouge()[..., 2])
        return precedence_loss(scores, rouge_l, at(targets.mask, targets.paired))


def precedence_scores(factors: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
    """(..., n, PRECEDENCE_WIDTH) and source positions (..., n) to antisymmetric logits (..., n, n) of "a before b"."""
    query, key, earliness, inertia = factors.split([PRECEDENCE_RANK, PRECEDENCE_RANK, 1, 1], dim=-1)
    source_order = (positions[..., None, :] - positions[..., :, None]).sign()
    one_way = (query[..., :, None, :] * key[..., None, :, :]).sum(-1) / PRECEDENCE_RANK + earliness
    one_way = one_way + source_order * (inertia + INERTIA)
    return one_way - one_way.transpose(-1, -2)


def precedence_loss(scores: torch.Tensor, rouge_l: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
    """Logistic loss on "a before b" (batch, k, k), weighted by the ROUGE-L that this order gains over the other."""
    pairs = real[:, :, None] & real[:, None, :]
    gains = functional.relu(rouge_l - rouge_l.transpose(1, 2)) * pairs
    count = real.sum(1)
    losses = (gains * functional.softplus(-scores)).sum((1, 2)) / (count * (count - 1) / 2).clamp(min=1)
    return _PRECEDENCE_SCALE * losses.mean()
