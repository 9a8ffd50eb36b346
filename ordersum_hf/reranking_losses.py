"""The second phase's losses for one batch: fill the sampled patterns with the live key sentences and rank them."""

from typing import NamedTuple

import numpy as np
import torch

from .configuration_ordersum import OrderSumConfig
from .head import HeadOutput
from .losses import precedence_loss, ranking_loss
from .order_scores import mean_cosines, order_cosines
from .overlap import candidate_rouge
from .precedence import precedence_scores


class RankingInputs(NamedTuple):
    patterns: torch.Tensor
    rouge_ids: torch.Tensor
    rouge_lengths: torch.Tensor
    reference_ids: torch.Tensor


def reranking_losses(
    head: HeadOutput, mask: torch.Tensor, inputs: RankingInputs, config: OrderSumConfig
) -> tuple[torch.Tensor | None, torch.Tensor | None]:
    """The triplet ranking loss and the precedence loss; None for a part that the model lacks."""
    keys = head.logits.detach().masked_fill(~mask, -torch.inf).argsort(dim=1, descending=True, stable=True)
    keys = keys[:, : config.num_key_sentences]
    if config.slot_order == "source":
        keys = keys.sort(dim=1).values
    rouge = _targets(keys, inputs, with_pairs=head.precedence is not None)
    candidates, count = inputs.patterns.shape[1], keys.shape[1]
    rows = torch.arange(len(keys), device=keys.device)[:, None]

    ranking = precedence = None
    with torch.autocast(keys.device.type, enabled=False):
        if config.reranker != "none":
            document, vectors = head.vectors[:, 0], head.vectors[rows, keys + 1]
            if config.reranker == "colo":
                cosines, measures = mean_cosines(document, vectors, inputs.patterns), 2
            else:
                cosines, measures = order_cosines(document, vectors, inputs.patterns, config.sizes), 3
            # Summed in fp64 and rounded once, so that equal sums tie.
            targets = (
                torch.from_numpy(rouge[:, :candidates, :measures].sum(-1)).float().to(keys.device, non_blocking=True)
            )
            real = inputs.patterns[..., 0] >= 0
            ranking = ranking_loss(cosines, targets, real, config.margin, config.ranking_reduction)
        if head.precedence is not None:
            scores = precedence_scores(head.precedence[rows, keys], keys)
            rouge_l = torch.from_numpy(rouge[:, candidates:, 2].reshape(-1, count, count)).float()
            rouge_l = rouge_l.to(keys.device, non_blocking=True)
            precedence = precedence_loss(scores, rouge_l, mask[rows, keys])
    return ranking, precedence


def _targets(keys: torch.Tensor, inputs: RankingInputs, with_pairs: bool) -> np.ndarray:
    """(batch, candidates, 3) ROUGE of each pattern, followed `with_pairs` by that of each ordered pair of keys."""
    parts = [keys, inputs.patterns.flatten(1), inputs.rouge_ids, inputs.rouge_lengths, inputs.reference_ids]
    # The targets' one device synchronization.
    joined = torch.cat(parts, dim=1).cpu().numpy()
    columns = np.split(joined, np.cumsum([part.shape[1] for part in parts[:-1]]), axis=1)
    count, slots = keys.shape[1], inputs.patterns.shape[2]
    pairs = np.full((count * count if with_pairs else 0, slots), -1)
    if with_pairs:
        pairs[:, :2] = np.indices((count, count)).reshape(2, -1).T
    scores = []
    for sentences, patterns, tokens, lengths, reference in zip(*columns, strict=True):
        candidates = np.append(sentences, -1)[np.concatenate([patterns.reshape(-1, slots), pairs])]
        scores.append(candidate_rouge(tokens, lengths, reference[reference > 0], candidates))
    return np.stack(scores)
