"""Everything above the encoder: optional sentence layers, and the sentence, precedence and word heads."""

from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional

from .configuration_ordersum import OrderSumConfig
from .features import NUM_FEATURES
from .precedence import PRECEDENCE_WIDTH
from .word_head import WordHead, WordScores

# Sentences attend to each other within blocks of this many, which keeps a book linear.
BLOCK = 64
SETTINGS_BYTES = 2048
PARTS = ("sentence", "ranking", "precedence", "word")

Pair = tuple[torch.Tensor, torch.Tensor]
"""A document's vector (documents, 1, width) and its sentences' (documents, sentences, width)."""


class HeadOutput(NamedTuple):
    logits: torch.Tensor
    vectors: torch.Tensor
    precedence: torch.Tensor | None
    words: WordScores | None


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

    def embed(self, vectors: torch.Tensor, mask: torch.Tensor, features: torch.Tensor | None) -> Pair:
        """The layers' input, from the sentences' vectors (documents, sentences, hidden)."""
        mean = (vectors * mask[..., None]).sum(1, keepdim=True) / mask.sum(1).clamp(min=1)[:, None, None]
        states = self.projection(self.dropout(self.norm(torch.cat([mean, vectors], dim=1))))
        document, sentences = (states + self.positions(self._position_ids(mask))).tensor_split([1], dim=1)
        if self.features is None:
            return document, sentences
        if features is None:
            raise ValueError("This model needs sentence_features. Prepare the data with this model's config.")
        centrality = functional.cosine_similarity(vectors, mean, dim=-1)[..., None]
        return document, sentences + self.features(torch.cat([features.to(vectors.dtype), centrality], dim=-1))

    def forward(self, document: torch.Tensor, sentences: torch.Tensor, mask: torch.Tensor) -> Pair:
        """Read the sentences block by block. The document's vector is that of its first block."""
        documents, count, width = sentences.shape
        size = min(count, BLOCK)
        blocks = functional.pad(sentences, (0, 0, 0, -count % size)).reshape(documents, -1, size, width)
        states = torch.cat([document[:, None].expand(-1, blocks.shape[1], -1, -1), blocks], dim=2)
        padding = functional.pad(~functional.pad(mask, (0, -count % size)).view(documents, -1, size), (1, 0))
        is_used = ~padding[:, :, 1]
        is_used[:, 0] = True
        used = states[is_used]
        for layer in self.layers:
            used = layer(used, src_key_padding_mask=padding[is_used])
        states = states.index_put((is_used,), used.to(states.dtype))
        return states[:, 0, :1], states[:, :, 1:].flatten(1, 2)[:, :count]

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
        word_width = config.text_config.hidden_size if config.word_vectors else None
        self.words = (
            WordHead(width, config.precedence_head, word_width, config.head_dropout) if config.word_head else None
        )
        # Which of PARTS have had gradients. Kept with the weights, it stays true of any checkpoint or adapter.
        self.register_buffer("trained", torch.zeros(len(PARTS), dtype=torch.uint8))
        # The config's options as JSON. PEFT saves no config, so this is how an adapter says what model it is.
        self.register_buffer("settings", torch.zeros(SETTINGS_BYTES, dtype=torch.uint8))

    def forward(
        self,
        vectors: torch.Tensor,
        mask: torch.Tensor,
        features: torch.Tensor | None,
        word_ids: torch.Tensor | None = None,
        word_counts: torch.Tensor | None = None,
        word_vectors: torch.Tensor | None = None,
    ) -> HeadOutput:
        document, sentences = vectors.to(self.norm.weight.dtype).tensor_split([1], dim=1)
        if self.context is not None:
            inputs = self.context.embed(sentences, mask, features)
            if self.words is not None:
                if word_ids is None or word_counts is None:
                    raise ValueError("This model needs word_ids. Prepare the data with this model's config.")
                terms, described = self.words.read(word_ids, word_counts, word_vectors)
                inputs = inputs[0], inputs[1] + described
            document, sentences = self.context(*inputs, mask)
        logits = self.classifier(self.norm(sentences))[..., 0].float()
        if self.context is not None and mask.shape[1] > BLOCK:
            # Vectors from different blocks are not comparable, so a long document's best are read again as one.
            long = mask[:, BLOCK].nonzero()
            best = logits.masked_fill(~mask, -torch.inf)[long[:, 0]].topk(BLOCK).indices.sort().values
            if len(long):
                again = self.context(inputs[0][long[:, 0]], inputs[1][long, best], mask[long, best])
                document = document.index_put((long[:, 0],), again[0])
                sentences = sentences.index_put((long, best), again[1])
        normed = self.norm(sentences)
        words, likeliest = (None, 0) if self.words is None else self.words(terms, normed)
        precedence = None if self.precedence is None else self.precedence(normed + likeliest).float()
        return HeadOutput(logits, torch.cat([document, sentences], dim=1).float(), precedence, words)
