"""`ordersum train`."""

import json
import os
import sys
from argparse import Namespace
from collections import Counter
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import datasets
from transformers import EarlyStoppingCallback, set_seed

from ordersum_hf import OrderSumForExtractiveSummarization
from ordersum_hf.batch.claims import check_folder, claim_folder, remove_checkpoints
from ordersum_hf.batch.columns import AskedColumns, Columns, plain_name
from ordersum_hf.hub.shipped import model_location
from ordersum_hf.settings import unknown_name

from ..data.origin import Origin, origin_of, origins
from ..data.picks import as_list
from ..lora import top_layers
from ..resuming import last_checkpoint
from ..trainer import OrderSumTrainer
from ..transfer import FOLLOWS_THE_HEAD, match_table, start_head_from
from .data import Reading, open_dataset, open_splits
from .train_settings import HELD_OUT, epochs_for, model_config, read_settings
from .trial import Trial, plan_trial, run_trial

_MIX_KEYS = ["dataset_name", "dataset_config_name", "split", "where", "skip", "rows"]


class Setup(NamedTuple):
    source: Any
    """The model that the head came from, if that is another."""
    trial: Trial | None
    origins: Counter[Origin]


def set_up(settings: Namespace, options: dict[str, Any], args: Any) -> tuple[OrderSumTrainer, Any, Setup]:
    """The trainer with its data prepared, its model, and what else the run needs."""
    reads_query = model_config(settings.model, options).get("reads_query", False)
    reading = Reading(settings.encoding, settings.text_column, settings.summary_column, reads_query)
    train, validation = _training_data(settings, reading), _validation_data(settings, reading)
    if validation is None and not settings.held_out and args.eval_strategy != "no":
        raise ValueError("These settings evaluate during training, so name validation data with --validation_file.")
    labelled = origins(train)
    if {origin.sentence_split for origin in labelled} == {"lines"}:
        options = {"split": "lines"} | options
    if settings.frees_length:
        options = {"grow_summaries": True} | options
    set_seed(args.seed)
    model, source = _model(settings, options)
    if settings.lora_layers is not None and not (settings.lora and settings.lora_layers > 0):
        raise ValueError("--lora_layers needs --lora, and a number from 1 up.")
    if settings.head_only and (settings.lora or not model.config.freeze_encoder or args.push_to_hub):
        raise ValueError("--head_only needs --freeze_encoder, and goes with neither --lora nor --push_to_hub.")

    trial = None
    if settings.held_out is not None and not settings.streaming and "sentence_ids" not in train.column_names:
        with args.main_process_first(desc="preparing the dataset"):
            trial = plan_trial(train, validation, model, settings, args.seed)
        train = trial.train
        if validation is None and args.eval_strategy != "no":
            validation = trial.rows
    if settings.chooses_epochs:
        args.num_train_epochs = epochs_for(len(train))

    peft_config = None
    if settings.lora:
        from peft import LoraConfig  # Slow to import.

        peft_config = LoraConfig(r=settings.lora_rank, lora_alpha=2 * settings.lora_rank)
        if settings.lora_layers:
            peft_config.target_modules = top_layers(model, settings.lora_layers)
    patience = settings.early_stopping_patience
    trainer = OrderSumTrainer(
        model=model,
        args=args,
        train_dataset=train,
        eval_dataset=validation,
        callbacks=[EarlyStoppingCallback(patience)] if patience else None,
        peft_config=peft_config,
        text_column=settings.text_column,
        summary_column=settings.summary_column,
        num_proc=settings.num_proc,
    )
    return trainer, model, Setup(source, trial, labelled)


def run(argv: list[str]) -> int:
    settings, options, args = read_settings(argv)
    inputs = [
        *(settings.recipe, settings.train_file, settings.validation_file, settings.dataset_name),
        *(model_location(name) for name in (settings.model, settings.head_from) if name),
        *(part.get("dataset_name") for part in settings.train_mix or ()),
        settings.encoder,
    ]
    folder, is_resumed = str(args.output_dir), bool(args.resume_from_checkpoint)
    check_folder(folder, inputs, settings.overwrite, is_resumed)
    trainer, model, setup = set_up(settings, options, args)
    if (source := setup.source) is not None and source.config.has_table and (cache := trainer._vector_cache()):
        match_table(model, source, trainer.train_dataset, cache)  # type: ignore[arg-type]
    with claim_folder(folder, [], settings.overwrite, is_resumed):
        _train(trainer, model, setup, settings, _checkpoint_to_resume(args, settings.overwrite))
    return 0


