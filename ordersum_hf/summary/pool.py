"""The scored sentences that a summary is chosen from, whether they come from one document or many."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from ..candidates.reranking import Candidates
from ..configuration_ordersum import OrderSumConfig
from ..text.words import canonical
from .gains import Terms, expected_terms
from .scored import ScoredDocument

_MOST_EXTRA_SENTENCES = 4


@dataclass(frozen=True)
class Pool:
    """A sentence's place is its number, counted straight through the documents."""

    sentences: list[str]
    sources: list[tuple[int, int]]
    """Each sentence's document, and its index there."""
    logits: list[float]
    eligible: list[int]
    last_resorts: list[int]
    """Both run from best to worst. Blank sentences, and all but the best copy of a repeated one, are in neither."""
    dependent: frozenset[int]
    """Sentences that cannot open a summary."""
    documents: int
    sizes: list[int]
    """The lengths to choose among when none is asked for."""
    blocks_trigrams: bool
    """Whether the model's own choice does."""
    terms: Terms | None
    """If the model has a word head."""
    candidates: Candidates | None
    precedence: torch.Tensor | None
    """The last two compare sentences within a document, so a pool of several has neither."""

    def __len__(self) -> int:
        return len(self.eligible) + len(self.last_resorts)

    def with_openers_only(self) -> "Pool":
        """A copy in which dependent sentences are the first of the last resorts."""
        openers = [place for place in self.eligible if place not in self.dependent]
        others = [place for place in self.eligible if place in self.dependent]
        return replace(self, eligible=openers, last_resorts=others + self.last_resorts)


def build_pool(scored: Sequence[ScoredDocument], config: OrderSumConfig) -> Pool:
    documents = [document for document in scored if document.sentences]
    sentences = [sentence for document in documents for sentence in document.sentences]
    sources = [(number, index) for number, document in enumerate(scored) for index in range(len(document.sentences))]
    logits = [logit for document in documents for logit in document.logits.tolist()]
    clutter = {place for place, (number, index) in enumerate(sources) if index in scored[number].clutter}
    dependent = frozenset(place for place, (number, index) in enumerate(sources) if index in scored[number].dependent)

    best: dict[str, int] = {}
    for place in np.argsort(np.negative(logits), kind="stable").tolist():
        best.setdefault(canonical(sentences[place]), place)
    best.pop("", None)

    candidates = precedence = None
    sizes = config.sizes
    if len(documents) == 1:
        (only,) = documents
        precedence = only.precedence
        if only.vectors is not None and config.reranker != "none":
            candidates = Candidates(config, sentences, only.vectors, only.words, logits)
    elif documents:
        sizes = [max(sizes) + min(len(documents) - 1, _MOST_EXTRA_SENTENCES)]
    words = [document.words for document in documents if document.words is not None]
    return Pool(
        sentences=sentences,
        sources=sources,
        logits=logits,
        eligible=[place for place in best.values() if place not in clutter],
        last_resorts=[place for place in best.values() if place in clutter],
        dependent=dependent,
        documents=len(documents),
        sizes=sizes,
        blocks_trigrams=config.block_trigrams,
        terms=expected_terms(words, logits) if words else None,
        candidates=candidates,
        precedence=precedence,
    )
