"""Word statistics of each sentence within its document, which a frozen encoder does not supply."""

import itertools
from collections import Counter
from math import log, sqrt
from typing import Any

import numpy as np

from ..text.words import words

_STATISTICS = 10
NUM_FEATURES = 2 * _STATISTICS
_LEAD = 3


def sentence_features(sentences: list[str]) -> np.ndarray:
    """(sentences, NUM_FEATURES): each statistic as it is, then standardized within the document.

    All are shares or cosines, so they keep their range in a document of any length.
    """
    tokens = [words(sentence) for sentence in sentences]
    # Word length stands in for a stop list, which would tie the model to one language.
    content = [{word for word in sentence if len(word) > 3 or not word.isascii()} for sentence in tokens]
    bigrams = [set(itertools.pairwise(sentence)) for sentence in tokens]
    trigrams = [set(zip(sentence, sentence[1:], sentence[2:], strict=False)) for sentence in tokens]
    in_sentences = Counter(word for sentence in content for word in sentence)
    in_lead = Counter(word for sentence in content[:_LEAD] for word in sentence)
    centroid_norm = sqrt(sum((count - 1) ** 2 for count in in_sentences.values())) or 1.0

    rows = []
    seen: set[str] = set()
    repeats = zip(_repeated_shares(bigrams), _repeated_shares(trigrams), strict=True)
    for index, (sentence, own, repeated) in enumerate(zip(tokens, content, repeats, strict=True)):
        size = len(own) or 1
        counts = sorted(in_sentences[word] for word in own)
        new = own - seen
        seen |= own
        rows.append(
            [
                log(1 + min(len(sentence), 100)) / 4,
                sum(word.isdigit() for word in sentence) / (len(sentence) or 1),
                (sum(counts) - len(own)) / (centroid_norm * sqrt(size)),
                sum(map(log, counts)) / (size * log(1 + len(sentences))),
                sum(count > 1 for count in counts) / size,
                len(new) / size,
                sum(in_sentences[word] > 1 for word in new) / size,
                sum(in_lead[word] > (index < _LEAD) for word in own) / size,
                *repeated,
            ]
        )
    if not rows:
        return np.zeros((0, NUM_FEATURES), dtype=np.float32)
    raw = np.array(rows)
    standard = np.clip((raw - raw.mean(0)) / (raw.std(0) + 1e-3), -4, 4)
    return np.hstack([raw, standard]).astype(np.float32)


def _repeated_shares(grams: list[set[Any]]) -> list[float]:
    """For each sentence, the share of its n-grams that another sentence has too."""
    counts = Counter(gram for sentence in grams for gram in sentence)
    return [sum(counts[gram] > 1 for gram in sentence) / (len(sentence) or 1) for sentence in grams]
