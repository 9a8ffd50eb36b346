"""Training for OrderSum. Names load on first use, so that the `ordersum` command can start without torch."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .arguments import OrderSumTrainingArguments
    from .callback import OrderSumCallback
    from .collator import DataCollatorForOrderSum
    from .data.preparation import prepare_dataset
    from .orderer_training import train_orderer
    from .trainer import OrderSumTrainer

__all__ = [
    "DataCollatorForOrderSum",
    "OrderSumCallback",
    "OrderSumTrainer",
    "OrderSumTrainingArguments",
    "metric_path",
    "prepare_dataset",
    "train_orderer",
]

_MODULES = {
    "DataCollatorForOrderSum": "collator",
    "OrderSumCallback": "callback",
    "OrderSumTrainer": "trainer",
    "OrderSumTrainingArguments": "arguments",
    "prepare_dataset": "data.preparation",
    "train_orderer": "orderer_training",
}


def metric_path() -> str:
    """What to pass to `evaluate.load` for the ROUGE variants and the order measures."""
    return str(Path(__file__).parent / "evaluation" / "ordersum_metric.py")


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
