"""Starts a head on a new encoder from one that was trained on another."""

from typing import Any

import torch

# The layers that read the encoder's vectors, and what records a head's own past.
_LEFT_BEHIND = ("context.norm.", "context.projection.weight", "words.in_context.", "trained", "settings")
_SHAPE = ("sentence_layers", "sentence_hidden_size", "sentence_features", "precedence_head", "word_head")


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
