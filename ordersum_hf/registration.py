"""Makes the model known to the Auto classes and to `pipeline`."""

from typing import Any

from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.pipelines import PIPELINE_REGISTRY

from .configuration_ordersum import OrderSumConfig, WordTableConfig
from .encoder.table import WordTable
from .hub.quiet import excuse_default
from .hub.remote_code import REMOTE_TASK
from .hub.shipped import checkpoint
from .hub.tokenizer import EncoderTokenizer
from .modeling_ordersum import OrderSumForExtractiveSummarization
from .pipeline_ordersum import OrderSumPipeline


class _Pipelines(dict[str, Any]):
    """A config's `custom_pipelines`, once the package is imported.

    Given no task, `pipeline` takes the only key here. It runs the checkpoint's code if the task is `in` here, and
    otherwise the registered class. Its other way is the card's task, "summarization", which it refuses for any model.
    """

    def __contains__(self, task: object) -> bool:
        return task != REMOTE_TASK and super().__contains__(task)


def register() -> None:
    AutoConfig.register(OrderSumConfig.model_type, OrderSumConfig, exist_ok=True)
    AutoModel.register(OrderSumConfig, OrderSumForExtractiveSummarization, exist_ok=True)
    AutoConfig.register(WordTableConfig.model_type, WordTableConfig, exist_ok=True)
    AutoModel.register(WordTableConfig, WordTable, exist_ok=True)
    AutoTokenizer.register(OrderSumConfig, EncoderTokenizer, exist_ok=True)
    excuse_default(checkpoint())
    OrderSumConfig.custom_pipelines = property(  # type: ignore[attr-defined]
        lambda config: _Pipelines(vars(config).get("custom_pipelines") or {REMOTE_TASK: {}}),
        lambda config, value: vars(config).update(custom_pipelines=value),
    )
    for task in (REMOTE_TASK, "ordersum"):
        PIPELINE_REGISTRY.register_pipeline(
            task,
            pipeline_class=OrderSumPipeline,
            pt_model=OrderSumForExtractiveSummarization,
            default={"model": (checkpoint(), "main")},
            type="text",
        )
