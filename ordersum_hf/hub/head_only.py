"""A checkpoint of the head alone, which names its encoder and holds a fingerprint of that encoder's weights."""

import copy
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from transformers import PreTrainedModel
from transformers.utils import SAFE_WEIGHTS_NAME

from ..encoding.backbone import fingerprint, load_encoder
from .folders import set_aside_adapter
from .repository import Repository


def save_head_only(model: Any, origin: Repository, folder: Path) -> None:
    config = copy.deepcopy(model.config)
    config.encoder_fingerprint = fingerprint(model.encoder)
    source = origin.encoder(config).pinned() if config.encoder_name else None
    if source is None or fingerprint(source.load(load_encoder)) != config.encoder_fingerprint:
        raise ValueError(
            f"head_only=True needs an encoder that can be loaded again by name, and this one's weights are not those "
            f"of {config.encoder_name!r}. Train with freeze_encoder=True, or save the whole model."
        )
    set_aside_adapter(folder)
    config.encoder_revision = source.revision
    for name in ("auto_map", "custom_pipelines"):
        vars(config).pop(name, None)
    config.architectures = [type(model).__name__]
    config.save_pretrained(folder)
    head = {name: tensor.contiguous() for name, tensor in model.state_dict().items() if name.startswith("head.")}
    save_file(head, folder / SAFE_WEIGHTS_NAME, metadata={"format": "pt"})


def read_head_only(
    repository: Repository, source: Repository, expected: str
) -> tuple[PreTrainedModel, dict[str, torch.Tensor]]:
    """The encoder in `source`, if it has the `expected` fingerprint, and the head's weights."""
    if (weights := repository.file(SAFE_WEIGHTS_NAME)) is None:
        raise OSError(f"{repository.name} has no file named {SAFE_WEIGHTS_NAME}.")
    head, encoder = load_file(weights), source.load(load_encoder)
    if fingerprint(encoder) != expected:
        raise ValueError(
            f"The weights of {source.name} are not those that the head in {repository.name} was trained on: their "
            "fingerprints differ. Restore that encoder, or train the head again."
        )
    return encoder, head
