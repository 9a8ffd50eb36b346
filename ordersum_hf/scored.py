"""The model's output for a batch, as one record for each document."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch

from .coverage import WordOdds
from .demotion import find_clutter

# Taken from a demoted sentence's logit. A probability of 0.7 becomes 0.006, below that of any ordinary sentence.
_DEMOTION = 6.0


@dataclass(frozen=True)
class ScoredDocument:
    """What an untrained or absent part of the model would supply is None."""

    sentences: Sequence[str]
    logits: torch.Tensor
    vectors: torch.Tensor | None = None
    """The document's vector, then each sentence's."""
    precedence: torch.Tensor | None = None
    words: WordOdds | None = None
    demoted: frozenset[int] = frozenset()

    def demote(self, indices: set[int]) -> "ScoredDocument":
        """A copy in which these sentences are chosen only when the others run out."""
        logits = self.logits.clone()
        logits[sorted(indices)] -= _DEMOTION
        return replace(self, logits=logits, demoted=self.demoted | indices)


def scored_documents(
    model: Any, inputs: Mapping[str, Any], outputs: Any, sentences: Sequence[Sequence[str]]
) -> list[ScoredDocument]:
    """`sentences` are those that the model saw."""
    trained = model.trained_parts()
    logits = outputs.logits.detach().cpu()
    vectors, precedence, word_logits = (
        outputs[name].detach().cpu() if part in trained and name in outputs else None
        for part, name in (("ranking", "vectors"), ("precedence", "precedence"), ("word", "word_logits"))
    )
    documents = []
    for row, texts in enumerate(sentences):
        words = None
        if word_logits is not None:
            ids, counts = (inputs[name][row].cpu().numpy() for name in ("word_ids", "word_counts"))
            words = WordOdds(ids[ids > 0], word_logits[row].sigmoid().numpy()[ids > 0], counts[: len(texts)])
        document = ScoredDocument(
            texts,
            logits[row, : len(texts)],
            None if vectors is None else vectors[row, : len(texts) + 1],
            None if precedence is None else precedence[row, : len(texts)],
            words,
        )
        documents.append(document.demote(find_clutter(texts)) if model.config.demote else document)
    return documents
