"""The shipped adapters that users' own were trained on top of.

`checkpoints/bases` holds every released edition, unchanged, so that retraining `query` moves no adapter's base.
"""

import filecmp
import re
from importlib.resources import files
from pathlib import Path

from transformers.utils import ADAPTER_SAFE_WEIGHTS_NAME

# An adapter that names no edition has the folder that `query` was installed in as its base, and means the first.
_INSTALLED_QUERY = re.compile(r"[\\/]ordersum_hf[\\/]checkpoints[\\/]query$")
_FIRST_QUERY = "query-1"


def _editions() -> dict[str, Path]:
    return {folder.name: folder for folder in Path(str(files("ordersum_hf")), "checkpoints", "bases").iterdir()}


def edition_of(weights: Path) -> str | None:
    """The name of the edition that has these very weights."""
    same = (name for name, kept in _editions().items() if filecmp.cmp(weights, kept / ADAPTER_SAFE_WEIGHTS_NAME, False))
    return next(same, None)


def edition_at(base_name: str) -> str | None:
    return _FIRST_QUERY if _INSTALLED_QUERY.search(base_name) else None


def edition_folder(name: str) -> str:
    if name not in (editions := _editions()):
        raise ValueError(f"This adapter was trained from {name!r}, which this release lacks. Upgrade the package.")
    return str(editions[name])
