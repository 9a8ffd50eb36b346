"""Picks the way to order a selection. Every way is an `Order`."""

import os
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..heads.shapes import INERTIA, PRECEDENCE_RANK
from ..many.clusters import Cluster
from ..many.methods import Order, cluster_order
from ..many.orderer import Orderer, as_orderer, shipped_orderer
from ..many.ordering import cluster_vectors
from .pool import Pool

ORDERS = ("model", "document", "score")
# How sure the precedence head must be, as a logit, to depart from source order. It learned from pairs of key
# sentences, so twice this is added for each sentence beyond the trained sizes, and for a long text.
_DOUBT = 0.3
# How many places a sentence can move up. It keeps the ordering of a very long summary linear.
_REACH = 16


class Arrangement(NamedTuple):
    """The order that was asked for. The last two apply to the model's order of many documents."""

    order: str = "model"
    method: str = "auto"
    orderer: Orderer | str | os.PathLike[str] | None = None


def order_for(pool: Pool, asked: Arrangement, cluster: Cluster | None = None) -> Order:
    if asked.order == "document":
        return sorted
    if asked.order == "score":
        return lambda places: sorted(places, key=lambda place: (-pool.logits[place], place))
    if cluster is not None and pool.documents > 1:
        return _keeping_runs(pool, _across_documents(pool, cluster, asked))
    return _keeping_runs(pool, _opener_first(pool, _within_a_document(pool)))


def _keeping_runs(pool: Pool, order: Order) -> Order:
    """A sentence that leans on its neighbour goes wherever that goes."""

    def with_runs(places: list[int]) -> list[int]:
        attached = pool.leaning.intersection(places, [place + 1 for place in places])
        ordered = []
        for place in order([place for place in places if place not in attached]):
            ordered.append(place)
            while ordered[-1] + 1 in attached:
                ordered.append(ordered[-1] + 1)
        return ordered

    return with_runs


def _within_a_document(pool: Pool) -> Order:
    """The precedence head's order, or else the selector's own."""
    if (factors := pool.precedence) is None:
        return list

    def beyond(places: list[int]) -> int:
        return max(0, len(places) - max(pool.sizes)) + (pool.usual_words is not None)

    return lambda places: order_by_precedence(factors, places, _DOUBT * (1 + 2 * beyond(places)))


def order_by_precedence(factors: np.ndarray, chosen: list[int], doubt: float = 0.0) -> list[int]:
    """Take the sentences in source order and insert each where it gains the most precedence score.

    Each sentence that it passes costs `doubt`.
    """
    chosen, rank = sorted(chosen), PRECEDENCE_RANK
    own, order = np.asarray(factors)[chosen], list[int]()
    query, key, earliness, inertia = own[:, :rank], own[:, rank:-2], own[:, -2], own[:, -1] + INERTIA
    # `heads.precedence.precedence_scores` of a sentence against one before it in the source, as one dot product.
    ones = np.ones_like(earliness)
    later = np.column_stack([query / rank, -key / rank, earliness - inertia - doubt, ones])
    earlier = np.column_stack([key, query, ones, -earliness - inertia])
    for new in range(len(chosen)):
        gains = [0, *accumulate((earlier.take(order[: -_REACH - 1 : -1], 0) @ later[new]).tolist())]
        order.insert(len(order) - gains.index(max(gains)), new)
    return [chosen[place] for place in order]


def _opener_first(pool: Pool, order: Order) -> Order:
    def moved(places: list[int]) -> list[int]:
        ordered = order(places)
        openers = [place for place in ordered if place not in pool.dependent]
        opener = [pool.opening] if pool.opening in places else openers[:1]
        return opener + [place for place in ordered if place not in opener]

    return moved


def _across_documents(pool: Pool, cluster: Cluster, asked: Arrangement) -> Order:
    orderer = shipped_orderer("lexical") if asked.orderer is None else as_orderer(asked.orderer)
    order = cluster_order(cluster, asked.method, cluster_vectors(cluster, orderer.similarity), orderer)

    def in_pool(places: list[int]) -> list[int]:
        # A cluster also numbers the sentences that a truncating model did not read.
        own = {int(cluster.starts[pool.sources[place][0]]) + pool.sources[place][1]: place for place in places}
        return [own[place] for place in order(list(own))] if own else []

    return in_pool
