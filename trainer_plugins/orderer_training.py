"""Trains the many-document orderer from clusters and their human summaries."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from transformers.utils import logging

from ordersum_hf.many.agglomeration import Adjacency
from ordersum_hf.many.clusters import Cluster, read_cluster
from ordersum_hf.many.criteria import chain_criteria, sentence_criteria
from ordersum_hf.many.orderer import Orderer
from ordersum_hf.many.ordering import closeness, cluster_vectors
from ordersum_hf.many.pairwise import pair_features
from ordersum_hf.measures.rouge import reference_sentences
from ordersum_hf.text.terms import Vectors

logger = logging.get_logger("transformers.ordersum")

_CHAIN_PAIRS = 40
_CHAIN_LENGTHS = (1, 1, 1, 2, 2, 3)


class Extract(NamedTuple):
    """A human summary as places in its cluster, in the writer's order."""

    cluster: Cluster
    vectors: Vectors
    places: list[int]


class Samples(NamedTuple):
    """What one summary teaches."""

    adjacent: np.ndarray
    apart: np.ndarray
    """(chain pairs, 5) criteria, for adjacent and for non-adjacent chains."""
    pairs: np.ndarray
    """(sentence pairs, features), each for an earlier sentence before a later one."""


def train_orderer(
    clusters: Iterable[Mapping[str, Any]], *, similarity: str = "lexical", language: str | None = None, seed: int = 0
) -> Orderer:
    """Fit the AGL and iAGL SVMs and the pairwise model. Pass the result, or its saved file, as `orderer=`.

    Args:
        clusters: Rows with `documents` (as for `order_sentences`) and `summaries` (a list) or `summary`.
    """
    rng = np.random.default_rng(seed)
    samples, skipped = [], 0
    for number, row in enumerate(clusters):
        try:
            extracts = read_extracts(row, similarity, language)
        except (TypeError, ValueError) as error:
            raise ValueError(f"Cluster {number}: {error}") from None
        samples += [draw_samples(extract, rng) for extract in extracts]
        skipped += not extracts
    if skipped:
        logger.warning(f"Skipped {skipped} clusters in which no summary has two sentences that match the documents.")
    return fit(samples, similarity)


def read_extracts(row: Mapping[str, Any], similarity: str, language: str | None) -> list[Extract]:
    """Match each sentence of each summary to a distinct source sentence."""
    summaries = row.get("summaries", row.get("summary"))
    if "documents" not in row or summaries is None:
        raise ValueError(f"Expected the columns documents and summaries (or summary), but there are {list(row)}.")
    cluster = read_cluster(row["documents"], language, "sentences")
    matches = []
    for summary in [summaries] if isinstance(summaries, str) else summaries:
        scores = closeness(reference_sentences(summary, cluster.language), cluster)
        rows, places = linear_sum_assignment(scores, maximize=True)
        matches.append(places[scores[rows, places] > 0].tolist())
    matches = [places for places in matches if len(places) > 1]
    vectors = cluster_vectors(cluster, similarity) if matches else None
    return [Extract(cluster, vectors, places) for places in matches]


def draw_samples(extract: Extract, rng: np.random.Generator) -> Samples:
    count = len(extract.places)
    criteria = sentence_criteria(extract.cluster, extract.places, extract.vectors)
    adjacent, apart = (
        np.array([chain_criteria(criteria, pair)[0, 1] for pair in _chain_pairs(count, is_adjacent, rng)])
        for is_adjacent in (True, False)
    )
    earlier, later = np.triu_indices(count, k=1)
    cues = pair_features(extract.cluster, extract.places, extract.vectors)
    return Samples(adjacent, apart, np.stack([cue[earlier, later] for cue in cues], axis=1))


def _chain_pairs(count: int, is_adjacent: bool, rng: np.random.Generator) -> Iterator[tuple[range, range]]:
    """Stretches of a summary that do not overlap, the second directly after the first or anywhere else."""
    wanted = min(_CHAIN_PAIRS, 2 * count)
    while wanted:
        one, other = rng.choice(_CHAIN_LENGTHS, 2).tolist()
        start = int(rng.integers(count))
        second = start + one if is_adjacent else int(rng.integers(count))
        is_clear = second + other <= start or second >= start + one + (not is_adjacent)
        if is_clear and max(start + one, second + other) <= count:
            wanted -= 1
            yield range(start, start + one), range(second, second + other)


def fit(samples: Sequence[Samples], similarity: str) -> Orderer:
    if not samples:
        raise ValueError("There is nothing to learn from: no summary has two sentences that match its documents.")
    adjacent, apart, pairs = (np.concatenate(part) for part in zip(*samples, strict=True))
    chains, is_adjacent = np.concatenate([adjacent, apart]), np.arange(len(adjacent) + len(apart)) < len(adjacent)

    def svm(criteria: int) -> Adjacency:
        machine = LinearSVC(random_state=0).fit(chains[:, :criteria], is_adjacent)
        sigmoid = LogisticRegression().fit(machine.decision_function(chains[:, :criteria])[:, None], is_adjacent)
        return Adjacency(machine.coef_[0], machine.intercept_[0], sigmoid.coef_[0, 0], sigmoid.intercept_[0])

    # Every summary counts alike, however many pairs it has. Mirroring the pairs gives the second class.
    weights = np.concatenate([np.full(len(sample.pairs), 1 / len(sample.pairs)) for sample in samples])
    pairwise = LogisticRegression(C=3, fit_intercept=False, max_iter=1000).fit(
        np.concatenate([pairs, -pairs]), np.repeat([True, False], len(pairs)), np.tile(weights, 2)
    )
    return Orderer(similarity, svm(4), svm(5), pairwise.coef_[0])
