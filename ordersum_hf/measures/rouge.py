"""ROUGE on text. On ASCII text the values equal those of `rouge-score` with stemming; other scripts score too."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from nltk.stem.porter import PorterStemmer
from rapidfuzz.distance import LCSseq

from ..text.sentences import split_sentences
from ..text.words import words
from .overlap import candidate_rouge

MEASURES = ("rouge1", "rouge2", "rougeL", "rougeL_norm")
_STEMMER = PorterStemmer()


@lru_cache(maxsize=2**17)
def _stem(word: str) -> str:
    return _STEMMER.stem(word) if len(word) > 3 and word.isascii() else word


def rouge_tokens(text: str) -> list[str]:
    return list(map(_stem, words(text)))


def reference_sentences(summary: str, language: str = "en") -> list[str]:
    """A written summary's sentences. A line break always ends one, as in a list of highlights."""
    return [sentence for line in summary.splitlines() for sentence in split_sentences(line, language)]


class Overlap:
    """A document's sentences and its reference as integer tokens, ready to score any choice of sentences."""

    def __init__(self, sentences: Sequence[str], reference: Sequence[str]) -> None:
        vocabulary: dict[str, int] = {}
        self.reference_sentences = [
            [vocabulary.setdefault(token, len(vocabulary) + 1) for token in rouge_tokens(text)] for text in reference
        ]
        self.sentences = [[vocabulary.get(token, 0) for token in rouge_tokens(text)] for text in sentences]
        self.reference = np.array([token for text in self.reference_sentences for token in text], dtype=np.int64)
        self.tokens = np.array([token for text in self.sentences for token in text], dtype=np.int64)
        self.lengths = np.array([len(text) for text in self.sentences], dtype=np.int64)

    def score(self, candidates: np.ndarray) -> np.ndarray:
        """(candidates, 3): ROUGE-1, ROUGE-2 and whole-text ROUGE-L of each row of sentence indices."""
        return candidate_rouge(self.tokens, self.lengths, self.reference, candidates)


def rouge(summary: Sequence[str], reference: Sequence[str]) -> dict[str, float]:
    """F-measures, from 0 to 1, of a summary against a reference, each given as its sentences.

    `rougeL` is the paper's Eq. 12 and sees order. `rougeL_norm` is its Eq. 11, which matches sentences wherever
    they stand.

    >>> rouge(["Then it cleared.", "It rained hard."], ["It rained hard.", "Then it cleared."])
    {'rouge1': 1.0, 'rouge2': 0.8, 'rougeL': 0.5, 'rougeL_norm': 1.0}
    """
    overlap = Overlap(summary, reference)
    if not len(overlap.tokens) or not len(overlap.reference):
        return dict.fromkeys(MEASURES, 0.0)
    matched = sum(
        max(LCSseq.similarity(wanted, sentence) for sentence in overlap.sentences)
        for wanted in overlap.reference_sentences
    )
    order_blind = 2 * matched / (len(overlap.tokens) + len(overlap.reference))
    return dict(zip(MEASURES, [*overlap.score(np.arange(len(summary))[None])[0].tolist(), order_blind], strict=True))
