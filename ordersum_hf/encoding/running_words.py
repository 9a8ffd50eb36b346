"""A document's words, found once for the features and the word head."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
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

    @classmethod
    def of(cls, sentences: Sequence[str]) -> "RunningWords":
        found = list(map(words, sentences))
        running = list(chain.from_iterable(found))
        distinct = list(dict.fromkeys(running))
        place = dict(zip(distinct, range(len(distinct)), strict=True))
        numbers = np.fromiter(map(place.__getitem__, running), np.int64, len(running))
        return cls(distinct, numbers, np.fromiter(map(len, found), np.int64, len(found)))

    def columns(self) -> dict[str, np.ndarray]:
        """For the word head: each running word's hash, which no tokenizer changes, and `counts`."""
        hashes = np.fromiter(map(_hash, self.distinct), np.int32, len(self.distinct))
        return {"word_ids": hashes[self.numbers], "word_counts": self.counts.astype(np.int32)}


@lru_cache(maxsize=2**16)
def _hash(word: str) -> int:
    """From 1 up, and shared by a word's inflections."""
    stem = word.removesuffix("s")[:_STEM] if len(word) > 3 else word
    return crc32(stem.encode()) % (2**31 - 1) + 1
