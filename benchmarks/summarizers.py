"""The pipelines that the parts measure."""

from typing import Any

from transformers import AutoModel, pipeline

import ordersum_hf
from trainer_plugins.data.vector_cache import VectorCache


def load(name: str = "small", **options: Any) -> Any:
    """A shipped checkpoint, with `options` in place of its config's."""
    return pipeline("ordersum", model=AutoModel.from_pretrained(ordersum_hf.checkpoint(name), **options), device="cpu")


def with_cache(summarize: Any) -> Any:
    """For parts that time nothing: each document is encoded once across parts and runs."""
    VectorCache(summarize.model).serve(summarize.model)
    return summarize
