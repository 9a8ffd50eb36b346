"""The checkpoints that come with the package."""

import os
from pathlib import Path

from ..settings import unknown_name

SHIPPED = Path(__file__).parents[1] / "checkpoints"
DEFAULT = "tiny"


def shipped_checkpoints() -> list[str]:
    return sorted(config.parent.name for config in SHIPPED.glob("*/config.json"))


def checkpoint(name: str = DEFAULT) -> str:
    """The folder of a checkpoint that ships with the package, to pass as a model's name."""
    if name not in shipped_checkpoints():
        raise ValueError(unknown_name("checkpoint", name, shipped_checkpoints()))
    return str(SHIPPED / name)


def model_location(name: str) -> str:
    """A shipped checkpoint's folder, unless a folder here has the same name."""
    return checkpoint(name) if name in shipped_checkpoints() and not os.path.isdir(name) else name
