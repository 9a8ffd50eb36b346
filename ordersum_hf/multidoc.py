"""Chooses one summary's sentences from many documents: what the model likes and several sources report, once."""

import heapq
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse

from .choosing import Chooser, TokenCounter, rank_distinct, requested_count
from .clusters import Cluster
from .options import Options
from .orderer import as_orderer, shipped_orderer
from .ordering import check_method, cluster_vectors, order_places
from .scored import ScoredDocument

# Chosen on Multi-News training and validation clusters.
_MODEL_WEIGHT = 0.05
_NEAR_REPEAT = 0.5
# The length, in words, of the imagined human summary whose words the choice tries to cover.
_SUMMARY_WORDS = 250
_MOST_EXTRA_SENTENCES = 4
# How many more sentences to rank than can be used, for those that blocking or a budget passes over.
_SPARE = 30


def check_orderable(cluster: Cluster, options: Options) -> None:
    """Refuse a count that the ordering method cannot take, before any text is encoded."""
    if options.order == "model" and np.count_nonzero(cluster.sizes) > 1:
        check_method(options.ordering_method, requested_count(options, len(set(cluster.sentences))) or 0)


def summarize_cluster(
    cluster: Cluster,
    scored: list[ScoredDocument],
    options: Options,
    counter: TokenCounter | None,
    model: Any,
) -> list[int]:
    """The summary's places in the cluster, in order, given the model's scores for each document."""
    probabilities = np.full(len(cluster.sentences), np.nan)
    demoted: set[int] = set()
    for start, document in zip(cluster.starts, scored, strict=True):
        probabilities[start : start + len(document.logits)] = document.logits.sigmoid().numpy()
        demoted.update(start + index for index in document.demoted)
    if options.block_trigrams is None:
        options = replace(options, block_trigrams=model.config.block_trigrams)
    places = sorted(choose_places(cluster, probabilities, demoted, options, max(model.config.sizes), counter))
    if options.order == "document" or not places:
        return places
    if options.order == "score":
        return sorted(places, key=lambda place: -probabilities[place])
    orderer = shipped_orderer("lexical", model.name_or_path) if options.orderer is None else as_orderer(options.orderer)
    vectors = cluster_vectors(cluster, orderer.similarity)
    return [places[position] for position in order_places(cluster, places, options.ordering_method, vectors, orderer)]


def _summary_size(options: Options, available: int, usual: int, documents: int) -> int:
    """The count asked for; or the model's usual one, and a sentence more for each further document, up to four."""
    count = requested_count(options, available)
    return min(available, usual + min(documents - 1, _MOST_EXTRA_SENTENCES)) if count is None else count


def choose_places(
    cluster: Cluster,
    probabilities: np.ndarray,
    demoted: set[int],
    options: Options,
    usual: int,
    counter: TokenCounter | None,
) -> list[int]:
    """Places in the cluster, best first. A sentence that the model did not read has a probability of NaN."""
    distinct = [
        place for place in rank_distinct(cluster.sentences, probabilities) if not np.isnan(probabilities[place])
    ]
    if not distinct:
        return []
    count = _summary_size(options, len(distinct), usual, int(np.count_nonzero(cluster.sizes)))
    is_exact = requested_count(options, len(distinct)) is not None
    needed = max(count, (options.max_words or options.min_length or 0) // 4)
    ranked = list(islice(_by_coverage(cluster, np.nan_to_num(probabilities), distinct, demoted), 2 * needed + _SPARE))
    chooser = Chooser(cluster.sentences, ranked, bool(options.block_trigrams))
    if options.max_words is not None:
        return chooser.by_words(options.max_words)
    chosen = chooser.by_count(count, exactly=is_exact)
    if is_exact and len(chosen) < count:
        # Only near-repeats are left, and a count is a promise.
        taken = set(chosen)
        chosen += [place for place in distinct if place not in taken][: count - len(chosen)]
    return (
        chosen if counter is None else chooser.by_tokens(chosen, options.min_length or 0, options.max_length, counter)
    )


def _expected_counts(cluster: Cluster, probabilities: np.ndarray) -> np.ndarray:
    """How often each term would occur in a human summary: often if it is in likely sentences of many documents."""
    sentences = len(cluster.sentences)
    weights = sparse.csr_array(
        (probabilities, (cluster.document, np.arange(sentences))), shape=(len(cluster.sizes), sentences)
    )
    by_document = weights @ cluster.counts
    # The root of a document's weight keeps a long one from drowning the rest, and a scrap from counting as a source.
    shares = (1 / np.sqrt(np.maximum(by_document.sum(1), 1e-12))) @ by_document
    shares *= np.bincount(by_document.indices, minlength=len(shares))
    return _SUMMARY_WORDS * shares / max(shares.sum(), 1e-12)


def _by_coverage(cluster: Cluster, probabilities: np.ndarray, places: list[int], demoted: set[int]) -> Iterator[int]:
    """Sentences by what each adds to those before it, without near-repeats of those. Demoted ones come last.

    A sentence's gain only falls as others are taken, so only the top of the heap needs to be brought up to date.
    """
    counts, lexical = cluster.counts, cluster.lexical
    expected = _expected_counts(cluster, probabilities)
    covered = np.zeros_like(expected)
    nearest = np.zeros(len(probabilities))
    by_term = lexical.T.tocsr()

    def terms_of(place: int) -> tuple[np.ndarray, np.ndarray]:
        span = slice(counts.indptr[place], counts.indptr[place + 1])
        return counts.indices[span], counts.data[span]

    def gain(place: int) -> float:
        terms, times = terms_of(place)
        matched = expected[terms] / (expected[terms] + covered[terms] + times)
        return float(matched @ times / (times.sum() + 5) + _MODEL_WEIGHT * probabilities[place])

    heap = [(place in demoted, -gain(place), place) for place in places]
    heapq.heapify(heap)
    while heap:
        place = heapq.heappop(heap)[2]
        if nearest[place] >= _NEAR_REPEAT:
            continue
        if heap and (current := (place in demoted, -gain(place), place)) > heap[0]:
            heapq.heappush(heap, current)
            continue
        yield place
        terms, times = terms_of(place)
        covered[terms] += times
        nearest = np.maximum(nearest, (lexical[[place]] @ by_term).toarray()[0])
