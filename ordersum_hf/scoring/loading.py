"""Finds the scorer for a model's name."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..hub.shipped import model_location
from .scorer import Scorer
from .table import FILES, is_a_table, read_table_scorer


def load_scorer(model: str | os.PathLike[str], device: Any = None, trust_remote_code: bool = False) -> Scorer:
    """A table is read without torch, unless it is wanted on another device."""
    if (device in (None, -1) or str(device) == "cpu") and (scorer := table_scorer(model)):
        return scorer
    try:
        from .model import load_model_scorer
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{model} is not a table of word vectors, so it needs {error.name}. Install ordersum-hf with all its "
            "dependencies.",
            name=error.name,
        ) from error
    return load_model_scorer(model_location(os.fspath(model)), device, trust_remote_code)


def table_scorer(model: str | os.PathLike[str]) -> Scorer | None:
    name = model_location(os.fspath(model))
    folder = Path(name) if os.path.isdir(name) else _table_from_the_hub(name)
    return read_table_scorer(folder) if folder else None


def _table_from_the_hub(name: str) -> Path | None:
    from huggingface_hub import hf_hub_download

    with suppress(OSError, ValueError):  # transformers will say what is wrong with the name.
        if is_a_table(config := Path(hf_hub_download(name, FILES[0]))):
            for file in FILES[1:]:
                hf_hub_download(name, file, revision=config.parent.name)
            return config.parent
    return None
