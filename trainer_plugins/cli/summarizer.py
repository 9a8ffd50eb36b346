"""The pipeline that a command's flags describe."""

import os
from argparse import Namespace
from typing import Any

from transformers import pipeline
from transformers.utils import logging

from ordersum_hf.options import read_options
from ordersum_hf.registration import checkpoint, shipped_checkpoints

_OPTIONS = (
    *("num_sentences", "ratio", "max_words", "max_length", "min_length", "block_trigrams", "truncation"),
    *("language", "batch_size"),
)


def model_location(name: str) -> str:
    """A shipped checkpoint's folder, unless a folder here has the same name."""
    return checkpoint(name) if name in shipped_checkpoints() and not os.path.isdir(name) else name


def load_summarizer(args: Namespace, **more: Any) -> Any:
    options = {name: getattr(args, name) for name in _OPTIONS} | more
    options = {name: value for name, value in options.items() if value is not None}
    read_options(options)  # Report a bad flag before a long download.
    logging.disable_progress_bar()
    return pipeline(
        "ordersum",
        model=model_location(args.model),
        device=args.device,
        trust_remote_code=args.trust_remote_code,
        **options,
    )  # type: ignore[call-overload]