def _checkpoint_to_resume(args: Any, overwrite: bool) -> str | None:
    if str(args.resume_from_checkpoint).lower() not in ("true", "last"):
        return args.resume_from_checkpoint or None
    found = last_checkpoint(str(args.output_dir))
    if found is None and not overwrite and any(Path(args.output_dir).glob("*model*.safetensors")):
        raise FileExistsError(
            f"{args.output_dir} holds a finished model, and no checkpoint to resume from. Name another folder, or "
            "pass --overwrite to replace it."
        )
    return found


def _train(trainer: OrderSumTrainer, model: Any, setup: Setup, settings: Namespace, resume: str | None) -> None:
    _, trial, labelled = setup
    args: Any = trainer.args
    sources = [part["dataset_name"] for part in settings.train_mix or ()] or [
        settings.train_file or settings.dataset_name
    ]
    sources = list(dict.fromkeys(sources))
    trainer.create_model_card(
        license=settings.license,
        dataset=sources,
        validation_dataset=settings.validation_file or settings.dataset_name,
        dataset_tags=[name for name in sources if not os.path.exists(name)],
        dataset_args=settings.dataset_config_name,
        origins=labelled,
    )
    if trial and args.should_save:
        trial.record(args.output_dir)
    elif args.should_save and not resume:
        Path(args.output_dir, HELD_OUT).unlink(missing_ok=True)

    if settings.overwrite and not resume and args.should_save:
        remove_checkpoints(args.output_dir)
    with redirect_stdout(sys.stderr):  # Trainer prints its progress.
        trainer.train(resume_from_checkpoint=resume)
        verdict, kept = run_trial(trial, model, settings) if trial else (None, model)
        metrics = trainer.evaluate() if trainer.eval_dataset is not None and kept is model else {}
        if kept is not model:
            trainer.model = trainer.model_wrapped = model = kept
            Path(args.output_dir, "eval_results.json").unlink(missing_ok=True)  # An earlier run's.
        trainer.create_model_card(verdict=verdict)
        if not settings.head_only:
            trainer.save_model()
        elif args.should_save:
            model.save_pretrained(args.output_dir, head_only=True)
            if Path(str(args.output_dir), "tokenizer_config.json").exists():  # An earlier run's would be loaded.
                trainer.processing_class.save_pretrained(str(args.output_dir))  # type: ignore[union-attr]
            trainer.create_model_card()
    if metrics and trainer.is_world_process_zero():
        trainer.save_metrics("eval", metrics, combined=False)
        print(
            *(
                f"{name} {metrics[f'eval_{name}']:.2f}"
                for name in ("rouge1", "rouge2", "rougeL", "found")
                if f"eval_{name}" in metrics
            ),
            sep="  ",
            end="\n\n" if verdict else "\n",
        )
    if verdict and trainer.is_world_process_zero():
        print(verdict.text)


def _model(settings: Namespace, options: dict[str, Any]) -> tuple[Any, Any]:
    """The model to train, and the one that its head came from, if that is another."""
    if settings.encoder and settings.model:
        raise ValueError("Give --encoder to start a model or --model to go on from one, not both.")
    if settings.head_from and not settings.encoder:
        raise ValueError("--head_from needs --encoder. To go on from a checkpoint on its own encoder, use --model.")
    trust = {"trust_remote_code": True} if settings.trust_remote_code else {}
    options = options | ({"attn_implementation": settings.attn_implementation} if settings.attn_implementation else {})
    if settings.encoder:
        source = None
        if settings.head_from:
            source = OrderSumForExtractiveSummarization.from_pretrained(model_location(settings.head_from), **trust)
            options = {name: getattr(source.config, name) for name in FOLLOWS_THE_HEAD} | options
        model = OrderSumForExtractiveSummarization.from_encoder(settings.encoder, settings.preset, **trust, **options)
        if source is not None:
            start_head_from(model, source)
        return model, source
    preset = {"preset": settings.preset} if settings.preset else {}
    name = model_location(settings.model)
    return OrderSumForExtractiveSummarization.from_pretrained(name, **preset, **trust, **options), None


