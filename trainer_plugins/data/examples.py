"""One raw row to one prepared example: sentences, token ids, oracle labels and ROUGE tokens."""

from collections.abc import Mapping
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from transformers import PreTrainedTokenizerBase

from ordersum_hf.batch.columns import ANSWER_NAMES, DOCUMENTS_NAMES, LABEL_NAMES, AskedColumns, Columns, plain_name
from ordersum_hf.configuration_ordersum import OrderSumConfig
from ordersum_hf.encoding.documents import EncodedDocument, encode_sentences
from ordersum_hf.encoding.with_query import encode_with_query
from ordersum_hf.heads.sentence import IGNORE
from ordersum_hf.many.clusters import read_cluster
from ordersum_hf.measures.rouge import Overlap, reference_sentences
from ordersum_hf.query.passages import Passages, read_query
from ordersum_hf.settings import FORMAT_VERSION
from ordersum_hf.summary.summarize import aim_of
from ordersum_hf.text.blocks import Kind
from ordersum_hf.text.languages import chosen_language
from ordersum_hf.text.sources import Source, main_language, read_source
from ordersum_hf.text.words import without_surrogates

from .answers import answering_sentences, read_answers
from .oracle import oracle, sentence_labels
from .picks import Picks, as_list, read_picks

EMPTY_DOCUMENT = "an empty document"
EMPTY_REFERENCE = "an empty reference"
NO_ANSWER = "an answer that is not in the document"
NO_OVERLAP = "a reference that shares no word with the document"
NO_PICK = "picks only in text that a summary never quotes"
# The label of a sentence that would do nearly as well as a pick.
_ALSO = 0.4


class Row(NamedTuple):
    source: Source
    reference: list[str]
    indices: list[int] | None = None
    """The summary's sentences, if the row names them."""
    picks: Picks | None = None


def read_row(row: Mapping[str, Any], columns: Columns, language: str | None, split: str) -> Row:
    text, summary, picks, *others = (row.get(name) if name else None for name in columns)
    source = read_source(_as_input(row[columns.text], columns.text), language, split)
    if not (picks := as_list(picks)):
        return Row(source, *_reference(summary, columns.summary, source.sentences, source.language))
    read = read_picks(text, source, picks, *others)
    indices = read.sentences
    return Row(source, [source.sentences[index] for index in indices], indices, read)


def _as_input(text: Any, column: str) -> Any:
    if not isinstance(text, str | list | tuple | np.ndarray | None):
        raise TypeError(f"{column!r} must be a string or a list of sentences, not {type(text).__name__}.")
    return text or "" if isinstance(text, str | None) else {"sentences": text}


def _reference(
    summary: Any, column: str | None, sentences: list[str], language: str
) -> tuple[list[str], list[int] | None]:
    if summary is None or isinstance(summary, str):
        if summary and column == "summary_indices":
            raise TypeError(f"summary_indices must be a list of numbers, not the text {summary!r}.")
        return reference_sentences(summary or "", language), None
    if not isinstance(summary, list | tuple | np.ndarray):
        raise TypeError(f"{column!r} must be a string or a list, not {type(summary).__name__}.")
    if all(isinstance(part, str) for part in summary):
        return list(summary), None
    picked = list(summary)
    is_known = all(isinstance(index, Integral) and 0 <= int(index) < len(sentences) for index in picked)
    if not is_known or len(set(picked)) < len(picked):
        raise ValueError(f"{column!r} is {picked}; expected distinct indices from 0 to {len(sentences) - 1}.")
    return [sentences[index] for index in picked], [int(index) for index in picked]


class _Read(NamedTuple):
    sources: list[Source]
    kinds: list[Kind]
    encoded: EncodedDocument
    reference: list[str]
    picked: list[int] | None
    picks: Picks | None = None
    is_unanswered: bool = False
    """Whether the row says that nothing in its text is relevant, which teaches something too."""


def _read(row: Mapping[str, Any], columns: Columns, tokenizer: Any, config: OrderSumConfig) -> _Read:
    source, reference, picked, picks = read_row(row, columns, chosen_language(None, config.language), config.split)
    encoded = encode_sentences(source.sentences, tokenizer, config, config.long_documents == "truncate", source.kinds)
    return _Read([source], source.kinds, encoded, reference, picked, picks)


