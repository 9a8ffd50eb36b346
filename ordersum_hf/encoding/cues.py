"""What a reader goes by and a mean of word vectors loses: a sentence's phrases, its marks and its ties to the title.

None of it names a word or belongs to one language.
"""

from collections.abc import Sequence
from functools import cache
from unicodedata import category, name

import numpy as np

from ..rules.outline import find_lead
from ..text.blocks import ELIGIBLE, Kind
from ..text.layout import SPEAKER
from ..text.words import canonical, words
from .running_words import RunningWords

NUM_CUES, NUM_PHRASES = 45, 4
_NAMES = ("cue_features", "phrase_ids", "heading_ids")
_OPENING_WORDS = 3
_SMALL, _CAPITAL, _LETTER, _DIGIT, _QUOTE, _BRACKET, _CODE, _AMOUNT, _STOP, _QUESTION, _COLON, _COMMA = range(1, 13)
_BY_NAME = {"FULL STOP": _STOP, "QUESTION": _QUESTION, "SEMICOLON": _COMMA, "COLON": _COLON, "COMMA": _COMMA}
_BY_NAME |= {"EXCLAMATION": _QUESTION, "QUOTATION": _QUOTE, "PARENTHESIS": _BRACKET, "PERCENT": _AMOUNT}
_BY_CATEGORY = {"Ll": _SMALL, "Lu": _CAPITAL, "Lo": _LETTER, "Nd": _DIGIT, "Sc": _AMOUNT, "Sm": _CODE, "Pc": _CODE}
_CLOSERS = "\"'”’»)*_ "


@cache
def _mark(character: str) -> int:
    """Its class, by Unicode's own name for it or its category. 0 for a space and the rest."""
    if (kind := category(character))[0] == "P" and (called := name(character, "")):
        return next((mark for part, mark in _BY_NAME.items() if part in called), _CODE * (character in "/\\_@{}"))
    return _BY_CATEGORY.get(kind, 0)


_ASCII_MARKS = np.array([_mark(chr(code)) for code in range(128)], dtype=np.uint8)


def _marks(sentences: Sequence[str]) -> np.ndarray:
    """(sentences, 20): how each opens and ends, and what its characters are."""
    texts = [canonical(sentence).rstrip(_CLOSERS) or " " for sentence in sentences]
    codes = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
    marks, others = _ASCII_MARKS.take(codes, mode="clip"), np.flatnonzero(codes > 127)
    marks[others] = list(map(_mark, map(chr, codes[others].tolist())))
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    ends, width = lengths.cumsum(), _COMMA + 1
    counts = np.bincount(np.arange(0, width * len(texts), width).repeat(lengths) + marks, minlength=width * len(texts))
    counts, first, last = counts.reshape(-1, width), marks[ends - lengths, None], marks[ends - 1, None]
    return np.column_stack(
        [
            last == (_COLON, _QUESTION, _STOP, _COMMA),
            first == (_SMALL, _CAPITAL, _QUOTE, _DIGIT, _BRACKET),
            np.minimum(counts[:, _QUOTE:], 3) / 2,
            np.minimum(8 * counts[:, _CAPITAL : _DIGIT + 1 : 2] / lengths[:, None], 2),
            np.log(np.minimum(lengths, 1000)) / 2 - 2,
        ]
    )


def _neighbours(kinds: Sequence[str], is_prose: np.ndarray, endings: np.ndarray) -> np.ndarray:
    """(sentences, 10): how much prose is above each, and what stands on either side."""
    above = is_prose.cumsum() - is_prose
    beside = np.zeros((len(kinds) + 2, 4))
    beside[1:-1] = np.column_stack([[kind == Kind.ITEM for kind in kinds], ~is_prose, endings])
    early = is_prose[:, None] * np.exp(above[:, None] / [-0.1, -2, -6])
    return np.column_stack([early, beside[:-2], beside[2:, :2], is_prose])


def _in_paragraph(paragraphs: Sequence[int]) -> np.ndarray:
    """(sentences, 5): whether each is its paragraph's first, last or only one, that paragraph's size, and how early."""
    opens = np.diff(paragraphs, prepend=-1, append=-1) != 0
    edges, own = np.flatnonzero(opens), opens[:-1].cumsum() - 1
    size, place = np.minimum(np.diff(edges), 20)[own], np.arange(len(own)) - edges[own]
    return np.column_stack([opens[:-1], opens[1:], size == 1, np.log(size) / 2, np.exp(-place / 2)])


