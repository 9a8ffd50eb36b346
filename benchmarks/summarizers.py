"""The pipelines that the parts measure."""

from typing import Any

import torch
from transformers import AutoModel, pipeline

from ordersum_hf.hub.shipped import model_location
from trainer_plugins.data.vector_cache import VectorCache


def load(name: str = "tiny", **options: Any) -> Any:
    """A shipped checkpoint or a folder, with `options` in place of its config's."""
    return pipeline("ordersum", model=AutoModel.from_pretrained(model_location(name), **options), device="cpu")


def with_cache(summarize: Any, bf16: bool = False) -> Any:
    """For parts that time nothing: each document is encoded once across parts and runs."""
    if not summarize.model.config.has_table:
        VectorCache(summarize.model, autocast=torch.bfloat16 if bf16 else None).serve(summarize.model)
    return summarize
