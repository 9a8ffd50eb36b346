"""Two ways to tell that a sentence says again what a summary has said."""

from collections.abc import Sequence

import numpy as np

from ..text.terms import Counts
from ..text.words import trigrams

_NEAR_REPEAT = 0.5
# Cosines are exact for this many of a summary's sentences. Later ones leave out ever more of the commonest terms,
# which weigh least and cost most, so that a very long summary does not take quadratic time.
_EXACT = 64


class SharedTrigrams:
    """The paper's trigram blocking."""

    def __init__(self, sentences: Sequence[str]) -> None:
        self.sentences, self.seen = sentences, set[tuple[str, str, str]]()

    def __contains__(self, place: int) -> bool:
        return not self.seen.isdisjoint(trigrams(self.sentences[place]))

    def add(self, place: int) -> None:
        self.seen |= trigrams(self.sentences[place])


class NearRepeats:
    """Each sentence's greatest TF-IDF cosine with one in the summary. From 0.5 up, it is a near-repeat."""

    def __init__(self, counts: Counts) -> None:
        self.counts, sentences = counts, len(counts.indptr) - 1
        self.holders = np.bincount(counts.indices)
        weights = np.sqrt(counts.data) * np.log((sentences + 2) / (self.holders + 1))[counts.indices]
        self.weights = weights / np.maximum(np.sqrt(np.bincount(counts.rows, weights**2)), 1e-12)[counts.rows]
        self.by_term, self.ends = counts.indices.argsort(kind="stable"), self.holders.cumsum()
        self.cosines, self.added = np.zeros(sentences), 0

    def __contains__(self, place: int) -> bool:
        return bool(self.cosines[place] >= _NEAR_REPEAT)

    def add(self, place: int) -> None:
        self.added += 1
        span = slice(*self.counts.indptr[place : place + 2])
        terms, weights = self.counts.indices[span], self.weights[span]
        holders = self.holders[terms]
        holders *= holders <= _EXACT * len(self.cosines) / self.added
        # The entries of all the sentences that hold these terms.
        shared = self.by_term[np.arange(holders.sum()) + (self.ends[terms] - holders.cumsum()).repeat(holders)]
        others, products = self.counts.rows[shared], self.weights[shared] * weights.repeat(holders)
        if len(others) > len(self.cosines) / 8:
            np.maximum(self.cosines, np.bincount(others, products, len(self.cosines)), out=self.cosines)
        else:
            others, which = np.unique(others, return_inverse=True)
            self.cosines[others] = np.maximum(self.cosines[others], np.bincount(which, products))
