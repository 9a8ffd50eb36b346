"""Refuses prepared rows whose token ids mean something else to this model."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from ordersum_hf.configuration_ordersum import OrderSumConfig, check_format_version
from ordersum_hf.encoding.documents import encode_sentences, marker_ids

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


def check_row(row: Mapping[str, Any], expected: str) -> None:
    check_format_version(int(row.get("format_version", 1)), "prepared dataset")
    if row.get("prepared_for") not in (None, expected):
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
