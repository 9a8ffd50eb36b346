"""Joins the sentence layers, the sentence head and the optional heads, and gathers their losses."""

from typing import Any, NamedTuple

import torch
from torch import nn

from ..configuration_ordersum import OrderSumConfig
from .layers import SentenceLayers
from .optional import Head, Inputs, heads_of
from .precedence import PrecedenceHead  # noqa: F401
from .ranking import candidates_loss
from .reader import ReaderHead  # noqa: F401
from .relevance import Relevance
from .shapes import BLOCK, SHARED_FLAGS
from .targets import Targets
from .words import WordHead  # noqa: F401

SETTINGS_BYTES = 2048


def part_names(config: OrderSumConfig) -> list[str]:
    """The parts of a model that can have a loss."""
    return ["sentence", "ranking", *(head.name for head in heads_of(config))]


class HeadOutput(NamedTuple):
    logits: torch.Tensor
    vectors: torch.Tensor
    results: dict[Head, Any]

    def optional(self) -> dict[str, torch.Tensor]:
        """The optional heads' outputs."""
        return {head.output_name: head.output(result) for head, result in self.results.items()}

    @torch.compiler.disable
    def second_phase_losses(self, targets: Targets, config: OrderSumConfig) -> dict[str, torch.Tensor]:
        """By part. The targets are worked out in NumPy, in shapes that change with each batch: it cannot be traced."""
        with torch.autocast(self.logits.device.type, enabled=False):
            losses = {} if config.reranker == "none" else {"ranking": candidates_loss(self.vectors, targets, config)}
            return losses | {head.name: head.loss(result, targets) for head, result in self.results.items()}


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
        self.relevance = Relevance(config, width) if config.reads_query else None
        # Which parts have had gradients. Kept with the weights, it stays true of any checkpoint or adapter.
        self.register_buffer("trained", torch.zeros(len(SHARED_FLAGS), dtype=torch.uint8))
        # The config's options as JSON. PEFT saves no config, so this is how an adapter says what model it is.
        self.register_buffer("settings", torch.zeros(SETTINGS_BYTES, dtype=torch.uint8))
        for head in heads_of(config):
            self.add_module(head.stored_as, head(config, width))
            if head.name not in SHARED_FLAGS:
                self.register_buffer(f"{head.name}_trained", torch.zeros((), dtype=torch.uint8))

    def flag(self, part: str) -> torch.Tensor:
        """Whether a part has been trained, as a view that can be written to."""
        return self.trained[SHARED_FLAGS.index(part)] if part in SHARED_FLAGS else getattr(self, f"{part}_trained")

    def forward(self, vectors: torch.Tensor, mask: torch.Tensor, inputs: Inputs) -> HeadOutput:
        """`vectors` is (documents, 1 + sentences, hidden), and `mask` (documents, sentences) is false for padding."""
        vectors = vectors.to(self.norm.weight.dtype)
        if self.relevance is not None:
            vectors, windows = vectors.chunk(2, dim=-1)
        document, sentences = vectors.tensor_split([1], dim=1)
        if self.context is not None:
            document, sentences = self.context.embed(sentences, mask, inputs)
        states = {}
        for head in sorted((part for part in self.children() if isinstance(part, Head)), key=lambda head: head.stage):
            states[head], described = head.read(inputs)
            sentences = sentences + described
        if self.context is not None and self.context.cues is not None:
            sentences = sentences + self.context.cues.beside(sentences, mask)
        embedded = document, sentences
        if self.context is not None:
            document, sentences = self.context(*embedded, mask)
        logits = self.classifier(self.norm(sentences))[..., 0].float()
        if self.relevance is not None:
            logits = logits + self.relevance(self.norm(sentences), windows[:, 1:], mask, inputs)
        if self.context is not None and mask.shape[1] > BLOCK:
            # Vectors from different blocks are not comparable, so a long document's best are read again as one.
            long = mask[:, BLOCK].nonzero()
            best = logits.masked_fill(~mask, -torch.inf)[long[:, 0]].topk(BLOCK).indices.sort().values
            if len(long):
                again = self.context(embedded[0][long[:, 0]], embedded[1][long, best], mask[long, best])
                document = document.index_put((long[:, 0],), again[0])
                sentences = sentences.index_put((long, best), again[1])
        normed, results = self.norm(sentences), dict[str, Any]()
        for head, state in states.items():
            results[head.name] = head(normed, state, results)
        vectors = torch.cat([document, sentences], dim=1).float()
        return HeadOutput(logits, vectors, {head: results[head.name] for head in states})
