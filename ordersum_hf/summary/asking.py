"""An input with a query, from its text to each sentence's relevance."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import inf
from typing import Any, NamedTuple

import torch
from torch.nn import functional

from ..configuration_ordersum import OrderSumConfig
from ..encoding.documents import EncodedDocument, encode_sentences
from ..encoding.with_query import encode_with_query, fitted_query
from ..text.blocks import Kind
from ..text.matching import match_features, word_logits
from ..text.passages import Passages
from ..text.sources import Source
from .scored import ScoredDocument, relevant_document

# What a lead-in's logit loses with each entry that it is passed on to, so that a long list does not crowd out the rest.
_FADE = 0.3
_LISTED = (Kind.ITEM, Kind.TABLE, Kind.CODE)


class Asked(NamedTuple):
    query: str
    fitted: str
    """What the model reads of it."""
    passages: Passages
    sizes: list[int]
    """The number of sentences in each document."""
    encoded: list[EncodedDocument]
    """What the encoder is to read: everything as one, or the query and then each document, or nothing."""


def ask(query: str, sources: Sequence[Source], tokenizer: Any, config: OrderSumConfig) -> Asked:
    passages, encoded = Passages.of(sources), []
    given, query = query, fitted_query(query, tokenizer, config)
    if config.reads_query:
        encoded = [encode_with_query(query, passages, tokenizer, config)]
    elif config.query_cosine_weight:
        texts = [[query], *(source.sentences for source in sources)]
        encoded = [encode_sentences(own, tokenizer, config, truncate=False, for_head=False) for own in texts]
    return Asked(given, query, passages, [len(source.sentences) for source in sources], encoded)


def relevance(asked: Asked, read: list[torch.Tensor], config: OrderSumConfig) -> torch.Tensor:
    """Logits. `read` holds, for each of `asked.encoded`, the model's own logits or else the encoder's vectors."""
    if config.reads_query:
        return read[0]
    logits = torch.from_numpy(word_logits(match_features(asked.fitted, asked.passages)))
    if not read[1:]:
        return logits
    # The mean cosine says more about the encoder than about the query.
    cosines = functional.cosine_similarity(read[0], torch.cat(read[1:]))
    return logits + config.query_cosine_weight * (cosines - cosines.mean())


def _passed_on(logits: torch.Tensor, passages: Passages) -> torch.Tensor:
    """A lead-in such as "The reasons are:" has the query's words, and what it introduces has the answer."""
    raised, least, kinds = logits.tolist(), -inf, passages.kinds
    for before, index in pairwise(range(len(raised))):
        same_passage = passages.passage[before] == passages.passage[index]
        if same_passage and passages.sentences[before].rstrip().endswith((":", "：")):
            least = max(least, raised[before])
        elif not same_passage or kinds[index] != kinds[before] or kinds[index] not in _LISTED:
            least = -inf
        elif not passages.opens_paragraph[index]:
            continue
        least -= _FADE
        raised[index] = max(raised[index], least)
    return logits.new_tensor(raised)


def asked_documents(asked: Asked, logits: torch.Tensor, in_english: Sequence[bool]) -> list[ScoredDocument]:
    sentences, kinds, logits = asked.passages.sentences, asked.passages.kinds, _passed_on(logits, asked.passages)
    return [
        relevant_document(sentences[start:end], logits[start:end], kinds[start:end], own)
        for (start, end), own in zip(pairwise(accumulate(asked.sizes, initial=0)), in_english, strict=True)
    ]
