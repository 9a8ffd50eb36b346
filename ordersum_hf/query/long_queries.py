"""What a query asks, where it comes with more context than a model can read."""

import re
import warnings
from bisect import bisect_right
from collections.abc import Callable

from ..text.languages import language_of
from ..text.sentences import split_sentences
from .matching import telling_words

_ASKS = re.compile(r"[?？؟]\W*$")
# With fewer telling words, as in "When will it reopen?", a question needs its neighbours. Others are drowned by them.
_ENOUGH = 2


def gist(query: str, count_tokens: Callable[[str], int], room: int) -> str:
    """Its questions, or else its last and first sentences; with their neighbours if those say too little."""
    with warnings.catch_warnings(action="ignore"):  # Those are about documents.
        sentences = split_sentences(query, language_of([query]))
    last = len(sentences) - 1
    asking = [index for index in range(last, -1, -1) if _ASKS.search(sentences[index][-8:])] or [last, 0]
    near = [index for step in range(1, 6) for index in (asking[0] - step, asking[0] + step) if 0 <= index <= last]
    kept, used, telling = [], 0, 0
    for index in dict.fromkeys(asking + near):
        size = count_tokens(sentences[index])
        if used + size > room or (telling >= _ENOUGH and index not in asking):
            break
        kept.append(index)
        used, telling = used + size, telling + len(telling_words(sentences[index]))
    if kept:
        return " ".join(sentences[index] for index in sorted(kept))
    whole = sentences[asking[0]]
    return whole[-(bisect_right(range(1, len(whole)), room, key=lambda size: count_tokens(whole[-size:])) or 1) :]
