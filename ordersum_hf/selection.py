"""From one document's scores to its summary: which sentences, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import torch

from .choosing import Chooser, TokenCounter, rank_distinct, requested_count, trigrams
from .configuration_ordersum import OrderSumConfig
from .options import Options
from .order_scores import mean_cosines
from .order_search import best_ordering
from .precedence import order_by_precedence


@dataclass(frozen=True)
class ScoredDocument:
    sentences: Sequence[str]
    logits: torch.Tensor
    vectors: torch.Tensor | None
    """The document's vector, then each sentence's. None if the reranker was never trained."""
    precedence: torch.Tensor | None
    """None if there is no trained precedence head."""


class Summary(NamedTuple):
    indices: list[int]
    cosine: float | None


def scored_documents(outputs: Any, sentences: Sequence[Sequence[str]], trained: set[str]) -> list[ScoredDocument]:
    """Split a batch of the model's output, given the sentences that it saw."""
    logits = outputs.logits.detach().cpu()
    vectors = outputs.vectors.detach().cpu() if "ranking" in trained else None
    has_precedence = "precedence" in trained and outputs.precedence is not None
    precedence = outputs.precedence.detach().cpu() if has_precedence else None
    return [
        ScoredDocument(
            texts,
            logits[row, : len(texts)],
            None if vectors is None else vectors[row, : len(texts) + 1],
            None if precedence is None else precedence[row, : len(texts)],
        )
        for row, texts in enumerate(sentences)
    ]


def select(
    document: ScoredDocument, config: OrderSumConfig, options: Options, counter: TokenCounter | None = None
) -> Summary:
    ranked = rank_distinct(document.sentences, document.logits.numpy())
    if not ranked:
        return Summary([], None)
    block = config.block_trigrams if options.block_trigrams is None else options.block_trigrams
    chooser = Chooser(document.sentences, ranked, block)

    def arrange(chosen: list[int]) -> Summary:
        return _rerank(document, config, chosen, [len(chosen)], block=False) or Summary(sorted(chosen), None)

    if options.max_words is not None:
        summary = arrange(chooser.by_words(options.max_words))
    else:
        count = requested_count(options, len(ranked))
        sizes = config.sizes if count is None else [count]
        reranked = _rerank(document, config, ranked[: config.num_key_sentences], sizes, block)
        summary = reranked or arrange(chooser.by_count(max(sizes), exactly=count is not None))
    if counter is not None:
        fitted = chooser.by_tokens(summary.indices, options.min_length or 0, options.max_length, counter)
        summary = summary if fitted == summary.indices else arrange(fitted)

    if options.order == "document":
        return summary._replace(indices=sorted(summary.indices))
    if options.order == "score":
        chosen = set(summary.indices)
        return summary._replace(indices=[index for index in ranked if index in chosen])
    if document.precedence is not None:
        return summary._replace(indices=order_by_precedence(document.precedence, summary.indices))
    return summary


def _rerank(
    document: ScoredDocument, config: OrderSumConfig, keys: list[int], sizes: list[int], block: bool
) -> Summary | None:
    """Eq. 5 over the candidates of `keys` that blocking allows. None if there is none at a trained size."""
    sizes = [size for size in sizes if size in config.sizes and size <= len(keys)]
    if document.vectors is None or config.reranker == "none" or not sizes:
        return None
    keys = sorted(keys) if config.slot_order == "source" else keys
    grams = [trigrams(document.sentences[key]) if block else set() for key in keys]
    conflicts = np.array([[one is not other and not one.isdisjoint(other) for other in grams] for one in grams])
    whole, vectors = document.vectors[0], document.vectors[1:][keys]

    candidates: list[tuple[float, Sequence[int]]] = []
    for size in sizes:
        if config.reranker == "colo":
            sets = np.array(list(combinations(range(len(keys)), size)))
            sets = sets[~conflicts[sets[:, :, None], sets[:, None, :]].any((1, 2))]
            if len(sets):
                cosines = mean_cosines(whole[None], vectors[None], torch.from_numpy(sets)[None])[0]
                candidates.append((float(cosines.max()), sets[int(cosines.argmax())]))
        elif (ordering := best_ordering(whole, vectors, size, conflicts)) is not None:
            candidates.append((ordering.cosine, ordering.keys))
    if not candidates:
        return None
    cosine, slots = max(candidates, key=lambda candidate: candidate[0])
    return Summary([keys[slot] for slot in slots], cosine)
