"""A copy is merged already, and passes its files on as they are."""

from pathlib import Path

from .flattening import flatten


def own_modules() -> dict[str, str]:
    return flatten([Path(__file__).with_name("pipeline_ordersum.py")], lambda file: file.stem)
