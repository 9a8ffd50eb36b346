"""A document's running words as numbers that do not depend on any tokenizer."""

from zlib import crc32

import numpy as np

from ..text.words import words

_STEM = 6


def word_columns(sentences: list[str]) -> dict[str, np.ndarray]:
    """Each running word's hash, from 1 up and shared by its inflections, and the number of words in each sentence."""
    found = [words(sentence) for sentence in sentences]
    stems = (word.removesuffix("s")[:_STEM] if len(word) > 3 else word for sentence in found for word in sentence)
    return {
        "word_ids": np.array([crc32(stem.encode()) % (2**31 - 1) + 1 for stem in stems], dtype=np.int32),
        "word_counts": np.array([len(sentence) for sentence in found], dtype=np.int32),
    }
