"""Sentence vectors from an encoder, for ordering by meaning where TF-IDF goes by words."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from ..encoding.documents import TOKEN_INPUTS, encode_sentences, pad_documents
from ..encoding.windows import encode_windows
from ..text.terms import unit_rows


@torch.no_grad()
def encoder_vectors(documents: Sequence[Sequence[str]], model: Any, tokenizer: Any) -> np.ndarray:
    """The encoder's vectors for every sentence, centred so that the subject they all share counts for nothing."""
    pooled = []
    for sentences in documents:
        encoded = encode_sentences(list(sentences), tokenizer, model.config, truncate=False)
        batch = pad_documents([encoded.columns()], tokenizer.pad_token_id)
        tokens = {name: batch[name].to(model.device) for name in TOKEN_INPUTS}
        output = encode_windows(model.encoder, model.config, batch_size=8, **tokens)
        pooled.append(output.encoder_vectors[0, 1 : len(sentences) + 1])
    vectors = torch.cat(pooled).double().cpu().numpy()
    return unit_rows(vectors - vectors.mean(0))
