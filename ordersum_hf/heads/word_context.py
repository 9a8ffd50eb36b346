"""Reads the encoder's state at each running word, for the word head.

A sentence's mean hides which of its words matter. An encoder that was trained to summarize marks them one by one.
"""

import torch
from torch import nn
from torch.nn import functional

_WIDTH = 16
_SCALE = 0.3


class WordContext(nn.Module):
    def __init__(self, encoder_width: int, term_width: int, dropout: float) -> None:
        super().__init__()
        self.projection = nn.Linear(encoder_width, _WIDTH)
        self.dropout = nn.Dropout(dropout / 2)
        self.to_terms = nn.Linear(2 * _WIDTH, 2 * term_width)

    def forward(
        self, vectors: torch.Tensor, is_word: torch.Tensor, term: torch.Tensor, counts: torch.Tensor
    ) -> tuple[torch.Tensor, ...]:
        """What to add to each term before and after the sentence layers, from the largest and mean of its states."""
        normed = functional.layer_norm(vectors.to(self.projection.weight.dtype), vectors.shape[-1:])
        states = _SCALE * self.projection(normed)[is_word]
        blank = states.new_zeros(len(counts), _WIDTH)
        most = blank.scatter_reduce(0, term[:, None].expand_as(states), states, "amax", include_self=False)
        # Summed in fp32, since half precision stops counting after a few hundred occurrences.
        mean = (blank.float().index_add(0, term, states.float()) / counts[:, None]).to(states.dtype)
        return self.to_terms(self.dropout(torch.cat([most, mean], dim=1))).chunk(2, dim=1)
