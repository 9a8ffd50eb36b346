"""Two ways to tell that a sentence says again what a summary has said."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ..text.terms import tfidf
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

    def __init__(self, counts: sparse.csr_array) -> None:
        self.rows = tfidf(counts)
        self.by_term = self.rows.T.tocsr()
        self.holders = np.diff(self.by_term.indptr)
        self.cosines, self.added = np.zeros(counts.shape[0]), 0

    def __contains__(self, place: int) -> bool:
        return bool(self.cosines[place] >= _NEAR_REPEAT)

    def add(self, place: int) -> None:
        self.added += 1
        span = slice(*self.rows.indptr[place : place + 2])
        terms, weights = self.rows.indices[span], self.rows.data[span]
        counted = self.holders[terms] <= _EXACT * len(self.cosines) / self.added
        shared = self.by_term[terms[counted]]
        others, which = np.unique(shared.indices, return_inverse=True)
        cosines = np.bincount(which, shared.data * weights[counted].repeat(np.diff(shared.indptr)))
        self.cosines[others] = np.maximum(self.cosines[others], cosines)
