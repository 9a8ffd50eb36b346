"""Extractive summaries in a writer's order. Importing this package registers `pipeline("ordersum")`."""

from .configuration_ordersum import OrderSumConfig
from .many.ordering import order_sentences
from .modeling_ordersum import OrderSumForExtractiveSummarization
from .pipeline_ordersum import OrderSumPipeline
from .registration import checkpoint, register
from .summary.html_view import to_html

__all__ = [
    "OrderSumConfig",
    "OrderSumForExtractiveSummarization",
    "OrderSumPipeline",
    "checkpoint",
    "order_sentences",
    "to_html",
]

register()
del register
