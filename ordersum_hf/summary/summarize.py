"""The way from scores to a summary, which the pipeline and the trainer's evaluation share."""

from collections.abc import Sequence

from ..configuration_ordersum import OrderSumConfig
from ..many.clusters import Cluster
from .budget import Budget
from .order import Arrangement, order_for
from .pool import build_pool
from .scored import ScoredDocument
from .selection import select


def summarize(
    documents: Sequence[ScoredDocument],
    config: OrderSumConfig,
    budget: Budget,
    arrangement: Arrangement,
    block_trigrams: bool | None = None,
    cluster: Cluster | None = None,
) -> tuple[list[tuple[int, int]], float | None]:
    """Each sentence's document and index, first to last; and the reranker's cosine, if it ran."""
    pool = build_pool(documents, config, budget.min_score or 0)
    places, cosine = select(pool, budget, block_trigrams)
    places = order_for(pool, arrangement, cluster)(places)
    # Some tokenizers make more of two sentences together than apart.
    while budget.is_exceeded([pool.sentences[place] for place in places]):
        needed = {place - 1 for place in pool.leaning.intersection(places)}
        places.remove(min(set(places) - needed, key=pool.logits.__getitem__))
    return [pool.sources[place] for place in places], cosine
