"""`order_sentences`: puts sentences from many documents in one order."""

import os
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..settings import unknown_name
from ..text.sources import refuse_table
from ..text.terms import Vectors, similarities, term_counts, tfidf
from ..text.words import canonical
from .clusters import Cluster, read_cluster
from .methods import check_method, cluster_order
from .orderer import SIMILARITIES, Orderer, as_orderer, shipped_orderer


def order_sentences(
    sentences: Sequence[str],
    documents: Sequence[Any],
    method: str = "auto",
    *,
    similarity: str | None = None,
    orderer: Orderer | str | os.PathLike[str] | None = None,
    language: str | None = None,
    seed: int | None = None,
) -> list[int]:
    """Indices into `sentences`, first to last. Only with `random` does the order they came in matter.

    Args:
        sentences: Chosen by any tool. Each is located in `documents`: verbatim, or else by its words.
        documents: Strings, or dictionaries with `text` and perhaps `date`.
        method: "auto", "pairwise", "iagl", "agl", "chronological", "topical", "position" or "random".
        similarity: "lexical" (the default), or "encoder" for the vectors of all-MiniLM-L6-v2.
        orderer: Weights from `trainer_plugins.train_orderer`, or their file, in place of the shipped ones.
        language: The code by which the documents are split into sentences. By default, each one's is identified.
        seed: For `random`.
    """
    refuse_table(sentences)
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
    at_place = defaultdict[int, deque[int]](deque)
    for number in sorted(range(len(sentences)), key=lambda number: sentences[number]):
        at_place[places[number]].append(number)
    vectors = cluster_vectors(cluster, similarity or "lexical")
    order = cluster_order(cluster, method, vectors, orderer or shipped_orderer(similarity or "lexical"), seed)
    return [at_place[place].popleft() for place in order(places)]


def cluster_vectors(cluster: Cluster, similarity: str) -> Vectors:
    if similarity not in SIMILARITIES:
        raise ValueError(unknown_name("similarity", similarity, list(SIMILARITIES)))
    if similarity == "lexical":
        return cluster.lexical
    from .similarity import encoder_vectors  # Loads torch.

    return encoder_vectors([source.sentences for source in cluster.sources])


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
