"""The ROUGE-1 or ROUGE-2 that a choice of sentences can expect, from the word head's probabilities."""

from typing import Literal, NamedTuple

import numpy as np

# A summary has about this many words for each distinct word that it takes from its document.
_WORDS_PER_TERM = 1.6
# A word's id has 31 bits, so a pair of them makes one number.
_PLACE_VALUES = np.array([1, 2**31], dtype=np.int64)


class WordOdds(NamedTuple):
    """One document's running words."""

    ids: np.ndarray
    probabilities: np.ndarray
    counts: np.ndarray
    """The number of words in each sentence."""


def expected_rouge(odds: WordOdds, keys: list[int], members: np.ndarray, n: Literal[1, 2] = 1) -> np.ndarray:
    """ROUGE-n for each row of `members` (sets, keys), which says what it holds.

    An n-gram counts once, however often it recurs, with the product of its words' probabilities.
    """
    ends = odds.counts.cumsum().tolist()
    starts = [np.arange(ends[key] - odds.counts[key], ends[key] - n + 1) for key in keys]
    grams = np.concatenate(starts)[:, None] + np.arange(n)
    _, firsts, term = np.unique(odds.ids[grams] @ _PLACE_VALUES[:n], return_index=True, return_inverse=True)
    holds = np.zeros((len(keys), len(firsts)), dtype=np.float32)
    holds[np.arange(len(keys)).repeat(list(map(len, starts))), term] = 1
    members = members.astype(np.float32)
    matches = np.minimum(members @ holds, 1) @ odds.probabilities[grams[firsts]].prod(1)
    expected = odds.probabilities[np.unique(odds.ids, return_index=True)[1]].sum()
    return 2 * matches / np.maximum(members @ odds.counts[keys] + _WORDS_PER_TERM * expected, 1)
