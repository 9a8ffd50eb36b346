"""Keeps two remarks of transformers that do not apply from reaching the user. No log level is changed."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from transformers.utils.logging import set_tqdm_hook


@contextmanager
def without_loading_bars() -> Iterator[None]:
    """Putting an encoder's weights in place takes an instant. A download's bar is the Hub client's, and stays."""

    def hook(factory: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return earlier(factory, args, kwargs) if earlier else factory(*args, **kwargs | {"disable": True})

    earlier = set_tqdm_hook(hook)
    try:
        yield
    finally:
        set_tqdm_hook(earlier)


def excuse_default(folder: str) -> None:
    """transformers warns that a default model may change on the Hub. This one is part of the package."""
    start = f"No model was supplied, defaulted to {folder} "
    logging.getLogger("transformers.pipelines").addFilter(lambda record: not str(record.msg).startswith(start))
