"""Sentences as counts of their terms, and as unit vectors whose dot product is a similarity."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from .words import words

Sparse = Any  # A SciPy CSR array.
Vectors = Any  # A NumPy array or a SciPy sparse array, with one row of unit length for each sentence.

# Cutting words to this many letters joins their inflections, in any language.
_STEM = 6


class Counts(NamedTuple):
    """How often each row has each column, laid out as in a CSR matrix. SciPy's costs more to make than to use here."""

    indptr: np.ndarray
    indices: np.ndarray
    data: np.ndarray
    rows: np.ndarray
    """The row of each entry."""

    @classmethod
    def of(cls, columns: np.ndarray, lengths: np.ndarray) -> "Counts":
        """From the rows' items end to end, and the number in each row."""
        width = int(columns.max(initial=0)) + 1
        pairs, times = np.unique(np.arange(len(lengths)).repeat(lengths) * width + columns, return_counts=True)
        rows, indices = np.divmod(pairs, width)
        return cls(rows.searchsorted(np.arange(len(lengths) + 1)), indices, times.astype(np.float64), rows)


def numbered_terms(sentences: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each running word's term, and the number of words in each sentence."""
    vocabulary: dict[str, int] = {}
    terms = [[vocabulary.setdefault(word[:_STEM], len(vocabulary)) for word in words(text)] for text in sentences]
    return np.fromiter(chain.from_iterable(terms), np.int64), np.fromiter(map(len, terms), np.int64)


def sparse_array(entries: Any, shape: tuple[int, int]) -> Sparse:
    from scipy.sparse import csr_array  # Slow to import, and one document with no query does without.

    return csr_array(entries, shape=shape)


def term_counts(sentences: Sequence[str]) -> Sparse:
    indptr, indices, data, _ = Counts.of(*numbered_terms(sentences))
    return sparse_array((data, indices, indptr), shape=(len(sentences), indices.max(initial=0) + 1))


def tfidf(counts: Sparse, learn_from: int | None = None) -> Sparse:
    """Unit rows. The inverse frequencies come from the first `learn_from` rows, or from all."""
    known = counts[:learn_from]
    in_sentences = np.bincount(known.indices, minlength=counts.shape[1])
    return unit_rows(counts.sqrt() * np.log((known.shape[0] + 2) / (in_sentences + 1)))


def unit_rows(vectors: Vectors) -> Vectors:
    scaled = vectors * (1 / np.maximum(np.sqrt((vectors * vectors).sum(1)), 1e-12))[:, None]
    return scaled if isinstance(scaled, np.ndarray) else scaled.tocsr()


def similarities(one: Vectors, other: Vectors) -> np.ndarray:
    product = one @ other.T
    return product if isinstance(product, np.ndarray) else product.toarray()
