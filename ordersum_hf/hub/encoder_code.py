"""Encoders that need `trust_remote_code`: a whole checkpoint carries their code, and runs it only if trusted."""

import inspect
import os
from pathlib import Path
from typing import Any

from transformers import AutoConfig, AutoModel, PreTrainedModel
from transformers.dynamic_module_utils import get_class_from_dynamic_module
from transformers.utils import TRANSFORMERS_DYNAMIC_MODULE_NAME

from ..configuration_ordersum import CODE_PREFIX, OrderSumConfig
from .flattening import flatten
from .repository import Repository

_PREFIX = f"{CODE_PREFIX}encoder__"


def has_own_code(part: Any) -> bool:
    return type(part).__module__.startswith(f"{TRANSFORMERS_DYNAMIC_MODULE_NAME}.")


def encoder_code(config: OrderSumConfig, encoder: PreTrainedModel) -> dict[str, str]:
    """The modules to write, by name. Points the encoder's config at them."""
    if config.has_table or not has_own_code(encoder):  # In a copy, the table's class is remote code too, but ours.
        return {}

    def name_of(file: Path) -> str:
        return _PREFIX + file.stem.removeprefix(_PREFIX)

    parts = {AutoModel.__name__: encoder, AutoConfig.__name__: config.text_config}
    classes = {auto: type(part) for auto, part in parts.items() if has_own_code(part)}
    files = {auto: Path(inspect.getfile(own)) for auto, own in classes.items()}
    config.text_config.auto_map = {auto: f"{name_of(files[auto])}.{own.__name__}" for auto, own in classes.items()}
    return flatten(list(files.values()), name_of)


def read_encoder_code(config: OrderSumConfig, repository: Repository) -> type[PreTrainedModel] | None:
    """The encoder's class, if it has its own. Gives `config.text_config` its real class too."""
    if not getattr(config.text_config, "is_unread", False):
        return None
    if not repository.access.get("trust_remote_code"):
        raise ValueError(
            f"The encoder of {repository.name} has its own code. Read it, then pass trust_remote_code=True."
        )
    saved = config.text_config.to_dict()
    code = saved["auto_map"]
    # Format 1 did not copy the code, which is still with the encoder.
    source = repository if _PREFIX in code[AutoModel.__name__] else repository.encoder(config)
    # transformers fetches code only from the top of a Hub repository.
    name = os.path.join(source.name, source.subfolder or "") if os.path.isdir(source.name) else source.name
    classes: dict[str, Any] = {
        auto: get_class_from_dynamic_module(code[auto], name, **source.download_options)
        for auto in code.keys() & {AutoConfig.__name__, AutoModel.__name__}
    }
    own_config = classes.get(AutoConfig.__name__)
    config.text_config = own_config.from_dict(saved) if own_config else AutoConfig.for_model(**saved)
    return classes[AutoModel.__name__]