def _first(dataset: Any, rows: int | None) -> Any:
    if rows is None:
        return dataset
    return (
        dataset.select(range(min(rows, len(dataset)))) if isinstance(dataset, datasets.Dataset) else dataset.take(rows)
    )


def _training_data(settings: Namespace, reading: Reading) -> Any:
    if settings.train_mix:
        if settings.streaming:
            raise ValueError("train_mix cannot be streamed.")
        parts = [_mix_part(part, reading) for part in settings.train_mix]
        if any("picks" in part.column_names for part in parts):
            parts = list(map(_with_every_target, parts))
        if len(shapes := {tuple(sorted(part.column_names)) for part in parts}) > 1:
            raise ValueError(f"The parts of train_mix must have the same kinds of column, but have {sorted(shapes)}.")
        # Arrow has two types of string, and files from different tools use either.
        alike = [part if part.features == parts[0].features else part.cast(parts[0].features) for part in parts]
        mixed = datasets.concatenate_datasets(alike)
        return _first(mixed, settings.max_train_samples)
    if not (name := settings.train_file or settings.dataset_name):
        raise ValueError("Name the training data with --dataset_name or --train_file.")
    dataset = open_dataset(name, settings.dataset_config_name, settings.train_split, reading, settings.streaming)
    return _first(dataset, settings.max_train_samples)


def _mix_part(part: dict[str, Any], reading: Reading) -> Any:
    """One entry of a recipe's `train_mix`, with its two columns under common names."""
    for key in part:
        if key not in _MIX_KEYS:
            raise ValueError(unknown_name("train_mix key", key, _MIX_KEYS))
    if "dataset_name" not in part:
        raise ValueError(f"Each entry of train_mix needs a dataset_name, but one is {part}.")
    for key in ("skip", "rows"):
        if key in part and (type(part[key]) is not int or part[key] < 0):
            raise ValueError(f"In train_mix, {key} must be a number of rows, not {part[key]!r}.")
    dataset = open_dataset(part["dataset_name"], part.get("dataset_config_name"), part.get("split", "train"), reading)
    for column, wanted in part.get("where", {}).items():
        allowed = wanted if isinstance(wanted, list) else [wanted]
        dataset = dataset.filter(lambda value, allowed=allowed: value in allowed, input_columns=column)
    if part.get("skip", 0) >= len(dataset):
        raise ValueError(f"The train_mix entry {part} leaves no rows to train on.")
    dataset = dataset.skip(part.get("skip", 0))
    found = reading.columns(dataset.column_names)
    if isinstance(found, Columns) and found.picks:
        rows = _first(dataset, part.get("rows"))
        rows = rows.map(partial(_as_cells, columns=found), remove_columns=rows.column_names)
        return rows if reading.text_column in (None, "text") else rows.rename_column("text", reading.text_column)
    summary = "summary_indices" if found.summary == "summary_indices" else "summary"
    names: dict[Any, str] = {found.text: reading.text_column or "text"}
    names[found.summary] = reading.summary_column or summary
    if isinstance(found, AskedColumns):  # These columns' names say what they hold.
        names = {name: plain_name(name) for name in found[:2] if name} | ({found.query: "query"} if found.query else {})
    return _first(dataset, part.get("rows")).select_columns(list(names)).rename_columns(names)


def _as_cells(row: dict[str, Any], columns: Columns) -> dict[str, Any]:
    """Parts give their picks in different forms, and as JSON text they can share a column."""
    named = {name: row[own] for name, own in columns._asdict().items() if own}
    named |= origin_of(row)._asdict()
    return named | {name: json.dumps(as_list(named[name])) for name in Columns._fields[2:] if name in named}


def _with_every_target(part: Any) -> Any:
    for name in (*Columns._fields[1:], *Origin._fields):
        part = part if name in part.column_names else part.add_column(name, [""] * len(part))
    return part


def _validation_data(settings: Namespace, reading: Reading) -> Any:
    name, split = settings.validation_file or settings.dataset_name, settings.validation_split
    if (
        not settings.validation_file
        and not split
        and (
            not name
            or os.path.isfile(name)
            or "validation" not in open_splits(name, settings.dataset_config_name, settings.streaming)
        )
    ):
        return None
    if not name:
        raise ValueError("--validation_split needs --dataset_name.")
    dataset = open_dataset(name, settings.dataset_config_name, split or "validation", reading, settings.streaming)
    return _first(dataset, settings.max_eval_samples)
