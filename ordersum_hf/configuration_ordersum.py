"""The transformers config of an OrderSum model: its encoder's, and the options in `settings`."""

import difflib
import warnings
from dataclasses import fields
from typing import Any, ClassVar

from transformers import CONFIG_MAPPING, AutoConfig, PreTrainedConfig

from .settings import (
    ADDED_SWITCHES,
    FORMAT_VERSION,
    PRESETS,
    TABLE_TYPE,
    Settings,
    check_format_version,
    option_names,
    unknown_name,
    with_fixed_sizes,
)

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


class UnreadConfig(PreTrainedConfig):
    """The settings of an encoder with code of its own, kept as they were saved until that code is trusted."""

    # As remote code, the config and the model can come from two copies of this module, so `isinstance` cannot tell.
    is_unread: ClassVar[bool] = True

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"model_type": self.model_type}


class WordTableConfig(PreTrainedConfig):
    """The settings of `encoder.table.WordTable`."""

    model_type = TABLE_TYPE

    vocab_size: int = 30_000
    hidden_size: int = 64
    pad_token_id: int | None = 0


def _encoder_config(saved: dict[str, Any]) -> PreTrainedConfig:
    if saved["model_type"] == WordTableConfig.model_type:  # As remote code, nothing has registered it.
        return WordTableConfig(**saved)
    code = saved.get("auto_map") or {}
    has_own_code = code and (saved["model_type"] not in CONFIG_MAPPING or CODE_PREFIX in code.get("AutoModel", ""))
    return UnreadConfig(**saved) if has_own_code else AutoConfig.for_model(**saved)


class OrderSumConfig(PreTrainedConfig, Settings):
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

    def __init__(self, preset: str | None = None, **kwargs: Any) -> None:
        # Only a stored config has a version. A newer one may hold options unknown here, so that is checked first.
        is_stored = "format_version" in kwargs
        check_format_version(kwargs.pop("format_version", FORMAT_VERSION), "checkpoint")
        if is_stored:
            kwargs.setdefault("sentence_marker_id", None)
        if preset is not None and preset not in PRESETS:
            raise ValueError(unknown_name("preset", preset, list(PRESETS)))
        kwargs = {**(PRESETS[preset] if preset else {}), **kwargs}
        known = {field.name for field in fields(self)} | _LIBRARY_KEYS | {*ADDED_SWITCHES}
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

    @property
    def has_table(self) -> bool:
        """Whether the encoder is a table of word vectors."""
        return getattr(self.text_config, "model_type", None) == WordTableConfig.model_type

    @property
    def vector_width(self) -> int:
        """Of what the encoder gives the head for each sentence."""
        return self.text_config.hidden_size * (1 + self.reads_query)
