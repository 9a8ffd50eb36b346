"""The settings that an adapter carries, and the model that they and its base rebuild."""

import importlib
import json
import os
import warnings
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from transformers.utils import ADAPTER_CONFIG_NAME, ADAPTER_SAFE_WEIGHTS_NAME, SAFE_WEIGHTS_NAME

from ..configuration_ordersum import OrderSumConfig
from ..encoder.backbone import without_load_report
from ..heads.stack import SETTINGS_BYTES
from ..settings import FORMAT_VERSION, check_format_version
from .bases import edition_at, edition_folder
from .repository import Repository

_SETTINGS = "base_model.model.head.settings"


def check_adaptable(config: OrderSumConfig) -> None:
    if config.has_table:
        raise ValueError(
            "This model's encoder is a table of word vectors, which has no layers for an adapter. Train it without "
            "one: its head is all that learns, and the whole checkpoint is small."
        )


def pack_settings(config: OrderSumConfig, base: Repository) -> torch.Tensor:
    where = {"base_revision": base.revision, "base_subfolder": base.subfolder, "base_edition": base.edition}
    text = json.dumps({"format_version": FORMAT_VERSION, **where, **config.options()})
    return torch.tensor(list(text.encode().ljust(SETTINGS_BYTES)), dtype=torch.uint8)


def merge_adapter(model_class: Any, repository: Repository, adapter_config: Path) -> Any:
    """The adapter's base, which is a plain encoder or an OrderSum checkpoint, with the adapter merged in."""
    name = repository.name
    if (weights := repository.file(ADAPTER_SAFE_WEIGHTS_NAME)) is None:
        raise OSError(f"{name} has no file named {ADAPTER_SAFE_WEIGHTS_NAME}.")
    with safe_open(weights, "pt") as file:
        if _SETTINGS not in set(file.keys()):
            raise ValueError(f"The adapter in {name} holds no OrderSum head. Train it with modules_to_save=['head'].")
        options = json.loads(bytes(file.get_tensor(_SETTINGS).tolist()))
    check_format_version(options.pop("format_version"), "adapter")
    base_name = json.loads(adapter_config.read_bytes())["base_model_name_or_path"]
    if not base_name:
        raise ValueError(
            f"The adapter in {name} names no base model, because its encoder was built in memory. Save that encoder "
            f"and put its folder in {ADAPTER_CONFIG_NAME} as base_model_name_or_path."
        )
    revision, subfolder = options.pop("base_revision", None), options.pop("base_subfolder", None)
    if edition := options.pop("base_edition", edition_at(base_name)):
        base_name, revision, subfolder = edition_folder(edition), None, None
    base = repository.recorded(base_name, revision, subfolder)
    if os.path.isdir(base_name) and adapter_config.parent.samefile(Path(base_name, base.subfolder or "")):
        raise ValueError(f"The adapter in {name} was saved over its own base. Move its two files to another folder.")
    if repository.file(SAFE_WEIGHTS_NAME):
        warnings.warn(
            f"{name} holds both an adapter and {SAFE_WEIGHTS_NAME}, and the adapter is what loads. If the other is "
            f"newer, remove {ADAPTER_CONFIG_NAME}.",
            stacklevel=2,
        )
    is_checkpoint = (
        base.file(ADAPTER_CONFIG_NAME)
        or OrderSumConfig.get_config_dict(base_name, **base.download_options)[0].get("model_type") == "ordersum"
    )
    # An option that is newer than the adapter has the config's default, whatever a new model or the base has.
    options = OrderSumConfig().options() | options
    with without_load_report():  # The adapter brings its own head, and the base's may have parts that it lacks.
        model = base.load(model_class.from_pretrained if is_checkpoint else model_class.from_encoder, **options)
    # Imported by name, or transformers would require peft of everyone who loads this file as remote code.
    peft = importlib.import_module("peft")
    settings = peft.PeftConfig.from_pretrained(str(adapter_config.parent))
    settings.task_type = None  # It only picks a forward(), made for another kind of model.
    # Left unsaid, PEFT reads the weights onto the first GPU.
    return peft.PeftModel.from_pretrained(model, weights.parent, config=settings, torch_device="cpu").merge_and_unload()
