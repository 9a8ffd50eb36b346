"""Summarizers with no model. Each ranks sentences from best to worst."""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from ordersum_hf.text.words import words

_LINKED, _DAMPING, _STEPS = 0.1, 0.85, 50


def _terms(sentence: str) -> list[str]:
    return [word for word in words(sentence) if len(word) > 1 or not word.isascii()]


def by_lexrank(sentences: list[str]) -> list[int]:
    """Erkan and Radev (2004): PageRank on the TF-IDF cosines of 0.1 and above."""
    ranks = np.ones(len(sentences))
    if any(map(_terms, sentences)):
        vectors = TfidfVectorizer(analyzer=_terms).fit_transform(sentences)
        links = vectors @ vectors.T
        links = normalize(links.multiply(links >= _LINKED), "l1")
        for _ in range(_STEPS):
            ranks = 1 - _DAMPING + _DAMPING * ranks @ links
    return np.argsort(-ranks, kind="stable").tolist()
