"""Finds what a checkpoint of any kind holds: whole, head-only or an adapter."""

import copy
from dataclasses import replace
from typing import Any, NamedTuple

import torch
from transformers import PreTrainedConfig, PreTrainedModel
from transformers.utils import ADAPTER_CONFIG_NAME, ADAPTER_SAFE_WEIGHTS_NAME

from ..configuration_ordersum import OrderSumConfig
from ..encoder.backbone import load_encoder
from .adapters import merge_adapter
from .bases import edition_of
from .encoder_code import has_own_code, read_encoder_code
from .head_only import needing, read_head
from .repository import Repository


class Stored(NamedTuple):
    config: OrderSumConfig
    weights: dict[str, torch.Tensor] | None
    """None for a whole checkpoint, which transformers reads itself."""
    origin: Repository
    """Where the encoder's weights can be had again, which is the base of any adapter trained on them."""
    encoder_class: type[PreTrainedModel] | None
    """If it is not one of transformers' own."""


def read_stored(model_class: Any, repository: Repository, config: Any) -> Stored:
    """`config` is the caller's own, its location, or None."""
    if repository.name and (adapter := repository.file(ADAPTER_CONFIG_NAME)):
        merged = merge_adapter(model_class, repository, adapter)
        origin = repository.pinned(ADAPTER_CONFIG_NAME)
        # The package's folder is on one machine only, and the next release has other weights there.
        if edition := edition_of(adapter.with_name(ADAPTER_SAFE_WEIGHTS_NAME)):
            origin = replace(merged._origin, edition=edition)
        return Stored(merged.config, merged.state_dict(), origin, _own_class(merged.encoder))
    if not isinstance(config, PreTrainedConfig):
        saved = OrderSumConfig.get_config_dict(str(config or repository.name), **repository.download_options)[0]
        config = OrderSumConfig.from_dict(saved) if saved.get("model_type") == "ordersum" else None
    if getattr(config, "model_type", None) != "ordersum":
        name = repository.name
        raise ValueError(f"{name} is not an OrderSum checkpoint. To start a model on it, use from_encoder({name!r}).")
    config = copy.deepcopy(config)
    if not repository.name:
        return Stored(config, None, repository, None)
    if config.encoder_fingerprint is None:
        return Stored(config, None, repository.pinned(), read_encoder_code(config, repository))
    with needing(str(config.encoder_name), config.encoder_revision):
        origin = repository.encoder(config).pinned()
        encoder = origin.load(load_encoder)
    head = read_head(repository, encoder, origin.name, config.encoder_fingerprint)
    config.encoder_fingerprint, config.encoder_revision = None, origin.revision
    if has_own_code(encoder):
        config.text_config = encoder.config
    return Stored(config, encoder.state_dict(prefix="encoder.") | head, origin, _own_class(encoder))


def _own_class(encoder: PreTrainedModel) -> type[PreTrainedModel] | None:
    return type(encoder) if has_own_code(encoder) else None
