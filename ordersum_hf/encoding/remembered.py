"""Tokenizes by remembering each stretch between spaces. Beside a table of word vectors, a tokenizer is slow."""

import re
from itertools import chain, filterfalse
from typing import Any
from weakref import WeakKeyDictionary

_MOST_REMEMBERED = 150_000
_COMMON_MARKS = ".,\"'-:()"
_PLAIN_WORD = re.compile("[a-z0-9]{1,99}")
_MEMORIES: WeakKeyDictionary[Any, dict[str, tuple[int, ...]]] = WeakKeyDictionary()


def can_remember(tokenizer: Any) -> bool:
    """Whether capitals do not count, and a text's tokens are those of its stretches, end to end."""
    if type(tokenizer).__name__ != "BertTokenizer" or not tokenizer.is_fast or not tokenizer.do_lower_case:
        return False
    return all(token.special for token in tokenizer.added_tokens_decoder.values())


def remembered_ids(texts: list[str], tokenizer: Any) -> list[list[int]]:
    """`texts` hold no line breaks."""
    if (known := _MEMORIES.get(tokenizer)) is None:
        entries = tokenizer.get_vocab().items()
        known = _MEMORIES[tokenizer] = {word: (number,) for word, number in entries if _PLAIN_WORD.fullmatch(word)}
    # The tokenizer would do the same, and this way most stretches are words of its vocabulary.
    joined = "\n".join(text.lower() if text.isascii() else text for text in texts)
    for mark in _COMMON_MARKS:
        joined = joined.replace(mark, f" {mark} ")
    stretches = list(map(str.split, joined.split("\n")))
    if new := list(set(filterfalse(known.__contains__, chain.from_iterable(stretches)))):
        settings = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        encoding = tokenizer(new, is_split_into_words=True, **settings).encodings[0]
        found: list[list[int]] = [[] for _ in new]
        for stretch, token in zip(encoding.word_ids, encoding.ids, strict=True):
            found[stretch].append(token)
        known.update(zip(new, map(tuple, found), strict=True))
    if len(known) > _MOST_REMEMBERED:
        _MEMORIES.pop(tokenizer, None)  # Not cleared, since another thread may be reading it.
    return [list(chain.from_iterable(map(known.__getitem__, own))) for own in stretches]
