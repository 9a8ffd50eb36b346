"""Sentences to token ids, laid out in windows. Training and inference share this path.

A document is one flat run of tokens. Each window opens with the document marker, and each sentence stands between a
start marker and a separator. `sentence_ids` says what a token belongs to: 0 for a document marker, and i + 1 for
sentence i. A sentence longer than a window goes on in the next one.

With `text_layout="prose"`, a window is running text between the document marker and one separator, which counts
toward its last sentence.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from ..query.matching import NUM_MATCHES
from ..settings import Settings
from ..text.blocks import Kind
from .cues import cue_inputs
from .features import NUM_FEATURES, sentence_features
from .running_words import RunningWords
from .structure import NUM_STRUCTURE, structure_features
from .tokens import first_tokens, tokenize

TOKEN_INPUTS = ("input_ids", "attention_mask", "sentence_ids")
FEATURE_INPUTS = {"sentence_features": NUM_FEATURES, "structure_features": NUM_STRUCTURE, "match_features": NUM_MATCHES}
WORD_INPUTS = ("word_ids", "word_counts", "word_tokens")


@dataclass(frozen=True)
class EncodedDocument:
    input_ids: np.ndarray
    sentence_ids: np.ndarray
    head_inputs: dict[str, np.ndarray]
    """Sentence features and words, for a head that reads them."""
    token_counts: list[int]
    """Tokens in each sentence that the model sees, without markers."""
    cut_tokens: int
    """Tokens lost to truncation."""

    def columns(self) -> dict[str, np.ndarray]:
        return {"input_ids": self.input_ids, "sentence_ids": self.sentence_ids, **self.head_inputs}


def marker_ids(tokenizer: Any, config: Settings) -> tuple[int, int, int]:
    """The document marker, start marker and separator: the config's, or else the tokenizer's own."""
    start = (tokenizer.cls_token_id, tokenizer.bos_token_id, tokenizer.eos_token_id)
    end = (tokenizer.sep_token_id, tokenizer.eos_token_id)
    pooled = marker_to_pool(tokenizer) if config.sentence_marker_id == "auto" and config.pooling == "marker" else None

    def first(name: str, *defaults: Any) -> int:
        for marker in (getattr(config, name), *defaults):
            if marker not in (None, "auto"):
                return marker
        raise ValueError(f"The tokenizer has no special token to use as a marker. Set {name} in the config.")

    return first("document_marker_id", *start), first("sentence_marker_id", pooled, *start), first("separator_id", *end)


def marker_to_pool(tokenizer: Any) -> int | None:
    """A token that takes its state from its own sentence. Every start token in a window takes the same one."""
    markers: tuple[Any, ...] = tokenizer.unk_token_id, tokenizer.mask_token_id
    ends = (None, tokenizer.cls_token_id, tokenizer.bos_token_id, tokenizer.eos_token_id, tokenizer.sep_token_id)
    return next((marker for marker in markers if marker not in ends), None)


def encode_sentences(
    sentences: list[str],
    tokenizer: Any,
    config: Settings,
    truncate: bool,
    kinds: Sequence[str] | None = None,
    for_head: bool = True,
    paragraphs: Sequence[int] | None = None,
) -> EncodedDocument:
    """Fill windows with whole sentences. With `truncate`, fill only the first, to its last token.

    `kinds` are those of the sentences' blocks. Without them, all are prose; and without `paragraphs`, all are in one.
    Without `for_head`, the result is fit only for the encoder.
    """
    document_marker, start_marker, separator = marker_ids(tokenizer, config)
    as_prose, with_words = config.text_layout == "prose", config.word_vectors and for_head
    before, after, closing = ([], [], [separator]) if as_prose else ([start_marker], [separator], [])
    markers, capacity = len(before + after), config.window_size - 1 - len(closing)
    longest = capacity - markers
    tokenized = tokenize(sentences, tokenizer, as_prose, with_words)
    input_ids: list[int] = []
    sentence_ids: list[int] = []
    counts: list[int] = []
    word_tokens: list[int] = []
    room = 0

    def close_window() -> None:
        if input_ids:
            input_ids.extend(closing)
            sentence_ids.extend(sentence_ids[-1:] * len(closing))

    for number, (sentence, whole) in enumerate(zip(sentences, tokenized, strict=True), start=1):
        tokens = whole.ids
        if truncate:
            if input_ids and room <= markers:
                break
            tokens = tokens[: room - markers if input_ids else longest]
        counts.append(len(tokens))
        places: list[int] = []
        for start in range(0, len(tokens) or 1, longest):
            piece = [*before, *tokens[start : start + longest], *after] or [separator]
            if len(piece) > room:
                close_window()
                input_ids.append(document_marker)
                sentence_ids.append(0)
                room = capacity
            if with_words:
                places += range(len(input_ids) + len(before), len(input_ids) + len(piece) - len(after))
            input_ids += piece
            sentence_ids += [number] * len(piece)
            room -= len(piece)
        if with_words:
            # A word that was cut off, or that the tokenizer dropped, takes its sentence's last token.
            word_tokens += np.take(places or [len(input_ids) - 1], first_tokens(sentence, whole), mode="clip").tolist()
    close_window()
    others = head_inputs(sentences[: len(counts)], kinds, config, paragraphs) if for_head else {}
    others |= {"word_tokens": np.array(word_tokens, dtype=np.int32)} if with_words else {}
    return EncodedDocument(
        input_ids=np.array(input_ids, dtype=np.int32),
        sentence_ids=np.array(sentence_ids, dtype=np.int32),
        head_inputs=others,
        token_counts=counts,
        cut_tokens=sum(len(whole.ids) for whole in tokenized) - sum(counts),
    )


def feature_names(config: Settings) -> list[str]:
    """Those of `FEATURE_INPUTS` that a model reads."""
    used = config.sentence_features or config.reads_query, config.structure_features, config.reads_query
    return list(compress(FEATURE_INPUTS, used))


def head_inputs(
    seen: list[str], kinds: Sequence[str] | None, config: Settings, paragraphs: Sequence[int] | None = None
) -> dict[str, np.ndarray]:
    inputs: dict[str, np.ndarray] = {}
    kinds = (kinds or [Kind.PROSE] * len(seen))[: len(seen)]
    if (has_features := "sentence_features" in feature_names(config)) or config.word_head:
        text = RunningWords.of(seen)
        inputs |= {"sentence_features": sentence_features(text)} if has_features else {}
        inputs |= text.columns() if config.word_head else {}
        inputs |= (
            cue_inputs(seen, kinds, (paragraphs or [0] * len(seen))[: len(seen)], text) if config.cue_features else {}
        )
    if config.structure_features:
        inputs["structure_features"] = structure_features(seen, kinds)
    return inputs
