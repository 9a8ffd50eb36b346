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
    ends = odds.counts.cumsum().tolist()
    held = np.concatenate([np.arange(ends[key] - odds.counts[key], ends[key]) for key in keys])
    _, firsts, term = np.unique(odds.ids[held], return_index=True, return_inverse=True)
    holds = np.zeros((len(keys), len(firsts)), dtype=np.float32)
    holds[np.arange(len(keys)).repeat(odds.counts[keys]), term] = 1
    members = members.astype(np.float32)
    matches = np.minimum(members @ holds, 1) @ odds.probabilities[held[firsts]]
    expected = odds.probabilities[np.unique(odds.ids, return_index=True)[1]].sum()
    return 2 * matches / np.maximum(members @ odds.counts[keys] + _WORDS_PER_TERM * expected, 1)
