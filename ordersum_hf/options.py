"""The options of a summary, checked. Every option is honoured or refused."""

from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

from .configuration_ordersum import unknown_name
from .many.methods import check_method
from .summary.budget import Budget, TokenCounter
from .summary.order import ORDERS, Arrangement
from .text.languages import splitter_language
from .text.sentences import SPLIT_MODES

_CHOICES = {"order": ORDERS, "split": (None, *SPLIT_MODES)}
_COUNTS = {"num_sentences": 1, "max_words": 1, "max_length": 1, "min_length": 0, "batch_size": 1}
_LENGTHS = ("num_sentences", "ratio", "max_words", "max_length", "min_length")
# Options of the removed summarization pipeline: other names for ours, and values that extraction already meets.
_ALIASES = {"max_new_tokens": "max_length", "min_new_tokens": "min_length"}
_ALWAYS = {"do_sample": False, "return_text": True, "return_tensors": False}
# Nothing is decoded from tokens, so there are no spaces to clean up.
_WITHOUT_EFFECT = ("clean_up_tokenization_spaces",)
_TRUNCATION = {"longest_first": True, "only_first": True, "do_not_truncate": False}


@dataclass(frozen=True)
class Options:
    """None leaves a choice to the model's config."""

    num_sentences: int | None = None
    ratio: float | None = None
    max_words: int | None = None
    max_length: int | None = None
    min_length: int | None = None
    order: str = "model"
    ordering_method: str = "auto"
    orderer: Any = None
    block_trigrams: bool | None = None
    language: str | None = None
    split: str | None = None
    truncation: bool | None = None
    batch_size: int = 8
    return_source: bool = False

    def __post_init__(self) -> None:
        for name, least in _COUNTS.items():
            value = getattr(self, name)
            if value is not None and (isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least):
                raise ValueError(f"{name}={value!r} must be a whole number of at least {least}.")
        ratio: Any = self.ratio
        if ratio is not None and (isinstance(ratio, bool) or not isinstance(ratio, Real) or not 0 < float(ratio) <= 1):
            raise ValueError(f"ratio={ratio!r} must be above 0 and at most 1.")
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name}={getattr(self, name)!r} is not one of {tuple(filter(None, choices))}.")
        for name in ("block_trigrams", "truncation", "return_source"):
            if getattr(self, name) not in (None, True, False):
                raise ValueError(f"{name}={getattr(self, name)!r} must be True or False.")
        check_method(self.ordering_method)
        if self.language is not None:
            splitter_language(self.language)
        lengths = [name for name in _LENGTHS if getattr(self, name) is not None]
        if len(lengths) > 1 and lengths != ["max_length", "min_length"]:
            raise ValueError(f"{' and '.join(lengths)} each set the summary's length. Give only one.")
        if self.max_length is not None and (self.min_length or 0) > self.max_length:
            raise ValueError(f"min_length={self.min_length} is above max_length={self.max_length}.")

    def budget(self, tokenizer: Any) -> Budget:
        counts_tokens = self.max_length is not None or self.min_length is not None
        tokens = TokenCounter.of(tokenizer) if counts_tokens else None
        return Budget(**{name: getattr(self, name) for name in _LENGTHS}, tokens=tokens)

    @property
    def arrangement(self) -> Arrangement:
        return Arrangement(self.order, self.ordering_method, self.orderer)


def read_options(given: dict[str, Any]) -> dict[str, Any]:
    """Keyword arguments as `Options` fields. A length option clears the others, so a call overrides its pipeline."""
    known = [field.name for field in fields(Options)]
    options: dict[str, Any] = {}
    for name, value in given.items():
        if name in _WITHOUT_EFFECT:
            continue
        if name in _ALWAYS:
            if value not in (None, _ALWAYS[name]):
                raise ValueError(f"{name}={value!r} is not possible: the summary is sentences of the input, verbatim.")
            continue
        own = _ALIASES.get(name, name)
        if own not in known:
            raise ValueError(unknown_name("option", name, known))
        if value is None:
            continue
        if own in options:
            raise ValueError(f"{own} was given twice, once as its *_new_tokens form. Give only one.")
        options[own] = _TRUNCATION.get(value, value) if own == "truncation" and isinstance(value, str) else value
    if options.keys() & {"num_sentences", "ratio", "max_words"}:
        options = dict.fromkeys(_LENGTHS) | options
    elif options.keys() & {"max_length", "min_length"}:
        options = dict.fromkeys(_LENGTHS[:3]) | options
    Options(**options)
    return options
