"""The settings of an OrderSum model, and the paper's presets."""

import difflib
import warnings
from dataclasses import fields
from math import comb, inf
from typing import Any, ClassVar

from transformers import CONFIG_MAPPING, AutoConfig, PreTrainedConfig

FORMAT_VERSION = 2

PRESETS: dict[str, dict[str, Any]] = {
    "cnn_dailymail": {"num_key_sentences": 5, "summary_sizes": [2, 3]},
    "xsum": {"num_key_sentences": 5, "summary_sizes": [1, 2]},
    "wikihow": {"num_key_sentences": 5, "summary_sizes": [3, 4, 5], "sampling_factor": 2},
    "pubmed": {"num_key_sentences": 8, "summary_sizes": [6, 7], "sampling_factor": 2, "block_trigrams": False},
    "auto": {"summary_sizes": None, "sampling_factor": 4},
}
# What `from_encoder` starts from unless it is given one of the paper's presets. These learn from a few thousand rows.
FOR_FEW_ROWS: dict[str, Any] = {
    "pooling": "mean",
    "encoder_dropout": False,
    "loss_weights": {"ranking": "auto"},
    "extractor_weight": 0.75,
}
FOR_A_QUERY: dict[str, Any] = {"pooling": "mean", "text_layout": "prose", "reranker": "none", "demote": True}
PRESET_OPTIONS = ("num_key_sentences", "summary_sizes", "sampling_factor", "block_trigrams")
MAX_KEY_SENTENCES = 62  # The search holds a set of key sentences in one 64-bit integer.
_MAX_COMBINATIONS = 100_000

_CHOICES = {
    "reranker": ("ordersum", "colo", "none"),
    "slot_order": ("source", "score"),
    "ranking_reduction": ("gap_mean", "sum"),
    "pooling": ("marker", "mean"),
    "long_documents": ("windows", "truncate", "truncate_if_asked"),
    "text_layout": ("markers", "prose"),
    "split": ("sentences", "lines"),
}
_MINIMUMS = {
    "num_key_sentences": 1,
    "sampling_factor": 1,
    "max_anchors": 1,
    "precedence_sentences": 2,
    "window_size": 8,
    "sentence_layers": 0,
    "sentence_hidden_size": 4,
}
_FRACTIONS = ("soft_labels", "head_dropout", "margin", "coverage_weight", "extractor_weight")
_ADDED_SWITCHES: list[str] = []
# Not options: they say what a checkpoint is, and where its encoder came from.
_RECORDS = ("format_version", "encoder_name", "encoder_revision", "encoder_subfolder", "encoder_fingerprint")
# Begins the names of the files that a checkpoint's code is copied to, so that none can be a user's own.
CODE_PREFIX = "ordersum_hf__"
# What transformers itself passes to a configuration or writes in its file.
_LIBRARY_KEYS = {
    *("model_type", "name_or_path", "attn_implementation", "experts_implementation", "output_attentions"),
    *("torch_dtype", "num_labels", "auto_map", "custom_pipelines", "quantization_config", "use_cache"),
    *("pad_token_id", "bos_token_id", "eos_token_id", "tokenizer_class", "transformers_weights"),
    *("tie_word_embeddings", "distributed_config", "fusion_config"),
}


def check_format_version(version: int, what: str) -> None:
    if version > FORMAT_VERSION:
        raise ValueError(
            f"This {what} has format version {version}, and this release of ordersum-hf reads up to "
            f"{FORMAT_VERSION}. Upgrade the package."
        )


def unknown_name(kind: str, name: str, known: list[str]) -> str:
    close = difflib.get_close_matches(name, known, n=1)
    hint = f"Did you mean {close[0]!r}?" if close else f"The choices are {', '.join(known)}."
    return f"Unknown {kind} {name!r}. {hint}"


def with_fixed_sizes(options: dict[str, Any]) -> dict[str, Any]:
    """Sizes that a caller chooses hold for a text of any length, unless the caller says otherwise."""
    return {"grow_summaries": False} | options if "summary_sizes" in options else options


class UnreadConfig(PreTrainedConfig):
    """The settings of an encoder with code of its own, kept as they were saved until that code is trusted."""

    # As remote code, the config and the model can come from two copies of this module, so `isinstance` cannot tell.
    is_unread: ClassVar[bool] = True

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"model_type": self.model_type}


class WordTableConfig(PreTrainedConfig):
    """The settings of `encoding.table.WordTable`."""

    model_type = "ordersum_table"

    vocab_size: int = 30_000
    hidden_size: int = 64
    pad_token_id: int | None = 0


def _encoder_config(saved: dict[str, Any]) -> PreTrainedConfig:
    if saved["model_type"] == WordTableConfig.model_type:  # As remote code, nothing has registered it.
        return WordTableConfig(**saved)
    code = saved.get("auto_map") or {}
    has_own_code = code and (saved["model_type"] not in CONFIG_MAPPING or CODE_PREFIX in code.get("AutoModel", ""))
    return UnreadConfig(**saved) if has_own_code else AutoConfig.for_model(**saved)


