"""A sentence's tokens, and which of them opens each of its words."""

from itertools import accumulate, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np

from ..text.words import canonical, words
from .prose import detokenize, with_capitals
from .remembered import can_remember, remembered_ids
from .tokenizer_file import plain_tokens

_TOKENIZER_BATCH = 512


class Tokens(NamedTuple):
    text: str
    """What the tokenizer read: the sentence, perhaps with other spacing, quotation marks and capitals."""
    ids: list[int]
    ends: list[int]
    """Where each token ends in `text`, if that was asked for."""


def tokenize(sentences: list[str], tokenizer: Any, as_prose: bool, with_ends: bool) -> list[Tokens]:
    """A literal "[SEP]" stays text, and line wrapping changes nothing."""
    if with_ends and not tokenizer.is_fast:
        raise ValueError(
            f"word_vectors=True needs a tokenizer that gives offsets, which {type(tokenizer).__name__} does not."
        )
    tokenized: list[Tokens] = []
    for start in range(0, len(sentences), _TOKENIZER_BATCH):
        texts = [canonical(sentence) for sentence in sentences[start : start + _TOKENIZER_BATCH]]
        if as_prose:
            texts = [f" {text}" for text in with_capitals([detokenize(text) for text in texts], tokenizer)]
        if not with_ends and can_remember(tokenizer):
            tokenized += map(Tokens, texts, remembered_ids(texts, tokenizer), repeat([]))
            continue
        ids, spans = plain_tokens(tokenizer, texts, with_ends)
        tokenized += map(Tokens, texts, ids, ([end for _, end in own] for own in spans))
    return tokenized


def first_tokens(sentence: str, tokens: Tokens) -> np.ndarray:
    """For each of `words(sentence)`, the number of the token that holds its first letter.

    Places are counted in letters and digits, which are all that the sentence and `tokens.text` surely share.

    >>> first_tokens("he did n't .", Tokens("He didn't.", [7, 8, 9, 4], [2, 7, 9, 10]))
    array([0, 1, 1, 2])
    """
    pieces = (tokens.text[start:end] for start, end in pairwise(accumulate(tokens.ends, max, initial=0)))
    starts = np.cumsum([0, *map(_letters, words(sentence))])[:-1]
    return np.cumsum([_letters(piece) for piece in pieces]).searchsorted(starts, side="right")


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text.casefold()))
