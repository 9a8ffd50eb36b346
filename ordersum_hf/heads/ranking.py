"""The reranker's triplet ranking loss. It has no weights: it trains the vectors whose cosines rank the candidates."""

import torch
from torch.nn import functional

from ..configuration_ordersum import OrderSumConfig
from .cosines import mean_cosines, order_cosines
from .targets import Targets


def ranking_loss(
    cosines: torch.Tensor, targets: torch.Tensor, real: torch.Tensor, margin: float, reduction: str
) -> torch.Tensor:
    """Eq. 8 on (batch, candidates), for candidates ranked by `targets`. Ties share a rank and form no pair.

    "sum" is the equation as printed. "gap_mean" is the authors' code: a mean for each rank gap, summed over gaps.
    """
    with torch.no_grad():
        better = (targets[:, :, None] > targets[:, None, :]) & real[:, :, None] & real[:, None, :]
        ranks = better.sum(1).to(cosines.dtype)
        weights = better.to(cosines.dtype)
        if reduction == "gap_mean":
            weights /= (real.sum(1)[:, None, None] - (ranks[:, None, :] - ranks[:, :, None])).clamp(min=1)
    lifted = cosines + margin * ranks
    return (functional.relu(lifted[:, None, :] - lifted[:, :, None]) * weights).sum((1, 2)).mean()


def candidates_loss(vectors: torch.Tensor, targets: Targets, config: OrderSumConfig) -> torch.Tensor:
    """Eq. 8 for the sampled candidates, ranked by Eq. 9. `vectors` is (batch, 1 + sentences, width)."""
    document, keys = vectors[:, 0], targets.at_keys(vectors[:, 1:])
    if config.reranker == "colo":
        cosines, measures = mean_cosines(document, keys, targets.patterns), 2
    else:
        cosines, measures = order_cosines(document, keys, targets.patterns, config.sizes), 3
    # Summed in fp64 and rounded once, so that equal sums tie.
    rouge = targets.to_device(targets.rouge()[..., :measures].sum(-1))
    return ranking_loss(cosines, rouge, targets.patterns[..., 0] >= 0, config.margin, config.ranking_reduction)
