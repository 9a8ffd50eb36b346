"""`order_sentences`: puts sentences from many documents in one order."""

import os
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from transformers import pipeline

from . import agglomeration, pairwise
from .agglomeration import agglomerate
from .clusters import Cluster, read_cluster
from .configuration_ordersum import unknown_name
from .criteria import sentence_criteria
from .orderer import SIMILARITIES, Orderer, as_orderer, shipped_orderer
from .pairwise import order_by_pairs
from .similarity import Vectors, encoder_vectors, similarities, term_counts, tfidf
from .words import canonical

METHODS = ("auto", "precedence", "iagl", "agl", "chronological", "topical", "position", "random")
DEFAULT_METHOD = "precedence"
_LIMITS = {"precedence": pairwise.MAX_SENTENCES} | dict.fromkeys(
    ("iagl", "agl", "topical"), agglomeration.MAX_SENTENCES
)


def order_sentences(
    sentences: Sequence[str],
    documents: Sequence[Any],
    method: str = "auto",
    *,
    similarity: str | None = None,
    orderer: Orderer | str | os.PathLike[str] | None = None,
    language: str = "en",
    seed: int | None = None,
) -> list[int]:
    """Indices into `sentences`, first to last. Only with `random` does the order they came in matter.

    Args:
        sentences: Chosen by any tool. Each is located in `documents`: verbatim, or else by its words.
        documents: Strings, or dictionaries with `text` and perhaps `date`.
        method: "auto", "precedence", "iagl", "agl", "chronological", "topical", "position" or "random".
        similarity: "lexical" (the default), or "encoder" for the default checkpoint's vectors.
        orderer: Weights from `trainer_plugins.train_orderer`, or their file, in place of the shipped ones.
        language: The code by which the documents are split into sentences.
        seed: For `random`.
    """
    if isinstance(sentences, str) or not all(isinstance(sentence, str) for sentence in sentences):
        raise TypeError("sentences must be a list of strings.")
    check_method(method, len(sentences))
    if orderer is not None:
        orderer = as_orderer(orderer)
        if similarity not in (None, orderer.similarity):
            raise ValueError(f"This orderer was trained with similarity={orderer.similarity!r}, not {similarity!r}.")
        similarity = orderer.similarity
    cluster = read_cluster(documents, language, "sentences")
    if not len(sentences):
        return []
    places = locate(sentences, cluster)
    # Two sentences can lie at one place, so their text settles which is first.
    settled = sorted(range(len(sentences)), key=lambda number: (places[number], sentences[number]))
    vectors = cluster_vectors(cluster, similarity or "lexical")
    weights = orderer or shipped_orderer(similarity or "lexical")
    order = order_places(cluster, [places[number] for number in settled], method, vectors, weights, seed)
    return [settled[position] for position in order]


def check_method(method: str, sentences: int = 0) -> str:
    """The method's own name, if it exists and can order this many sentences."""
    if method not in METHODS:
        raise ValueError(unknown_name("ordering method", method, list(METHODS)))
    method = DEFAULT_METHOD if method == "auto" else method
    if sentences > _LIMITS.get(method, sentences):
        raise ValueError(
            f"The {method} method orders at most {_LIMITS[method]:,} sentences, not {sentences:,}. "
            "The chronological and position methods have no limit."
        )
    return method


def order_places(
    cluster: Cluster, places: list[int], method: str, vectors: Vectors, orderer: Orderer, seed: int | None = None
) -> list[int]:
    """An order of the cluster's sentences at `places`, as indices into `places`."""
    method = check_method(method, len(places))
    if method == "random":
        return np.random.default_rng(seed).permutation(len(places)).tolist()
    if method == "chronological":
        return np.argsort(cluster.chronology[places], kind="stable").tolist()
    if method == "position":
        relative = cluster.index[places] / cluster.sizes[cluster.document[places]]
        return np.lexsort((cluster.chronology[places], relative)).tolist()
    if method == "precedence":
        return order_by_pairs(cluster, places, vectors, orderer.precedence)
    criteria = sentence_criteria(cluster, places, vectors)
    return agglomerate(
        criteria, (lambda five: five[..., 1]) if method == "topical" else getattr(orderer, method).strength
    )


def cluster_vectors(cluster: Cluster, similarity: str) -> Vectors:
    if similarity not in SIMILARITIES:
        raise ValueError(unknown_name("similarity", similarity, list(SIMILARITIES)))
    if similarity == "lexical":
        return cluster.lexical
    summarizer = _default_summarizer()
    return encoder_vectors([source.sentences for source in cluster.sources], summarizer.model, summarizer.tokenizer)


@cache
def _default_summarizer() -> Any:
    return pipeline("ordersum")  # type: ignore[call-overload]


def closeness(sentences: Sequence[str], cluster: Cluster) -> np.ndarray:
    """(sentences, the cluster's sentences) TF-IDF cosines."""
    count = len(cluster.sentences)
    vectors = tfidf(term_counts([*cluster.sentences, *sentences]), learn_from=count)
    return similarities(vectors[count:], vectors[:count])


def locate(sentences: Sequence[str], cluster: Cluster) -> list[int]:
    """Each sentence's place in the cluster: its earliest verbatim copy, or else the sentence closest in words."""
    verbatim: dict[str, int] = {}
    for place in np.argsort(cluster.chronology).tolist():
        verbatim.setdefault(canonical(cluster.sentences[place]), place)
    places = [verbatim.get(canonical(sentence), -1) for sentence in sentences]
    inexact = [number for number, place in enumerate(places) if place < 0]
    if inexact:
        for number, row in zip(inexact, closeness([sentences[number] for number in inexact], cluster), strict=True):
            if not row.any():
                raise ValueError(f"Sentence {number} shares no word with the documents: {sentences[number]!r:.80}")
            places[number] = int(row.argmax())
    return places
