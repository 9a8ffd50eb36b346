"""Reads the encoder's state at each running word, for the word head.

A sentence's mean hides which of its words matter. An encoder that was trained to summarize marks them one by one.
"""

import torch
from torch import nn
from torch.nn import functional

_WIDTH = 16
_SCALE = 0.3


class WordContext(nn.Module):
    def __init__(self, encoder_width: int, term_width: int, sentence_width: int, dropout: float) -> None:
        super().__init__()
        self.projection = nn.Linear(encoder_width, _WIDTH)
        self.dropout = nn.Dropout(dropout / 2)
        self.to_terms = nn.Linear(2 * _WIDTH, 2 * term_width)
        self.to_sentences = nn.Linear(2 * _WIDTH, sentence_width)

    def forward(
        self,
        vectors: torch.Tensor,
        is_word: torch.Tensor,
        term: torch.Tensor,
        term_counts: torch.Tensor,
        sentence: torch.Tensor,
        word_counts: torch.Tensor,
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """What to add to each term before the sentence layers, to each term after them, and to each sentence."""
        normed = functional.layer_norm(vectors.to(self.projection.weight.dtype), vectors.shape[-1:])
        states = _SCALE * self.projection(normed)[is_word]
        before, after = self.to_terms(self.dropout(_pooled(states, term, term_counts))).chunk(2, dim=1)
        by_sentence = self.dropout(_pooled(states, sentence, word_counts.flatten()))
        return before, after, self.to_sentences(by_sentence).unflatten(0, word_counts.shape)


def _pooled(states: torch.Tensor, group: torch.Tensor, sizes: torch.Tensor) -> torch.Tensor:
    """The largest and the mean of each group's states, side by side. An empty group has zeros."""
    blank = states.new_zeros(len(sizes), states.shape[1])
    most = blank.scatter_reduce(0, group[:, None].expand_as(states), states, "amax", include_self=False)
    return torch.cat([most, blank.index_add(0, group, states) / sizes.clamp(min=1)[:, None]], dim=1)
