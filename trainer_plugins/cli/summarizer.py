"""The pipeline that a command's flags describe."""

from argparse import Namespace
from typing import Any

from ordersum_hf import OrderSumForExtractiveSummarization, OrderSumPipeline
from ordersum_hf.options import read_call_options
from ordersum_hf.registration import model_location

_OPTIONS = (
    *("num_sentences", "ratio", "max_words", "max_length", "min_length", "block_trigrams", "truncation"),
    *("language", "batch_size", "max_tokens", "budget_tokenizer", "min_score"),
)


def load_summarizer(args: Namespace, **more: Any) -> Any:
    options = {name: getattr(args, name) for name in _OPTIONS} | more
    options = {name: value for name, value in options.items() if value is not None}
    read_call_options(options, {})  # Report a bad flag before a long download.
    # `pipeline` would answer a model that does not load with a traceback for each class that it tried.
    trust = {"trust_remote_code": True} if args.trust_remote_code else {}
    model = OrderSumForExtractiveSummarization.from_pretrained(model_location(args.model), **trust)
    return OrderSumPipeline(model, device=args.device, task="ordersum", **options)
