"""What a model that reads a query adds to a sentence's logit: its passage's relevance, and its word match."""

import torch
from torch import nn
from torch.nn import functional

from ..configuration_ordersum import OrderSumConfig
from ..encoding.features import NUM_FEATURES
from ..query.matching import NUM_MATCHES, WORD_WEIGHTS
from .optional import Inputs, needed

_HIDDEN, _FROM_SENTENCE = 64, 16
# A cross-encoder's logits run from about -10 to 10.
_SPREAD = 5.0
# Where the word match and the pretrained relevance start, so that an untrained head has both opinions.
_WORDS_AT_FIRST, _PASSAGE_AT_FIRST = 0.6, 0.6


class Relevance(nn.Module):
    """The cross-encoder's own scoring layers are buffers, so that training on one kind of text cannot undo them."""

    pooler: torch.Tensor
    pooler_bias: torch.Tensor
    scorer: torch.Tensor
    scorer_bias: torch.Tensor

    def __init__(self, config: OrderSumConfig, width: int) -> None:
        super().__init__()
        hidden = config.text_config.hidden_size
        shapes = {"pooler": (hidden, hidden), "pooler_bias": (hidden,), "scorer": (1, hidden), "scorer_bias": (1,)}
        for name, shape in shapes.items():
            self.register_buffer(name, torch.zeros(shape))
        self.from_sentence = nn.Linear(width, _FROM_SENTENCE)
        self.direct = nn.Linear(NUM_MATCHES + 2, 1)
        self.hidden = nn.Linear(NUM_MATCHES + 3 + NUM_FEATURES + _FROM_SENTENCE, _HIDDEN)
        self.output = nn.Linear(_HIDDEN, 1)

    @torch.no_grad()
    def start_from(self, layers: list[nn.Linear]) -> None:
        """`layers` are the last two of the model that the encoder came from. They count if it was a cross-encoder."""
        start = [*(_WORDS_AT_FIRST * weight for weight in WORD_WEIGHTS.values()), *[_PASSAGE_AT_FIRST] * 2]
        self.direct.weight.copy_(torch.tensor([start]))
        self.output.weight.zero_()
        if [layer.weight.shape for layer in layers] == [self.pooler.shape, self.scorer.shape]:
            for name, layer in zip(("pooler", "scorer"), layers, strict=True):
                getattr(self, name).copy_(layer.weight)
                getattr(self, f"{name}_bias").copy_(layer.bias)

    def forward(
        self, sentences: torch.Tensor, windows: torch.Tensor, mask: torch.Tensor, inputs: Inputs
    ) -> torch.Tensor:
        """`windows` holds, for each sentence, the state of its window's first token."""
        matches = needed(inputs, "match_features").to(sentences.dtype)
        is_asked = matches[..., :1]
        pooled = functional.linear(windows, self.pooler.to(windows.dtype), self.pooler_bias.to(windows.dtype)).tanh()
        passage = functional.linear(pooled, self.scorer.to(pooled.dtype), self.scorer_bias.to(pooled.dtype)) / _SPREAD
        best = passage.masked_fill(~mask[..., None], -_SPREAD).amax(1, keepdim=True)
        known = torch.cat([matches, is_asked * passage, is_asked * (passage - best)], dim=-1).to(sentences.dtype)
        # Without a query, a sentence's place and word statistics are most of what there is to go by.
        earliness = 1 / (1 + torch.arange(mask.shape[1], device=mask.device) / 3).expand_as(mask)[..., None]
        unasked = (1 - is_asked) * torch.cat([earliness, needed(inputs, "sentence_features")], dim=-1)
        described = torch.cat([known, unasked.to(known.dtype), self.from_sentence(sentences)], dim=-1)
        return (self.direct(known) + self.output(functional.gelu(self.hidden(described))))[..., 0].float()
