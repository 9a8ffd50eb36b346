"""The ROUGE-1 that a choice of sentences can expect, from the word head's probabilities."""

from typing import NamedTuple

import numpy as np

# A summary has about this many words for each distinct word that it takes from its document.
_WORDS_PER_TERM = 1.6


class WordOdds(NamedTuple):
    """One document's running words."""

    ids: np.ndarray
    probabilities: np.ndarray
    counts: np.ndarray
    """The number of words in each sentence."""


def expected_rouge(odds: WordOdds, keys: list[int], members: np.ndarray) -> np.ndarray:
    """For each row of `members` (sets, keys), which says what it holds. A word counts once, however often it recurs."""
    _, firsts, term = np.unique(odds.ids, return_index=True, return_inverse=True)
    probabilities, ends = odds.probabilities[firsts], odds.counts.cumsum()
    holds = np.zeros((len(keys), len(firsts)), dtype=bool)
    for row, key in zip(holds, keys, strict=True):
        row[term[ends[key] - odds.counts[key] : ends[key]]] = True
    used = holds.any(0)
    matches = (members.astype(np.float32) @ holds[:, used] > 0) @ probabilities[used]
    return 2 * matches / np.maximum(members @ odds.counts[keys] + _WORDS_PER_TERM * probabilities.sum(), 1)
