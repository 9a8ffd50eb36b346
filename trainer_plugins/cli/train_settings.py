"""The settings of `ordersum train`, from a recipe and the flags that override it."""

from argparse import SUPPRESS, Namespace
from copy import copy
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from transformers import HfArgumentParser

from ordersum_hf.configuration_ordersum import OrderSumConfig
from ordersum_hf.hub.shipped import DEFAULT, model_location
from ordersum_hf.settings import TABLE_TYPE, option_names, unknown_name

from ..arguments import HEAD_RATE, OrderSumTrainingArguments
from .parser import add_train_flags, flag

_DATA = ("dataset_name", "dataset_config_name", "train_file", "validation_file", "train_mix")
# Names for one setting. transformers 5.17 knows only the second of each checkpointing pair.
_SPELLINGS = (
    ("activation_checkpointing", "gradient_checkpointing"),
    ("activation_checkpointing_kwargs", "gradient_checkpointing_kwargs"),
)
HELD_OUT = "held_out.json"
_HELD_OUT_SHARE = 0.2
# With no recipe, for a head that is trained already. They were chosen on held-out training rows, of picks and of pairs.
_FOR_A_HEAD = {
    "num_train_epochs": None,
    "per_device_train_batch_size": 8,
    "learning_rate": HEAD_RATE,
    "warmup_steps": 0.05,
    "weight_decay": 0.01,
    "first_phase_steps": 0,
    "dataloader_pin_memory": False,
}
_RATE_ON_A_TABLE = 4e-3
_EPOCHS_AT_200, _FEWEST_EPOCHS, _MOST_EPOCHS = 4, 2, 8


class Settings(NamedTuple):
    run: Namespace
    model: dict[str, Any]
    training: OrderSumTrainingArguments


def read_settings(argv: list[str]) -> Settings:
    parser = HfArgumentParser(OrderSumTrainingArguments, prog="ordersum train", allow_abbrev=False)  # type: ignore[arg-type]
    add_train_flags(parser)
    flag(parser, "help_all", action="help", help="show every setting")
    for name in option_names():
        default = getattr(OrderSumConfig, name)
        shape: dict[str, Any] = {"nargs": "?", "const": True} if isinstance(default, bool) else {}
        shape |= {"nargs": "+"} if name == "summary_sizes" else {}
        kind = str if isinstance(default, str) and name != "sentence_marker_id" else _scalar
        shown = "sentence_split" if name == "split" else name
        flag(parser, shown, dest=name, type=kind, default=SUPPRESS, help="see docs/model.md", **shape)
    parser.set_defaults(train_mix=None)

    given = parser.parse_args(argv)
    path = given.recipe
    recipe = _read_recipe(path, vars(parser.parse_args([])) | dict.fromkeys([*option_names(), "local"])) if path else {}
    if recipe := _with_local_data(recipe, given.local_data or recipe.get("local_data")):
        options = {name: recipe.pop(name) for name in option_names() if name in recipe}
        if given.dataset_name or given.train_file:
            # Data named on the command line replaces all of the recipe's.
            for name in _DATA:
                recipe.pop(name, None)
        # As defaults, values that YAML left as strings, such as 2e-5, get their flag's type.
        parser.set_defaults(**recipe)
        given = Namespace(**(options | vars(parser.parse_args(argv))))

    if not (given.model or given.encoder):
        given.model = "small" if given.lora else DEFAULT  # A table has no layers to adapt.
    is_guided = not path and not _resumes_an_unguided_run(given)
    if is_guided or given.held_out is not None:
        config = model_config(given.model, vars(given)) if not given.encoder else {}
        if given.encoder or given.lora or given.streaming or config.get("reads_query"):
            if given.held_out:
                raise ValueError("--held_out goes with none of --encoder, --lora, --streaming and a model for queries.")
            given.held_out = None
        elif is_guided:
            parser.set_defaults(model=given.model, held_out=_HELD_OUT_SHARE, **_suited(given, config))
            given = parser.parse_args(argv)
    if not 0 <= (given.held_out or 0) < 1:
        raise ValueError(f"--held_out {given.held_out} must be a share of the rows, from 0 to under 1.")
    values = vars(given)
    model = {name: values.pop(name) for name in option_names() if name in values}
    if model.get("summary_sizes") in ("auto", ["auto"]):
        model["summary_sizes"] = None
    training = {field.name: values.pop(field.name) for field in fields(OrderSumTrainingArguments) if field.init}
    if not training["output_dir"]:
        raise ValueError("Say where to save the model with --output_dir.")
    values.setdefault("frees_length", False)
    values["chooses_epochs"] = training["num_train_epochs"] is None
    training["num_train_epochs"] = 1 if values["chooses_epochs"] else training["num_train_epochs"]
    return Settings(Namespace(**values), model, OrderSumTrainingArguments(**training))


