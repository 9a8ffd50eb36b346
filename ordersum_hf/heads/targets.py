"""What the second phase learns from: the reference, and the ROUGE of candidates made of the live key sentences."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch.nn import functional

from ..configuration_ordersum import OrderSumConfig
from ..encoder.devices import sent
from ..measures.overlap import candidate_rouge

_ABOVE_ALL = 100.0


def _best(logits: torch.Tensor, count: int) -> torch.Tensor:
    return logits.detach().argsort(dim=1, descending=True, stable=True)[:, :count]


def key_sentences(logits: torch.Tensor, config: OrderSumConfig) -> torch.Tensor:
    """(batch, k) sentence numbers, in slot order. Padding must have the lowest logits."""
    keys = _best(logits, config.num_key_sentences)
    return keys.sort(dim=1).values if config.slot_order == "source" else keys


def paired_sentences(logits: torch.Tensor, config: OrderSumConfig) -> torch.Tensor:
    """(batch, n) sentence numbers, from whose pairs the precedence head learns."""
    return _best(logits, config.precedence_sentences or config.num_key_sentences).sort(dim=1).values


def picks_first(logits: torch.Tensor, picked: torch.Tensor | None) -> torch.Tensor:
    """Logits by which a reader's picks (batch, picks), padded with -1, are the key sentences."""
    if picked is None:
        return logits
    is_picked = (picked[..., None] == torch.arange(logits.shape[1], device=logits.device)).any(1)
    return logits.detach() + _ABOVE_ALL * is_picked


def with_reader_s_order(
    patterns: torch.Tensor, keys: torch.Tensor, picked: torch.Tensor | None, config: OrderSumConfig
) -> torch.Tensor:
    """Add the picks in their order as a candidate, if they are of a trained size. As the reference, it ranks first."""
    if picked is None:
        return patterns
    counts, slots = (picked >= 0).sum(1, keepdim=True), patterns.shape[2]
    picked = functional.pad(picked, (0, slots), value=-1)[:, :slots]
    is_held = (picked >= 0) & torch.stack([counts == size for size in config.sizes]).any(0)
    pattern = torch.where(is_held, (picked[..., None] == keys[:, None]).int().argmax(-1), -1)
    return torch.cat([patterns, pattern[:, None]], dim=1)


def at(by_sentence: torch.Tensor, numbers: torch.Tensor) -> torch.Tensor:
    """(batch, sentences, ...) to (batch, n, ...)."""
    return by_sentence[torch.arange(len(numbers), device=numbers.device)[:, None], numbers]


@dataclass(frozen=True)
class Targets:
    """`DataCollatorForOrderSum` gives the shapes of the last six."""

    logits: torch.Tensor
    keys: torch.Tensor
    paired: torch.Tensor
    mask: torch.Tensor
    """(batch, sentences); false for padding."""
    patterns: torch.Tensor
    rouge_ids: torch.Tensor
    rouge_lengths: torch.Tensor
    reference_ids: torch.Tensor
    picked: torch.Tensor | None = None
    oracle: torch.Tensor | None = None

    def at_keys(self, by_sentence: torch.Tensor) -> torch.Tensor:
        return at(by_sentence, self.keys)

    def rouge(self) -> np.ndarray:
        """(batch, candidates, 3): the ROUGE of each document's sampled patterns."""
        keys, _, sampled, *_ = self._on_host
        slots = sampled.reshape(self.patterns.shape)
        return self._rouge_of(np.append(own, -1)[its] for own, its in zip(keys, slots, strict=True))

    def pair_rouge(self) -> np.ndarray:
        """(batch, n, n, 3): the ROUGE of one paired sentence followed by another."""
        count = self.paired.shape[1]
        pairs = np.indices((count, count)).reshape(2, -1).T
        return self._rouge_of(self._on_host[1][:, pairs]).reshape(-1, count, count, 3)

    def _rouge_of(self, candidates: Iterable[np.ndarray]) -> np.ndarray:
        rows = zip(*self._on_host[3:], candidates, strict=True)
        return np.stack([candidate_rouge(ids, lengths, wanted[wanted > 0], own) for ids, lengths, wanted, own in rows])

    def to_device(self, values: np.ndarray) -> torch.Tensor:
        return sent(torch.from_numpy(values).float(), self.keys.device)

    @cached_property
    def _on_host(self) -> list[np.ndarray]:
        """The targets' one device synchronization."""
        texts = self.rouge_ids, self.rouge_lengths, self.reference_ids
        parts = [self.keys, self.paired, self.patterns.flatten(1), *texts]
        joined = torch.cat(parts, dim=1).cpu().numpy()
        return np.split(joined, np.cumsum([part.shape[1] for part in parts[:-1]]), axis=1)
