"""The five criteria of Zhu and Zhao for putting one chain of sentences directly before another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..text.terms import Vectors, similarities
from .clusters import Cluster

Chain = Sequence[int]


class Criteria(NamedTuple):
    """Each is (n, n), for sentence a (row) directly before sentence b (column). AGL uses the first four."""

    chronology: np.ndarray
    """1 if a is dated earlier, or earlier in the same document; 0.5 across documents of the same or unknown date."""
    topical: np.ndarray
    """The similarity of a and b."""
    antecedence: np.ndarray
    """The greatest similarity between a and a sentence before b in its source. The paper's "precedence"."""
    succession: np.ndarray
    """The greatest similarity between b and a sentence after a in its source."""
    logical: np.ndarray
    """The greatest similarity between either sentence and a source neighbour of the other."""


def sentence_criteria(cluster: Cluster, chosen: Sequence[int], vectors: Vectors) -> Criteria:
    places = np.asarray(chosen)
    document, index, own = cluster.document[places], cluster.index[places], vectors[places]
    # Column j compares every chosen sentence with what stands before, after and beside sentence j in its source.
    before, after, beside = np.zeros((3, len(places), len(places)))
    for number in np.unique(document):
        start, size = cluster.starts[number], cluster.sizes[number]
        inside = np.flatnonzero(document == number)
        at = index[inside] + 1
        padded = np.pad(similarities(own, vectors[start : start + size]).clip(min=0), ((0, 0), (1, 1)))
        before[:, inside] = np.maximum.accumulate(padded, axis=1)[:, at - 1]
        after[:, inside] = np.maximum.accumulate(padded[:, ::-1], axis=1)[:, ::-1][:, at + 1]
        beside[:, inside] = np.maximum(padded[:, at - 1], padded[:, at + 1])

    dates = cluster.dates[document]
    across = np.where(dates[:, None] < dates, 1.0, np.where(dates[:, None] > dates, 0.0, 0.5))
    chronology = np.where(document[:, None] == document, index[:, None] < index, across)
    return Criteria(chronology, similarities(own, own).clip(min=0), before, after.T, np.maximum(beside, beside.T))


def chain_criteria(criteria: Criteria, chains: Sequence[Chain]) -> np.ndarray:
    """(chains, chains, 5): the criteria for chain A (row) directly before chain B (column)."""
    members = np.concatenate(chains)
    lengths = np.array([len(chain) for chain in chains])
    firsts = np.cumsum(lengths) - lengths

    def mean_over_b_of_best_a(pairs: np.ndarray) -> np.ndarray:
        best = np.maximum.reduceat(pairs[members], firsts, axis=0)
        return np.add.reduceat(best[:, members], firsts, axis=1) / lengths

    return np.stack(
        [
            criteria.chronology[np.ix_(members[firsts + lengths - 1], members[firsts])],
            mean_over_b_of_best_a(criteria.topical),
            mean_over_b_of_best_a(criteria.antecedence),
            mean_over_b_of_best_a(criteria.succession.T).T,
            mean_over_b_of_best_a(criteria.logical),
        ],
        axis=-1,
    )
