"""The pairwise method for many documents: a logistic model of "a comes before b"."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import expit

from ..text.terms import Vectors, similarities, unit_rows
from .clusters import Cluster

# Memory is quadratic in the number of sentences to order.
MOST_PAIRED = 5_000
_PASSES = 10
_ROWS_AT_ONCE = 256


def pair_features(cluster: Cluster, chosen: Sequence[int], vectors: Vectors) -> Iterator[np.ndarray]:
    """Antisymmetric (n, n) matrices, one at a time, for a (row) before b (column).

    Each cue comes three times, since it means something else for a pair from one document, from two documents of
    different dates, and from two documents whose dates do not tell them apart.
    """
    places = np.asarray(chosen)
    document, dates = cluster.document[places], cluster.dates[cluster.document[places]]
    same = document[:, None] == document
    date_order = np.nan_to_num(np.sign(dates - dates[:, None]))
    kinds = (same, date_order != 0, ~same & (date_order == 0))
    given_order = np.sign(places - places[:, None])
    yield from (given_order * kinds[0], date_order, given_order * kinds[2])
    for trait in _traits(cluster, places, vectors):
        difference = trait - trait[:, None]
        yield from (difference * kind for kind in kinds)


def _traits(cluster: Cluster, places: np.ndarray, vectors: Vectors) -> list[np.ndarray]:
    """Cues of how early each chosen sentence belongs."""
    relative = cluster.index / np.maximum(cluster.sizes[cluster.document] - 1, 1)
    depth = np.log1p(cluster.index)
    own, document = vectors[places], cluster.document[places]
    centrality = own @ unit_rows(np.asarray(vectors.sum(0))[None])[0]
    like_leads = own @ unit_rows(np.asarray(vectors[np.flatnonzero(cluster.index == 0)].sum(0))[None])[0]
    # Where other documents put what the sentence says.
    elsewhere = np.zeros(len(places))
    for start in range(0, len(places), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        weights = similarities(own[rows], vectors).clip(min=0) ** 3 * (document[rows, None] != cluster.document)
        elsewhere[rows] = (weights @ relative + 0.01 * relative[places[rows]]) / (weights.sum(1) + 0.01)
    length = np.log1p(cluster.counts[places].sum(1))
    return [
        relative[places],
        depth[places] / 3,
        1.0 * (cluster.index[places] == 0),
        centrality,
        like_leads,
        elsewhere,
        length / 2,
    ]


def order_by_pairs(cluster: Cluster, chosen: Sequence[int], vectors: Vectors, weights: np.ndarray) -> list[int]:
    """Sort by expected rank, then move single sentences while that raises the expected number of right pairs."""
    logits = sum(weight * cue for weight, cue in zip(weights, pair_features(cluster, chosen, vectors), strict=True))
    gains = 2 * expit(logits) - 1
    order = np.argsort(-gains.sum(1), kind="stable").tolist()
    for _ in range(_PASSES):
        before = list(order)
        for sentence in before:
            place = order.index(sentence)
            del order[place]
            values = np.concatenate([[0], np.cumsum(gains[order, sentence])])
            order.insert(int(values.argmax()) if values.max() > values[place] + 1e-9 else place, sentence)
        if order == before:
            break
    return order
