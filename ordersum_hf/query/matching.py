"""How far each sentence, and the text around it, has a query's words."""

import re
from itertools import chain, pairwise

import numpy as np

from ..text.blocks import Kind
from ..text.terms import Sparse, sparse_array
from ..text.words import words
from .passages import Passages

# The weight of each feature in a sentence's logit, as `python -m model_cards.query_rows --fit` prints them.
WORD_WEIGHTS = {
    "bias": -4.32,
    "stems": 2.73,
    "stems, against the best": 0.57,
    "letters": -0.22,
    "letters, against the best": 1.54,
    "pairs": 2.17,
    "near": 0.16,
    "near, against the best": 0.59,
    "far": -3.32,
    "far, against the best": 2.33,
    "before": 0.32,
    "after": -0.39,
    "title": 1.07,
    "named by a match": 1.92,
    "names a match": 0.2,
    "opens": 0.46,
    "heading": -5.77,
    "length": -0.46,
    "sentences": -0.49,
}
NUM_MATCHES = len(WORD_WEIGHTS)

# A text of a few sentences cannot show that these are common.
_ASKING = frozenset(
    """a about an and any are as at be been by can could did do does for from had has have how i in is it its many much
    of on or s should that the their there this to was were what when where which who whom whose why will with
    would""".split()
)
_ASKING_WEIGHT = 0.1
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|e|s)$")
_STEM = 6
# BM25's usual constants.
_K1, _B = 1.2, 0.75
# In sentences, to either side.
_NEAR, _FAR = 2, 12
_OPENING_WORDS, _BEST = 4, 6


def telling_words(query: str) -> list[str]:
    return [word for word in words(query) if word not in _ASKING]


def _stem(word: str) -> str:
    return _ENDING.sub("", word)[:_STEM]


def _letter_runs(word: str) -> list[str]:
    """These find a word's other forms in any language, and within a compound."""
    padded, size = f" {word} ", 4 if len(word) > 4 else 3
    return [padded[start : start + size] for start in range(len(padded) - size + 1)]


def _rarity(counts: Sparse) -> np.ndarray:
    holders = np.bincount(counts.indices, minlength=counts.shape[1])
    return np.log1p((counts.shape[0] - holders + 0.5) / (np.maximum(holders, 1) + 0.5))