def model_config(name: str | None, options: dict[str, Any]) -> dict[str, Any]:
    """Known before the model is loaded, so that a fault in the data is reported before a long download."""
    stored = OrderSumConfig.get_config_dict(model_location(name))[0] if name else {}
    return stored | {option: options[option] for option in option_names() if option in options}


def _suited(given: Namespace, config: dict[str, Any]) -> dict[str, Any]:
    """What stands in for a recipe. An encoder that trains keeps the library's cautious defaults."""
    if not config.get("freeze_encoder"):
        return {}
    suited: dict[str, Any] = dict(_FOR_A_HEAD)
    if config.get("text_config", {}).get("model_type") == TABLE_TYPE:
        suited["learning_rate"] = _RATE_ON_A_TABLE
    if not (given.preset or "summary_sizes" in given):
        # The reranker learns the data's usual sizes, and the reader head stays free to choose any other.
        suited |= {"preset": "auto", "frees_length": config.get("reader_head", False)}
    return suited


def epochs_for(rows: int) -> int:
    """Few rows are gone through more often."""
    return min(max(round(_EPOCHS_AT_200 * (200 / rows) ** 0.4), _FEWEST_EPOCHS), _MOST_EPOCHS)


def _resumes_an_unguided_run(given: Namespace) -> bool:
    """Such a run has learned from every row, at settings of its own."""
    if not (resume := given.resume_from_checkpoint):
        return False
    folder = Path(given.output_dir or ".") if resume.lower() in ("true", "last") else Path(resume).parent
    return any(folder.glob("checkpoint-*")) and not (folder / HELD_OUT).exists()


def _with_local_data(recipe: dict[str, Any], folder: str | None) -> dict[str, Any]:
    """Given a folder, the data of the recipe's `local` section, which is named within it, replaces the recipe's own."""
    local = recipe.pop("local", None)
    if folder is None:
        return recipe
    if not isinstance(local, dict) or not local or not local.keys() <= {"dataset_name", "train_mix"}:
        raise ValueError("--local_data needs a recipe whose `local` section has a dataset_name or a train_mix.")
    if "train_mix" in local:
        local["train_mix"] = list(map(copy, local["train_mix"]))  # YAML's aliases of an entry are one object.
    for part in (local, *local.get("train_mix", ())):
        if "dataset_name" in part:
            if not (found := Path(folder, part["dataset_name"])).exists():
                raise ValueError(f"--local_data: {folder} does not hold {part['dataset_name']}.")
            part["dataset_name"] = str(found)
    return {name: value for name, value in recipe.items() if name not in _DATA} | local


def _scalar(text: str) -> Any:
    """A number, a truth value or None."""
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            pass
    return None if text.lower() == "none" else yaml.safe_load(text)


def _read_recipe(path: str, defaults: dict[str, Any]) -> dict[str, Any]:
    try:
        recipe = yaml.safe_load(Path(path).read_bytes())
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(recipe, dict):
        raise ValueError(f"{path} must hold settings as `name: value` lines.")
    recipe = {str(name).strip().lower().replace("-", "_"): value for name, value in recipe.items()}
    if "split" in recipe:
        raise ValueError(f"{path}: split is spelled sentence_split here.")
    if "sentence_split" in recipe:
        recipe["split"] = recipe.pop("sentence_split")
    for names in _SPELLINGS:
        if len(given := [name for name in names if name in recipe]) > 1:
            raise ValueError(f"{path}: {' and '.join(given)} are one setting. Give only one.")
        if given:
            recipe[next(name for name in names if name in defaults)] = recipe.pop(given[0])
    for name, value in recipe.items():
        if name not in defaults:
            raise ValueError(f"{path}: {unknown_name('setting', name, list(defaults))}")
        if isinstance(defaults[name], bool) and not isinstance(value, bool):
            raise ValueError(f"{path}: {name} must be true or false, without quotes, not {value!r}.")
        # YAML reads a bare `no` as false, which is never meant for these.
        if value is False and (name.endswith("_strategy") or name == "language"):
            recipe[name] = "no"
    return recipe
