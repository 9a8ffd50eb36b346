"""How near each sentence comes to a query's meaning, by a table of word vectors and a small learned network.

The network sees only cosines, never a vector, so it serves any table. `model_cards/matcher.md` describes it.
"""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from ..hub.shipped_weights import WEIGHTS
from ..measures.arithmetic import unit_vector
from ..query.index import Index
from ..query.matching import importances, letter_runs, telling_words
from ..text.blocks import LISTED, Kind
from ..text.words import words

BUCKETS = 4096
_MOST_TERMS, _NEAR, _OPENING, _SAMPLE = 24, 3, 3, 2000
_KINDS = (*LISTED, Kind.TURN)
# What kind of answer a sentence could hold. The network learns which questions ask for which.
_SHAPES = tuple(
    map(re.compile, (r"\d", r"\b(?:1[5-9]|20)\d\d\b", r"[$€£%]", r"[a-z,] [A-Z]", r"\?\W*$", r":\W*$", r"://|@|`"))
)


class Table:
    """A checkpoint's own word vectors: `tiny`'s encoder, or any other's input embeddings."""

    def __init__(
        self,
        size: int,
        look_up: Callable[[np.ndarray], np.ndarray],
        tokens_of: Callable[[list[str]], list[list[int]]],
        unknown: int | None,
    ) -> None:
        self.size, self._look_up, self._tokens_of, self._unknown = size, look_up, tokens_of, unknown
        self.centre = look_up(np.arange(0, size, size // _SAMPLE + 1)).mean(0)

    def rows(self, found: list[str]) -> np.ndarray:
        """A word that the table would have to spell has the row -1, and matches only by its letters."""
        tokens = self._tokens_of([f" {word}" for word in found]) if found else []
        return np.array([own[0] if len(own) == 1 and own[0] != self._unknown else -1 for own in tokens], np.int64)

    def of(self, rows: np.ndarray) -> np.ndarray:
        return unit_vector(self._look_up(rows.clip(0)) - self.centre) * (rows >= 0)[:, None]


class Inputs(NamedTuple):
    pairs: np.ndarray
    """(terms, sentences, features): how the sentence and its surroundings match the term."""
    terms: np.ndarray
    """(terms, features)."""
    term_ids: np.ndarray
    sentences: np.ndarray
    """(sentences, features)."""
    asking_ids: np.ndarray
    """The query's words, and its opening phrases."""


class _Meanings:
    """What a text's side of the match needs, whatever the query."""

    def __init__(self, text: Index, table: Table) -> None:
        passages, at = text.passages, np.arange(text.count)
        self.words = table.of(table.rows(list(text.distinct)))
        holders = np.bincount(text.words_in.indices, minlength=len(text.distinct))
        weights = np.log((text.count + 1) / (holders + 0.5)) * importances(text.distinct)
        self.sentences = unit_vector(text.words_in.sign() @ (self.words * weights[:, None])).astype(np.float32)
        kinds = np.array(passages.kinds)
        self.heading = _latest(text.is_heading, at)
        # What a sentence is read under: a table's first row, the line before a list, or its paragraph's first.
        is_listed, goes_on = np.isin(kinds, LISTED), np.append(False, kinds[1:] == kinds[:-1])
        opener = _latest(np.where(is_listed, ~goes_on, passages.opens_paragraph), at)
        self.leader = np.maximum(opener - (is_listed & (kinds != Kind.TABLE)), 0)
        shapes = [[bool(shape.search(sentence)) for sentence in passages.sentences] for shape in _SHAPES]
        self.shapes = np.array([*shapes, *(kinds == kind for kind in _KINDS), passages.opens_paragraph], np.float32).T


def _latest(is_marked: np.ndarray, at: np.ndarray) -> np.ndarray:
    return np.maximum.accumulate(np.where(is_marked, at, 0))


def _ids(phrases: list[str]) -> np.ndarray:
    return np.array([crc32(phrase.encode()) % BUCKETS for phrase in phrases], dtype=np.int64)


def _best_word(by_word: np.ndarray, text: Index) -> np.ndarray:
    """From (..., distinct words) to (..., sentences)."""
    starts, best = text.words_in.indptr, np.zeros((*by_word.shape[:-1], text.count), dtype=np.float32)
    if (has_words := np.diff(starts) > 0).any():
        best[..., has_words] = np.maximum.reduceat(by_word.take(text.words_in.indices, -1), starts[:-1][has_words], -1)
    return best


def _shifted(values: np.ndarray, step: int, text: Index) -> np.ndarray:
    """Those of the sentence so many further on, if it is in the same passage."""
    other = (np.arange(text.count) + step).clip(0, text.count - 1)
    return values[..., other] * ((text.passage[other] == text.passage) & (other - step == np.arange(text.count)))


def meaning_inputs(query: str, text: Index, table: Table, matches: np.ndarray) -> Inputs:
    """`matches` are the query's `match_features`."""
    if (key := table.centre.tobytes()) not in text.memo:  # The centre tells one table from another.
        text.memo[key] = _Meanings(text, table)
    known, asked = text.memo[key], words(query)
    terms = list(dict.fromkeys(telling_words(query) or asked))[:_MOST_TERMS]
    vectors, runs = table.of(places := table.rows(terms)), list(map(letter_runs, terms))
    same = np.array(text.numbers(terms))[:, None] == text.stem_of
    owners = np.arange(len(terms))[:, None] == np.arange(len(terms)).repeat(list(map(len, runs)))
    letters = (owners / owners.sum(1, keepdims=True)) @ text.with_runs([run for own in runs for run in own]).T
    cosines = vectors @ known.words.T
    by_word = np.stack([same, letters, cosines * ~same], dtype=np.float32)
    exact, spelled, near = own = _best_word(by_word, text)
    soft = own.max(0) ** 2
    around = [_shifted(soft, step, text) for step in range(-_NEAR, _NEAR + 1) if step]
    in_passage = np.maximum.reduceat(soft, np.flatnonzero(np.diff(text.passage, prepend=-1)), 1)[:, text.passage]
    pairs = [exact, spelled, near, soft, around[_NEAR - 1], around[_NEAR], np.max(around, 0), in_passage]
    pairs += [soft[:, known.heading] * text.is_heading[known.heading], soft[:, known.leader]]
    pairs += [vectors @ known.sentences.T, soft - soft.max(1, keepdims=True), soft - soft.mean(1, keepdims=True)]

    rarity = np.log((text.count + 1) / (exact.sum(1) + 0.5)) / np.log(2 * text.count + 2)
    commonness = np.where(places < 0, 0, 1 - np.log1p(places.clip(0)) / np.log(table.size))
    about_terms = [rarity, exact.max(1), near.max(1), soft.mean(1), places < 0, 4 * commonness]
    about_terms += [np.array([term.isdigit() for term in terms]), np.array([term not in query for term in terms])]

    whole = known.sentences @ unit_vector(rarity.astype(np.float32) @ vectors)
    beside = [_shifted(whole, -1, text), _shifted(whole, 1, text), whole[known.heading], whole - whole.max()]
    about = [matches, known.shapes, np.array([whole, *beside]).T]
    about.append(np.full((text.count, 1), np.log(len(terms)) / 2))
    openings = [" ".join(["", *asked[:count]]) for count in range(1, _OPENING)]
    return Inputs(
        np.stack(pairs, -1, dtype=np.float32),
        np.stack(about_terms, -1, dtype=np.float32),
        _ids(terms),
        np.concatenate(about, 1, dtype=np.float32),
        _ids([*openings, *asked[:_MOST_TERMS]]),
    )


def _shares(logits: Any) -> Any:
    raised = np.e ** (logits - logits.max())
    return raised / raised.sum()


def network(weights: Mapping[str, Any], inputs: Any) -> Any:
    """Each sentence's logit. It is trained as it stands, so it uses only what arrays and tensors both have."""

    def layer(name: str, values: Any) -> Any:
        return values @ weights[name][:-1] + weights[name][-1]

    term = layer("term", inputs.terms).clip(0)
    importance = _shares(layer("importance", term)[:, 0] + weights["term_words"][inputs.term_ids])
    pairs = (layer("pair", inputs.pairs) + layer("term_in_pair", term)[:, None]).clip(0)
    matched = (importance @ pairs.reshape(len(pairs), -1)).reshape(pairs.shape[1:])
    wanted = weights["asking_words"][inputs.asking_ids].sum(0) * layer("offered", inputs.sentences)
    hidden = (layer("matched", matched) + layer("sentence", inputs.sentences) + layer("wanted", wanted)).clip(0)
    alone = (layer("alone", hidden) + layer("direct", inputs.sentences))[:, 0]
    # A middling match is likelier to be the answer where there is no better one.
    share = _shares(alone)
    rivals = layer("best", share @ hidden) + layer("share", (share[:, None] + 1e-6) ** 0.5)
    return alone + layer("among", (layer("own", hidden) + rivals).clip(0))[:, 0]


@cache
def _weights() -> dict[str, np.ndarray]:
    return {name: values.astype(np.float32) for name, values in WEIGHTS["matcher"].items()}


def meaning_logits(query: str, text: Index, table: Table, matches: np.ndarray) -> np.ndarray:
    if not text.count:
        return np.zeros(0, np.float32)
    return network(_weights(), meaning_inputs(query, text, table, matches))