def _counts(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> Sparse:
    return sparse_array((np.ones(len(rows)), (rows, columns)), shape=shape)


class _Text:
    def __init__(self, passages: Passages) -> None:
        found = list(map(words, passages.sentences))
        self.passage, self.count = passages.passage, len(found)
        self.is_heading = np.array([kind == Kind.HEADING for kind in passages.kinds])
        self.lengths = np.fromiter(map(len, found), np.int64, self.count)
        self.sentence = np.arange(self.count).repeat(self.lengths)
        self.distinct: dict[str, int] = {}
        running = (self.distinct.setdefault(word, len(self.distinct)) for word in chain.from_iterable(found))
        self.word = np.fromiter(running, np.int64, len(self.sentence))
        self.stems: dict[str, int] = {}
        stems = [self.stems.setdefault(_stem(word), len(self.stems)) for word in self.distinct]
        self.stem = np.array(stems, dtype=np.int64)[self.word]

    def numbers(self, asked: list[str]) -> list[int]:
        """Of the words' stems. Those that the text lacks are numbered after its own."""
        return [self.stems.setdefault(_stem(word), len(self.stems)) for word in asked]

    def holding(self, terms: dict[int, float], running: np.ndarray) -> Sparse:
        """(sentences, terms): how often each has each. `running` is the term at each running word."""
        keys = np.array(sorted(terms), dtype=np.int64)
        at = np.flatnonzero(np.isin(running, keys))
        return _counts(self.sentence[at], keys.searchsorted(running[at]), (self.count, len(keys)))

    def holding_runs(self, runs: list[str]) -> Sparse:
        padded = [f" {word} " for word in self.distinct]
        pairs = [(word, number) for number, run in enumerate(runs) for word, text in enumerate(padded) if run in text]
        rows, columns = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
        within = _counts(rows, columns, (len(padded), len(runs)))
        return _counts(self.sentence, self.word, (self.count, len(padded))) @ within

    def bm25(self, counts: Sparse, weights: np.ndarray) -> np.ndarray:
        """1 for a sentence of usual length that has every term once."""
        damping = _K1 * (1 - _B + _B * self.lengths / max(self.lengths.mean(), 1)).repeat(np.diff(counts.indptr))
        saturated = counts.copy()
        saturated.data = counts.data * (_K1 + 1) / (counts.data + damping)
        return saturated @ weights

    def around(self, reach: int) -> Sparse:
        """(sentences, sentences): those of its passage that are within reach."""
        one = np.arange(self.count).repeat(2 * reach + 1)
        other = one + np.tile(np.arange(-reach, reach + 1), self.count)
        is_in = (other >= 0) & (other < self.count) & (self.passage[one] == self.passage.take(other, mode="clip"))
        return _counts(one[is_in], other[is_in], (self.count, self.count))

    def titles(self) -> Sparse:
        """(passages, stems): each one's heading or else its first words, by rarity. A row adds up to 1."""
        shape, passage = (self.passage[-1] + 1, len(self.stems)), self.passage[self.sentence]
        in_heading = self.is_heading[self.sentence]
        is_early = np.arange(len(passage)) - passage.searchsorted(passage) < _OPENING_WORDS
        at = np.where(np.isin(passage, passage[in_heading]), in_heading, is_early)
        rarity = _rarity(_counts(passage, self.stem, shape))
        titles = _counts(passage[at], self.stem[at], shape).sign() * rarity
        return (titles * (1 / np.maximum(titles.sum(1), 1e-9))[:, None]).tocsr()


def _shares(counts: Sparse, importance: list[float]) -> np.ndarray:
    weights = _rarity(counts) * importance
    return weights / max(weights.sum(), 1e-9)


def _against_best(values: np.ndarray) -> np.ndarray:
    return values / (values.max() + 0.05)


def _links(text: _Text, asked: list[int], match: np.ndarray) -> dict[str, np.ndarray]:
    """A question can lead through one passage to another, which it does not name and the first does."""
    titles = text.titles()
    has = _counts(text.sentence, text.stem, (text.count, len(text.stems))).sign()
    is_asked = np.isin(np.arange(len(text.stems)), asked)
    title = (titles @ is_asked) ** 2
    strength = _against_best(match + title[text.passage] / 2)
    best = np.argsort(-strength, kind="stable")[:_BEST]
    unasked = titles * ~is_asked
    onward = (has[best] @ titles.T).toarray() ** 2 * ((has[best] @ unasked.T).toarray() > 0) * strength[best, None]
    onward[np.arange(len(best)), text.passage[best]] = 0
    named = onward.max(0)
    ends = np.argsort(-np.maximum(named, title), kind="stable")[:_BEST]
    back = (has @ titles[ends].T).toarray() ** 2 * np.maximum(named, title)[ends] * (text.passage[:, None] != ends)
    return {
        "title": title[text.passage],
        "named by a match": named[text.passage],
        "names a match": back.max(1) * strength,
    }


def match_features(query: str, passages: Passages) -> np.ndarray:
    """(sentences, NUM_MATCHES), in the order of `WORD_WEIGHTS`. Without a query, all are 0."""
    if not query or not passages.sentences:
        return np.zeros((len(passages.sentences), NUM_MATCHES), dtype=np.float32)
    text, asked = _Text(passages), words(query)
    numbers, width = text.numbers(asked), len(text.stems) + len(asked)
    importance = [_ASKING_WEIGHT if word in _ASKING else 1.0 for word in asked]

    stems = dict(sorted(zip(numbers, importance, strict=True)))
    counts = text.holding(stems, text.stem)
    weights = _shares(counts, list(stems.values()))
    runs = {
        run: weight / len(word) for word, weight in zip(asked, importance, strict=True) for run in _letter_runs(word)
    }
    run_counts = text.holding_runs(list(runs))
    run_weights = _shares(run_counts, list(runs.values()))
    pairs = dict.fromkeys((one * width + other for one, other in pairwise(numbers)), 1.0)
    in_one = text.sentence == np.append(text.sentence[1:], -1)
    pair_counts = text.holding(pairs, np.where(in_one, text.stem * width + np.roll(text.stem, -1), -1))

    found = {
        "stems": text.bm25(counts, weights),
        "letters": text.bm25(run_counts, run_weights),
        "near": (
            (text.around(_NEAR) @ counts).sign() @ weights + (text.around(_NEAR) @ run_counts).sign() @ run_weights
        )
        / 2,
    }
    wide = text.around(_FAR) @ counts
    wide.data /= wide.data + 1
    found["far"] = wide @ weights
    found |= {f"{name}, against the best": _against_best(values) for name, values in found.items()}
    own, goes_on = found["stems, against the best"], np.diff(text.passage) == 0
    is_body = ~text.is_heading
    found |= _links(text, numbers, found["stems"]) | {
        "bias": np.ones(text.count),
        "pairs": pair_counts.sign() @ _shares(pair_counts, list(pairs.values())),
        "before": np.append(0, own[:-1] * goes_on * is_body[:-1]),
        "after": np.append(own[1:] * goes_on, 0),
        "opens": is_body & np.append(True, ~goes_on | ~is_body[:-1]),
        "heading": text.is_heading,
        "length": np.log1p(np.minimum(text.lengths, 60)) / 4,
        "sentences": np.full(text.count, np.log(min(text.count, 200)) / 5),
    }
    return np.stack([found[name] for name in WORD_WEIGHTS], axis=1).astype(np.float32)


def word_logits(features: np.ndarray) -> np.ndarray:
    """Each sentence's relevance, by its words alone."""
    return features @ np.array(list(WORD_WEIGHTS.values()), dtype=np.float32)
