"""Gets a bare encoder out of any text model, and identifies its weights."""

import hashlib
import inspect
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from transformers import AutoModel, AutoModelForSequenceClassification, PreTrainedConfig, PreTrainedModel

from .table import WordTable

# Every marker attends to every token, which makes a longer window quadratic again.
_LONG_WINDOW = 4096


def bare_encoder(model: Any) -> PreTrainedModel:
    """The model without task head, decoder or pooler."""
    encoder = model.base_model
    if hasattr(encoder, "encoder") and (hasattr(encoder, "decoder") or hasattr(encoder, "shared")):
        encoder = encoder.get_encoder()
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = None
    return encoder


def build_encoder(config: PreTrainedConfig, own_class: type[PreTrainedModel] | None = None) -> PreTrainedModel:
    """`own_class` is that of an encoder whose code is not in transformers."""
    if config.model_type == WordTable.config_class.model_type:
        own_class = WordTable
    # `_from_config` is what `AutoModel.from_config` calls once it has found the class.
    return bare_encoder(AutoModel.from_config(config) if own_class is None else own_class._from_config(config))


@contextmanager
def without_load_report() -> Iterator[None]:
    """It lists the weights of a head that is left out or replaced. The caller must check for missing weights."""

    def is_other(record: logging.LogRecord) -> bool:
        return "LOAD REPORT" not in str(record.msg) or "MISMATCH" in str(record.msg)

    logger = logging.getLogger("transformers.modeling_utils")
    logger.addFilter(is_other)
    try:
        yield
    finally:
        logger.removeFilter(is_other)


def load_encoder(name: str, **hub_options: Any) -> PreTrainedModel:
    """Pretrained weights in fp32. The whole model is loaded, since `BartEncoder.from_pretrained` finds no tensors."""
    with without_load_report():
        model, report = AutoModel.from_pretrained(name, dtype=torch.float32, output_loading_info=True, **hub_options)
    if model.config.model_type == "ordersum":
        raise ValueError(f"{name} is an OrderSum checkpoint, not an encoder. Load it with from_pretrained.")
    missing = [key for key in report["missing_keys"] if not key.startswith(("pooler.", "decoder."))]
    if missing:
        raise ValueError(f"{name} lacks encoder weights, which would be left random: {', '.join(sorted(missing)[:5])}.")
    return bare_encoder(model)


def load_cross_encoder(name: str, **hub_options: Any) -> PreTrainedModel:
    return AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32, **hub_options)


def is_cross_encoder(config: PreTrainedConfig) -> bool:
    return config.num_labels == 1 and "ForSequenceClassification" in str(config.architectures)


def last_layers(model: torch.nn.Module) -> list[torch.nn.Linear]:
    """Of a cross-encoder: the two that turn its first token's state into a relevance."""
    return [layer for layer in model.modules() if isinstance(layer, torch.nn.Linear)][-2:]


def longest_window(encoder: PreTrainedModel) -> int | None:
    """The most tokens that the encoder's positions cover; None for relative positions."""
    names = ("max_encoder_position_embeddings", "max_position_embeddings")
    limit = next(filter(None, (getattr(encoder.config, name, None) for name in names)), None)
    positions = getattr(getattr(encoder, "embeddings", None), "position_embeddings", None)
    # RoBERTa and its kin number positions from after the padding index.
    padding_index = getattr(positions, "padding_idx", None)
    return limit if limit is None or padding_index is None else limit - padding_index - 1


def long_encoder_options(encoder: PreTrainedModel) -> dict[str, Any]:
    """Longformer and its kin are made for long windows, across which only tokens with global attention can see."""
    if "global_attention_mask" not in inspect.signature(encoder.forward).parameters:
        return {}
    return {"global_attention": True, "window_size": min(longest_window(encoder) or _LONG_WINDOW, _LONG_WINDOW)}


def switch_off_dropout(encoder: torch.nn.Module) -> None:
    """`eval()` would stop activation checkpointing too. Attention layers keep their rates as plain numbers."""
    for module in encoder.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
        for name in [name for name, value in vars(module).items() if "drop" in name and isinstance(value, float)]:
            setattr(module, name, 0.0)


def fingerprint(encoder: torch.nn.Module) -> str:
    """A hash of the weights' values alone, so that it survives a library's renaming of tensors."""
    digests = {hashlib.sha256(p.detach().float().cpu().numpy().tobytes()).digest() for p in encoder.parameters()}
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()
