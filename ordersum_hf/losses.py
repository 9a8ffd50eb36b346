"""The training losses. Each is a mean over documents, so a batch's gradient does not depend on how it is split."""

import torch
from torch.nn import functional

from .word_head import WordScores

IGNORE = -100
# ROUGE-L differences between two orders are a few hundredths. This brings the loss near the other two.
_PRECEDENCE_SCALE = 20


def sentence_loss(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Eq. 7 on (batch, sentences). Labels of -100 are left out."""
    real = labels != IGNORE
    losses = functional.binary_cross_entropy_with_logits(logits, labels.to(logits.dtype) * real, reduction="none")
    return ((losses * real).sum(1) / real.sum(1).clamp(min=1)).mean()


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


def word_loss(words: WordScores, rouge_ids: torch.Tensor) -> torch.Tensor:
    """Two BCEs on (batch, words), each a mean over a document's distinct words.

    One is on whether the reference has the word. The other, for words that it has, is on how far along it first uses
    them, which is the order that `rouge_ids` numbers them in.
    """
    is_used = rouge_ids > 0
    places = (rouge_ids - 0.5).clamp(min=0) / rouge_ids.amax(1, keepdim=True).clamp(min=1)

    def mean(scores: torch.Tensor, targets: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        losses = functional.binary_cross_entropy_with_logits(scores, targets, weights, reduction="none")
        return losses.sum(1) / weights.sum(1).clamp(min=1)

    losses = mean(words.logits, is_used.float(), words.shares) + mean(words.lateness, places, words.shares * is_used)
    return (losses * is_used.any(1)).mean()


def precedence_loss(scores: torch.Tensor, rouge_l: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
    """Logistic loss on "a before b" (batch, k, k), weighted by the ROUGE-L that this order gains over the other."""
    pairs = real[:, :, None] & real[:, None, :]
    gains = functional.relu(rouge_l - rouge_l.transpose(1, 2)) * pairs
    count = real.sum(1)
    losses = (gains * functional.softplus(-scores)).sum((1, 2)) / (count * (count - 1) / 2).clamp(min=1)
    return _PRECEDENCE_SCALE * losses.mean()
