"""What a checkpoint folder holds beyond plain weights: a head-only layout, an adapter's settings, and the code."""

import copy
import json
import shutil
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from transformers.dynamic_module_utils import get_relative_import_files
from transformers.utils import SAFE_WEIGHTS_NAME, cached_file

from .backbone import fingerprint, load_encoder
from .configuration_ordersum import FORMAT_VERSION, OrderSumConfig, check_format_version
from .head import SETTINGS_BYTES

# Under "ordersum", transformers would demand trust_remote_code even from users who have the package.
REMOTE_TASK = "extractive-summarization"
SHIPPED = Path(__file__).parent / "checkpoints"
HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "proxies", "token", "revision", "subfolder")


def for_another_repository(hub_options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in hub_options.items() if name not in ("revision", "subfolder")}


def pack_settings(config: OrderSumConfig) -> torch.Tensor:
    text = json.dumps({"format_version": FORMAT_VERSION, **config.options()})
    return torch.tensor(list(text.encode().ljust(SETTINGS_BYTES)), dtype=torch.uint8)


def unpack_settings(settings: torch.Tensor) -> dict[str, Any]:
    options = json.loads(bytes(settings.tolist()))
    check_format_version(options.pop("format_version"), "adapter")
    return options


def save_head_only(model: Any, folder: Path) -> None:
    """Write the head, and the name and fingerprint of the encoder that it sits on."""
    config = copy.deepcopy(model.config)
    config.encoder_fingerprint = fingerprint(model.encoder)
    if not config.encoder_name or fingerprint(load_encoder(config.encoder_name)) != config.encoder_fingerprint:
        raise ValueError(
            f"head_only=True needs an encoder that can be loaded again by name, and this one's weights are not those "
            f"of {config.encoder_name!r}. Train with freeze_encoder=True, or save the whole model."
        )
    for name in ("auto_map", "custom_pipelines"):
        vars(config).pop(name, None)
    config.architectures = [type(model).__name__]
    config.save_pretrained(folder)
    head = {name: tensor.contiguous() for name, tensor in model.state_dict().items() if name.startswith("head.")}
    save_file(head, folder / SAFE_WEIGHTS_NAME, metadata={"format": "pt"})


def read_head_only(name: str, config: OrderSumConfig, hub_options: dict[str, Any]) -> dict[str, torch.Tensor]:
    """The whole model's weights: the checkpoint's head, and the encoder that it names."""
    head = load_file(str(cached_file(name, SAFE_WEIGHTS_NAME, **hub_options)))
    encoder = load_encoder(str(config.encoder_name), **for_another_repository(hub_options))
    if fingerprint(encoder) != config.encoder_fingerprint:
        raise ValueError(
            f"The weights of {config.encoder_name} are not those that the head in {name} was trained on: their "
            "fingerprints differ. Restore that encoder, or train the head again."
        )
    return {**encoder.state_dict(prefix="encoder."), **head}


def add_remote_code(config: OrderSumConfig, folder: Path | None) -> None:
    """Point the config at the code, and copy the code to `folder`, so that it loads without the package."""
    here = Path(__file__).parent
    config.auto_map = {
        "AutoConfig": "configuration_ordersum.OrderSumConfig",
        "AutoModel": "modeling_ordersum.OrderSumForExtractiveSummarization",
    }
    entry = here / "pipeline_ordersum.py"
    # A model that was itself loaded as remote code, without its pipeline, has only the model's files beside it.
    if entry.exists():
        config.custom_pipelines = {REMOTE_TASK: {"impl": "pipeline_ordersum.OrderSumPipeline", "pt": ["AutoModel"]}}
    else:
        entry = here / "modeling_ordersum.py"
        vars(config).pop("custom_pipelines", None)
    if folder is not None:
        for file in [entry, *map(Path, get_relative_import_files(entry)), *SHIPPED.glob("orderer_*")]:
            shutil.copyfile(file, folder / file.name)
