"""The pairwise method for many documents: a logistic model of "a comes before b"."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..measures.arithmetic import sigmoid
from ..text.terms import Vectors, similarities, unit_rows
from .clusters import Cluster

# Up to this many sentences, every pair is compared. Beyond, time would be quadratic, so each is ranked against a sample
# of this size, and then ordered exactly within a run of its neighbours.
_ALL_PAIRS = 500
_RUN = 100
_MOST_COMPARED = 2_000
_PASSES = 10
_ROWS_AT_ONCE = 256


def pair_features(cluster: Cluster, chosen: Sequence[int], vectors: Vectors) -> Iterator[np.ndarray]:
    """Antisymmetric (n, n) matrices, one at a time, for a (row) before b (column)."""
    places, every = np.asarray(chosen), slice(None)
    return _cues(cluster, places, _traits(cluster, places, vectors), every, every)


def _cues(
    cluster: Cluster,
    places: np.ndarray,
    traits: list[np.ndarray],
    rows: np.ndarray | slice,
    columns: np.ndarray | slice,
) -> Iterator[np.ndarray]:
    """Each cue comes three times, since it means something else for a pair from one document, from two documents of
    different dates, and from two documents whose dates do not tell them apart.
    """
    first, second = places[rows][:, None], places[columns]
    same = cluster.document[first] == cluster.document[second]
    date_order = np.nan_to_num(
        np.sign(cluster.dates[cluster.document[second]] - cluster.dates[cluster.document[first]])
    )
    kinds = (same, date_order != 0, ~same & (date_order == 0))
    given_order = np.sign(second - first)
    yield from (given_order * kinds[0], date_order, given_order * kinds[2])
    for trait in traits:
        difference = trait[columns] - trait[rows][:, None]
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
    others = _evenly(len(relative), _MOST_COMPARED if len(places) > _ALL_PAIRS else len(relative))
    compared = vectors[others]
    for start in range(0, len(places), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        weights = similarities(own[rows], compared).clip(min=0) ** 3
        weights *= document[rows, None] != cluster.document[others]
        elsewhere[rows] = (weights @ relative[others] + 0.01 * relative[places[rows]]) / (weights.sum(1) + 0.01)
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


def _evenly(count: int, most: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def order_by_pairs(cluster: Cluster, chosen: Sequence[int], vectors: Vectors, weights: np.ndarray) -> list[int]:
    places = np.asarray(chosen)
    traits, every = _traits(cluster, places, vectors), np.arange(len(places))

    def gains(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        cues = _cues(cluster, places, traits, rows, columns)
        return 2 * sigmoid(np.asarray(sum(weight * cue for weight, cue in zip(weights, cues, strict=True)))) - 1

    if len(places) <= _ALL_PAIRS:
        return _best_order(gains(every, every))
    sample, runs = _evenly(len(places), _ALL_PAIRS), len(places) // _RUN
    earliness = np.concatenate([gains(rows, sample).sum(1) for rows in np.array_split(every, runs)])
    ranked = np.array_split(np.argsort(-earliness, kind="stable"), runs)
    return [int(run[number]) for run in ranked for number in _best_order(gains(run, run))]


def _best_order(gains: np.ndarray) -> list[int]:
    """Sort by expected rank, then move single sentences while that raises the expected number of right pairs."""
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
