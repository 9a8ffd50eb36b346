"""Fills a recipe's vector cache with an int8 copy of its frozen encoder, which is how `large` was trained on a CPU.

    python -m model_cards.large_vectors model_cards/large_news.yaml --vector_cache_dir runs/vectors

It takes the arguments of `ordersum train`, and can be stopped and run again. It needs a C++ compiler, and gains only on
a CPU with VNNI. The vectors stand in for the encoder's own, so they need a folder to themselves, from which nothing
that is reported may be read.
"""

import random
import sys
from itertools import chain
from typing import Any

import torch
from torch import nn
from tqdm import tqdm

from ordersum_hf.encoder.batches import pad_documents
from trainer_plugins.cli.train import set_up
from trainer_plugins.cli.train_settings import read_settings


def _to_int8(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    steps = rows.abs().amax(1, keepdim=True).clamp(min=1e-9) / 127
    return (rows * (1 / steps)).round().to(torch.int8), steps


class Int8Linear(nn.Module):
    """A scale for each token. With one for all, as in `quantize_dynamic`, BART's few huge states drown the rest."""

    weights: torch.Tensor
    steps: torch.Tensor

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        for name, tensor in zip(("weights", "steps"), _to_int8(layer.weight.detach()), strict=True):
            self.register_buffer(name, tensor)
        self.bias = layer.bias

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        rows, steps = _to_int8(states.flatten(0, -2))
        return (torch._int_mm(rows, self.weights.T) * steps * self.steps.T + self.bias).view(*states.shape[:-1], -1)


def quantize(encoder: Any) -> None:
    """In place, for an encoder with BART's `layers`."""
    for layer in encoder.layers:
        for name, module in list(layer.named_modules()):
            if isinstance(module, nn.Linear):
                layer.set_submodule(name, Int8Linear(module))
        layer.compile(dynamic=True)


def main(argv: list[str]) -> None:
    settings, options, args = read_settings(argv)
    if not args.vector_cache_dir:
        sys.exit("Name a folder for these vectors alone with --vector_cache_dir.")
    trainer, model, _ = set_up(settings, options, args)
    if (cache := trainer._vector_cache()) is None:
        sys.exit("These settings keep no vectors. They need a frozen encoder that is not a table.")
    quantize(model.encoder)
    # In an order of its own, so that several processes share the work. The trainer has seeded the global generator.
    sample = random.Random().sample
    parts: list[Any] = [part for part in (trainer.eval_dataset, trainer.train_dataset) if part is not None]
    places = [[(part, row) for row in sample(range(len(part)), len(part))] for part in parts]
    for part, row in tqdm(list(chain(*places)), desc="Encoding", mininterval=30):
        cache.vectors(pad_documents([part[row]], 0))


if __name__ == "__main__":
    main(sys.argv[1:])
