"""Keeps a folder to one model. Files of another kind of checkpoint would otherwise outlive a save, and be loaded."""

import shutil
import warnings
from pathlib import Path

from transformers.utils import ADAPTER_CONFIG_NAME, CONFIG_NAME

from .remote_code import is_of_the_copy

# Trainer does not push names that begin with an underscore.
_REPLACED = "_replaced"


def set_aside_adapter(folder: Path) -> None:
    _set_aside(folder, "an adapter", ADAPTER_CONFIG_NAME, "adapter_model.safetensors", "adapter_model.bin")


def set_aside_model(folder: Path) -> None:
    shards = "model-?????-of-?????.safetensors"
    if target := _set_aside(folder, "a model's weights", "model.safetensors", "model.safetensors.index.json", shards):
        for file in filter(is_of_the_copy, list(folder.iterdir())):
            file.rename(target / file.name)


def set_aside_card(folder: Path) -> None:
    """A README that is not a run's card is someone's own."""
    if (card := folder / "README.md").is_file() and b"An OrderSum extractive summarizer" not in card.read_bytes():
        _set_aside(folder, "a README.md", card.name)


def _set_aside(folder: Path, what: str, *patterns: str) -> Path | None:
    if not (files := [file for pattern in patterns for file in folder.glob(pattern)]):
        return None
    number = 1
    while (target := folder / f"{_REPLACED}-{number}").exists():
        number += 1
    target.mkdir()
    for file in files:
        file.rename(target / file.name)
    if (folder / CONFIG_NAME).exists():
        shutil.copyfile(folder / CONFIG_NAME, target / CONFIG_NAME)
    warnings.warn(f"{folder} already held {what}, now moved to {target}.", stacklevel=2)
    return target
