"""Extractive summaries in a writer's order. Importing this package registers `pipeline("ordersum")`."""

from .configuration_ordersum import OrderSumConfig
from .html_view import to_html
from .modeling_ordersum import OrderSumForExtractiveSummarization
from .ordering import order_sentences
from .registration import checkpoint, register

__all__ = ["OrderSumConfig", "OrderSumForExtractiveSummarization", "checkpoint", "order_sentences", "to_html"]

register()
del register
