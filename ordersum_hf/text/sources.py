"""The accepted forms of input, read into one record."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from .layout import Span
from .sentences import check_size, sentence_spans

FORMS = 'a string, {"sentences": [...]} or {"documents": [...]}'


@dataclass(frozen=True)
class Source:
    sentences: list[str]
    spans: list[Span] | None
    """Where each sentence stands in the text. None for text that came already split."""
    paragraphs: list[int]
    """The number of each sentence's paragraph, list item or turn."""


def read_source(item: Any, language: str, split: str) -> Source:
    if isinstance(item, str):
        spans = sentence_spans(item, language, split)
        gaps = (item[before[1] : after[0]] for before, after in zip([(0, 0), *spans], spans, strict=False))
        paragraphs = list(accumulate(int("\n" in gap) for gap in gaps))
        return Source([item[start:end] for start, end in spans], spans, paragraphs)
    if not isinstance(item, Mapping):
        raise TypeError(f"Expected {FORMS}, but got {type(item).__name__}.")
    if "sentences" not in item:
        raise ValueError(f"Expected {FORMS}, but got a dictionary with the keys {list(item)}.")
    given = item["sentences"]
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise TypeError(f'"sentences" must be a list of strings, not {type(given).__name__}.')
    sentences = list(given)
    for number, sentence in enumerate(sentences):
        if not isinstance(sentence, str):
            raise TypeError(f'"sentences" must be a list of strings, but item {number} is {type(sentence).__name__}.')
    check_size(sum(map(len, sentences)))
    return Source(sentences, None, [0] * len(sentences))
