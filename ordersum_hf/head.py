"""Everything above the encoder: optional sentence layers, the sentence head and the precedence head."""

from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional

from .configuration_ordersum import OrderSumConfig
from .features import NUM_FEATURES
from .precedence import PRECEDENCE_WIDTH

# Sentences attend to each other within blocks of this many, which keeps a book linear.
BLOCK = 64
SETTINGS_BYTES = 2048
PARTS = ("sentence", "ranking", "precedence")


class HeadOutput(NamedTuple):
    logits: torch.Tensor
    vectors: torch.Tensor
    precedence: torch.Tensor | None


class SentenceLayers(nn.Module):
    """A small transformer over sentence vectors, for encoders that are frozen or have little data to learn from."""

    def __init__(self, config: OrderSumConfig) -> None:
        super().__init__()
        width, dropout = config.sentence_hidden_size, config.head_dropout
        self.norm = nn.LayerNorm(config.text_config.hidden_size)
        self.dropout = nn.Dropout(dropout)
        self.projection = nn.Linear(config.text_config.hidden_size, width)
        self.features = nn.Linear(NUM_FEATURES + 1, width) if config.sentence_features else None
        # Row 0 marks the document, rows 1 to BLOCK are positions, and the last row stands for "no position".
        self.positions = nn.Embedding(BLOCK + 2, width)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(width, 4, 2 * width, dropout, "gelu", batch_first=True, norm_first=True)
            for _ in range(config.sentence_layers)
        )

    def forward(self, vectors: torch.Tensor, mask: torch.Tensor, features: torch.Tensor | None) -> torch.Tensor:
        """(documents, 1 + sentences, hidden) to (documents, 1 + sentences, width)."""
        states = self.projection(self.dropout(self.norm(vectors))) + self.positions(self._position_ids(mask))
        document, sentences = states[:, :1], states[:, 1:]
        if self.features is not None:
            if features is None:
                raise ValueError("This model needs sentence_features. Prepare the data with this model's config.")
            centrality = functional.cosine_similarity(vectors[:, 1:], vectors[:, :1], dim=-1)[..., None]
            sentences = sentences + self.features(torch.cat([features.to(vectors.dtype), centrality], dim=-1))

        documents, count, width = sentences.shape
        size = min(count, BLOCK)
        blocks = -(-count // size)
        sentences = functional.pad(sentences, (0, 0, 0, blocks * size - count)).view(-1, size, width)
        mask = functional.pad(mask, (0, blocks * size - count)).view(-1, size)
        states = torch.cat([document.repeat_interleave(blocks, dim=0), sentences], dim=1)
        for layer in self.layers:
            states = layer(states, src_key_padding_mask=functional.pad(~mask, (1, 0)))
        weights = mask.view(documents, blocks, size).sum(-1, keepdim=True)
        document = (states[:, 0].view(documents, blocks, width) * weights).sum(1) / weights.sum(1).clamp(min=1)
        return torch.cat([document[:, None], states[:, 1:].reshape(documents, -1, width)[:, :count]], dim=1)

    def _position_ids(self, mask: torch.Tensor) -> torch.Tensor:
        """Sentences after the first block have no position, so being late does not count against them.

        Training hides all the positions of some documents, which teaches the layers to judge on content alone.
        """
        documents, count = mask.shape
        ids = torch.arange(count + 1, device=mask.device).clamp(max=BLOCK + 1).expand(documents, -1)
        if self.training and self.dropout.p:
            hidden = torch.rand(documents, 1, device=mask.device) < self.dropout.p
            ids = ids.masked_fill(hidden & (ids > 0), BLOCK + 1)
        return ids


class OrderSumHead(nn.Module):
    """All the weights outside the encoder, in one module so that PEFT saves them with `modules_to_save=["head"]`."""

    trained: torch.Tensor
    settings: torch.Tensor

    def __init__(self, config: OrderSumConfig) -> None:
        super().__init__()
        width = config.sentence_hidden_size if config.sentence_layers else config.text_config.hidden_size
        if config.summary_sizes and max(config.summary_sizes) > width:
            raise ValueError(f"summary_sizes={config.summary_sizes} cannot exceed the vectors' width of {width}.")
        self.context = SentenceLayers(config) if config.sentence_layers else None
        self.norm = nn.LayerNorm(width, eps=1e-6)
        self.classifier = nn.Linear(width, 1)
        self.precedence = nn.Linear(width, PRECEDENCE_WIDTH) if config.precedence_head else None
        # Which of PARTS have had gradients. Kept with the weights, it stays true of any checkpoint or adapter.
        self.register_buffer("trained", torch.zeros(len(PARTS), dtype=torch.uint8))
        # The config's options as JSON. PEFT saves no config, so this is how an adapter says what model it is.
        self.register_buffer("settings", torch.zeros(SETTINGS_BYTES, dtype=torch.uint8))

    def forward(self, vectors: torch.Tensor, mask: torch.Tensor, features: torch.Tensor | None) -> HeadOutput:
        vectors = vectors.to(self.norm.weight.dtype)
        if self.context is not None:
            vectors = self.context(vectors, mask, features)
        normed = self.norm(vectors[:, 1:])
        precedence = None if self.precedence is None else self.precedence(normed).float()
        return HeadOutput(self.classifier(normed)[..., 0].float(), vectors.float(), precedence)
