"""The optional layers between the encoder and the heads."""

import torch
from torch import nn
from torch.nn import functional

from ..configuration_ordersum import OrderSumConfig
from ..encoding.features import NUM_FEATURES
from ..encoding.structure import NUM_STRUCTURE
from .cues import Cues
from .optional import Inputs, needed
from .shapes import ATTENTION_HEADS, BLOCK

_LENGTH_STEP = 16

Pair = tuple[torch.Tensor, torch.Tensor]
"""A document's vector (documents, 1, width) and its sentences' (documents, sentences, width)."""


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
            nn.TransformerEncoderLayer(
                width, ATTENTION_HEADS, 2 * width, dropout, "gelu", batch_first=True, norm_first=True
            )
            for _ in range(config.sentence_layers)
        )
        self.structure = nn.Linear(NUM_STRUCTURE, width) if config.structure_features else None
        self.cues = Cues(width, dropout) if config.cue_features else None

    def embed(self, vectors: torch.Tensor, mask: torch.Tensor, inputs: Inputs) -> Pair:
        """The layers' input, from the sentences' vectors (documents, sentences, hidden)."""
        # In fp16, a long document's sum overflows, and a cosine with padding is 0 / 0.
        mean = (vectors.float() * mask[..., None]).sum(1, keepdim=True) / mask.sum(1).clamp(min=1)[:, None, None]
        states = self.projection(self.dropout(self.norm(torch.cat([mean.to(vectors.dtype), vectors], dim=1))))
        document, sentences = (states + self.positions(self._position_ids(mask))).tensor_split([1], dim=1)
        if self.structure is not None:
            sentences = sentences + self.structure(needed(inputs, "structure_features").to(vectors.dtype))
        if self.cues is not None:
            sentences = sentences + self.cues(inputs)
        if self.features is not None:
            centrality = functional.cosine_similarity(vectors.float(), mean, dim=-1)[..., None]
            features = torch.cat([needed(inputs, "sentence_features"), centrality], dim=-1)
            sentences = sentences + self.features(features.to(vectors.dtype))
        return document, sentences

    def forward(self, document: torch.Tensor, sentences: torch.Tensor, mask: torch.Tensor) -> Pair:
        """Read the sentences block by block. The document's vector is that of its first block."""
        documents, count, width = sentences.shape
        size = min(count, BLOCK)
        blocks = functional.pad(sentences, (0, 0, 0, -count % size)).reshape(documents, -1, size, width)
        states = torch.cat([document[:, None].expand(-1, blocks.shape[1], -1, -1), blocks], dim=2)
        padding = functional.pad(~functional.pad(mask, (0, -count % size)).view(documents, -1, size), (1, 0))
        is_used = ~padding[:, :, 1]
        is_used[:, 0] = True
        states = states.index_put((is_used,), self._read(states[is_used], padding[is_used]))
        return states[:, 0, :1], states[:, :, 1:].flatten(1, 2)[:, :count]

    def _read(self, blocks: torch.Tensor, padding: torch.Tensor) -> torch.Tensor:
        """(blocks, places, width). A CPU pays for padding as for text, so there short blocks go by themselves.

        Training evens out a batch's lengths with its sampler.
        """
        if self.training or blocks.device.type != "cpu" or len(blocks) == 1:
            return self._through_layers(blocks, padding)
        lengths, read = (~padding).sum(1), torch.zeros_like(blocks)
        classes = (lengths - 2) // _LENGTH_STEP
        for own in classes.unique():
            rows = (classes == own).nonzero()[:, 0]
            longest = int(lengths[rows].max())
            read[rows, :longest] = self._through_layers(blocks[rows, :longest], padding[rows, :longest])
        return read

    def _through_layers(self, blocks: torch.Tensor, padding: torch.Tensor) -> torch.Tensor:
        states = blocks
        for layer in self.layers:
            states = layer(states, src_key_padding_mask=padding)
        return states.to(blocks.dtype)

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
