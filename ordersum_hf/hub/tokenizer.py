"""Finds the tokenizer of a model that was not handed one."""

import os
from typing import Any

from transformers import AutoTokenizer
from transformers.tokenization_utils_base import TOKENIZER_CONFIG_FILE

from ..configuration_ordersum import OrderSumConfig
from .repository import HUB_OPTIONS, Repository


def own_tokenizer(model: Any) -> Any:
    """The tokenizer saved with a model, or else its encoder's, fetched as the model was."""
    origin: Repository = model._origin
    if origin.name and origin.file(TOKENIZER_CONFIG_FILE):
        return _load(origin)
    if name := model.config.encoder_name:
        source = origin.encoder(model.config)
        if not os.path.isdir(name) or source.file(TOKENIZER_CONFIG_FILE):
            return _load(source)
    raise ValueError("No tokenizer was saved with this model or its encoder. Pass tokenizer= to pipeline().")


class EncoderTokenizer:
    """What `AutoTokenizer` turns to for a checkpoint without tokenizer files: it returns the encoder's own."""

    @classmethod
    def from_pretrained(cls, name: str, **kwargs: Any) -> Any:
        repository = Repository.of(name, kwargs)
        config = OrderSumConfig.from_pretrained(name, **repository.download_options)
        if not config.encoder_name:
            raise OSError(f"{name} holds no tokenizer and names no encoder to take one from.")
        options = {key: value for key, value in kwargs.items() if key not in HUB_OPTIONS and not key.startswith("_")}
        return _load(repository.encoder(config), **options)


def _load(repository: Repository, **options: Any) -> Any:
    # Left unsaid, transformers would stop to ask about an encoder's code, which most tokenizers do not need.
    trust = repository.access.get("trust_remote_code", False)
    return repository.load(AutoTokenizer.from_pretrained, **{**options, "trust_remote_code": trust})
