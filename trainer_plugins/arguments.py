"""`TrainingArguments` with the settings of OrderSum's two phases."""

from dataclasses import dataclass, field
from math import floor
from typing import Any

from transformers import TrainingArguments

VECTOR_CACHE_GB = 20.0
# The library's default rate is made for pretrained weights. At that rate a head hardly moves in a few thousand rows.
HEAD_RATE = 1e-3
PHASE_SETTINGS = ("first_phase_steps", "second_phase_learning_rate", "head_learning_rate")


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
    vector_cache_dir: str | None = _option(
        None, "Where a frozen encoder's vectors are kept. The default is ordersum/vectors under HF_HOME."
    )
    vector_cache_gb: float = _option(VECTOR_CACHE_GB, "The most gigabytes kept there; 0 switches the cache off.")

    def __post_init__(self) -> None:
        for name in (*PHASE_SETTINGS, "vector_cache_gb"):
            if (getattr(self, name) or 0) < 0:
                raise ValueError(f"{name}={getattr(self, name)} must not be negative.")
        super().__post_init__()


def setting(args: TrainingArguments, name: str) -> Any:
    """One of the settings above, or its default if `args` is a plain `TrainingArguments`."""
    return getattr(args, name, getattr(OrderSumTrainingArguments, name))


def settings_given(args: TrainingArguments) -> list[str]:
    """Those that ask for more than one phase at one rate, without a cache."""
    names = (*PHASE_SETTINGS, "vector_cache_dir", "vector_cache_gb")
    return [name for name in names if setting(args, name) not in (0, getattr(OrderSumTrainingArguments, name))]


def first_phase_steps(args: TrainingArguments, total_steps: int) -> int:
    steps = setting(args, "first_phase_steps")
    return floor(steps * total_steps) if steps < 1 else int(steps)
