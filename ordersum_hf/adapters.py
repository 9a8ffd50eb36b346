"""Rebuilds a model from a PEFT adapter folder."""

import importlib
import json
from pathlib import Path
from typing import Any

from safetensors import safe_open
from transformers import AutoConfig
from transformers.utils import ADAPTER_CONFIG_NAME, ADAPTER_SAFE_WEIGHTS_NAME, cached_file

from .storage import for_another_repository, unpack_settings

_SETTINGS = "base_model.model.head.settings"


def find_adapter(name: str, hub_options: dict[str, Any]) -> str | None:
    return cached_file(name, ADAPTER_CONFIG_NAME, _raise_exceptions_for_missing_entries=False, **hub_options)


def merge_adapter(model_class: Any, name: str, adapter_config: str, hub_options: dict[str, Any]) -> Any:
    """The adapter's base, which is a plain encoder or an OrderSum checkpoint, with the adapter merged in."""
    weights = str(cached_file(name, ADAPTER_SAFE_WEIGHTS_NAME, **hub_options))
    with safe_open(weights, "pt") as file:
        if _SETTINGS not in set(file.keys()):
            raise ValueError(f"The adapter in {name} holds no OrderSum head. Train it with modules_to_save=['head'].")
        options = unpack_settings(file.get_tensor(_SETTINGS))
    base_name = json.loads(Path(adapter_config).read_bytes())["base_model_name_or_path"]
    if not base_name:
        raise ValueError(
            f"The adapter in {name} names no base model, because its encoder was built in memory. Save that encoder "
            f"and put its folder in {ADAPTER_CONFIG_NAME} as base_model_name_or_path."
        )
    base_options = for_another_repository(hub_options)
    is_checkpoint = (
        find_adapter(base_name, base_options)
        or AutoConfig.from_pretrained(base_name, **base_options).model_type == "ordersum"
    )
    load = model_class.from_pretrained if is_checkpoint else model_class.from_encoder
    # Imported by name, or transformers would require peft of everyone who loads this file as remote code.
    peft_model = importlib.import_module("peft").PeftModel
    return peft_model.from_pretrained(
        load(base_name, **base_options, **options), Path(weights).parent
    ).merge_and_unload()
