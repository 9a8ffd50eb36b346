"""Makes the model known to the Auto classes and to `pipeline`."""

from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.pipelines import PIPELINE_REGISTRY

from .configuration_ordersum import OrderSumConfig, WordTableConfig
from .encoder.table import WordTable
from .hub.quiet import excuse_default
from .hub.shipped import checkpoint
from .hub.tokenizer import EncoderTokenizer
from .modeling_ordersum import OrderSumForExtractiveSummarization
from .pipeline_ordersum import OrderSumPipeline


def register() -> None:
    AutoConfig.register(OrderSumConfig.model_type, OrderSumConfig, exist_ok=True)
    AutoModel.register(OrderSumConfig, OrderSumForExtractiveSummarization, exist_ok=True)
    AutoConfig.register(WordTableConfig.model_type, WordTableConfig, exist_ok=True)
    AutoModel.register(WordTableConfig, WordTable, exist_ok=True)
    AutoTokenizer.register(OrderSumConfig, EncoderTokenizer, exist_ok=True)
    excuse_default(checkpoint())
    PIPELINE_REGISTRY.register_pipeline(
        "ordersum",
        pipeline_class=OrderSumPipeline,
        pt_model=OrderSumForExtractiveSummarization,
        default={"model": (checkpoint(), "main")},
        type="text",
    )
