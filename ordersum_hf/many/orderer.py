"""The trained weights of the many-document ordering methods, stored as one safetensors file."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from ..hub.shipped_weights import WEIGHTS
from ..settings import FORMAT_VERSION, check_format_version
from .agglomeration import Adjacency

SIMILARITIES = ("lexical", "encoder")
_SVMS = ("agl", "iagl")


@dataclass(frozen=True)
class Orderer:
    """Made by `trainer_plugins.train_orderer`. The weights suit one kind of similarity."""

    similarity: str
    agl: Adjacency
    iagl: Adjacency
    precedence: np.ndarray
    """The pairwise method's weights, under the name that they are stored by."""

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(self.to_bytes())

    def to_bytes(self) -> bytes:
        tensors = {"precedence": self.precedence}
        for name in _SVMS:
            weights, *scalars = getattr(self, name)
            tensors[name] = np.append(weights, scalars)
        return save(tensors, metadata={"format_version": str(FORMAT_VERSION), "similarity": self.similarity})

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Orderer":
        try:
            with safe_open(path, "numpy") as file:
                metadata = file.metadata() or {}
            check_format_version(int(metadata["format_version"]), "orderer")
            return _unpack(metadata["similarity"], load_file(path))
        except (SafetensorError, KeyError) as error:
            raise ValueError(f"{path} is damaged, or is not a trained orderer ({error}).") from error


def _unpack(similarity: str, tensors: dict[str, np.ndarray]) -> Orderer:
    agl, iagl = (Adjacency(tensors[name][:-3], *tensors[name][-3:]) for name in _SVMS)
    return Orderer(similarity, agl, iagl, tensors["precedence"])


@cache
def shipped_orderer(similarity: str) -> Orderer:
    return _unpack(similarity, WEIGHTS[f"orderer_{similarity}"])


def as_orderer(given: Orderer | str | os.PathLike[str]) -> Orderer:
    return Orderer.load(given) if isinstance(given, str | os.PathLike) else given
