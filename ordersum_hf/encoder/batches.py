"""Encoded documents as a batch of tensors."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch

from ..encoding.cues import NUM_CUES, NUM_PHRASES
from ..encoding.documents import FEATURE_INPUTS, WORD_INPUTS


def pad(
    rows: Sequence[Any], value: float, dtype: torch.dtype = torch.long, trailing: tuple[int, ...] = ()
) -> torch.Tensor:
    """Stack rows of unequal length. The result is at least one wide, so a batch of empty documents has a shape."""
    padded = torch.full((len(rows), max(1, *map(len, rows)), *trailing), value, dtype=dtype)
    for target, row in zip(padded.numpy(), rows, strict=True):
        if len(row):
            target[: len(row)] = row.to("cpu", dtype).numpy() if torch.is_tensor(row) else row
    return padded


def pad_documents(rows: Sequence[Mapping[str, Any]], pad_token_id: int | None) -> dict[str, torch.Tensor]:
    """The model's inputs for a batch of `EncodedDocument.columns()`."""
    sentence_ids = pad([row["sentence_ids"] for row in rows], -1)
    batch = {
        "input_ids": pad([row["input_ids"] for row in rows], pad_token_id or 0),
        "attention_mask": (sentence_ids >= 0).long(),
        "sentence_ids": sentence_ids.clamp(min=0),
    }
    for name in FEATURE_INPUTS.keys() & rows[0].keys():
        batch[name] = pad([row[name] for row in rows], 0, torch.float32, (FEATURE_INPUTS[name],))
    if "cue_features" in rows[0]:
        batch["cue_features"] = pad([row["cue_features"] for row in rows], 0, torch.float32, (NUM_CUES,))
        batch["phrase_ids"] = pad([row["phrase_ids"] for row in rows], 0, trailing=(NUM_PHRASES,))
        batch["heading_ids"] = pad([row["heading_ids"] for row in rows], 0)
    return batch | {name: pad([row[name] for row in rows], 0) for name in WORD_INPUTS if name in rows[0]}
