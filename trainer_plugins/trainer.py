"""`OrderSumTrainer`: the paper's two phases in one `train()` call, on raw datasets."""

import os
from collections.abc import Mapping
from functools import partial
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import torch
from transformers import Trainer, TrainingArguments, set_seed
from transformers.trainer_utils import EvalLoopOutput, PredictionOutput
from transformers.utils import logging

from ordersum_hf.heads.optional import heads_of
from ordersum_hf.heads.scale import loss_weight
from ordersum_hf.hub.endpoint import keep_published
from ordersum_hf.hub.folders import set_aside_card, set_aside_model
from ordersum_hf.hub.remote_code import save_config_alone
from ordersum_hf.hub.tokenizer import own_tokenizer

from .arguments import HEAD_RATE, first_phase_steps, setting
from .callback import OrderSumCallback
from .cards.writer import write_card
from .collator import TEXT_COLUMNS, DataCollatorForOrderSum
from .data.preparation import in_memory, prepare_rows
from .data.provenance import stamp
from .data.vector_cache import VectorCache
from .evaluation.advice import check_against_lead
from .evaluation.metrics import average, loss_parts, score_batch
from .lora import with_adapter
from .resuming import Plan, last_checkpoint, marker_in, read_plan
from .schedule import forget_plateau, give_head_its_rate, leaves_rates_open, two_phase_schedule

logger = logging.get_logger("transformers.ordersum")

_AUTOCAST = {"bf16": torch.bfloat16, "fp16": torch.float16}
# Of a validation set that the run itself did not evaluate, this many rows are compared with the lead.
_ROWS_TO_CHECK = 500


