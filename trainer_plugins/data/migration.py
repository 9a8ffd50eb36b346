"""Rows that were prepared for `small` when its encoder was MiniLM get the tokens of its present one."""

from collections.abc import Collection, Mapping
from copy import copy
from typing import Any

from ordersum_hf.configuration_ordersum import OrderSumConfig
from ordersum_hf.encoding.documents import encode_sentences

# The `prepared_for` of `small` in formats 1, which had none, and 2; and in format 3.
_EARLIER, _PRESENT = (None, "489e79ab11d0319e"), "516deffd8695d192"


def is_for_an_earlier_small(row: Mapping[str, Any], expected: Collection[str]) -> bool:
    return _PRESENT in expected and row.get("prepared_for") in _EARLIER and "sentence_texts" in row


def with_present_tokens(row: Mapping[str, Any], tokenizer: Any, config: OrderSumConfig) -> dict[str, Any]:
    """Its sentences and labels stay. One that was truncated holds only the sentences that were seen."""
    (stored := copy(config)).cue_features = False
    sentences, kinds = (list(map(str, row.get(name, ()))) for name in ("sentence_texts", "sentence_kinds"))
    encoded = encode_sentences(sentences, tokenizer, stored, False, kinds)
    columns = {name: values.tolist() for name, values in encoded.columns().items()}
    return {**row, **columns, "length": len(encoded.input_ids), "prepared_for": _PRESENT}
