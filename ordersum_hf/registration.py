"""Makes the model known to the Auto classes and to `pipeline`, and finds the shipped checkpoints."""

import os
from pathlib import Path

from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.pipelines import PIPELINE_REGISTRY

from .configuration_ordersum import OrderSumConfig, WordTableConfig, unknown_name
from .encoding.table import WordTable
from .hub.quiet import excuse_default
from .hub.tokenizer import EncoderTokenizer
from .modeling_ordersum import OrderSumForExtractiveSummarization
from .pipeline_ordersum import OrderSumPipeline

SHIPPED = Path(__file__).parent / "checkpoints"
_DEFAULT = "tiny"


def shipped_checkpoints() -> list[str]:
    return sorted(config.parent.name for config in SHIPPED.glob("*/config.json"))


def checkpoint(name: str = "small") -> str:
    """The folder of a checkpoint that ships with the package, to pass as a model's name."""
    if name not in shipped_checkpoints():
        raise ValueError(unknown_name("checkpoint", name, shipped_checkpoints()))
    return str(SHIPPED / name)


def model_location(name: str) -> str:
    """A shipped checkpoint's folder, unless a folder here has the same name."""
    return checkpoint(name) if name in shipped_checkpoints() and not os.path.isdir(name) else name


def register() -> None:
    AutoConfig.register(OrderSumConfig.model_type, OrderSumConfig, exist_ok=True)
    AutoModel.register(OrderSumConfig, OrderSumForExtractiveSummarization, exist_ok=True)
    AutoConfig.register(WordTableConfig.model_type, WordTableConfig, exist_ok=True)
    AutoModel.register(WordTableConfig, WordTable, exist_ok=True)
    AutoTokenizer.register(OrderSumConfig, EncoderTokenizer, exist_ok=True)
    excuse_default(str(SHIPPED / _DEFAULT))
    PIPELINE_REGISTRY.register_pipeline(
        "ordersum",
        pipeline_class=OrderSumPipeline,
        pt_model=OrderSumForExtractiveSummarization,
        default={"model": (str(SHIPPED / _DEFAULT), "main")},
        type="text",
    )
