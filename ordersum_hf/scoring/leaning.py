"""Whether an English sentence can be understood alone. `model_cards/leaning.md` describes the model that judges it.

It reads the text and no checkpoint's vectors, so it serves every checkpoint, with a query or without.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from ..hub.shipped_weights import WEIGHTS
from ..measures.arithmetic import sigmoid

# What the phrases of an opening count for in a sentence of usual length, with half as much again for its first word;
# and the logit from which they point back.
_IN_AN_OPENING, _POINTS_BACK = np.array([0.5, 0.5, 0.5, 1], dtype=np.float32), 2.0


@cache
def _weights() -> dict[str, np.ndarray]:
    return {name: values.astype(np.float32) for name, values in WEIGHTS["leaning"].items()}


def phrase_weights(ids: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """(words, phrases): what each counts for. A sentence's opening counts in full, however long the sentence is."""
    weights = (ids > 0).astype(np.float32)
    weights[:, :-1] *= (2 / np.sqrt(counts + 2)).repeat(counts)[:, None]
    return weights


class Leaning(NamedTuple):
    odds: np.ndarray
    """Each sentence's probability that it cannot be understood alone."""
    points_back: np.ndarray
    """Whether its opening words say so ("He", "However"), so that what it needs is the sentence before it."""


def judge_leaning(inputs: Mapping[str, np.ndarray]) -> Leaning:
    """From `encoding.cues` and the counts of the sentences' words."""
    weights, ids, counts = _weights(), inputs["phrase_ids"], inputs["word_counts"]
    by_phrase, sentence = weights["phrases"].take(ids % len(weights["phrases"])), np.arange(len(counts)).repeat(counts)
    phrases = np.bincount(sentence, np.einsum("wp,wp->w", by_phrase, phrase_weights(ids, counts)), len(counts))
    odds = sigmoid(phrases + inputs["cue_features"] @ weights["cues"] + weights["bias"])
    opens = ids[:, -1] > 0
    is_first = np.diff(np.where(opens, sentence, -1), prepend=-1) != 0
    opening = np.bincount(sentence, by_phrase @ _IN_AN_OPENING * opens * (1 + is_first / 2), len(counts))
    return Leaning(odds, opening >= _POINTS_BACK)