def _read_asked(row: Mapping[str, Any], columns: AskedColumns, tokenizer: Any, config: OrderSumConfig) -> _Read:
    query = read_query(row[columns.query] if columns.query else None)
    text, target = row[columns.text], row[columns.summary] if columns.summary else None
    reading = chosen_language(None, config.language), config.split, aim_of(query).also_read
    if plain_name(columns.text) in DOCUMENTS_NAMES and not isinstance(text, str | None):
        sources = read_cluster(text, *reading).sources
    else:
        sources = [read_source(_as_input(text, columns.text), *reading)]
    passages, language = Passages.of(sources), main_language(sources)
    sentences, kind = passages.sentences, plain_name(columns.summary or "")
    read = partial(_Read, sources, passages.kinds, encode_with_query(query, passages, tokenizer, config))
    if kind in ANSWER_NAMES:
        answers = read_answers(target, kind)
        picked = answering_sentences(query, passages, answers)
        return read(
            [sentences[index] for index in picked] or answers, picked, is_unanswered=bool(query) and not answers
        )
    if kind in LABEL_NAMES:
        labels = list(target) if isinstance(target, list | tuple | np.ndarray) else None
        if labels is None or len(labels) != len(sentences) or any(label not in (0, 1) for label in labels):
            raise ValueError(f"{columns.summary!r} must hold a 0 or a 1 for each of the {len(sentences)} sentences.")
        picked = [index for index, label in enumerate(labels) if label]
        return read([sentences[index] for index in picked], picked, is_unanswered=bool(query) and not picked)
    is_unanswered = bool(query) and kind == "summary_indices" and target is not None and not len(target)
    return read(*_reference(target, columns.summary, sentences, language), is_unanswered=is_unanswered)


def prepare_example(
    row: Mapping[str, Any],
    number: int,
    tokenizer: PreTrainedTokenizerBase,
    columns: Columns | AskedColumns,
    config: OrderSumConfig,
    stamp: str,
) -> dict[str, Any]:
    try:
        reader: Any = _read_asked if config.reads_query else _read
        sources, kinds, encoded, reference, picked, picks, is_unanswered = reader(row, columns, tokenizer, config)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Row {number}: {error}") from None
    seen = [sentence for source in sources for sentence in source.sentences][: len(encoded.token_counts)]
    overlap = Overlap(seen, reference)
    chosen = oracle(overlap) if picked is None else [index for index in picked if index < len(seen)]
    if not any(sentence.strip() for sentence in seen):
        skipped = EMPTY_DOCUMENT
    elif not len(overlap.reference):
        skipped = "" if is_unanswered else NO_PICK if picks else EMPTY_REFERENCE
    else:
        skipped = "" if chosen else NO_ANSWER if picked == [] else NO_OVERLAP
    labels = sentence_labels(overlap, chosen, 0 if picks else config.soft_labels)
    labels[[index for index in (picks.nearly if picks else ()) if index < len(seen)]] = _ALSO
    return {
        **{name: values.tolist() for name, values in encoded.columns().items()},
        "labels": [float(IGNORE)] * len(seen) if skipped else labels.tolist(),
        "rouge_ids": overlap.tokens.tolist(),
        "rouge_lengths": overlap.lengths.tolist(),
        "reference_ids": overlap.reference.tolist(),
        "sentence_texts": [without_surrogates(sentence) for sentence in seen],
        "sentence_kinds": [kind.value for kind in kinds[: len(seen)]],
        "sentence_paragraphs": [number for source in sources for number in source.paragraphs][: len(seen)],
        "document_sizes": [len(source.sentences) for source in sources],
        "document_languages": [source.language for source in sources],
        "reference_texts": [without_surrogates(sentence) for sentence in reference],
        "oracle_indices": chosen,
        "picked": chosen if picks else [],
        "length": len(encoded.input_ids),
        "kept_tokens": sum(encoded.token_counts),
        "cut_tokens": encoded.cut_tokens,
        "skipped": skipped,
        "prepared_for": stamp,
        "format_version": FORMAT_VERSION,
    }
