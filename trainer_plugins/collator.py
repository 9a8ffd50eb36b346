"""Pads prepared examples into a batch and samples each document's training candidates."""

import zlib
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from transformers import PreTrainedTokenizerBase

from ordersum_hf.configuration_ordersum import OrderSumConfig
from ordersum_hf.encoder.batches import pad, pad_documents
from ordersum_hf.encoding.cues import cue_inputs
from ordersum_hf.encoding.running_words import RunningWords
from ordersum_hf.encoding.structure import structure_features
from ordersum_hf.heads.sentence import IGNORE
from ordersum_hf.text.blocks import Kind

from .data.migration import is_for_an_earlier_small, with_present_tokens
from .data.provenance import check_row, stamps
from .data.sampling import sample_patterns

# What evaluation reads, and the model does not.
TEXT_COLUMNS = (
    *("sentence_texts", "sentence_kinds", "sentence_paragraphs", "document_sizes", "document_languages"),
    "reference_texts",
)


class DataCollatorForOrderSum:
    """Turns rows from `prepare_dataset` into a batch of B documents:

        input_ids, attention_mask, sentence_ids   (B, tokens)     windows end to end; see `encoding.documents`
        labels                                    (B, sentences)  -100 for padding
        sentence_features, structure_features     (B, sentences, features), if the model uses them
        match_features                            (B, sentences, features), if it reads a query
        word_ids, word_counts                     (B, words), (B, sentences), if the model has a word head
        word_tokens                               (B, words)      each word's place in input_ids, with `word_vectors`
        cue_features, phrase_ids, heading_ids     see `encoding.cues`, if the model uses them
        picked, oracle_indices                    (B, picks)      a reader's picks, and those or the oracle's; -1 pads
        patterns                                  (B, candidates, slots)  key-sentence slots; -1 for padding
        rouge_ids, rouge_lengths, reference_ids   ROUGE tokens as integers; see `measures.overlap`

    A document's sample depends only on its tokens, `seed` and the epoch, so neither batch size nor resuming changes
    it. `OrderSumCallback` calls `set_epoch`; a loop of your own should too.
    """

    def __init__(self, tokenizer: PreTrainedTokenizerBase, config: OrderSumConfig, *, seed: int = 0) -> None:
        self.tokenizer, self.config, self.seed = tokenizer, config, seed
        # In shared memory, so that persistent dataloader workers see it change.
        self._epoch = torch.zeros((), dtype=torch.long).share_memory_()
        self._stamps_by_marker: dict[Any, Collection[str]] = {}

    def _stamps(self) -> Collection[str]:
        if (marker := self.config.sentence_marker_id) not in self._stamps_by_marker:
            self._stamps_by_marker[marker] = stamps(self.tokenizer, self.config)
        return self._stamps_by_marker[marker]

    def _checked(self, row: Mapping[str, Any]) -> Mapping[str, Any]:
        if is_for_an_earlier_small(row, self._stamps()):
            row = with_present_tokens(row, self.tokenizer, self.config)
        check_row(row, self._stamps())
        return row

    def set_epoch(self, epoch: int) -> None:
        self._epoch.fill_(epoch)

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        if "sentence_ids" not in rows[0]:
            raise ValueError(
                "These rows are not prepared. Give the stock Trainer rows from prepare_dataset(dataset, tokenizer, "
                "model.config), or use OrderSumTrainer, which takes raw ones."
            )
        rows = [_completed(self._checked(row), self.config) for row in rows]
        batch: dict[str, Any] = pad_documents(rows, self.tokenizer.pad_token_id)
        batch["labels"] = pad([row["labels"] for row in rows], IGNORE, torch.float32)
        for name in ("rouge_ids", "rouge_lengths", "reference_ids"):
            batch[name] = pad([row[name] for row in rows], 0)
        if self.config.reader_head or any(len(row.get("picked", ())) for row in rows):
            batch |= {name: pad([row.get(name, ()) for row in rows], -1) for name in ("picked", "oracle_indices")}
        patterns = []
        for row, ids in zip(rows, batch["input_ids"], strict=True):
            identity = zlib.crc32(ids[: len(row["input_ids"])].numpy().tobytes())
            rng = np.random.default_rng([self.seed, int(self._epoch), identity])
            patterns.append(sample_patterns(self.config, len(row["labels"]), rng))
        batch["patterns"] = pad(patterns, -1, trailing=patterns[0].shape[1:])
        return batch | {name: [row[name] for row in rows] for name in TEXT_COLUMNS if all(name in row for row in rows)}


def _completed(row: Mapping[str, Any], config: OrderSumConfig) -> Mapping[str, Any]:
    """Add what follows from a row's sentences and was not stored. Format 1 has no kinds, so all of it is prose."""
    texts, kinds = row.get("sentence_texts", ()), row.get("sentence_kinds", [Kind.PROSE] * len(row["labels"]))
    paragraphs = row.get("sentence_paragraphs", [0] * len(texts))
    added = cue_inputs(texts, kinds, paragraphs, RunningWords.of(texts)) if config.cue_features else {}
    if config.structure_features and "structure_features" not in row:
        added["structure_features"] = structure_features(texts, kinds)
    return {**row, **added}
