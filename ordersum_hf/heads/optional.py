"""What an optional head is. To add one, subclass `Head` in a new module and import it in `stack.py`.

A head named "x" then has the config option and flag `x_head`, the outputs `x` and `x_loss`, a place in the training
log, and a record of whether it has been trained. It is off by default, so older checkpoints load as before.
"""

from collections.abc import Mapping
from typing import Any, ClassVar

import torch
from torch import nn

from ..configuration_ordersum import OrderSumConfig
from .targets import Targets

Inputs = Mapping[str, Any]
"""The model's arguments, by name."""


def needed(inputs: Inputs, name: str) -> torch.Tensor:
    if inputs[name] is None:
        raise ValueError(f"This model needs {name}. Prepare the data with this model's config.")
    return inputs[name]


class Head(nn.Module):
    """Its constructor takes the config and the width of a sentence's vector."""

    name: ClassVar[str]
    stored_as: ClassVar[str]
    """What its weights' names begin with."""
    output_name: ClassVar[str]
    stage: ClassVar[int] = 0
    """A head runs after those of lower stages, and can read their results."""

    def __init_subclass__(cls, name: str) -> None:
        cls.name = name
        for attribute in ("stored_as", "output_name"):
            setattr(cls, attribute, vars(cls).get(attribute, name))
        OrderSumConfig.add_switch(f"{name}_head")

    def read(self, inputs: Inputs) -> tuple[Any, torch.Tensor | float]:
        """Before the sentence layers: a state for `forward`, and what to add to each sentence's input."""
        return None, 0.0

    def forward(self, sentences: torch.Tensor, state: Any, results: Mapping[str, Any]) -> Any:
        """Its result, from the sentences' vectors (batch, sentences, width) and the results of earlier heads."""
        raise NotImplementedError

    def output(self, result: Any) -> torch.Tensor:
        """The part of its result that the model returns."""
        return result

    def loss(self, result: Any, targets: Targets) -> torch.Tensor:
        """A mean over documents, so that a batch's gradient does not depend on how it is split."""
        raise NotImplementedError


def heads_of(config: OrderSumConfig) -> list[type[Head]]:
    """The heads that a config switches on. They go by name, because a saved optimizer finds weights by position."""
    heads = (head for head in Head.__subclasses__() if getattr(config, f"{head.name}_head"))
    return sorted(heads, key=lambda head: head.name)
