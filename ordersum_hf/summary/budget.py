"""How long a summary may be."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import floor, inf
from typing import Any, NamedTuple

from ..text.words import count_words, without_surrogates


class TokenCounter(NamedTuple):
    """A sentence's tokens at least and at most (a leading space can change them), and the special tokens of a text."""

    span: Callable[[str], tuple[int, int]]
    special: int

    @classmethod
    def of(cls, tokenizer: Any) -> "TokenCounter":
        @cache
        def span(sentence: str) -> tuple[int, int]:
            forms = [without_surrogates(form) for form in (sentence, " " + sentence)]
            ids = tokenizer(forms, add_special_tokens=False, split_special_tokens=True, verbose=False)["input_ids"]
            return min(map(len, ids)), max(map(len, ids))

        return cls(span, tokenizer.num_special_tokens_to_add())


@dataclass(frozen=True)
class Budget:
    """A count, a ratio or a number of words; or else the model's usual length, within any limits on tokens."""

    num_sentences: int | None = None
    ratio: float | None = None
    max_words: int | None = None
    max_length: int | None = None
    min_length: int | None = None
    tokens: TokenCounter | None = None
    """Needed by the last two."""

    def count(self, available: int) -> int | None:
        """The number of sentences that was promised, if one was."""
        if self.ratio is not None:
            return min(available, max(1, floor(self.ratio * available + 0.5)))
        return None if self.num_sentences is None else min(available, self.num_sentences)

    @property
    def room(self) -> float:
        """What the sentences may cost together."""
        if self.tokens is not None and self.max_length is not None:
            return self.max_length - self.tokens.special
        return self.max_words or inf

    def cost(self, sentence: str) -> int:
        """In words, or in tokens at most."""
        return count_words(sentence) if self.tokens is None else self.tokens.span(sentence)[1]

    def credit(self, sentence: str) -> int:
        """What a sentence surely adds toward `min_length`."""
        return 0 if self.tokens is None else self.tokens.span(sentence)[0]

    @property
    def limit(self) -> str:
        """The option that sets `room`, for messages."""
        return f"max_words={self.max_words}" if self.max_words else f"max_length={self.max_length}"
