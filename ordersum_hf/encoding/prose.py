"""Gives tokenized, lower-case corpora the look of ordinary prose, which is all that a frozen encoder has read."""

from math import prod
from typing import Any

import regex

from .tokenizer_file import plain_tokens

_SPACE_BEFORE = regex.compile(r" (?=[.,;:!?%)](?:[ ']|$)|(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b|''|[’”](?: |$))")
_SPACE_AFTER = regex.compile(r"(?<=(?:^| )(?:[($£‘“]|``?)) ")
_QUOTED = regex.compile(r"(?<=^| )' (.+?) '(?=[ .,;:!?)]|$)")
_WORD = regex.compile(r"(?<![\w'’])\p{Ll}+")
_FIRST_LETTER = regex.compile(r"^\W*\p{Ll}")


def detokenize(sentence: str) -> str:
    """Close the gaps that a word tokenizer leaves around punctuation.

    >>> detokenize("`` it was n't $ 5 ( or ' free ' ) , '' he said .")
    '"it wasn\\'t $5 (or \\'free\\')," he said.'
    """
    sentence = _SPACE_AFTER.sub("", _SPACE_BEFORE.sub("", _QUOTED.sub(r"'\1'", sentence)))
    return sentence.replace("``", '"').replace("''", '"')


def with_capitals(sentences: list[str], tokenizer: Any) -> list[str]:
    """Guess the capitals of sentences that have none.

    A word takes the form that the tokenizer spells in the fewest tokens, and then in the commonest: vocabularies
    number their tokens by frequency.
    """
    found = sorted({word for sentence in sentences if sentence.islower() for word in _WORD.findall(sentence)})
    forms = [form for word in found for form in (word, word.capitalize(), word.upper())]
    if not forms:
        return sentences
    ids = plain_tokens(tokenizer, [f" {form}" for form in forms])[0]
    cost = {form: (len(tokens), prod(tokens)) for form, tokens in zip(forms, ids, strict=True)}
    usual = {word: min(word, word.capitalize(), word.upper(), key=cost.__getitem__) for word in found}

    def restore(sentence: str) -> str:
        sentence = _WORD.sub(lambda word: usual[word.group()], sentence)
        return _FIRST_LETTER.sub(lambda start: start.group().upper(), sentence)

    return [restore(sentence) if sentence.islower() else sentence for sentence in sentences]
