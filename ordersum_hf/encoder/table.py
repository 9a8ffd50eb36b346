"""An encoder that is only a table of word vectors: a token has the same state wherever it stands."""

from typing import Any

import torch
from torch import nn
from transformers import PreTrainedModel
from transformers.modeling_outputs import BaseModelOutput

from ..configuration_ordersum import WordTableConfig


class WordTable(PreTrainedModel):
    config_class = WordTableConfig
    # There is no attention and nothing to recompute, so any choice of either holds.
    _supports_sdpa = _supports_flash_attn = _supports_flex_attn = supports_gradient_checkpointing = True
    gradient_checkpointing = False

    def __init__(self, config: WordTableConfig) -> None:
        super().__init__(config)
        self.embed_tokens = nn.Embedding(config.vocab_size, config.hidden_size)
        self.post_init()

    def forward(self, input_ids: torch.Tensor, **_: Any) -> BaseModelOutput:
        return BaseModelOutput(last_hidden_state=self.embed_tokens(input_ids))