class OrderSumConfig(PreTrainedConfig):
    """An encoder's configuration (`text_config`) and the head's. The defaults are the paper's for CNN/DailyMail.

    `preset=` names the values that the paper used for a dataset; options given beside it win.
    `docs/model.md` describes every option.
    """

    model_type = "ordersum"
    sub_configs: ClassVar[dict[str, Any]] = {"text_config": AutoConfig}
    keys_to_ignore_at_inference: ClassVar[list[str]] = [
        *("vectors", "precedence", "word_logits", "sentence_loss", "ranking_loss", "precedence_loss", "word_loss"),
        "others",
    ]

    # No default backbone: with one, loading a plain encoder's folder would give an all-random model.
    text_config: Any = None
    format_version: int = FORMAT_VERSION
    encoder_name: str | None = None
    encoder_revision: str | None = None
    encoder_subfolder: str | None = None
    # Set only in a head-only checkpoint, whose encoder is fetched under `encoder_name`.
    encoder_fingerprint: str | None = None

    # Candidates
    num_key_sentences: int = 5
    summary_sizes: list[int] | tuple[int, ...] | None = (2, 3)
    block_trigrams: bool = True
    reranker: str = "ordersum"
    coverage_weight: float = 0.35
    extractor_weight: float = 0.0
    demote: bool = False
    grow_summaries: bool = False

    # A query
    reads_query: bool = False
    query_cosine_weight: float = 0.0

    # Training targets
    sampling_factor: int | None = None
    max_anchors: int = 128
    precedence_sentences: int | None = None
    slot_order: str = "source"
    margin: float = 0.01
    ranking_reduction: str = "gap_mean"
    soft_labels: float = 0.0
    loss_weights: dict[str, float | int | str] | None = None

    # Text
    language: str = "en"
    split: str = "sentences"
    window_size: int = 512
    long_documents: str = "windows"
    text_layout: str = "markers"
    document_marker_id: int | None = None
    sentence_marker_id: int | str | None = "auto"
    separator_id: int | None = None
    alternate_segments: bool = True

    # Head
    pooling: str = "marker"
    sentence_layers: int = 0
    sentence_hidden_size: int = 128
    sentence_features: bool = False
    structure_features: bool = False
    precedence_head: bool = False
    word_head: bool = False
    word_vectors: bool = False
    head_dropout: float = 0.1

    # Encoder
    freeze_encoder: bool = False
    encoder_dropout: bool = True
    global_attention: bool = False

    def __init__(self, preset: str | None = None, **kwargs: Any) -> None:
        # Only a stored config has a version. A newer one may hold options unknown here, so that is checked first.
        is_stored = "format_version" in kwargs
        check_format_version(kwargs.pop("format_version", FORMAT_VERSION), "checkpoint")
        if is_stored:
            kwargs.setdefault("sentence_marker_id", None)
        if preset is not None and preset not in PRESETS:
            raise ValueError(unknown_name("preset", preset, list(PRESETS)))
        kwargs = {**(PRESETS[preset] if preset else {}), **kwargs}
        known = {field.name for field in fields(self)} | _LIBRARY_KEYS | {*_ADDED_SWITCHES}
        for name in [name for name in kwargs if name not in known and not name.startswith("_")]:
            if not is_stored:
                raise ValueError(unknown_name("OrderSumConfig option", name, option_names()))
            # Users and other libraries put keys of their own on a config, and those come back as they were saved.
            for close in difflib.get_close_matches(name, option_names(), n=1, cutoff=0.85):
                warnings.warn(
                    f"The config's key {name!r} is kept, but is no option. Did you mean {close!r}?", stacklevel=2
                )

        encoder = kwargs.pop("text_config", None)
        self.text_config = _encoder_config(encoder) if isinstance(encoder, dict) else encoder
        for name in (*option_names(), *_RECORDS):
            setattr(self, name, kwargs.pop(name, getattr(type(self), name)))
        # The outer value overwrites the encoder's, and an encoder left with None ignores its padding mask.
        kwargs.setdefault("attn_implementation", getattr(self.text_config, "_attn_implementation", None))
        super().__init__(**kwargs)
        self.check()

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Any:
        """`AutoModel` applies a caller's options here, where the model's own `from_pretrained` cannot see them."""
        return super().from_dict(config_dict, **with_fixed_sizes(kwargs))

    @classmethod
    def add_switch(cls, name: str) -> None:
        """Give an optional head an option, off by default."""
        if not hasattr(cls, name):
            setattr(cls, name, False)
            _ADDED_SWITCHES.append(name)

    def check(self) -> None:
        """Refuse values that make no model, and put `summary_sizes` in its one form."""
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name}={getattr(self, name)!r} is not one of {choices}.")
        for name, minimum in _MINIMUMS.items():
            value = getattr(self, name)
            is_unset = value is None and getattr(OrderSumConfig, name) is None
            if not is_unset and (type(value) is not int or value < minimum):
                raise ValueError(f"{name}={value!r} must be a whole number of at least {minimum}.")
        for name in _FRACTIONS:
            if not isinstance(value := getattr(self, name), int | float) or not 0 <= value <= 1:
                raise ValueError(f"{name}={value!r} must be a number from 0 to 1.")
        for name in option_names():
            if isinstance(getattr(OrderSumConfig, name), bool) and not isinstance(value := getattr(self, name), bool):
                raise ValueError(f"{name}={value!r} must be True or False.")
        for name in ("num_key_sentences", "precedence_sentences"):
            if (getattr(self, name) or 0) > MAX_KEY_SENTENCES:
                raise ValueError(f"{name}={getattr(self, name)} is over the limit of {MAX_KEY_SENTENCES}.")
        if isinstance(marker := self.sentence_marker_id, str) and marker != "auto":
            raise ValueError(f"sentence_marker_id={marker!r} must be a token's id, 'auto' or None.")
        if self.sentence_hidden_size % 4:
            raise ValueError(f"sentence_hidden_size={self.sentence_hidden_size} must be a multiple of 4.")
        for name in ("sentence_features", "structure_features", "word_head"):
            if getattr(self, name) and not self.sentence_layers:
                raise ValueError(f"{name}=True needs sentence_layers of 1 or more.")
        if self.word_vectors and not self.word_head:
            raise ValueError("word_vectors=True needs word_head=True.")
        if self.text_layout == "prose" and self.pooling == "marker":
            raise ValueError("text_layout='prose' has no sentence markers to pool. Set pooling='mean'.")
        self._check_loss_weights()
        self._check_query()
        sizes, allowed = self.summary_sizes, range(1, self.num_key_sentences + 1)
        if sizes is not None:
            if not isinstance(sizes, list | tuple) or not sizes or any(size not in allowed for size in sizes):
                raise ValueError(
                    f"summary_sizes={sizes!r} must be a list of sizes from 1 to "
                    f"num_key_sentences={self.num_key_sentences}."
                )
            self.summary_sizes = sorted({int(size) for size in sizes})
            if (
                self.reranker == "colo"
                and sum(comb(self.num_key_sentences, size) for size in sizes) > _MAX_COMBINATIONS
            ):
                raise ValueError(f"reranker='colo' lists every combination, and these are over {_MAX_COMBINATIONS:,}.")

    def _check_query(self) -> None:
        if not isinstance(weight := self.query_cosine_weight, int | float) or not 0 <= weight < inf:
            raise ValueError(f"query_cosine_weight={weight!r} must be a number from 0 up.")
        if self.reads_query and (self.pooling != "mean" or self.word_vectors or self.has_table):
            raise ValueError("reads_query=True needs a transformer encoder, pooling='mean' and word_vectors=False.")

    def _check_loss_weights(self) -> None:
        if self.loss_weights is None:
            return
        if not isinstance(self.loss_weights, dict):
            raise ValueError(f"loss_weights={self.loss_weights!r} must be a dictionary, such as {{'ranking': 0.1}}.")
        parts = [
            "sentence",
            "ranking",
            *(name.removesuffix("_head") for name in option_names() if name.endswith("_head")),
        ]
        for part, weight in self.loss_weights.items():
            if part not in parts:
                raise ValueError(unknown_name("part in loss_weights", part, parts))
            if (part, weight) != ("ranking", "auto") and not (isinstance(weight, int | float) and 0 <= weight < inf):
                raise ValueError(
                    f"loss_weights[{part!r}]={weight!r} must be a number from 0 up; 'ranking' can be 'auto'."
                )
        self.loss_weights = dict(self.loss_weights)

    @property
    def sizes(self) -> list[int]:
        """`summary_sizes`, once they are known."""
        if self.summary_sizes is None:
            raise ValueError(
                "This model reads its summary sizes from data (preset='auto'). Train it with OrderSumTrainer, call "
                "prepare_dataset with its config, or set summary_sizes."
            )
        return list(self.summary_sizes)

    @property
    def has_table(self) -> bool:
        """Whether the encoder is a table of word vectors."""
        return getattr(self.text_config, "model_type", None) == WordTableConfig.model_type

    @property
    def vector_width(self) -> int:
        """Of what the encoder gives the head for each sentence."""
        return self.text_config.hidden_size * (1 + self.reads_query)

    def options(self) -> dict[str, Any]:
        """Every OrderSum option with its value."""
        return {name: getattr(self, name) for name in option_names()}


def option_names() -> list[str]:
    """The options that a user may set."""
    others = {field.name for field in fields(PreTrainedConfig)} | {"text_config", *_RECORDS}
    return [field.name for field in fields(OrderSumConfig) if field.name not in others] + _ADDED_SWITCHES
