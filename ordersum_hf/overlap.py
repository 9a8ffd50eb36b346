"""ROUGE of many candidates at once, on integer tokens. It supplies the ranking function of Eq. 9.

Tokens are numbered by the reference's vocabulary, from 1. Every word that the reference lacks is 0.
"""

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist

_FIRST_SURROGATE, _SURROGATES = 0xD800, 0x800


def candidate_rouge(
    tokens: np.ndarray, lengths: np.ndarray, reference: np.ndarray, candidates: np.ndarray
) -> np.ndarray:
    """(candidates, 3) F-measures of ROUGE-1, ROUGE-2 and whole-text ROUGE-L.

    `tokens` holds the document's sentences end to end, `lengths` their lengths, and each row of `candidates` the
    sentence indices of one summary, padded with -1.
    """
    count = len(candidates)
    if not count or not len(reference):
        return np.zeros((count, 3))
    spans = np.append(lengths, 0)[candidates]
    totals = spans.sum(1)
    spans = spans.ravel()
    starts = (np.cumsum(lengths) - lengths)[candidates].ravel()
    text = tokens[np.repeat(starts - (np.cumsum(spans) - spans), spans) + np.arange(spans.sum())]
    # Only words of the reference can match; keep those, and where each stood.
    place = np.flatnonzero(text)
    word, row = text[place], np.repeat(np.arange(count), totals)[place]

    vocabulary = int(reference.max()) + 1
    unigrams = _clipped(row, word, np.bincount(reference), count)

    known, limits = np.unique(reference[:-1] * vocabulary + reference[1:], return_counts=True)
    adjacent = np.flatnonzero((place[1:] - place[:-1] == 1) & (row[1:] == row[:-1]))
    pair = word[adjacent] * vocabulary + word[adjacent + 1]
    kind = np.searchsorted(known, pair)
    found = np.append(known, -1)[kind] == pair
    bigrams = _clipped(row[adjacent[found]], kind[found], limits, count)

    kept = np.bincount(row, minlength=count)
    matrix = np.zeros((count, max(1, kept.max())), dtype=np.int64)
    matrix[np.arange(matrix.shape[1]) < kept[:, None]] = word
    common = cdist(_strings(reference[None]), _strings(matrix), scorer=LCSseq.similarity)[0]

    both = totals + len(reference)
    pairs = np.maximum(np.maximum(totals - 1, 0) + len(reference) - 1, 1)
    return 2 * np.stack([unigrams / both, bigrams / pairs, common / both], axis=1)


def _clipped(row: np.ndarray, kind: np.ndarray, limits: np.ndarray, rows: int) -> np.ndarray:
    """Matches in each row, counting each kind of n-gram no more often than the reference has it."""
    counts = np.bincount(row * len(limits) + kind, minlength=rows * len(limits)).reshape(rows, len(limits))
    return np.minimum(counts, limits).sum(1)


def _strings(rows: np.ndarray) -> list[str]:
    """Each row as a string of one character a token, which is what rapidfuzz compares fastest."""
    codes = (rows + _SURROGATES * (rows >= _FIRST_SURROGATE)).astype(np.uint32)
    return codes.view(f"U{codes.shape[1]}").ravel().tolist()
