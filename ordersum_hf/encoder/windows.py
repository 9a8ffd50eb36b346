"""Runs the encoder over windows and pools its states into one vector a sentence, and picks one a word."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from transformers.integrations.fsdp import is_fsdp_managed_module

from ..configuration_ordersum import OrderSumConfig
from .devices import sent

# Padding costs a CPU as much as text does, and a batch larger than its caches gains it nothing.
_CPU_LEAST_FILL = 0.95
_CPU_BATCH_TOKENS = 1024
# On a GPU, each call has a cost of its own. The windows under this share of the longest go together.
_GPU_LEAST_FILL = 0.5


class EncoderOutput(NamedTuple):
    """In fp32. The fields are named for the model's arguments."""

    encoder_vectors: torch.Tensor
    """(documents, 1 + sentences, hidden); row 0 is the document markers' mean.

    In a model that reads a query, each vector is followed by the state of its window's first token.
    """
    word_vectors: torch.Tensor | None
    """(documents, words, hidden): the states at `word_tokens`, if those were given."""


def encode_windows(
    encoder: nn.Module,
    config: OrderSumConfig,
    input_ids: torch.Tensor,
    attention_mask: torch.Tensor,
    sentence_ids: torch.Tensor,
    word_tokens: torch.Tensor | None = None,
    batch_size: int | None = None,
) -> EncoderOutput:
    """Encode a batch of (documents, tokens).

    Windows of like length, from any of the documents, share an encoder call of at most `batch_size` windows.
    """
    if config.has_table and config.pooling == "mean":
        return _look_up(encoder, input_ids, attention_mask, sentence_ids, word_tokens)
    device = input_ids.device

    def to_device(values: np.ndarray) -> torch.Tensor:
        return sent(torch.from_numpy(values), device)

    # The layout is worked out on the host, from this one copy, so that nothing below waits for the device.
    layout = sentence_ids.masked_fill(attention_mask == 0, -1).cpu().numpy()
    documents, slots = len(layout), max(1, int(layout.max())) + 1
    places = np.flatnonzero(layout >= 0)
    sentence = layout.ravel()[places]
    target = sentence + slots * (places // layout.shape[1])
    is_marker = (sentence == 0) | (sentence != np.roll(sentence, 1))
    weight = is_marker.astype(np.float32) if config.pooling == "marker" else np.ones(len(places), dtype=np.float32)
    counts = np.bincount(target, weight, documents * slots).astype(np.float32)
    starts = np.flatnonzero((sentence == 0) & (np.roll(sentence, 1) != 0))
    lengths = np.diff(starts, append=len(places))
    # FSDP gathers weights in each call, so every process must make exactly one, even for empty documents.
    is_sharded = any(map(is_fsdp_managed_module, encoder.modules()))
    if is_sharded and not len(starts):
        places = sentence = target = starts = np.zeros(1, dtype=np.int64)
        is_marker, weight, lengths = np.ones(1, dtype=bool), np.zeros(1, dtype=np.float32), np.ones(1, dtype=np.int64)
    groups = [list(range(len(starts)))] if is_sharded else _groups(lengths.tolist(), batch_size, device.type == "cpu")
    has_segments = getattr(config.text_config, "type_vocab_size", 0) > 1
    pad_id = getattr(config.text_config, "pad_token_id", None) or 0

    sums = torch.zeros(documents * slots, config.vector_width, device=device, dtype=torch.float32)
    kept = None if word_tokens is None else sums.new_zeros(layout.size, sums.shape[1])
    for group in groups:
        offsets = np.arange(lengths[group].max())
        mask = offsets < lengths[group, None]
        at = (starts[group, None] + offsets) * mask
        tokens = input_ids.flatten()[to_device(places[at])].masked_fill(to_device(~mask), pad_id)
        inputs: dict[str, Any] = {"input_ids": tokens}
        # transformers waits for the device to learn whether a mask hides anything. Other code may insist on one.
        if not mask.all() or not type(encoder).__module__.startswith("transformers.models."):
            inputs["attention_mask"] = to_device(mask.astype(np.int64))
        if has_segments and config.reads_query:
            inputs["token_type_ids"] = to_device(np.minimum(sentence[at], 1))
        elif has_segments and config.alternate_segments:
            inputs["token_type_ids"] = to_device(np.maximum(sentence[at] - 1, 0) % 2)
        if config.global_attention:
            inputs["global_attention_mask"] = to_device((is_marker[at] & mask).astype(np.int64))
        states = encoder(**inputs)[0].float()
        if config.reads_query:
            states = torch.cat([states, states[:, :1].expand_as(states)], dim=-1)
        states = states.flatten(0, 1)
        sums.index_add_(0, to_device(target[at].ravel()), states * to_device((weight[at] * mask).reshape(-1, 1)))
        if kept is not None:
            kept[to_device(places[at[mask]])] = states[to_device(np.flatnonzero(mask))]

    pooled = sums.view(documents, slots, -1) / to_device(np.maximum(counts, 1)).view(documents, slots, 1)
    if kept is None or word_tokens is None:
        return EncoderOutput(pooled, None)
    return EncoderOutput(pooled, kept[layout.shape[1] * torch.arange(documents, device=device)[:, None] + word_tokens])


def _look_up(
    table: nn.Module,
    input_ids: torch.Tensor,
    attention_mask: torch.Tensor,
    sentence_ids: torch.Tensor,
    word_tokens: torch.Tensor | None,
) -> EncoderOutput:
    """A table's states have no context, so it needs no windows."""
    documents, slots = len(input_ids), max(1, int(sentence_ids.max())) + 1
    is_real = attention_mask.bool()
    target = (sentence_ids + slots * torch.arange(documents, device=input_ids.device)[:, None])[is_real]
    states = table(input_ids[is_real])[0].float()
    sums = states.new_zeros(documents * slots, states.shape[1]).index_add_(0, target, states)
    pooled = sums / target.bincount(minlength=len(sums)).clamp(min=1)[:, None]
    words = None if word_tokens is None else table(input_ids.gather(1, word_tokens))[0].float()
    return EncoderOutput(pooled.view(documents, slots, -1), words)


def _groups(lengths: list[int], batch_size: int | None, on_cpu: bool) -> Iterator[list[int]]:
    """Window numbers for each encoder call, longest first."""
    group: list[int] = []
    longest = max(lengths, default=0)
    for window in sorted(range(len(lengths)), key=lambda number: -lengths[number]):
        if group:
            width, length = lengths[group[0]], lengths[window]
            if on_cpu:
                is_apart = (len(group) + 1) * width > _CPU_BATCH_TOKENS or length < _CPU_LEAST_FILL * width
            else:
                is_apart = length < _GPU_LEAST_FILL * longest <= width
            if is_apart or len(group) == batch_size:
                yield group
                group = []
        group.append(window)
    if group:
        yield group
