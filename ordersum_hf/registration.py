"""Makes the model known to the Auto classes and to `pipeline`, and finds the shipped checkpoints."""

from typing import Any

from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.pipelines import PIPELINE_REGISTRY

from .configuration_ordersum import OrderSumConfig, unknown_name
from .modeling_ordersum import OrderSumForExtractiveSummarization
from .pipeline_ordersum import OrderSumPipeline
from .storage import HUB_OPTIONS, SHIPPED, for_another_repository


def shipped_checkpoints() -> list[str]:
    return sorted(config.parent.name for config in SHIPPED.glob("*/config.json"))


def checkpoint(name: str = "small") -> str:
    """The folder of a checkpoint that ships with the package, to pass as a model's name."""
    if name not in shipped_checkpoints():
        raise ValueError(unknown_name("checkpoint", name, shipped_checkpoints()))
    return str(SHIPPED / name)


class EncoderTokenizer:
    """What `AutoTokenizer` turns to for a checkpoint without tokenizer files: it returns the encoder's own."""

    @classmethod
    def from_pretrained(cls, name: str, **kwargs: Any) -> Any:
        hub_options = {key: kwargs.pop(key) for key in HUB_OPTIONS if key in kwargs}
        encoder = OrderSumConfig.from_pretrained(name, **hub_options).encoder_name
        if not encoder:
            raise OSError(f"{name} holds no tokenizer and names no encoder to take one from.")
        options = {key: value for key, value in kwargs.items() if not key.startswith("_")}
        return AutoTokenizer.from_pretrained(encoder, **for_another_repository(hub_options), **options)


def register() -> None:
    AutoConfig.register(OrderSumConfig.model_type, OrderSumConfig, exist_ok=True)
    AutoModel.register(OrderSumConfig, OrderSumForExtractiveSummarization, exist_ok=True)
    AutoTokenizer.register(OrderSumConfig, EncoderTokenizer, exist_ok=True)
    PIPELINE_REGISTRY.register_pipeline(
        "ordersum",
        pipeline_class=OrderSumPipeline,
        pt_model=OrderSumForExtractiveSummarization,
        default={"model": (str(SHIPPED / "small"), "main")},
        type="text",
    )