class OrderSumTrainer(Trainer):
    """A `Trainer` that prepares raw datasets, brings its own collator, and reports ROUGE (0 to 100).

    The first phase trains on the sentences' BCE alone; the second adds the triplet ranking loss and those of the
    optional heads, as `compute_loss` sets out.
    `predict` returns each summary's sentence indices, in order and padded with -100.

    Args:
        peft_config: Trains an adapter, and the head, in place of the encoder's weights.
        text_column, summary_column: Needed only where the names are unusual.
        num_proc: Processes that prepare a raw dataset.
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
        num_proc: int | None = None,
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
        self._peft_config, self._columns, self._num_proc = peft_config, (text_column, summary_column), num_proc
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
        self.add_callback(OrderSumCallback(self.data_collator, is_ours=True))
        self._given = train_dataset, eval_dataset
        self._prepare_given()
        self._cache: VectorCache | None = None
        self._resumed: Plan | None = None
        self._chose_head_rate = False
        self._unlogged: dict[str, list[torch.Tensor]] = {}
        self._scores: list[torch.Tensor] = []
        self._checked: list[dict[str, Any]] = []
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
            if model.config.sentence_marker_id == "auto":
                model.config.sentence_marker_id = collator.config.sentence_marker_id
            collator.config = model.config
        return model if self._peft_config is None else with_adapter(model, self._peft_config)

    # Data

    def _prepare_given(self) -> None:
        self.train_dataset = self._prepared(self._given[0], drop_skipped=True, for_training=True)
        self.eval_dataset = self._prepared(self._given[1])

    def _keep_marker_of(self, checkpoint: Path) -> None:
        """A new model has been given a marker, which need not be the one that the run began with."""
        config, tokenizer = self._core.config, self.processing_class
        before = stamp(tokenizer, config)
        if (marker := marker_in(checkpoint)) != "auto":
            config.sentence_marker_id = marker
        if stamp(tokenizer, config) != before:
            try:
                self._prepare_given()
            except ValueError as error:
                raise ValueError(f"{checkpoint} was trained with sentence_marker_id={marker}. {error}") from None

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
            dataset = prepare_rows(dataset, tokenizer, self._core.config, text, summary, self._num_proc, **options)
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
        if cache := self._vector_cache():
            inputs.update(cache.vectors(inputs))
        return inputs | texts

    def _vector_cache(self) -> VectorCache | None:
        """None unless the encoder is frozen, and slower than a disk, which a table is not."""
        core, limit = self._core, setting(self.args, "vector_cache_gb")
        # An adapter that is only being evaluated takes no gradients either, but may be switched off or swapped.
        is_frozen = core.config.freeze_encoder and not core.encoder_trains() and not hasattr(core, "peft_config")
        if not is_frozen or not limit or self.is_fsdp_enabled or core.config.has_table:
            return None
        if self._cache is None or self._cache.encoder is not core.encoder:
            autocast = _AUTOCAST.get(self.accelerator.mixed_precision) if self.accelerator.native_amp else None
            self._cache = VectorCache(core, setting(self.args, "vector_cache_dir"), autocast, limit)
        return self._cache

    # Training

    @property
    def _has_two_phases(self) -> bool:
        """An extractor alone has nothing to learn in a second."""
        config = self._core.config
        return config.reranker != "none" or bool(heads_of(config))

    def _phase_boundary(self, total_steps: int) -> int:
        """The steps before the last phase. A run that is resumed with more steps does not go back to the first."""
        if self._resumed is not None and self._resumed.boundary is not None:
            return self._resumed.boundary
        return first_phase_steps(self.args, total_steps) if self._has_two_phases else 0

    @property
    def _has_only_first_phase(self) -> bool:
        """Whether every step so far was of the first phase, with the second still to come."""
        return (
            self.is_in_train
            and self.state.global_step <= self._phase_boundary(self.state.max_steps) < self.state.max_steps
        )

    def train(self, resume_from_checkpoint: Any = None, trial: Any = None, *args: Any, **kwargs: Any) -> Any:
        resume = resume_from_checkpoint
        if resume is True and (resume := last_checkpoint(str(self.args.output_dir))) is None:
            raise ValueError(f"There is no complete checkpoint to resume from in {self.args.output_dir}.")
        self._cache, self._resumed = None, read_plan(Path(resume), self.args) if resume else None
        if resume:
            self._keep_marker_of(Path(resume))
        result = super().train(resume, trial, *args, **kwargs)
        if self._phase_boundary(self.state.max_steps) >= self.state.global_step:
            logger.warning("Training ended within the first phase, so it did not train the reranker.")
        if trial is None:
            self._compare_with_lead()
        self.create_model_card()
        return result

    def hyperparameter_search(  # type: ignore[override]
        self,
        hp_space: Any = None,
        compute_objective: Any = None,
        n_trials: int = 20,
        direction: Any = None,
        *args: Any,
        **kwargs: Any,
    ) -> Any:
        """With no objective given, it goes by `metric_for_best_model`, or else maximizes ROUGE-L.

        Trainer's own objective is the sum of all the metrics, which here would add losses and counts to ROUGE.
        """
        if compute_objective is None:
            name = (self.args.metric_for_best_model or "").removeprefix("eval_")
            own = "maximize" if not name or self.args.greater_is_better else "minimize"
            direction = direction or own
            name = name if name and direction == own else "rougeL" if direction == "maximize" else "loss"
            compute_objective = itemgetter(f"eval_{name}")
        return super().hyperparameter_search(
            hp_space, compute_objective, n_trials, direction or "minimize", *args, **kwargs
        )

    def compute_loss(
        self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        """Binary cross-entropy (BCE) on sentences, plus in the second phase the triplet ranking loss on summaries.

            loss = w_sentence * BCE + w_ranking * triplet + the optional heads' weighted losses     (Eq. 6)
            BCE = -mean over sentences of [y log p + (1 - y) log(1 - p)]                            (Eq. 7)
            triplet = sum over i < j of max(0, cos(D, C_j) - cos(D, C_i) + (j - i) * margin)        (Eq. 8)

        p is a sentence's probability and y its oracle label. A triplet is the document D and two ordered candidate
        summaries C, which are numbered from the best by ROUGE. `config.ranking_reduction` says whether the terms of
        one gap j - i are averaged first. The weights are `config.loss_weights`, 1 unless set.

        The terms are `heads.sentence.sentence_loss` and `heads.ranking.ranking_loss`. The model computes them, so
        that the stock `Trainer` has them too and each process of a distributed run has its own.
        """
        inputs = {name: value for name, value in inputs.items() if name not in TEXT_COLUMNS}
        core, step, boundary = self._core, self.state.global_step, self._phase_boundary(self.state.max_steps)
        if step < boundary if model.training else self._has_only_first_phase:
            inputs.pop("patterns", None)
        elif model.training and 0 < step == boundary:
            forget_plateau(self.lr_scheduler)
        before = core.trained_parts() if self.compute_loss_func is not None else None
        outputs = model(**inputs)
        parts = loss_parts(outputs, core.config)
        if model.training:
            for name, part in parts.items():
                self._unlogged.setdefault(name, []).append(part.detach())
        if self.compute_loss_func is None:
            bce, triplet = parts.pop("sentence_loss"), parts.pop("ranking_loss", 0.0)
            weight = partial(loss_weight, core.config)
            loss = weight("sentence") * bce + weight("ranking") * triplet
            loss = sum((weight(name.removesuffix("_loss")) * part for name, part in parts.items()), loss)
        else:
            loss = self.compute_loss_func(outputs, inputs["labels"], num_items_in_batch=num_items_in_batch)
            # The model takes a part as trained once it has a loss, but the user's function may leave that loss out.
            for name in core.trained_parts() - before:
                gradient = torch.autograd.grad(
                    loss, outputs.by_name()[f"{name}_loss"], retain_graph=True, allow_unused=True
                )
                core.head.flag(name).fill_(gradient[0] is not None and bool(gradient[0].any()))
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
        if not is_new:
            return optimizer
        rate = setting(self.args, "head_learning_rate")
        # A saved optimizer loads only into the same groups of weights.
        may_choose = self._resumed is None or self._resumed.chose_head_rate
        self._chose_head_rate = may_choose and leaves_rates_open(self.args, optimizer)
        if self._chose_head_rate:
            rate = HEAD_RATE
            logger.warning(
                f"No learning rate was set, so the head trains at {rate}. Set head_learning_rate to change it."
            )
        if rate is not None:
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
        return not self._has_only_first_phase and super()._determine_best_metric(metrics, trial)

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

    def _compare_with_lead(self) -> None:
        """Say so if the final weights are no better than the lead on a validation set."""
        state = self.state
        sets: Any = self.eval_dataset
        self._checked = []
        step = state.best_global_step if self.args.load_best_model_at_end else state.global_step
        logged = {key: value for entry in state.log_history if entry["step"] == step for key, value in entry.items()}
        for name, dataset in (sets if isinstance(sets, Mapping) else {} if sets is None else {"": sets}).items():
            prefix = f"eval_{name}_" if name else "eval_"
            metrics = {key.removeprefix(prefix): value for key, value in logged.items() if key.startswith(prefix)}
            if "lead_rouge1" not in metrics:
                self._scores = []
                self.model.eval()  # type: ignore[union-attr]
                rows: Any = list(islice(dataset, _ROWS_TO_CHECK))
                for inputs in self.get_test_dataloader(rows):
                    self.prediction_step(self.model, inputs, prediction_loss_only=True)
                metrics = average(torch.cat(self._scores), self._core.config)
                self._checked.append({"step": step} | {prefix + key: value for key, value in metrics.items()})
            check_against_lead(metrics, name or "the validation rows", self._core.config, self.args)

    # Saving

    def _save_optimizer_and_scheduler(self, output_dir: str) -> None:
        super()._save_optimizer_and_scheduler(output_dir)
        if self.args.should_save:
            boundary = self._phase_boundary(self.state.max_steps)
            Plan(boundary if self.state.global_step > boundary else None, self._chose_head_rate).save(Path(output_dir))

    def _save(self, output_dir: str | None = None, state_dict: Any = None) -> None:
        folder = str(output_dir or self.args.output_dir)
        is_adapter = self.args.should_save and hasattr(self._core, "peft_config")
        has_card = self.args.should_save and not os.path.basename(folder).startswith("checkpoint-")
        if has_card:
            set_aside_card(Path(folder))
        if is_adapter:
            set_aside_model(Path(folder))
        super()._save(output_dir, state_dict)
        if is_adapter:
            # With a config beside the adapter, the Auto classes and `pipeline` use the folder's own tokenizer.
            save_config_alone(self._core.config, Path(folder))
        if has_card:
            write_card(self, self._core, folder, **self._card_facts)

    def push_to_hub(  # type: ignore[override]
        self,
        commit_message: str | None = "End of training",
        blocking: bool = True,
        token: str | None = None,
        revision: str | None = None,
        **kwargs: Any,
    ) -> Any:
        """A `handler.py` or `requirements.txt` that the repository's owner has written stays."""
        if self.hub_model_id is None:
            self.init_hf_repo(token=token, **{name: kwargs[name] for name in kwargs.keys() & {"private"}})
        if self.is_world_process_zero():
            access = token or self.args.hub_token, revision or self.args.hub_revision
            keep_published(self.args.output_dir, str(self.hub_model_id), *access)
        return super().push_to_hub(commit_message, blocking, token, revision, **kwargs)

    def create_model_card(self, *args: Any, **facts: Any) -> None:
        """Write README.md in the output folder. Takes `Trainer.create_model_card`'s keywords, and remembers them."""
        if args:
            raise TypeError("create_model_card takes keyword arguments only.")
        facts = self._card_facts | {name: value for name, value in facts.items() if value is not None}
        if self.is_world_process_zero():
            set_aside_card(Path(str(self.args.output_dir)))
            write_card(self, self._core, str(self.args.output_dir), **facts)
        self._card_facts = facts  # Last, since a fact that is refused would stop every later save.
