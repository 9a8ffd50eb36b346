"""What the stock `Trainer` needs to train this model well, and to say what is wrong when it cannot."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from transformers import DataCollatorWithPadding, TrainerCallback, default_data_collator

from .hub.callers import variables_of

_HOW = (
    "The stock Trainer needs rows from trainer_plugins.prepare_dataset(dataset, tokenizer, model.config), and "
    "data_collator=trainer_plugins.DataCollatorForOrderSum(tokenizer, model.config). OrderSumTrainer does both itself."
)


class OrderSumCallback(TrainerCallback):
    """Tells the collator which epoch it samples for, and gives pushes during a run the model's code."""

    def __init__(self, collator: Any) -> None:
        self.collator, self.epoch = collator, 0

    def on_train_begin(self, args: Any, state: Any, control: Any, model: Any = None, **kwargs: Any) -> None:  # type: ignore[override]
        self.epoch = int(state.epoch or 0)
        # Trainer pushes the output folder, into which it copies only a checkpoint's config and weights.
        if args.push_to_hub and args.should_save and not hasattr(model, "peft_config"):
            model._save_code(Path(args.output_dir))

    def on_epoch_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if hasattr(self.collator, "set_epoch"):
            self.collator.set_epoch(self.epoch)
        self.epoch += 1


def refuse_zero_3(trainer: Any) -> None:
    plugin = trainer.accelerator.state.deepspeed_plugin if trainer.is_deepspeed_enabled else None
    if plugin is not None and plugin.zero_stage == 3:
        raise ValueError(
            "DeepSpeed ZeRO-3 would hang: it needs every process to call the same layers, and OrderSum's calls depend "
            "on its documents' lengths. Use ZeRO-2 or FSDP."
        )


def assist_trainer() -> None:
    """Wrap the three entry points of the `Trainer` that is being set up with this model, if one is.

    A model has no other way to reach its trainer, and raw rows or a missing collator fail before any of its code runs.
    Only that one object changes.
    """
    if (setup := variables_of("Trainer.__init__", depth=4)) is None:
        return
    trainer = setup["self"]
    refuse_zero_3(trainer)
    if not getattr(trainer, "prepares_rows", False):
        for method in ("train", "evaluate", "predict"):
            setattr(trainer, method, partial(_run, trainer, method))


def _run(trainer: Any, method: str, *args: Any, **kwargs: Any) -> Any:
    if method == "train":
        trainer.pop_callback(OrderSumCallback)
        trainer.add_callback(OrderSumCallback(trainer.data_collator))
        if hasattr(trainer.args, "apply_to_stock_trainer"):
            trainer.args.apply_to_stock_trainer(trainer.accelerator.unwrap_model(trainer.model).config)
    try:
        return getattr(type(trainer), method)(trainer, *args, **kwargs)
    except (ValueError, TypeError, KeyError, RuntimeError) as error:
        given = [*args[:1], kwargs.get("eval_dataset"), kwargs.get("test_dataset"), trainer.eval_dataset]
        dataset = trainer.train_dataset if method == "train" else next((d for d in given if d is not None), None)
        if (problem := _problem(dataset, trainer.data_collator)) and _HOW not in str(error):
            raise ValueError(f"{problem}. {_HOW}") from error
        raise


def _problem(dataset: Any, collator: Any) -> str | None:
    is_default = collator is default_data_collator or isinstance(collator, DataCollatorWithPadding)
    if dataset is None or isinstance(dataset, str | Mapping):
        return None
    row = next(iter(dataset), None)
    # Any other collator may prepare raw rows itself.
    if isinstance(row, Mapping) and "sentence_ids" not in row and (is_default or hasattr(collator, "set_epoch")):
        return f"These rows are not prepared: they have the columns {list(row)}"
    return "This Trainer has no OrderSum collator" if is_default else None
