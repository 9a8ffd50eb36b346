"""Wraps a model for PEFT so that the head trains and is saved with the adapter."""

import copy
from typing import Any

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
