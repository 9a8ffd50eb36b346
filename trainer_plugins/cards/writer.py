"""Writes a training run's model card, with a picture of validation ROUGE by step."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from ..arguments import HEAD_RATE, PHASE_SETTINGS, setting
from ..data.origin import Origin
from ..data.origin import origins as origins_in
from ..evaluation.verdict import Verdict
from .metadata import base_model, hub_id, language_fields, license_fields

PICTURE = "validation_rouge.png"
_MEASURES = {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rougeL": "ROUGE-L"}
_REPORTED = _MEASURES | {"found": "Picks found, %"}
_TRAINING_SETTINGS = (
    *("learning_rate", "lr_scheduler_type", "warmup_steps", "weight_decay", "max_grad_norm", "seed", "fp16", "bf16"),
    *("per_device_train_batch_size", "gradient_accumulation_steps", "world_size"),
)


def write_card(
    trainer: Any,
    model: Any,
    folder: str,
    *,
    model_name: str | None = None,
    language: str | Sequence[str] | None = None,
    license: str | None = None,
    tags: str | Sequence[str] = (),
    finetuned_from: str | None = None,
    tasks: str | Sequence[str] = (),
    dataset: str | Sequence[str] = (),
    dataset_tags: str | Sequence[str] = (),
    dataset_args: str | Sequence[str] = (),
    validation_dataset: str | None = None,
    origins: Mapping[Origin, int] | None = None,
    verdict: Verdict | None = None,
) -> None:
    """`dataset` names the data for readers, `dataset_tags` gives its Hub ids and `dataset_args` its configuration.

    `validation_dataset` names what the metrics were measured on, if that is not the same data. `origins` counts the
    model-labelled rows, if the trainer was given them prepared.
    """
    args, state = trainer.args, trainer.state
    terms: dict[str, Any] = language_fields(_listed(language or ()) or [model.config.language])
    terms |= license_fields(license)
    Path(folder).mkdir(parents=True, exist_ok=True)
    name = str(model_name or Path(folder).resolve().name)
    base = finetuned_from or model.name_or_path or model.config.encoder_name or ""
    hub_ids = list(dict.fromkeys(filter(None, map(hub_id, _listed(dataset_tags)))))
    data_names = list(map(_without_folders, _listed(dataset) or _listed(dataset_tags)))
    is_start = verdict is not None and not verdict.is_better
    history = {} if is_start else _validation_history(state.log_history)
    labelled = origins_in(trainer._given[0]) if origins is None else origins
    # The figures must be those of the weights in the folder.
    step = state.best_global_step if args.load_best_model_at_end and state.best_global_step else state.global_step
    measured = _validation_history([] if is_start else state.log_history + trainer._checked)
    scores = {split: points[step] for split, points in measured.items() if step in points}
    columns = {key: title for key, title in _REPORTED.items() if any(key in values for values in scores.values())}
    is_adapter = hasattr(model, "peft_config")

    scored_on = _without_folders(validation_dataset or "") or ", ".join(hub_ids or data_names) or "Custom data"
    saved = Path(folder, "config.json")
    is_head_only = saved.exists() and json.loads(saved.read_bytes()).get("encoder_fingerprint")

    results = [
        EvalResult(
            task_type="summarization",
            dataset_type=scored_on if scored_on in hub_ids else "custom",
            dataset_name=scored_on,
            dataset_config=next(iter(_listed(dataset_args)), None),
            dataset_split=split,
            metric_type="picks_found" if measure == "found" else measure,
            metric_name=_REPORTED[measure],
            metric_value=round(values[measure], 2),
        )
        for split, values in scores.items()
        for measure in _REPORTED
        if measure in values
    ]
    metadata = ModelCardData(
        model_name=name,
        base_model=base_model(finetuned_from, model, trainer.hub_model_id),
        datasets=hub_ids or None,
        eval_results=results or None,
        library_name="peft" if is_adapter else "transformers",
        pipeline_tag="summarization",
        tags=sorted(
            {"ordersum", "extractive-summarization", "generated_from_trainer", *_listed(tags), *_listed(tasks)}
            | {origin.labelled for origin in labelled}
        ),
        **terms,
    )
    settings = model.config.options() | {key: getattr(args, key) for key in _TRAINING_SETTINGS}
    settings |= {key: setting(args, key) for key in PHASE_SETTINGS}
    settings |= {"head_learning_rate": HEAD_RATE} if trainer._chose_head_rate else {}
    if history:
        _draw(history, trainer._phase_boundary(state.max_steps), Path(folder, PICTURE))
    is_below_here = not os.path.isabs(folder) and ".." not in Path(folder).parts
    location = trainer.hub_model_id or (str(folder) if is_below_here else _without_folders(str(folder)))
    ModelCard.from_template(
        metadata,
        template_path=str(Path(__file__).with_name("card_template.md")),
        name=_as_text(name),
        base=_as_text(hub_id(base) or Path(base).name) or "an encoder built in memory",
        data=", ".join(map(_as_text, data_names)),
        teachers=[(_as_text(own.teacher), _as_text(own.instruction), count) for own, count in labelled.items()],
        verdict=verdict and verdict.text,
        is_start=is_start,
        rows={part: _rows(getattr(trainer, f"{part}_dataset")) for part in ("train", "eval")},
        location=ascii(location).replace("`", r"\x60"),
        is_adapter=is_adapter,
        has_code=not (is_adapter or is_head_only),
        config=model.config,
        trained=model.trained_parts(),
        step=step,
        steps=state.global_step,
        scores={_as_text(split): values for split, values in scores.items()},
        columns=columns,
        license=_as_text(str(license)) if "license_name" in terms else None,
        picture=PICTURE if history else None,
        settings={
            key: _as_text(str(getattr(value, "value", value))) for key, value in settings.items() if value is not None
        },
    ).save(Path(folder, "README.md"))


def _validation_history(log_history: list[dict[str, Any]]) -> dict[str, dict[int, dict[str, float]]]:
    """For each evaluation set, the metrics at each step."""
    history: dict[str, dict[int, dict[str, float]]] = {}
    for entry in log_history:
        for key in entry:
            if (match := re.fullmatch(r"(eval_(?:(.+)_)?)scored_documents", key)) and entry[key]:
                points = history.setdefault(match[2] or "validation", {})
                # The first figure at a step is the run's own; a later one may come from other weights or data.
                points.setdefault(entry["step"], {own.removeprefix(match[1]): entry[own] for own in entry})
    return history


def _draw(history: dict[str, dict[int, dict[str, float]]], boundary: int, path: Path) -> None:
    from matplotlib.figure import Figure  # Slow to import, and only runs with validation need it.

    figure = Figure(figsize=(10, 3), layout="constrained")
    for axes, (measure, title) in zip(figure.subplots(1, 3), _MEASURES.items(), strict=True):
        for split, points in history.items():
            axes.plot(
                list(points), [point[measure] for point in points.values()], "o-", ms=3, label=split.replace("$", r"\$")
            )
        if boundary:
            axes.axvline(boundary, color="gray", linestyle=":", label="second phase begins")
        axes.set(title=title, xlabel="step")
        axes.grid(alpha=0.3)
    axes.legend(fontsize="small")
    figure.savefig(path, dpi=100)


def _rows(dataset: Any) -> int | None:
    if isinstance(dataset, dict):
        return sum(_rows(part) or 0 for part in dataset.values())
    return len(dataset) if hasattr(dataset, "__len__") else None


def _listed(value: Any) -> list[str]:
    """The Hub takes no number where it expects a name, and no empty name."""
    names = map(str, [value] if isinstance(value, str) or not isinstance(value, Iterable) else value)
    return [name for name in names if name.strip()]


def _without_folders(name: str) -> str:
    """A card goes to the Hub, and a path often has its user's name in it."""
    return Path(name).resolve().name if name and (os.path.isabs(name) or os.path.exists(name)) else name


def _as_text(text: str) -> str:
    """Escape whatever Markdown or HTML would act on."""
    escaped = re.sub(r"([\\`*\[\]|#!~$]|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(text.split()))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
