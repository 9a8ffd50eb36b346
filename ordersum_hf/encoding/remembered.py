"""Tokenizes by remembering each stretch between spaces. Beside a table of word vectors, a tokenizer is slow."""

from itertools import chain
from typing import Any
from weakref import WeakKeyDictionary

_MOST_REMEMBERED = 100_000
_MEMORIES: WeakKeyDictionary[Any, dict[str, list[int]]] = WeakKeyDictionary()


def can_remember(tokenizer: Any) -> bool:
    """Whether a text's tokens are those of its stretches, end to end."""
    if type(tokenizer).__name__ != "BertTokenizer" or not tokenizer.is_fast:
        return False
    return all(token.special for token in tokenizer.added_tokens_decoder.values())


def remembered_ids(texts: list[str], tokenizer: Any) -> list[list[int]]:
    stretches = [text.split() for text in texts]
    known = _MEMORIES.setdefault(tokenizer, {})
    if new := list(set(chain.from_iterable(stretches)).difference(known)):
        settings = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        encoding = tokenizer(new, is_split_into_words=True, **settings).encodings[0]
        found: list[list[int]] = [[] for _ in new]
        for stretch, token in zip(encoding.word_ids, encoding.ids, strict=True):
            found[stretch].append(token)
        known.update(zip(new, found, strict=True))
    if len(known) > _MOST_REMEMBERED:
        _MEMORIES[tokenizer] = {}  # Not cleared, since another thread may be reading it.
    return [list(chain.from_iterable(map(known.__getitem__, own))) for own in stretches]
