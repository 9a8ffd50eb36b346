"""What the second phase learns from: the reference, and the ROUGE of candidates made of the live key sentences."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch

from ..configuration_ordersum import OrderSumConfig
from ..text.overlap import candidate_rouge


def _best(logits: torch.Tensor, count: int) -> torch.Tensor:
    return logits.detach().argsort(dim=1, descending=True, stable=True)[:, :count]


def key_sentences(logits: torch.Tensor, config: OrderSumConfig) -> torch.Tensor:
    """(batch, k) sentence numbers, in slot order. Padding must have the lowest logits."""
    keys = _best(logits, config.num_key_sentences)
    return keys.sort(dim=1).values if config.slot_order == "source" else keys


@dataclass(frozen=True)
class Targets:
    """`DataCollatorForOrderSum` gives the shapes of the last four."""

    keys: torch.Tensor
    logits: torch.Tensor
    mask: torch.Tensor
    """(batch, sentences); false for padding."""
    patterns: torch.Tensor
    rouge_ids: torch.Tensor
    rouge_lengths: torch.Tensor
    reference_ids: torch.Tensor

    def of_the_best(self, count: int) -> "Targets":
        """With that many key sentences, in source order. `patterns` do not apply to them."""
        return replace(self, keys=_best(self.logits, count).sort(dim=1).values)

    def at_keys(self, by_sentence: torch.Tensor) -> torch.Tensor:
        """(batch, sentences, ...) to (batch, k, ...)."""
        return by_sentence[torch.arange(len(self.keys), device=self.keys.device)[:, None], self.keys]

    def rouge(self, patterns: np.ndarray | None = None) -> np.ndarray:
        """(batch, candidates, 3): the ROUGE of each document's sampled patterns, or of these for every document."""
        scores = []
        for keys, sampled, tokens, lengths, reference in zip(*self._on_host, strict=True):
            slots = sampled.reshape(self.patterns.shape[1:]) if patterns is None else patterns
            scores.append(candidate_rouge(tokens, lengths, reference[reference > 0], np.append(keys, -1)[slots]))
        return np.stack(scores)

    def to_device(self, values: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(values).float().to(self.keys.device, non_blocking=True)

    @cached_property
    def _on_host(self) -> list[np.ndarray]:
        """The targets' one device synchronization."""
        parts = [self.keys, self.patterns.flatten(1), self.rouge_ids, self.rouge_lengths, self.reference_ids]
        joined = torch.cat(parts, dim=1).cpu().numpy()
        return np.split(joined, np.cumsum([part.shape[1] for part in parts[:-1]]), axis=1)
