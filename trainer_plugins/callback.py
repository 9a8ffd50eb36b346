"""What any `Trainer` should do for this model as it runs."""

import warnings
from pathlib import Path
from typing import Any

from huggingface_hub import get_full_repo_name
from transformers import TrainerCallback

from ordersum_hf.hub.endpoint import keep_published

from .arguments import settings_given


class OrderSumCallback(TrainerCallback):
    """Tells the collator which epoch it samples for, and gives pushes during a run the model's code.

    `OrderSumTrainer` adds it. Give it to the stock `Trainer` as `callbacks=[OrderSumCallback(collator)]`.
    """

    def __init__(self, collator: Any, is_ours: bool = False) -> None:
        self.collator, self.is_ours, self.epoch = collator, is_ours, 0

    def on_train_begin(self, args: Any, state: Any, control: Any, model: Any = None, **kwargs: Any) -> None:  # type: ignore[override]
        self.epoch = int(state.epoch or 0)
        if not self.is_ours and (ignored := settings_given(args)):
            warnings.warn(f"The stock Trainer ignores {', '.join(ignored)}. Use OrderSumTrainer.", stacklevel=2)
        # Trainer pushes the output folder, into which it copies only a checkpoint's config and weights.
        if args.push_to_hub and args.should_save and not hasattr(model, "peft_config"):
            model._save_code(folder := Path(args.output_dir))
            name = args.hub_model_id or folder.absolute().name
            name = name if "/" in name else get_full_repo_name(name, token=args.hub_token)
            keep_published(folder, name, args.hub_token, args.hub_revision)

    def on_epoch_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if hasattr(self.collator, "set_epoch"):
            self.collator.set_epoch(self.epoch)
        self.epoch += 1
