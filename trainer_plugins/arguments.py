"""`TrainingArguments` with the settings of OrderSum's two phases."""

import warnings
from dataclasses import dataclass, field
from math import floor
from typing import Any

from transformers import TrainingArguments

VECTOR_CACHE_GB = 20.0
# The library's default rate is made for pretrained weights. At that rate a head hardly moves in a few thousand rows.
HEAD_RATE = 1e-3
PHASE_SETTINGS = ("first_phase_steps", "second_phase_learning_rate", "head_learning_rate")
_WEIGHTS = {part: f"{part}_loss_weight" for part in ("sentence", "ranking", "precedence", "word")}
_CACHE_SETTINGS = ("vector_cache_dir", "vector_cache_gb")


def _option(default: Any, text: str) -> Any:
    return field(default=default, metadata={"help": text})


@dataclass
class OrderSumTrainingArguments(TrainingArguments):
    """Plain `TrainingArguments` works too, with the defaults below."""

    first_phase_steps: float = _option(0.5, "Steps with the sentence loss alone; below 1, a share of all steps.")
    second_phase_learning_rate: float | None = _option(
        None, "If set, the schedule and its warm-up start again at the second phase, with this peak rate."
    )
    head_learning_rate: float | None = _option(
        None,
        "The head's rate: by default learning_rate, or 1e-3 if no rate is set. The second phase scales both alike.",
    )
    sentence_loss_weight: float | None = _option(None, "Weight of the sentence loss (BCE), if not the config's.")
    ranking_loss_weight: float | None = _option(None, "Weight of the triplet ranking loss, if not the config's.")
    precedence_loss_weight: float | None = _option(None, "Weight of the precedence head's loss, if not the config's.")
    word_loss_weight: float | None = _option(None, "Weight of the word head's loss, if not the config's.")
    vector_cache_dir: str | None = _option(
        None, "Where a frozen encoder's vectors are kept. The default is ordersum/vectors under HF_HOME."
    )
    vector_cache_gb: float = _option(VECTOR_CACHE_GB, "The most gigabytes kept there; 0 switches the cache off.")

    def __post_init__(self) -> None:
        for name in (*PHASE_SETTINGS, *_WEIGHTS.values(), "vector_cache_gb"):
            if (getattr(self, name) or 0) < 0:
                raise ValueError(f"{name}={getattr(self, name)} must not be negative.")
        super().__post_init__()

    def apply_to_stock_trainer(self, config: Any) -> None:
        """Called when a stock `Trainer` starts. It can weight the losses, but has one phase, one rate and no cache."""
        override_loss_weights(self, config)
        names = [
            name for name in (*PHASE_SETTINGS, *_CACHE_SETTINGS) if setting(self, name) != getattr(type(self), name)
        ]
        if ignored := [name for name in names if setting(self, name) != 0]:
            warnings.warn(f"The stock Trainer ignores {', '.join(ignored)}. Use OrderSumTrainer.", stacklevel=4)


def override_loss_weights(args: TrainingArguments, config: Any) -> None:
    """Put the weights that `args` gives into the config, where the model reads them and a checkpoint keeps them."""
    if given := {part: weight for part, name in _WEIGHTS.items() if (weight := setting(args, name)) is not None}:
        config.loss_weights = (config.loss_weights or {}) | given


def setting(args: TrainingArguments, name: str) -> Any:
    """One of the settings above, or its default if `args` is a plain `TrainingArguments`."""
    return getattr(args, name, getattr(OrderSumTrainingArguments, name))


def first_phase_steps(args: TrainingArguments, total_steps: int) -> int:
    steps = setting(args, "first_phase_steps")
    return floor(steps * total_steps) if steps < 1 else int(steps)