def _ties(term: np.ndarray, sentence: np.ndarray, is_prose: np.ndarray, has_title: bool) -> tuple[np.ndarray, ...]:
    """(sentences, 8): the rare words that each shares with the title, the first sentence and its neighbours.

    Then, for each running word, whether it is new, was in the sentence before or further up, or is in the title.
    """
    count = len(is_prose)
    pairs, pair_of_word = np.unique(term * (count + 1) + sentence, return_inverse=True)
    term, sentence = np.divmod(pairs, count + 1)
    holders, opening = np.bincount(term), int(is_prose.argmax())
    weights = np.square(np.log((count + 1) / holders))[term]
    in_title, in_opening = (
        np.bincount(term[sentence == own], minlength=len(holders))[term] > 0 for own in (0, opening)
    )
    in_title &= has_title
    step, is_known = np.diff(pairs, prepend=-2), np.diff(term, prepend=-1) == 0
    follows = step == 1
    first_since_title = in_title & (np.roll(sentence, 1) == 0) & is_known

    def total(chosen: np.ndarray | bool) -> np.ndarray:
        return np.bincount(sentence, weights * chosen, count)

    own, titled = total(True) + 1e-6, total(in_title)
    shares = titled, total(in_opening & (sentence != opening)), total(follows), total(np.roll(follows, -1))
    named = [titled / own[0], total(first_since_title) / own[0], np.minimum(own, 400) / 400]
    ties = np.column_stack([*np.sqrt([*(share / own for share in shares), *named]) * 2, np.full(count, has_title)])
    return ties, np.where(in_title, 3, is_known.astype(np.int64) + follows)[pair_of_word]


def _phrases(ids: np.ndarray, place: np.ndarray, familiarity: np.ndarray) -> np.ndarray:
    """(words, NUM_PHRASES) hashes: each word, it and the one before, how familiar it is after that one, and its place.

    Only a sentence's first words have a place. `place` is negative in a speaker's name. 0 stands for nothing.
    """
    before = np.where(place > 0, np.roll(ids, 1), 0)
    phrases = np.column_stack([ids, 31 * before + 7 * ids + 1, 13 * before + familiarity + 2, 17 * ids + place + 3])
    phrases = phrases * 40503 % (2**31 - 1) + 1
    phrases[place >= _OPENING_WORDS, -1] = phrases[place < 0] = 0
    return phrases


def cue_inputs(
    sentences: Sequence[str], kinds: Sequence[str], paragraphs: Sequence[int], text: RunningWords
) -> dict[str, np.ndarray]:
    """(sentences, NUM_CUES), (words, NUM_PHRASES), and each sentence's heading, counted from 1."""
    count = len(sentences)
    if not count:
        empty = np.zeros((0, NUM_CUES), np.float32), np.zeros((0, NUM_PHRASES), np.int64), np.zeros(0, np.int64)
        return dict(zip(_NAMES, empty, strict=True))
    is_prose, is_heading = np.array([(kind in ELIGIBLE, kind == Kind.HEADING) for kind in kinds]).T
    names = (SPEAKER.match(own) if kind == Kind.TURN else None for own, kind in zip(sentences, kinds, strict=True))
    spoken_from = text.counts.cumsum() - text.counts + [len(words(own[0])) if own else 0 for own in names]
    sentence, marks = np.arange(count).repeat(text.counts), _marks(sentences)
    ties, familiarity = _ties(
        np.unique(text.hashes, return_inverse=True)[1][text.numbers], sentence, is_prose, bool(is_heading[0])
    )
    lead, in_lead = find_lead(sentences, kinds), np.zeros((count, 2))
    in_lead[list(lead.places), int(lead.is_abstract)] = 1
    features = np.column_stack(
        [marks, _neighbours(kinds, is_prose, marks[:, :2]), ties, in_lead, _in_paragraph(paragraphs)]
    )
    return {
        "cue_features": features.astype(np.float32),
        "phrase_ids": _phrases(
            text.hashes[text.numbers], np.arange(len(sentence)) - spoken_from[sentence], familiarity
        ),
        "heading_ids": np.maximum.accumulate(is_heading * np.arange(1, count + 1)),
    }
