"""Runs the encoder over windows and pools its states into one vector a sentence, and picks one a word."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import nn

from ..configuration_ordersum import OrderSumConfig

# Padding costs a CPU as much as text does, and a batch larger than its caches gains it nothing.
_CPU_LEAST_FILL = 0.95
_CPU_BATCH_TOKENS = 1024
_GPU_LEAST_FILL = 0.5


class EncoderOutput(NamedTuple):
    """In fp32. The fields are named for the model's arguments."""

    encoder_vectors: torch.Tensor
    """(documents, 1 + sentences, hidden); row 0 is the document markers' mean."""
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
    device = input_ids.device
    documents, slots = len(input_ids), max(1, int(sentence_ids.max())) + 1
    real = attention_mask.bool()
    tokens, sentence = input_ids[real], sentence_ids[real]
    target = (sentence_ids + slots * torch.arange(documents, device=device)[:, None])[real]
    is_marker = (sentence == 0) | (sentence != sentence.roll(1))
    weight = is_marker.float() if config.pooling == "marker" else torch.ones_like(sentence, dtype=torch.float32)
    starts = (sentence == 0).nonzero()[:, 0]
    lengths = starts.diff(append=starts.new_tensor([len(tokens)]))
    segments = config.alternate_segments and getattr(config.text_config, "type_vocab_size", 0) > 1
    pad_id = getattr(config.text_config, "pad_token_id", None) or 0

    sums = torch.zeros(documents * slots, config.text_config.hidden_size, device=device, dtype=torch.float32)
    # One row more than there are tokens, for the padding words of an empty document to point at.
    kept = None if word_tokens is None else sums.new_zeros(len(tokens) + 1, sums.shape[1])
    for group, width in _groups(lengths.tolist(), batch_size, device.type == "cpu"):
        offsets = torch.arange(width, device=device)
        mask = offsets < lengths[group, None]
        at = (starts[group, None] + offsets) * mask
        inputs = {"input_ids": tokens[at].masked_fill(~mask, pad_id), "attention_mask": mask.long()}
        if segments:
            inputs["token_type_ids"] = (sentence[at] - 1).clamp(min=0) % 2
        states = encoder(**inputs)[0].float()
        sums.index_add_(0, target[at].flatten(), (states * (weight[at] * mask)[..., None]).flatten(0, 1))
        if kept is not None:
            kept[at[mask]] = states[mask]

    counts = sums.new_zeros(len(sums)).index_add_(0, target, weight).view(documents, slots, 1)
    pooled = sums.view(documents, slots, -1) / counts.clamp(min=1)
    if kept is None or word_tokens is None:
        return EncoderOutput(pooled, None)
    sizes = real.sum(1, keepdim=True)
    return EncoderOutput(pooled, kept[sizes.cumsum(0) - sizes + word_tokens])


def _groups(lengths: list[int], batch_size: int | None, on_cpu: bool) -> Iterator[tuple[list[int], int]]:
    """Window numbers for each encoder call, longest first, with the call's width."""
    least_fill = _CPU_LEAST_FILL if on_cpu else _GPU_LEAST_FILL
    group: list[int] = []
    width = 0
    for window in sorted(range(len(lengths)), key=lambda number: -lengths[number]):
        is_full = len(group) == batch_size or (on_cpu and (len(group) + 1) * width > _CPU_BATCH_TOKENS)
        if group and (is_full or lengths[window] < least_fill * width):
            yield group, width
            group = []
        if not group:
            width = lengths[window]
        group.append(window)
    if group:
        yield group, width
