"""One raw row to one prepared example: sentences, token ids, oracle labels and ROUGE tokens."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
from transformers import PreTrainedTokenizerBase

from ordersum_hf.configuration_ordersum import FORMAT_VERSION, OrderSumConfig
from ordersum_hf.encoding.documents import encode_sentences
from ordersum_hf.heads.sentence import IGNORE
from ordersum_hf.text.rouge import Overlap, reference_sentences
from ordersum_hf.text.sources import Source, read_source
from ordersum_hf.text.words import without_surrogates

from .columns import Columns
from .oracle import oracle, sentence_labels

EMPTY_DOCUMENT = "an empty document"
EMPTY_REFERENCE = "an empty reference"
NO_OVERLAP = "a reference that shares no word with the document"


def read_row(row: Mapping[str, Any], columns: Columns, language: str, split: str) -> tuple[Source, list[str], Any]:
    """The document's sentences, the reference's, and the indices that someone picked, if the row gives those."""
    text, summary = row[columns.text], row[columns.summary] if columns.summary else None
    if not isinstance(text, str | list | tuple | np.ndarray | None):
        raise TypeError(f"{columns.text!r} must be a string or a list of sentences, not {type(text).__name__}.")
    item = text or "" if isinstance(text, str | None) else {"sentences": text}
    source = read_source(item, language, split)
    sentences = source.sentences
    if summary is None or isinstance(summary, str):
        if summary and columns.summary == "summary_indices":
            raise TypeError(f"summary_indices must be a list of numbers, not the text {summary!r}.")
        return source, reference_sentences(summary or "", language), None
    if not isinstance(summary, list | tuple | np.ndarray):
        raise TypeError(f"{columns.summary!r} must be a string or a list, not {type(summary).__name__}.")
    if all(isinstance(part, str) for part in summary):
        return source, list(summary), None
    picked = list(summary)
    if any(not isinstance(i, Integral) or not 0 <= int(i) < len(sentences) for i in picked) or len(set(picked)) < len(
        picked
    ):
        raise ValueError(f"{columns.summary!r} is {picked}; expected distinct indices from 0 to {len(sentences) - 1}.")
    return source, [sentences[index] for index in picked], [int(index) for index in picked]


def prepare_example(
    row: Mapping[str, Any],
    number: int,
    tokenizer: PreTrainedTokenizerBase,
    columns: Columns,
    config: OrderSumConfig,
    stamp: str,
) -> dict[str, Any]:
    try:
        source, reference, picked = read_row(row, columns, config.language, config.split)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Row {number}: {error}") from None
    sentences = source.sentences
    encoded = encode_sentences(sentences, tokenizer, config, config.long_documents == "truncate", source.kinds)
    seen = sentences[: len(encoded.token_counts)]
    overlap = Overlap(seen, reference)
    chosen = oracle(overlap) if picked is None else [index for index in picked if index < len(seen)]
    if not any(sentence.strip() for sentence in seen):
        skipped = EMPTY_DOCUMENT
    elif not len(overlap.reference):
        skipped = EMPTY_REFERENCE
    else:
        skipped = "" if chosen else NO_OVERLAP
    labels = sentence_labels(overlap, chosen, config.soft_labels)
    return {
        **{name: values.tolist() for name, values in encoded.columns().items()},
        "labels": [float(IGNORE)] * len(seen) if skipped else labels.tolist(),
        "rouge_ids": overlap.tokens.tolist(),
        "rouge_lengths": overlap.lengths.tolist(),
        "reference_ids": overlap.reference.tolist(),
        "sentence_texts": [without_surrogates(sentence) for sentence in seen],
        "sentence_kinds": [kind.value for kind in source.kinds[: len(seen)]],
        "reference_texts": [without_surrogates(sentence) for sentence in reference],
        "oracle_indices": chosen,
        "length": len(encoded.input_ids),
        "kept_tokens": sum(encoded.token_counts),
        "cut_tokens": encoded.cut_tokens,
        "skipped": skipped,
        "prepared_for": stamp,
        "format_version": FORMAT_VERSION,
    }
