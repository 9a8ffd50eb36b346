"""`prepare_dataset`: raw rows to training examples, with a report of what cannot be learned from."""

from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import torch
from transformers import PreTrainedTokenizerBase
from transformers.utils import logging

from ordersum_hf.batch.columns import find_asked_columns, find_columns
from ordersum_hf.configuration_ordersum import OrderSumConfig
from ordersum_hf.encoding.documents import FEATURE_INPUTS, feature_names

from .examples import prepare_example
from .migration import is_for_an_earlier_small, with_present_tokens
from .provenance import check_row, check_unstamped_row, settle_marker, stamp
from .sizes import check_sizes, read_sizes

logger = logging.get_logger("transformers.ordersum")

# The options that shape an example. Only these enter the key under which `datasets` caches the result.
_PREPARATION_OPTIONS = (
    *("language", "split", "window_size", "long_documents", "text_layout", "soft_labels"),
    *("document_marker_id", "sentence_marker_id", "separator_id", "sentence_features", "word_head", "word_vectors"),
    *("structure_features", "reads_query"),
)
# Part of that key too. Raise it when a change to the splitter, features or oracle changes an example.
_PREPARATION_REVISION = 5


def prepare_dataset(
    dataset: Any,
    tokenizer: PreTrainedTokenizerBase,
    config: OrderSumConfig,
    text_column: str | None = None,
    summary_column: str | None = None,
    *,
    num_proc: int | None = None,
) -> Any:
    """Split sentences, tokenize and make oracle labels.

    Every row is kept, in place. One that has nothing to teach gets labels of -100 and the reason in its `skipped`
    column, and a warning counts them. If `config.summary_sizes` is None, it is set from the data.

    Args:
        dataset: A `Dataset`, `IterableDataset`, dictionary of those, or list of rows. A row is a text with its
            summary or a reader's `picks`, or `sentences` with ordered `summary_indices`.
        text_column, summary_column: Needed only where the names are unusual.
    """
    if isinstance(dataset, Mapping):
        # Sizes read from data must come from the training split.
        prepared = {
            name: prepare_dataset(dataset[name], tokenizer, config, text_column, summary_column, num_proc=num_proc)
            for name in sorted(dataset, key=lambda name: name != "train")
        }
        return type(dataset)({name: prepared[name] for name in dataset})  # type: ignore[call-arg]
    return prepare_rows(dataset, tokenizer, config, text_column, summary_column, num_proc, for_training=True)


def prepare_rows(
    dataset: Any,
    tokenizer: PreTrainedTokenizerBase,
    config: OrderSumConfig,
    text_column: str | None,
    summary_column: str | None,
    num_proc: int | None = None,
    require_summary: bool = True,
    drop_skipped: bool = False,
    for_training: bool = False,
) -> Any:
    """Prepare one dataset, or check one that is prepared already."""
    if num_proc is not None and (type(num_proc) is not int or num_proc < 1):
        raise ValueError(f"num_proc={num_proc!r} must be a number of processes, from 1 up.")
    first = next(iter(dataset), None)
    if first is None:
        raise ValueError("The dataset has no rows.")
    if not isinstance(first, Mapping):
        raise TypeError(f"A dataset's rows must be dictionaries, not {type(first).__name__}.")
    has_summaries = True
    settle_marker(first, tokenizer, config)
    expected = stamp(tokenizer, config)
    if "sentence_ids" in first and is_for_an_earlier_small(first, [expected]):
        migrate = partial(with_present_tokens, tokenizer=tokenizer, config=config)
        if hasattr(dataset, "column_names"):
            dataset = dataset.map(migrate)
        elif not _is_stream(dataset):  # The collator migrates a stream's rows as they come.
            dataset = list(map(migrate, dataset))
    elif "sentence_ids" in first:
        check_row(first, [expected])
        check_unstamped_row(first, tokenizer, config)
    else:
        if not require_summary and summary_column not in first:
            summary_column = None
        find = find_asked_columns if config.reads_query else find_columns
        columns = find(list(first), text_column, summary_column, require_summary)
        has_summaries = bool(columns.summary or getattr(columns, "picks", None))
        shaping = OrderSumConfig()
        shaping.update({name: getattr(config, name) for name in _PREPARATION_OPTIONS})
        shaping.update({"revision": _PREPARATION_REVISION})
        prepare = partial(prepare_example, tokenizer=tokenizer, columns=columns, config=shaping, stamp=expected)
        dataset = _map(dataset, prepare, list(first), config, num_proc)
    if config.summary_sizes is None:
        read_sizes(dataset, config)
    elif for_training and not config.reads_query and hasattr(dataset, "__len__"):
        check_sizes(dataset, config)
    return _report(dataset, drop_skipped) if has_summaries else dataset


