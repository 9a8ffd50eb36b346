"""The copy of this package that a whole checkpoint carries, so that it loads without the package."""

import copy
from pathlib import Path
from typing import Any

from safetensors.numpy import load_file, save_file

from ..configuration_ordersum import CODE_PREFIX, OrderSumConfig
from .endpoint import is_as_written, write_endpoint_files
from .flattening import write_modules
from .merging import own_modules
from .repository import Repository
from .shipped_weights import WEIGHTS

# Under "ordersum", transformers would demand trust_remote_code even from users who have the package.
REMOTE_TASK = "extractive-summarization"
_ENTRY_FILES = ("configuration_ordersum.py", "modeling_ordersum.py", "pipeline_ordersum.py")
_SMALL_MODELS = f"{CODE_PREFIX}shared.safetensors"


def write_copy(config: OrderSumConfig, encoder_modules: dict[str, str], folder: Path) -> None:
    """Also points the config at it."""
    config.auto_map = {
        "AutoConfig": "configuration_ordersum.OrderSumConfig",
        "AutoModel": "modeling_ordersum.OrderSumForExtractiveSummarization",
    }
    config.custom_pipelines = {REMOTE_TASK: {"impl": "pipeline_ordersum.OrderSumPipeline", "pt": ["AutoModel"]}}
    modules, models = own_modules() | encoder_modules, small_models(Repository.of(config.name_or_path, {}))
    for file in folder.glob(f"{CODE_PREFIX}*.py"):
        if file.stem not in modules:
            file.unlink()
    write_modules(modules, folder)
    tensors = {f"{model}.{name}": tensor for model, own in models.items() for name, tensor in own.items()}
    save_file(tensors, folder / _SMALL_MODELS)
    write_endpoint_files(folder)


def is_of_the_copy(file: Path) -> bool:
    return (file.name.startswith(CODE_PREFIX) and file.is_file()) or file.name in _ENTRY_FILES or is_as_written(file)


def save_config_alone(config: OrderSumConfig, folder: Path) -> None:
    """For a head or an adapter, which has no copy. An earlier checkpoint's must not be run on it."""
    config = copy.deepcopy(config)
    for name in ("auto_map", "custom_pipelines"):
        vars(config).pop(name, None)
    config.save_pretrained(folder)
    for file in filter(is_of_the_copy, list(folder.iterdir())):
        file.unlink()


def small_models(checkpoint: Repository) -> dict[str, dict[str, Any]]:
    """The package has them. transformers runs a copy from a folder that holds only the modules."""
    if not WEIGHTS:
        if (file := checkpoint.file(_SMALL_MODELS)) is None:
            raise OSError(f"{checkpoint.name} has no file named {_SMALL_MODELS}, which its code needs.")
        for key, tensor in load_file(file).items():
            model, _, name = key.partition(".")
            WEIGHTS.setdefault(model, {})[name] = tensor
    return WEIGHTS
