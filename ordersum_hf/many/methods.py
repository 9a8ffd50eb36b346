"""The ways to order sentences from many documents."""

from collections.abc import Callable

import numpy as np

from ..settings import unknown_name
from ..text.terms import Vectors
from .agglomeration import MOST_MERGED, agglomerate
from .clusters import Cluster
from .criteria import sentence_criteria
from .orderer import Orderer
from .pairwise import order_by_pairs

Order = Callable[[list[int]], list[int]]
"""Any way to order, for one document or many: it takes sentences' places, and returns them first to last."""

METHODS = ("auto", "pairwise", "iagl", "agl", "chronological", "topical", "position", "random")
DEFAULT_METHOD = "pairwise"
_LIMITS = dict.fromkeys(("iagl", "agl", "topical"), MOST_MERGED)


def check_method(method: str, sentences: int = 0) -> str:
    """The method's own name, if it exists and can order this many sentences."""
    if method not in METHODS:
        raise ValueError(unknown_name("ordering method", method, list(METHODS)))
    method = DEFAULT_METHOD if method == "auto" else method
    if sentences > _LIMITS.get(method, sentences):
        raise ValueError(
            f"The {method} method orders at most {_LIMITS[method]:,} sentences, not {sentences:,}. "
            "The pairwise, chronological and position methods have no limit."
        )
    return method


def cluster_order(cluster: Cluster, method: str, vectors: Vectors, orderer: Orderer, seed: int | None = None) -> Order:
    """A method's order of places in the cluster. It does not depend on the order that they come in."""

    def positions(places: list[int]) -> list[int]:
        name = check_method(method, len(places))
        if name == "random":
            return np.random.default_rng(seed).permutation(len(places)).tolist()
        if name == "chronological":
            return np.argsort(cluster.chronology[places], kind="stable").tolist()
        if name == "position":
            relative = cluster.index[places] / cluster.sizes[cluster.document[places]]
            return np.lexsort((cluster.chronology[places], relative)).tolist()
        if name == "pairwise":
            return order_by_pairs(cluster, places, vectors, orderer.precedence)
        strength = (lambda five: five[..., 1]) if name == "topical" else getattr(orderer, name).strength
        return agglomerate(sentence_criteria(cluster, places, vectors), strength)

    def order(places: list[int]) -> list[int]:
        in_place = sorted(places)
        return [in_place[position] for position in positions(in_place)]

    return order