def in_memory(dataset: Any) -> Any:
    """A prepared stream as a list of compact rows. Any other dataset is returned as it is."""
    if not _is_stream(dataset):
        return dataset
    long = ("input_ids", "sentence_ids", "rouge_ids", *FEATURE_INPUTS, "word_ids", "word_tokens")
    return [row | {name: np.array(row[name]) for name in long if name in row} for row in dataset]


def _is_stream(dataset: Any) -> bool:
    return isinstance(dataset, torch.utils.data.IterableDataset) or not hasattr(dataset, "__len__")


def _map(dataset: Any, prepare: Any, columns: list[str], config: OrderSumConfig, num_proc: int | None) -> Any:
    if not hasattr(dataset, "column_names"):
        if _is_stream(dataset):
            raise TypeError("To stream raw rows, pass a datasets.IterableDataset; from_generator makes one.")
        numbered = (dataset[number] for number in range(len(dataset))), range(len(dataset))
        if (num_proc or 1) == 1:
            return list(map(prepare, *numbered))
        with ProcessPoolExecutor(num_proc) as pool:
            return list(pool.map(prepare, *numbered, chunksize=len(dataset) // (4 * num_proc) + 1))  # type: ignore[operator]

    from datasets import Features, List, Value  # Lists of rows work without the library.

    numbers = ("input_ids", "sentence_ids", "rouge_ids", "rouge_lengths", "reference_ids", "oracle_indices")
    numbers += ("sentence_paragraphs", "document_sizes", "picked")  # type: ignore[assignment]
    features = Features(
        {name: List(Value("int32")) for name in numbers}
        | {
            name: List(Value("string"))
            for name in ("sentence_texts", "sentence_kinds", "reference_texts", "document_languages")
        }
        | {name: Value("int32") for name in ("length", "kept_tokens", "cut_tokens", "format_version")}
        | {name: Value("string") for name in ("skipped", "prepared_for")}
        | {"labels": List(Value("float32"))}
        | {name: List(List(Value("float32"))) for name in feature_names(config)}
        | {name: List(Value("int32")) for name in ("word_ids", "word_counts") if config.word_head}
        | ({"word_tokens": List(Value("int32"))} if config.word_vectors else {})
    )
    extra = {} if _is_stream(dataset) else {"num_proc": num_proc, "desc": "Preparing"}
    return dataset.with_format(None).map(prepare, with_indices=True, remove_columns=columns, features=features, **extra)


class _Tally:
    """Counts the rows that cannot be learned from, and the text lost to truncation."""

    def __init__(self, drop_skipped: bool, running: bool) -> None:
        self.drop_skipped, self.running = drop_skipped, running
        self.reasons: Counter[str] = Counter()
        self.rows = self.cut_rows = self.cut = self.kept = 0

    def __call__(self, skipped: str, cut_tokens: int, kept_tokens: int) -> bool:
        """Count one row, and say whether to keep it."""
        self.rows += 1
        self.reasons[skipped] += bool(skipped)
        self.cut_rows += bool(cut_tokens)
        self.cut += int(cut_tokens)
        self.kept += int(kept_tokens)
        # A stream has no end to report at, so report whenever the count has doubled.
        if self.running and (skipped or cut_tokens) and (self.reasons.total() + self.cut_rows).bit_count() == 1:
            self.report()
        return not (skipped and self.drop_skipped)

    def report(self) -> None:
        rows = f"{self.rows:,} rows" + (" so far" if self.running else "")
        if self.reasons.total():
            reasons = ", ".join(f"{count:,} with {reason}" for reason, count in self.reasons.items() if count)
            logger.warning(f"The loss skips {self.reasons.total():,} of {rows}: {reasons}.")
        if self.cut:
            share = self.cut / (self.cut + self.kept)
            logger.warning(
                f"Truncation cut {self.cut:,} tokens ({share:.1%} of the text) from {self.cut_rows:,} of {rows}."
            )


def _report(dataset: Any, drop_skipped: bool) -> Any:
    names = ["skipped", "cut_tokens", "kept_tokens"]
    tally = _Tally(drop_skipped, running=_is_stream(dataset))
    is_library = hasattr(dataset, "column_names")
    if tally.running:
        return dataset.filter(tally, input_columns=names) if is_library else dataset
    rows = dataset.select_columns(names) if is_library else dataset
    keep = [number for number, row in enumerate(rows) if tally(*(row[name] for name in names))]
    tally.report()
    if not keep:
        raise ValueError("No row can be learned from: each has an empty document or reference, or they share no word.")
    if len(keep) == len(dataset):
        return dataset
    return dataset.select(keep) if is_library else [dataset[number] for number in keep]
