"""An input with a query, from its text to each sentence's relevance."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import torch
from torch.nn import functional

from ..configuration_ordersum import OrderSumConfig
from ..encoding.documents import EncodedDocument, encode_sentences
from ..encoding.with_query import encode_with_query, query_ids
from ..text.matching import match_features, word_logits
from ..text.passages import Passages
from ..text.sources import Source
from .scored import ScoredDocument, relevant_document


class Asked(NamedTuple):
    query: str
    passages: Passages
    sizes: list[int]
    """The number of sentences in each document."""
    encoded: list[EncodedDocument]
    """What the encoder is to read: everything as one, or the query and then each document, or nothing."""


def ask(query: str, sources: Sequence[Source], tokenizer: Any, config: OrderSumConfig) -> Asked:
    passages, encoded = Passages.of(sources), []
    query_ids(query, tokenizer, config)
    if config.reads_query:
        encoded = [encode_with_query(query, passages, tokenizer, config)]
    elif config.query_cosine_weight:
        texts = [[query], *(source.sentences for source in sources)]
        encoded = [encode_sentences(own, tokenizer, config, truncate=False, for_head=False) for own in texts]
    return Asked(query, passages, [len(source.sentences) for source in sources], encoded)


def relevance(asked: Asked, read: list[torch.Tensor], config: OrderSumConfig) -> torch.Tensor:
    """Logits. `read` holds, for each of `asked.encoded`, the model's own logits or else the encoder's vectors."""
    if config.reads_query:
        return read[0]
    logits = torch.from_numpy(word_logits(match_features(asked.query, asked.passages)))
    if not read[1:]:
        return logits
    # The mean cosine says more about the encoder than about the query.
    cosines = functional.cosine_similarity(read[0], torch.cat(read[1:]))
    return logits + config.query_cosine_weight * (cosines - cosines.mean())


def asked_documents(asked: Asked, logits: torch.Tensor, in_english: bool) -> list[ScoredDocument]:
    sentences, kinds = asked.passages.sentences, asked.passages.kinds
    return [
        relevant_document(sentences[start:end], logits[start:end], kinds[start:end], in_english)
        for start, end in pairwise(accumulate(asked.sizes, initial=0))
    ]
