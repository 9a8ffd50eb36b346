"""`OrderSumTrainer`: the paper's two phases in one `train()` call, on raw datasets."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from transformers import Trainer, TrainerCallback, TrainingArguments, set_seed
from transformers.trainer_utils import EvalLoopOutput, PredictionOutput
from transformers.utils import logging

from ordersum_hf.heads.optional import heads_of
from ordersum_hf.hub.folders import set_aside_model
from ordersum_hf.hub.tokenizer import own_tokenizer

from .arguments import first_phase_steps, setting
from .cards.writer import write_card
from .collator import TEXT_COLUMNS, DataCollatorForOrderSum
from .data.preparation import in_memory, prepare_rows
from .data.vector_cache import VectorCache
from .evaluation.metrics import average, loss_parts, score_batch
from .lora import with_adapter
from .schedule import give_head_its_rate, two_phase_schedule

logger = logging.get_logger("transformers.ordersum")

_AUTOCAST = {"bf16": torch.bfloat16, "fp16": torch.float16}


class OrderSumTrainer(Trainer):
    """A `Trainer` that prepares raw datasets, brings its own collator, and reports ROUGE (0 to 100).

    The first phase trains on the sentence loss alone; the second adds the ranking loss and those of
    the optional heads. `predict` returns each summary's sentence indices, in order and padded with -100.

    Args:
        peft_config: Trains an adapter, and the head, in place of the encoder's weights.
        text_column, summary_column: Needed only where the names are unusual.
    """

    # The losses are means over documents, so Trainer must divide them by the accumulation steps.
    loss_is_scaled_for_ga = False

    def __init__(
        self,
        model: Any = None,
        args: TrainingArguments | None = None,
        data_collator: Any = None,
        train_dataset: Any = None,
        eval_dataset: Any = None,
        processing_class: Any = None,
        *others: Any,
        peft_config: Any = None,
        text_column: str | None = None,
        summary_column: str | None = None,
        **kwargs: Any,
    ) -> None:
        args = args or TrainingArguments()
        if args.label_smoothing_factor:
            raise ValueError(
                "label_smoothing_factor does not apply to OrderSum. Set soft_labels in the model's config."
            )
        # For streams, Accelerate would join the batches of all processes, which it cannot do with unequal shapes.
        accelerator_config: Any = args.accelerator_config
        accelerator_config.dispatch_batches = bool(accelerator_config.dispatch_batches)
        self._peft_config, self._columns = peft_config, (text_column, summary_column)
        if model is not None and peft_config is not None:
            set_seed(args.seed)
            model = with_adapter(model, peft_config)
        if hasattr(model, "peft_config") and model.name_or_path == os.path.abspath(str(args.output_dir)):
            raise ValueError(
                f"The adapter would overwrite its base model in {args.output_dir}. Use another output_dir."
            )
        super().__init__(model, args, data_collator, train_dataset, eval_dataset, processing_class, *others, **kwargs)

        tokenizer = processing_class if processing_class is not None else own_tokenizer(self._core)
        self.processing_class = self.callback_handler.processing_class = tokenizer
        if data_collator is None:
            seed = args.seed if args.data_seed is None else args.data_seed
            self.data_collator = DataCollatorForOrderSum(tokenizer, self._core.config, seed=seed)
        self.add_callback(_TellEpoch(self.data_collator))
        self.train_dataset = self._prepared(train_dataset, drop_skipped=True)
        self.eval_dataset = self._prepared(eval_dataset)
        self._cache: VectorCache | None = None
        self._unlogged: dict[str, list[torch.Tensor]] = {}
        self._scores: list[torch.Tensor] = []
        self._card_facts: dict[str, Any] = {}

    @property
    def _core(self) -> Any:
        """The OrderSum model inside any wrappers."""
        model = self.accelerator.unwrap_model(self.model, keep_torch_compile=False)
        return model.get_base_model() if hasattr(model, "get_base_model") else model

    def call_model_init(self, trial: Any = None) -> Any:
        model: Any = super().call_model_init(trial)
        if isinstance(collator := getattr(self, "data_collator", None), DataCollatorForOrderSum):
            if model.config.summary_sizes is None:
                model.config.update(
                    {name: getattr(collator.config, name) for name in ("summary_sizes", "num_key_sentences")}
                )
            collator.config = model.config
        return model if self._peft_config is None else with_adapter(model, self._peft_config)

    # Data

    def _prepared(self, dataset: Any, **options: Any) -> Any:
        if dataset is None:
            return None
        if isinstance(dataset, Mapping):
            if options:
                raise ValueError(f"Expected one dataset, but got the splits {list(dataset)}. Pass one of them.")
            return {name: self._prepared(part) for name, part in dataset.items()}
        with self.args.main_process_first(desc="preparing the dataset"):
            tokenizer: Any = self.processing_class
            text, summary = self._columns
            dataset = prepare_rows(dataset, tokenizer, self._core.config, text, summary, **options)
        # Accelerate evens a stream out over the processes by repeating rows, and cannot take the repeats out again.
        is_scored = not options.get("drop_skipped")
        return in_memory(dataset) if is_scored and self.args.world_size > 1 else dataset

    def _set_signature_columns_if_needed(self) -> None:
        if self._signature_columns is None:
            super()._set_signature_columns_if_needed()
            self._signature_columns += [*TEXT_COLUMNS, self.args.length_column_name]  # type: ignore[operator]

    def _get_eval_sampler(self, eval_dataset: Any) -> None:
        """None keeps the dataset's order. Trainer's own would shuffle predictions under `group_by_length`."""

    def _prepare_inputs(self, inputs: dict[str, Any]) -> dict[str, Any]:
        """Move the batch to the device, and add a frozen encoder's vectors from the cache."""
        texts = {name: inputs[name] for name in TEXT_COLUMNS if name in inputs}
        inputs = super()._prepare_inputs({name: value for name, value in inputs.items() if name not in texts})
        core = self._core
        # An adapter that is only being evaluated takes no gradients either, but may be switched off or swapped.
        is_frozen = core.config.freeze_encoder and not core.encoder_trains() and not hasattr(core, "peft_config")
        if is_frozen and (limit := setting(self.args, "vector_cache_gb")):
            if self._cache is None or self._cache.encoder is not core.encoder:
                autocast = _AUTOCAST.get(self.accelerator.mixed_precision) if self.accelerator.native_amp else None
                self._cache = VectorCache(core, setting(self.args, "vector_cache_dir"), autocast, limit)
            inputs.update(self._cache.vectors(inputs))
        return inputs | texts

    # Training

    @property
    def _has_two_phases(self) -> bool:
        """An extractor alone has nothing to learn in a second."""
        config = self._core.config
        return config.reranker != "none" or bool(heads_of(config))

    def _phase_boundary(self, total_steps: int) -> int:
        """The steps before the last phase."""
        return first_phase_steps(self.args, total_steps) if self._has_two_phases else 0

    def train(self, *args: Any, **kwargs: Any) -> Any:
        self._cache = None
        result = super().train(*args, **kwargs)
        if self._phase_boundary(self.state.max_steps) >= self.state.global_step:
            logger.warning("Training ended within the first phase, so it did not train the reranker.")
        self.create_model_card()
        return result

    def compute_loss(
        self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        """Eq. 7 in the first phase, and Eq. 6 with the loss weights in the second and in evaluation."""
        inputs = {name: value for name, value in inputs.items() if name not in TEXT_COLUMNS}
        if model.training and self.state.global_step < self._phase_boundary(self.state.max_steps):
            inputs.pop("patterns", None)
        outputs = model(**inputs)
        parts = loss_parts(outputs, self._core.config)
        if model.training:
            for name, part in parts.items():
                self._unlogged.setdefault(name, []).append(part.detach())
        if self.compute_loss_func is not None:
            loss = self.compute_loss_func(outputs, inputs["labels"], num_items_in_batch=num_items_in_batch)
        else:
            loss = sum(getattr(self.args, f"{name}_weight", 1.0) * part for name, part in parts.items())
        return (loss, outputs) if return_outputs else loss

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        if "loss" in logs:
            for name, values in self._unlogged.items():
                logs[name] = self.accelerator.gather(torch.stack(values).mean()).mean().item()
            logs["phase"] = 1 + (len(self._unlogged) > 1)
            self._unlogged = {}
        super().log(logs, start_time)

    def create_optimizer(self, *args: Any, **kwargs: Any) -> torch.optim.Optimizer:
        is_new = self.optimizer is None
        optimizer = super().create_optimizer(*args, **kwargs)
        if is_new and (rate := setting(self.args, "head_learning_rate")) is not None:
            give_head_its_rate(optimizer, self._core.head, rate)
        return optimizer

    def create_scheduler(self, num_training_steps: int, optimizer: torch.optim.Optimizer | None = None) -> Any:
        rate, boundary = setting(self.args, "second_phase_learning_rate"), self._phase_boundary(num_training_steps)
        if self.lr_scheduler is None and rate is not None and self._has_two_phases:
            scheduled: Any = optimizer or self.optimizer
            self.lr_scheduler = two_phase_schedule(scheduled, self.args, boundary, num_training_steps, rate)
            self._created_lr_scheduler = True
        return super().create_scheduler(num_training_steps, optimizer)

    def _determine_best_metric(self, metrics: dict[str, float], trial: Any) -> bool:
        """No model of the first phase counts as the best, which also holds early stopping back until the second."""
        if 0 < self.state.global_step <= self._phase_boundary(self.state.max_steps) < self.state.max_steps:
            return False
        return super()._determine_best_metric(metrics, trial)

    # Evaluation

    def get_eval_dataloader(self, eval_dataset: Any = None) -> Any:
        is_own = eval_dataset is None or isinstance(eval_dataset, str) or eval_dataset is self.eval_dataset
        if is_own:
            return super().get_eval_dataloader(eval_dataset)
        # Not Trainer's evaluation loader: with persistent workers, that is kept and reused for any dataset.
        return self.get_test_dataloader(self._prepared(eval_dataset))

    def predict(self, test_dataset: Any, *args: Any, **kwargs: Any) -> PredictionOutput:
        return super().predict(self._prepared(test_dataset, require_summary=False), *args, **kwargs)

    def prediction_step(
        self, model: Any, inputs: dict[str, Any], prediction_loss_only: bool, ignore_keys: list[str] | None = None
    ) -> tuple[torch.Tensor | None, torch.Tensor | None, torch.Tensor | None]:
        inputs = self._prepare_inputs(inputs)
        with torch.no_grad(), self.compute_loss_context_manager():
            loss, outputs = self.compute_loss(model, inputs, return_outputs=True)
        summaries, scores = score_batch(self._core, outputs, inputs)
        self._scores.append(self.accelerator.gather_for_metrics(scores).cpu())
        return (loss, None, None) if prediction_loss_only else (loss, summaries, inputs["labels"])

    def evaluation_loop(
        self,
        dataloader: Any,
        description: str,
        prediction_loss_only: bool | None = None,
        ignore_keys: list[str] | None = None,
        metric_key_prefix: str = "eval",
    ) -> EvalLoopOutput:
        if not self.is_in_train:
            self._cache = None  # The encoder's weights may have been replaced since it was keyed.
            if "sentence" not in self._core.trained_parts():
                logger.warning("This model's head is untrained, so its summaries are arbitrary.")
        self._scores = []
        output = super().evaluation_loop(dataloader, description, prediction_loss_only, ignore_keys, metric_key_prefix)
        if self._scores and output.metrics is not None:
            for name, value in average(torch.cat(self._scores), self._core.config).items():
                output.metrics.setdefault(f"{metric_key_prefix}_{name}", value)
        return output

    # Saving

    def _save(self, output_dir: str | None = None, state_dict: Any = None) -> None:
        folder = str(output_dir or self.args.output_dir)
        is_adapter = self.args.should_save and hasattr(self._core, "peft_config")
        if is_adapter:
            set_aside_model(Path(folder))
        super()._save(output_dir, state_dict)
        if is_adapter:
            # With a config beside the adapter, the Auto classes and `pipeline` use the folder's own tokenizer.
            self._core.config.save_pretrained(folder)
        if self.args.should_save and not os.path.basename(folder).startswith("checkpoint-"):
            write_card(self, self._core, folder, **self._card_facts)

    def create_model_card(self, *args: Any, **facts: Any) -> None:
        """Write README.md in the output folder. Takes `Trainer.create_model_card`'s keywords, and remembers them."""
        if args:
            raise TypeError("create_model_card takes keyword arguments only.")
        self._card_facts |= {name: value for name, value in facts.items() if value is not None}
        if self.is_world_process_zero():
            write_card(self, self._core, str(self.args.output_dir), **self._card_facts)


class _TellEpoch(TrainerCallback):
    """Tells the collator which epoch it is sampling for."""

    def __init__(self, collator: Any) -> None:
        self.collator, self.epoch = collator, 0

    def on_train_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self.epoch = int(state.epoch or 0)

    def on_epoch_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if hasattr(self.collator, "set_epoch"):
            self.collator.set_epoch(self.epoch)
        self.epoch += 1
