"""ROUGE of many candidates at once, on integer tokens. It supplies the ranking function of Eq. 9.

Tokens are numbered by the reference's vocabulary, from 1. Every word that the reference lacks is 0. A candidate's
n-gram counts are the sum of its sentences' counts, plus the bigrams where two sentences join.
"""

from itertools import pairwise

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist


def candidate_rouge(
    tokens: np.ndarray, lengths: np.ndarray, reference: np.ndarray, candidates: np.ndarray
) -> np.ndarray:
    """(candidates, 3) F-measures of ROUGE-1, ROUGE-2 and whole-text ROUGE-L.

    `tokens` holds the document's sentences end to end, `lengths` their lengths, and each row of `candidates` the
    sentence indices of one summary, padded with -1.
    """
    if not candidates.size or not len(reference):
        return np.zeros((len(candidates), 3))
    # The padding indexes one more sentence, which is empty.
    lengths = np.concatenate([lengths, [0]])
    ends = lengths.cumsum()
    tokens = np.concatenate([tokens[: ends[-1]], [0]])
    is_empty = lengths[candidates] == 0
    if (is_empty[:, :-1] > is_empty[:, 1:]).any():
        # The words on either side of an empty sentence make a bigram, so move it out from between them.
        candidates = np.take_along_axis(candidates, is_empty.argsort(axis=1, kind="stable"), axis=1)
    slots = candidates.T

    matches = np.empty((3, len(candidates)))
    matches[:2] = _ngram_matches(tokens, lengths, ends, reference, slots)
    # As strings of one character a token, which rapidfuzz compares fastest. Words that cannot match are left out.
    text = _as_string(tokens)
    sentences = np.array([text[start:end].replace("\0", "") for start, end in pairwise([0, *ends.tolist()])], object)
    matches[2] = cdist([_as_string(reference)], sentences[slots].sum(0).tolist(), scorer=LCSseq.similarity)[0]

    words = lengths[slots].sum(0) + len(reference)
    return (2 * matches / np.maximum(words - [[0], [2], [0]], 1)).T


def _ngram_matches(
    tokens: np.ndarray, lengths: np.ndarray, ends: np.ndarray, reference: np.ndarray, slots: np.ndarray
) -> np.ndarray:
    """(2, candidates): matching unigrams and bigrams, each counted no more often than the reference has it."""
    # Columns: "no match", the reference's words, then its bigrams in sorted order.
    words = int(reference.max()) + 1
    width = words + len(reference)
    codes = reference[:-1] * words + reference[1:]
    known = np.concatenate([np.sort(codes), [words * words]])

    def bigram_columns(pairs: np.ndarray) -> np.ndarray:
        places = known.searchsorted(pairs)
        return (words + places) * (known[places] == pairs)

    limits = np.bincount(np.concatenate([reference, bigram_columns(codes)]), minlength=width)
    inside = bigram_columns(tokens[:-1] * words + tokens[1:])
    inside[ends[lengths > 0] - 1] = 0
    rows = np.arange(0, len(lengths) * width, width).repeat(lengths)
    counts = np.bincount(np.concatenate([rows + tokens[:-1], rows + inside]), minlength=len(lengths) * width)
    counts = counts.reshape(-1, width)

    firsts, lasts = tokens[ends - lengths] * (lengths > 0), tokens[ends - 1]
    totals, candidate = counts[slots[0]], np.arange(slots.shape[1])
    for slot, joins in zip(slots[1:], bigram_columns(lasts[slots[:-1]] * words + firsts[slots[1:]]), strict=True):
        totals += counts[slot]
        totals[candidate, joins] += 1
    return np.add.reduceat(np.minimum(totals, limits, out=totals), [0, words], axis=1).T


def _as_string(tokens: np.ndarray) -> str:
    return tokens.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
