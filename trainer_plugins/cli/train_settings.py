"""The settings of `ordersum train`, from a recipe and the flags that override it."""

from argparse import SUPPRESS, Namespace
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from transformers import HfArgumentParser

from ordersum_hf.configuration_ordersum import OrderSumConfig
from ordersum_hf.hub.shipped import DEFAULT
from ordersum_hf.settings import option_names, unknown_name

from ..arguments import OrderSumTrainingArguments
from .parser import add_train_flags, flag

_DATA = ("dataset_name", "dataset_config_name", "train_file", "validation_file", "train_mix")
# Names for one setting. transformers 5.17 knows only the second of each checkpointing pair.
_SPELLINGS = (
    ("activation_checkpointing", "gradient_checkpointing"),
    ("activation_checkpointing_kwargs", "gradient_checkpointing_kwargs"),
)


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

    values = vars(given)
    model = {name: values.pop(name) for name in option_names() if name in values}
    if model.get("summary_sizes") in ("auto", ["auto"]):
        model["summary_sizes"] = None
    training = {field.name: values.pop(field.name) for field in fields(OrderSumTrainingArguments) if field.init}
    if not training["output_dir"]:
        raise ValueError("Say where to save the model with --output_dir.")
    if not (values["model"] or values["encoder"]):
        values["model"] = "small" if values["lora"] else DEFAULT  # A table has no layers to adapt.
    return Settings(Namespace(**values), model, OrderSumTrainingArguments(**training))


def _with_local_data(recipe: dict[str, Any], folder: str | None) -> dict[str, Any]:
    """Given a folder, the data of the recipe's `local` section, which is named within it, replaces the recipe's own."""
    local = recipe.pop("local", None)
    if folder is None:
        return recipe
    if not isinstance(local, dict) or not local or not local.keys() <= {"dataset_name", "train_mix"}:
        raise ValueError("--local_data needs a recipe whose `local` section has a dataset_name or a train_mix.")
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
