"""Finds the tokenizer of a model that was not handed one."""

import json
import os
from pathlib import Path
from typing import Any

from transformers import AutoTokenizer
from transformers.tokenization_utils_base import FULL_TOKENIZER_FILE, TOKENIZER_CONFIG_FILE
from transformers.utils import ADAPTER_CONFIG_NAME

from ..configuration_ordersum import OrderSumConfig
from .bases import edition_at
from .repository import HUB_OPTIONS, Repository

# From a folder with none of these, transformers builds a tokenizer without a vocabulary, and says nothing.
_TOKENIZER_FILES = (
    *(TOKENIZER_CONFIG_FILE, FULL_TOKENIZER_FILE, "vocab.json", "vocab.txt"),
    *("spiece.model", "spm.model", "sentencepiece.bpe.model", "tokenizer.model"),
)


def own_tokenizer(model: Any) -> Any:
    """The tokenizer saved with a model, or else its encoder's, fetched as the model was."""
    origin: Repository = model._origin
    if origin.name and any(map(origin.file, _TOKENIZER_FILES)):
        return _load(origin)
    if name := model.config.encoder_name:
        source = origin.encoder(model.config)
        if not os.path.isdir(name) or any(map(source.file, _TOKENIZER_FILES)):
            return _load(source)
    raise ValueError("No tokenizer was saved with this model or its encoder. Pass tokenizer= to pipeline().")


def keep_tokenizer(origin: Repository, folder: Path) -> None:
    """Give the folder the tokenizer that the model was loaded with, unless it has one of the same vocabulary."""
    if not origin.name or not origin.file(FULL_TOKENIZER_FILE):
        return
    tokenizer, saved = _load(origin), folder / FULL_TOKENIZER_FILE
    if not saved.exists() or not tokenizer.get_vocab().items() <= _load(Repository(str(folder))).get_vocab().items():
        tokenizer.save_pretrained(folder)


class EncoderTokenizer:
    """What `AutoTokenizer` turns to for a checkpoint without tokenizer files: it returns its base's own."""

    @classmethod
    def from_pretrained(cls, name: str, **kwargs: Any) -> Any:
        repository = Repository.of(name, kwargs)
        options = {key: value for key, value in kwargs.items() if key not in HUB_OPTIONS and not key.startswith("_")}
        config = OrderSumConfig.from_pretrained(name, **repository.download_options)
        adapter = repository.file(ADAPTER_CONFIG_NAME)
        base = adapter and json.loads(adapter.read_bytes())["base_model_name_or_path"]
        if base and base != config.encoder_name and base != repository.name and not edition_at(base):
            return _load(repository.recorded(base, None, None), **options)
        if not config.encoder_name:
            raise OSError(f"{name} holds no tokenizer and names no encoder to take one from.")
        return _load(repository.encoder(config), **options)


def _load(repository: Repository, **options: Any) -> Any:
    # Left unsaid, transformers would stop to ask about an encoder's code, which most tokenizers do not need.
    trust = repository.access.get("trust_remote_code", False)
    return repository.load(AutoTokenizer.from_pretrained, **{**options, "trust_remote_code": trust})
