"""Sentence vectors from an encoder, for ordering by meaning where TF-IDF goes by words."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from transformers import AutoTokenizer

from ..configuration_ordersum import OrderSumConfig
from ..encoder.backbone import load_encoder
from ..encoder.batches import pad_documents
from ..encoder.windows import encode_windows
from ..encoding.documents import TOKEN_INPUTS, encode_sentences
from ..hub.head_only import needing
from ..hub.quiet import without_loading_bars
from ..hub.repository import Repository
from ..text.terms import unit_rows

# Stored orderers have learned from exactly these vectors, so neither the encoder nor how it reads may change.
_ENCODER = "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
_READING: dict[str, Any] = {
    "pooling": "mean",
    "text_layout": "markers",
    "sentence_marker_id": None,
    "alternate_segments": True,
    "window_size": 512,
}


@cache
@without_loading_bars()
def _encoder() -> tuple[Any, Any, OrderSumConfig]:
    """On the CPU."""
    with needing(*_ENCODER):
        source = Repository().recorded(*_ENCODER, None)
        encoder, tokenizer = source.load(load_encoder), source.load(AutoTokenizer.from_pretrained)
    return encoder, tokenizer, OrderSumConfig(text_config=encoder.config, **_READING)


@torch.no_grad()
def encoder_vectors(documents: Sequence[Sequence[str]]) -> np.ndarray:
    """The encoder's vectors for every sentence, centred so that the subject they all share counts for nothing."""
    encoder, tokenizer, config = _encoder()
    pooled = []
    for sentences in documents:
        encoded = encode_sentences(list(sentences), tokenizer, config, truncate=False)
        batch = pad_documents([encoded.columns()], tokenizer.pad_token_id)
        output = encode_windows(encoder, config, batch_size=8, **{name: batch[name] for name in TOKEN_INPUTS})
        pooled.append(output.encoder_vectors[0, 1 : len(sentences) + 1].numpy())
    vectors = np.concatenate(pooled, dtype=np.float64)
    return unit_rows(vectors - vectors.mean(0))
