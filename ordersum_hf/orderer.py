"""The trained weights of the many-document ordering methods, stored as one safetensors file."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file
from transformers.utils import cached_file

from .agglomeration import Adjacency
from .configuration_ordersum import FORMAT_VERSION, check_format_version
from .storage import SHIPPED

SIMILARITIES = ("lexical", "encoder")
_SVMS = ("agl", "iagl")


@dataclass(frozen=True)
class Orderer:
    """Made by `trainer_plugins.train_orderer`. The weights suit one kind of similarity."""

    similarity: str
    agl: Adjacency
    iagl: Adjacency
    precedence: np.ndarray

    def save(self, path: str | os.PathLike[str]) -> None:
        tensors = {"precedence": self.precedence}
        for name in _SVMS:
            weights, *scalars = getattr(self, name)
            tensors[name] = np.append(weights, scalars)
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        save_file(tensors, path, metadata={"format_version": str(FORMAT_VERSION), "similarity": self.similarity})

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Orderer":
        try:
            with safe_open(path, "numpy") as file:
                metadata = file.metadata() or {}
                check_format_version(int(metadata["format_version"]), "orderer")
                agl, iagl = (Adjacency(packed[:-3], *packed[-3:]) for packed in map(file.get_tensor, _SVMS))
                return cls(metadata["similarity"], agl, iagl, file.get_tensor("precedence"))
        except (SafetensorError, KeyError) as error:
            raise ValueError(f"{path} is damaged, or is not a trained orderer ({error}).") from error


@cache
def shipped_orderer(similarity: str, repository: str = "") -> Orderer:
    """Run as remote code, this file has no package around it, and takes the copy in the model's `repository`."""
    name = f"orderer_{similarity}.safetensors"
    return Orderer.load(SHIPPED / name if SHIPPED.is_dir() else str(cached_file(repository, name)))


def as_orderer(given: Orderer | str | os.PathLike[str]) -> Orderer:
    return Orderer.load(given) if isinstance(given, str | os.PathLike) else given
