"""The way from scores to a summary. With a query or without, it is the same but for its `Aim`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..many.clusters import Cluster
from ..scoring.scorer import Scores
from ..settings import Settings
from ..text.blocks import Kind
from ..text.sources import MAY_ANSWER, Source
from .budget import Budget
from .greedy import AnswerGreedy, Greedy
from .order import Arrangement, order_for
from .pool import build_pool
from .scored import ScoredDocument, for_a_summary, for_an_answer
from .selection import select


class Aim(NamedTuple):
    """All that a query changes outside the scorer."""

    also_read: frozenset[Kind]
    judge: Callable[[Source, Scores, Settings], ScoredDocument]
    greedy: type[Greedy]
    order: str
    """Unless another is asked for."""


SUMMARY = Aim(frozenset(), for_a_summary, Greedy, "model")
ANSWER = Aim(MAY_ANSWER, for_an_answer, AnswerGreedy, "document")


def aim_of(query: str) -> Aim:
    return ANSWER if query else SUMMARY


def summarize(
    documents: Sequence[ScoredDocument],
    config: Settings,
    budget: Budget,
    arrangement: Arrangement,
    block_trigrams: bool | None = None,
    cluster: Cluster | None = None,
    aim: Aim = SUMMARY,
) -> tuple[list[tuple[int, int]], float | None]:
    """Each sentence's document and index, first to last; and the reranker's cosine, if it ran."""
    pool = build_pool(documents, config, budget.min_score or 0)
    places, cosine = select(pool, budget, block_trigrams, aim.greedy)
    places = order_for(pool, arrangement, cluster)(places)
    # Some tokenizers make more of two sentences together than apart.
    while budget.is_exceeded([pool.sentences[place] for place in places]):
        needed = {place - 1 for place in pool.leaning.intersection(places)}
        places.remove(min(set(places) - needed, key=pool.logits.__getitem__))
    return [pool.sources[place] for place in places], cosine
