"""Notices text that a tokenizer has no vocabulary for."""

from typing import Any

import numpy as np

from ..text.notices import notice
from ..text.words import words
from .documents import EncodedDocument, marker_ids

_SAMPLED_SENTENCES = 200
# Spelling a word letter by letter, or byte by byte, takes about this many tokens a character or more.
_SPELLED_OUT = 0.8
# A Korean character is a syllable of several letters. A tokenizer that knows them takes up to about one token for each.
_SPELLED_OUT_KOREAN = 1.3
_LEAST_CHARACTERS = 40


def warn_if_unreadable(sentences: list[str], encoded: EncodedDocument, tokenizer: Any, config: Any) -> None:
    """Warn if most words became the unknown token or, in a script that English lacks, were only spelled out."""
    tokens = sum(encoded.token_counts)
    unknown = int(np.count_nonzero(encoded.input_ids == tokenizer.unk_token_id))
    if marker_ids(tokenizer, config)[1] == tokenizer.unk_token_id and config.text_layout == "markers":
        unknown -= len(encoded.token_counts)
    if unknown > tokens / 2 or _is_spelled_out(sentences, encoded.token_counts):
        notice(
            "This checkpoint's tokenizer cannot read most of the text, so the summary rests on little more than "
            "position. Use a model whose encoder knows this language, such as the shipped 'multilingual'."
        )


def _is_spelled_out(sentences: list[str], token_counts: list[int]) -> bool:
    step = max(1, len(token_counts) // _SAMPLED_SENTENCES)
    sample = list(zip(sentences[::step], token_counts[::step], strict=False))
    if all(sentence.isascii() for sentence, _ in sample):
        return False
    found = [word for sentence, _ in sample for word in words(sentence)]
    foreign = [word for word in found if not word.isascii()]
    letters = sum(map(len, found))
    if letters < _LEAST_CHARACTERS or 2 * sum(map(len, foreign)) < letters:
        return False
    tokens = sum(count for _, count in sample)
    # In Chinese and Japanese a token a character is normal; it takes bytes to go well above that.
    is_unspaced = letters < 1.5 * len(found)
    if is_unspaced:
        return tokens / letters > 1.7
    syllables = sum("가" <= character <= "힣" for word in foreign for character in word)
    return tokens > _SPELLED_OUT * (letters - syllables) + _SPELLED_OUT_KOREAN * syllables
