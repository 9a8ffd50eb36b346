"""Starts a head on a new encoder from one that was trained on another."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import torch
from torch.nn import functional

from ordersum_hf.encoder.batches import pad_documents
from ordersum_hf.encoder.windows import encode_windows
from ordersum_hf.encoding.cues import NUM_CUES
from ordersum_hf.encoding.documents import TOKEN_INPUTS, encode_sentences
from ordersum_hf.hub.tokenizer import own_tokenizer
from ordersum_hf.text.words import count_words

from .data.vector_cache import VectorCache

# The layers that read the encoder's vectors, and what records a head's own past.
_LEFT_BEHIND = (
    "context.norm.",
    "context.projection.weight",
    "words.in_context.",
    "trained",
    "reader_trained",
    "settings",
)
_SHAPE = ("sentence_layers", "sentence_hidden_size", "sentence_features", "precedence_head", "word_head")
# Options that a new model takes from the head that it starts from, unless it is told otherwise.
FOLLOWS_THE_HEAD = ("cue_features", "reader_head")
_MATCHED_ROWS, _RIDGE = 2000, 10.0
# A table spells out a language that it does not know, or gives up on it.
_MOST_TOKENS_A_WORD, _MOST_UNKNOWN = 1.7, 0.01


@torch.no_grad()
def start_head_from(model: Any, source: Any) -> None:
    """Copy all that `source` knows of words, positions and order. The new encoder's part starts at nothing."""
    if not source.config.sentence_layers:
        raise ValueError("Only a head with sentence_layers can move to another encoder.")
    for name in _SHAPE:
        if (theirs := getattr(source.config, name)) != getattr(model.config, name):
            raise ValueError(f"The head to start from has {name}={theirs}. Set the same for the new model.")
    weights = {name: tensor for name, tensor in source.head.state_dict().items() if not name.startswith(_LEFT_BEHIND)}
    model.head.load_state_dict(weights, strict=False)
    model.head.context.projection.weight.zero_()
    if model.config.word_vectors:
        model.head.words.in_context.to_terms.weight.zero_()
    if model.config.cue_features and not source.config.cue_features:
        model.head.context.cues.projection.weight[:, :NUM_CUES] = 0
        model.head.context.cues.neighbours.weight.zero_()
    if model.config.structure_features and not source.config.structure_features:
        model.head.context.structure.weight.zero_()


@torch.no_grad()
def match_table(model: Any, source: Any, rows: Iterable[Mapping[str, Any]], cache: VectorCache) -> None:
    """After `start_head_from`: have the new encoder tell the head what the source's table told it, by least squares.

    A few thousand sentences fix this map, where learning it from summaries takes thousands of documents. `rows` are
    prepared for `model`, and `cache` keeps their vectors for its training.
    """
    ours, theirs, tokenizer = model.head.context, source.head.context, own_tokenizer(source)
    width = ours.projection.in_features + 2
    products = torch.zeros(width, width + ours.projection.out_features, dtype=torch.float64)
    for row in islice(rows, _MATCHED_ROWS):
        sentences = list(row["sentence_texts"])
        encoded = encode_sentences(sentences, tokenizer, source.config, truncate=False)
        is_spelled = sum(encoded.token_counts) > _MOST_TOKENS_A_WORD * sum(map(count_words, sentences))
        if is_spelled or (encoded.input_ids == tokenizer.unk_token_id).mean() > _MOST_UNKNOWN:
            continue
        batch = pad_documents([encoded.columns()], 0)
        input_ids, mask, sentence_ids = (batch[name] for name in TOKEN_INPUTS)
        old = encode_windows(source.encoder, source.config, input_ids, mask, sentence_ids)[0][0, 1:]
        batch = {name: tensor.to(model.device) for name, tensor in pad_documents([row], 0).items()}
        new = cache.vectors(batch)["encoder_vectors"][0, 1:].cpu()
        wanted = theirs.projection(theirs.norm(old))
        if theirs.features is not None:
            wanted += _centrality(old) * theirs.features.weight[:, -1]
        known = [functional.layer_norm(new, new.shape[1:]), torch.ones(len(new), 1)]
        given = torch.cat([*known, _centrality(new) * (ours.features is not None)], dim=1).double()
        products += given.T @ torch.cat([given, wanted.double()], dim=1)
    if products.any():
        weights = torch.linalg.solve(products[:, :width] + _RIDGE * torch.eye(width), products[:, width:])
        ours.projection.weight.copy_(weights[:-2].T)
        ours.projection.bias.copy_(weights[-2])
        if ours.features is not None:
            ours.features.weight[:, -1] = weights[-1]


def _centrality(vectors: torch.Tensor) -> torch.Tensor:
    return functional.cosine_similarity(vectors, vectors.mean(0, keepdim=True), dim=-1)[:, None]
