"""A document's words, found once for the features and the word head."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count
from typing import NamedTuple
from zlib import crc32

import numpy as np

from ..text.words import words

_STEM = 6


class RunningWords(NamedTuple):
    distinct: list[str]
    numbers: np.ndarray
    """Each running word's place in `distinct`."""
    counts: np.ndarray
    """The number of words in each sentence."""
    hashes: np.ndarray
    """For each distinct word, a number from 1 up, which its inflections share."""

    @classmethod
    def of(cls, sentences: Sequence[str]) -> "RunningWords":
        found = list(map(words, sentences))
        place = defaultdict[str, int](count().__next__)
        numbers = np.fromiter(map(place.__getitem__, chain.from_iterable(found)), np.int64)
        stems = [(word.removesuffix("s")[:_STEM] if len(word) > 3 else word).encode() for word in place]
        hashes = np.fromiter(map(crc32, stems), np.int64, len(stems)) % (2**31 - 1) + 1
        return cls(list(place), numbers, np.fromiter(map(len, found), np.int64, len(found)), hashes)

    def columns(self) -> dict[str, np.ndarray]:
        """For the word head."""
        return {"word_ids": self.hashes.astype(np.int32)[self.numbers], "word_counts": self.counts.astype(np.int32)}
