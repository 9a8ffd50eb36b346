"""Wraps a model for PEFT so that the head trains and is saved with the adapter."""

import copy
import re
from typing import Any

from torch import nn

from ordersum_hf.hub.adapters import check_adaptable


def with_adapter(model: Any, peft_config: Any) -> Any:
    from peft import get_peft_model  # Slow to import, and most runs do not need it.

    if hasattr(model, "peft_config"):
        raise ValueError("The model has an adapter already. Pass peft_config= or a PEFT model, not both.")
    check_adaptable(model.config)
    if peft_config.is_prompt_learning:
        raise ValueError("Prompt-learning methods would shift the sentence markers. Use LoRA or a method like it.")
    peft_config = copy.deepcopy(peft_config)
    peft_config.modules_to_save = sorted({"head", *(peft_config.modules_to_save or ())})
    peft_config.target_modules = peft_config.target_modules or "all-linear"
    # Each task type brings a forward() made for another kind of model.
    peft_config.task_type = None
    return get_peft_model(model, peft_config)


def top_layers(model: Any, count: int) -> list[str]:
    """The linear modules in the encoder's last layers. Gradients then stop there, which saves time."""
    modules = model.encoder.named_modules(prefix="encoder")
    found = {name: re.search(r"\.(\d+)\.", name) for name, module in modules if isinstance(module, nn.Linear)}
    depths = {name: int(match[1]) for name, match in found.items() if match}
    return [name for name, depth in depths.items() if depth > max(depths.values()) - count]
