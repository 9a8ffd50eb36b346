"""The loss of the sentence head, whose one linear layer is `OrderSumHead.classifier`."""

import torch
from torch.nn import functional

IGNORE = -100


def sentence_loss(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Binary cross-entropy, Eq. 7, on (batch, sentences). Labels of -100 are left out."""
    real = labels != IGNORE
    losses = functional.binary_cross_entropy_with_logits(logits, labels.to(logits.dtype) * real, reduction="none")
    return ((losses * real).sum(1) / real.sum(1).clamp(min=1)).mean()
