"""The lead and LexRank, filling a budget of words with whole sentences."""

from collections.abc import Iterable

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from ordersum_hf.text.words import count_words

_LINKED, _DAMPING, _STEPS = 0.1, 0.85, 50
_MISSES = 10


def best_that_fit(sentences: list[str], ranked: Iterable[int], words: int, misses: int = _MISSES) -> list[int]:
    """In source order. If nothing fits, the best sentence, as the pipeline gives."""
    ranked, chosen = list(ranked), []
    for index in ranked:
        if (length := count_words(sentences[index])) <= words:
            chosen.append(index)
            words -= length
        elif not (misses := misses - 1):
            break
    return sorted(chosen or ranked[:1])


def lead(sentences: list[str], words: int) -> list[str]:
    return [sentences[index] for index in best_that_fit(sentences, range(len(sentences)), words, 1)]


def lexrank(sentences: list[str], words: int) -> list[str]:
    """Erkan and Radev (2004): PageRank on the TF-IDF cosines of 0.1 and above."""
    vectors = TfidfVectorizer().fit_transform(sentences)
    links = (vectors @ vectors.T).toarray()
    links = links * (links >= _LINKED)
    links /= np.maximum(links.sum(1, keepdims=True), 1e-12)
    ranks = np.ones(len(sentences))
    for _ in range(_STEPS):
        ranks = 1 - _DAMPING + _DAMPING * ranks @ links
    return [sentences[index] for index in best_that_fit(sentences, np.argsort(-ranks, kind="stable").tolist(), words)]
