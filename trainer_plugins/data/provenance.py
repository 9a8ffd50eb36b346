"""Refuses prepared rows whose token ids mean something else to this model."""

import hashlib
import json
from collections.abc import Collection, Mapping
from copy import copy
from typing import Any

from transformers.utils import logging

from ordersum_hf.configuration_ordersum import OrderSumConfig
from ordersum_hf.encoding.documents import encode_sentences, marker_ids, marker_to_pool
from ordersum_hf.settings import check_format_version

logger = logging.get_logger("transformers.ordersum")

_MISMATCH = (
    "This data was prepared with another tokenizer, text_layout or marker tokens, so its token ids are wrong for this "
    "model. Prepare it again from the raw rows, with this model's tokenizer and config."
)


def stamp(tokenizer: Any, config: OrderSumConfig) -> str:
    """The `prepared_for` column. A tokenizer keeps it when it is saved, moved or given added tokens."""
    size = tokenizer.vocab_size
    vocabulary = sorted((number, token) for token, number in tokenizer.get_vocab().items() if number < size)
    # One vocabulary can be used with capitals or without, and with a leading space or without.
    sample = tokenizer("The W1 pier", add_special_tokens=False)["input_ids"]
    facts = [vocabulary, sample, config.text_layout, marker_ids(tokenizer, config)]
    facts += ["query"] if config.reads_query else []
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


def stamps(tokenizer: Any, config: OrderSumConfig) -> dict[str, Any]:
    """Those that this model can take, its own first, each with the `sentence_marker_id` that it stands for."""
    markers: list[Any] = [config.sentence_marker_id]
    if markers == ["auto"]:
        markers = [None, marker_to_pool(tokenizer)][:: -1 if config.pooling == "marker" else 1]
    found: dict[str, Any] = {}
    for marker in markers:
        (settled := copy(config)).sentence_marker_id = marker
        found.setdefault(stamp(tokenizer, settled), marker)
    return found


def settle_marker(row: Mapping[str, Any], tokenizer: Any, config: OrderSumConfig) -> None:
    """Give a new model the marker that its first row was prepared with, or for a raw row its own."""
    if config.sentence_marker_id != "auto":
        return
    known = stamps(tokenizer, config)
    marker = own = next(iter(known.values()))
    if "sentence_ids" in row:
        check_row(row, known)
        first = next((token for token, at in zip(row["input_ids"], row["sentence_ids"], strict=True) if at), None)
        by_tokens = next((marker for marker in known.values() if marker == first), None)  # Format 1 has no stamp.
        marker = known.get(row.get("prepared_for") or "", by_tokens)
    if marker is None and own is not None:
        logger.warning(
            "These rows were prepared with the start token as their sentence marker, so the model keeps it. It learns "
            "far sooner from rows that are prepared again with its own config."
        )
    config.sentence_marker_id = marker


def check_row(row: Mapping[str, Any], expected: Collection[str]) -> None:
    check_format_version(int(row.get("format_version", 1)), "prepared dataset")
    if row.get("prepared_for") not in (None, *expected):
        raise ValueError(_MISMATCH)


def check_unstamped_row(row: Mapping[str, Any], tokenizer: Any, config: OrderSumConfig) -> None:
    """Format 1 has no stamp, so its text is tokenized again. Windows of another size only move the markers."""
    if row.get("prepared_for") is not None or "sentence_texts" not in row:
        return
    again = encode_sentences(list(row["sentence_texts"]), tokenizer, config, truncate=False).input_ids
    markers = set(marker_ids(tokenizer, config))
    stored, fresh = ([int(token) for token in ids if int(token) not in markers] for ids in (row["input_ids"], again))
    if stored != fresh[: len(stored)]:
        raise ValueError(_MISMATCH)
