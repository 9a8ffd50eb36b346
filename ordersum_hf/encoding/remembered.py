"""Tokenizes by remembering each stretch between spaces. Beside a table of word vectors, a tokenizer is slow."""

from itertools import chain, filterfalse
from typing import Any
from weakref import WeakKeyDictionary

from .tokenizer_file import plain_tokens

_MOST_REMEMBERED = 150_000
_COMMON_MARKS = ".,\"'-:()"
_MEMORIES: WeakKeyDictionary[Any, dict[str, tuple[int, ...]]] = WeakKeyDictionary()


def can_remember(tokenizer: Any) -> bool:
    """Whether capitals do not count, and a text's tokens are those of its stretches, end to end."""
    backend: Any = getattr(tokenizer, "backend_tokenizer", None)
    parts = [type(getattr(backend, name, None)).__name__ for name in ("normalizer", "pre_tokenizer", "model")]
    return (
        parts == ["BertNormalizer", "BertPreTokenizer", "WordPiece"]
        and backend.normalizer.lowercase
        and backend.token_to_id(".") is not None
        and all(token.special for token in backend.get_added_tokens_decoder().values())
    )


def remembered_ids(texts: list[str], tokenizer: Any) -> list[list[int]]:
    """`texts` hold no line breaks."""
    known = _MEMORIES.setdefault(tokenizer, {".": (tokenizer.backend_tokenizer.token_to_id("."),)})
    # The tokenizer would do the same, and this way most stretches are words of its vocabulary.
    joined = "\n".join(text.lower() if text.isascii() else text for text in texts)
    for mark in _COMMON_MARKS:
        joined = joined.replace(mark, f" {mark} ")
    stretches = list(map(str.split, joined.split("\n")))
    if new := list(set(filterfalse(known.__contains__, chain.from_iterable(stretches)))):
        # None of them has a full stop, so that can part them in one call.
        ((ids,), _), (stop,), start = plain_tokens(tokenizer, [".".join([*new, ""])]), known["."], 0
        for stretch in new:
            end = ids.index(stop, start)
            known[stretch], start = tuple(ids[start:end]), end + 1
    if len(known) > _MOST_REMEMBERED:
        _MEMORIES.pop(tokenizer, None)  # Not cleared, since another thread may be reading it.
    return [list(chain.from_iterable(map(known.__getitem__, own))) for own in stretches]
