"""A checkpoint of the head alone, which names its encoder and holds a fingerprint of that encoder's weights."""

import copy
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from transformers import PreTrainedModel
from transformers.utils import SAFE_WEIGHTS_NAME

from ..encoder.backbone import fingerprint, load_encoder
from .folders import set_aside_adapter
from .remote_code import save_config_alone
from .repository import Repository


def save_head_only(model: Any, origin: Repository, folder: Path) -> None:
    """A table of word vectors is saved with its head, so that the checkpoint outlives the one it was tuned from."""
    config, weights = copy.deepcopy(model.config), model.state_dict()
    if not config.has_table:
        _pin_encoder(config, model.encoder, origin)
        weights = {name: tensor for name, tensor in weights.items() if name.startswith("head.")}
    set_aside_adapter(folder)
    config.architectures = [type(model).__name__]
    save_config_alone(config, folder)
    weights = {name: tensor.contiguous() for name, tensor in weights.items()}
    save_file(weights, folder / SAFE_WEIGHTS_NAME, metadata={"format": "pt"})


def _pin_encoder(config: Any, encoder: PreTrainedModel, origin: Repository) -> None:
    config.encoder_fingerprint = fingerprint(encoder)
    source = origin.encoder(config).pinned() if config.encoder_name else None
    if source is None or fingerprint(source.load(load_encoder)) != config.encoder_fingerprint:
        raise ValueError(
            f"head_only=True needs an encoder that can be loaded again by name, and this one's weights are not those "
            f"of {config.encoder_name!r}. Train with freeze_encoder=True, or save the whole model."
        )
    config.encoder_revision = source.revision


def read_head(repository: Repository, encoder: PreTrainedModel, name: str, expected: str) -> dict[str, torch.Tensor]:
    """The head's weights, if the encoder, which is `name`, has the `expected` fingerprint."""
    if (weights := repository.file(SAFE_WEIGHTS_NAME)) is None:
        raise OSError(f"{repository.name} has no file named {SAFE_WEIGHTS_NAME}.")
    if fingerprint(encoder) != expected:
        raise ValueError(
            f"The weights of {name} are not those that the head in {repository.name} was trained on: their "
            "fingerprints differ. Restore that encoder, or train the head again."
        )
    return load_file(weights)


@contextmanager
def needing(encoder: str, revision: str | None) -> Iterator[None]:
    """Turns the Hub client's chain of errors into one that says what to fetch."""
    try:
        yield
    except OSError as error:
        if os.path.isdir(encoder):
            raise
        command = f"hf download {encoder}" + (f" --revision {revision}" if revision else "")
        reason = str(error).strip().splitlines()[0].partition(". ")[0].rstrip(".")
        raise OSError(
            f"This needs the encoder {encoder}, which is not cached and cannot be fetched ({reason}). "
            f"With a network, run `{command}` once, or copy the Hugging Face cache of a machine that has."
        ) from None
