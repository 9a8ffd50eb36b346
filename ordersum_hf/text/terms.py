"""Sentences as counts of their terms, and as unit vectors whose dot product is a similarity."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from .words import words

Vectors = Any  # A NumPy array or a SciPy sparse array, with one row of unit length for each sentence.

# Cutting words to this many letters joins their inflections, in any language.
_STEM = 6


def term_counts(sentences: Sequence[str]) -> sparse.csr_array:
    vocabulary: dict[str, int] = {}
    terms = [[vocabulary.setdefault(word[:_STEM], len(vocabulary)) for word in words(text)] for text in sentences]
    rows = np.repeat(np.arange(len(terms)), [len(sentence) for sentence in terms])
    columns = np.array([term for sentence in terms for term in sentence], dtype=np.int64)
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(terms), max(1, len(vocabulary))))


def tfidf(counts: sparse.csr_array, learn_from: int | None = None) -> sparse.csr_array:
    """Unit rows. The inverse frequencies come from the first `learn_from` rows, or from all."""
    known = counts[:learn_from]
    in_sentences = np.bincount(known.indices, minlength=counts.shape[1])
    return unit_rows(counts.sqrt() * np.log((known.shape[0] + 2) / (in_sentences + 1)))


def unit_rows(vectors: Vectors) -> Vectors:
    scaled = vectors * (1 / np.maximum(np.sqrt((vectors * vectors).sum(1)), 1e-12))[:, None]
    return scaled.tocsr() if sparse.issparse(scaled) else scaled


def similarities(one: Vectors, other: Vectors) -> np.ndarray:
    product = one @ other.T
    return product.toarray() if sparse.issparse(product) else product
