"""What a sentence would add to a summary's expected ROUGE-1. The constants were chosen on validation rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..candidates.coverage import WordOdds
from ..measures.arithmetic import sigmoid
from ..text.terms import Counts

# The length, in words, of the imagined human summary whose terms the choice tries to cover.
_SUMMARY_WORDS = 200
# The word head's share of a term's expected count is this, and more in a text that is too short for its counts to
# tell much. The model reads each document alone, so the share is divided among them, and their agreement counts more.
_WORD_HEAD_WEIGHT, _SHORT_TEXT = 0.25, 400
# The power of a sentence's probability in its gain.
_SCORE_POWER = 0.25
# Added to a sentence's length, so that a few good words do not outrank a good sentence.
_EXTRA_WORDS = 2


class Terms(NamedTuple):
    counts: Counts
    """(sentences, terms)."""
    expected: np.ndarray
    """How often a human summary would use each term."""
    merits: np.ndarray
    """What each sentence's own score multiplies its gain by."""


def expected_terms(documents: Sequence[WordOdds], logits: Sequence[float]) -> Terms:
    """A term is expected if the word head says so, and if it stands in likely sentences of many documents."""
    ids, by_word, lengths = (np.concatenate(part) for part in zip(*documents, strict=True))
    distinct, term = np.unique(ids, return_inverse=True)
    sentence = np.repeat(np.arange(len(lengths)), lengths)
    document = np.repeat(np.arange(len(documents)), [len(odds.counts) for odds in documents])
    probabilities, width, holder = sigmoid(np.array(logits)), max(1, len(distinct)), document[sentence]
    once = np.unique(holder * width + term, return_index=True)[1]
    # The root of a document's weight keeps a long one from drowning the rest, and a scrap from counting as a source.
    weights = probabilities[sentence]
    shares = np.bincount(term, weights / np.sqrt(np.maximum(np.bincount(holder, weights), 1e-12))[holder], width)
    shares = shares * np.bincount(term[once], minlength=width)
    from_text = _SUMMARY_WORDS * shares / max(shares.sum(), 1e-12)

    from_head = np.bincount(term[once], by_word[once], width) / len(documents)
    weight = min(1, _WORD_HEAD_WEIGHT + _SHORT_TEXT / (_SHORT_TEXT + len(term))) / len(documents)
    expected = from_head**weight * from_text ** (1 - weight)
    return Terms(Counts.of(term, lengths), expected, probabilities ** (_SCORE_POWER / len(documents)))


class WordGains:
    """A sentence's expected matches for each of its words. A term matches less as the summary uses it up."""

    def __init__(self, terms: Terms) -> None:
        self.terms, self.used = terms, np.zeros_like(terms.expected)
        self.scales = terms.merits / (
            np.bincount(terms.counts.rows, terms.counts.data, len(terms.merits)) + _EXTRA_WORDS
        )

    def of(self, place: int) -> float:
        terms, times = self._row(place)
        expected = self.terms.expected[terms]
        matches = (expected / (expected + self.used[terms] + times)) @ times
        return float(matches * self.scales[place])

    def of_all(self) -> np.ndarray:
        _, terms, times, rows = self.terms.counts
        expected = self.terms.expected[terms]
        matches = expected / (expected + self.used[terms] + times) * times
        return np.bincount(rows, matches, len(self.scales)) * self.scales

    def add(self, place: int) -> None:
        terms, times = self._row(place)
        self.used[terms] += times

    def _row(self, place: int) -> tuple[np.ndarray, np.ndarray]:
        counts = self.terms.counts
        span = slice(counts.indptr[place], counts.indptr[place + 1])
        return counts.indices[span], counts.data[span]


class ScoreGains:
    """Without a word head, a sentence's probability stands for its gain."""

    def __init__(self, logits: Sequence[float]) -> None:
        self.probabilities = sigmoid(np.array(logits))

    def of(self, place: int) -> float:
        return float(self.probabilities[place])

    def of_all(self) -> np.ndarray:
        return self.probabilities

    def add(self, place: int) -> None:
        pass
