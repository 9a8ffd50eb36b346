"""The way from scores to a summary. With a query or without, it is the same but for its `Aim`."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple

from ..many.clusters import Cluster
from ..scoring.scorer import Scores
from ..settings import Settings
from ..text.blocks import Kind
from ..text.notices import notice
from ..text.sources import MAY_ANSWER, Source
from .budget import Budget
from .greedy import AnswerGreedy, Greedy
from .layout import Cut
from .order import Arrangement, order_for
from .pool import Form, Pool, build_pool
from .scored import ScoredDocument, for_a_summary, for_an_answer
from .selection import select


def worth_keeping(scores: Sequence[float], settings: Settings) -> float:
    """The least score of a sentence that helps to answer. If the best is under the gate, none does."""
    return settings.answer_floor if max(scores, default=0) >= settings.answer_gate else inf


class Aim(NamedTuple):
    """All that a query changes outside the scorer."""

    also_read: frozenset[Kind]
    judge: Callable[[Source, Scores, Settings], ScoredDocument]
    greedy: type[Greedy]
    order: str
    least_score: Callable[[Sequence[float], Settings], float]
    in_context: bool
    """Those three hold unless something else is asked for."""
    may_be_empty: bool


SUMMARY = Aim(frozenset(), for_a_summary, Greedy, "model", lambda *_: 0.0, in_context=False, may_be_empty=False)
ANSWER = Aim(MAY_ANSWER, for_an_answer, AnswerGreedy, "document", worth_keeping, in_context=True, may_be_empty=True)


def aim_of(query: str) -> Aim:
    return ANSWER if query else SUMMARY


class Chosen(NamedTuple):
    sources: list[tuple[int, int]]
    """Each sentence's document and index, first to last."""
    cosine: float | None
    """The reranker's, if it ran."""
    places: list[int]
    any_passed: bool
    """Whether any sentence scored enough."""


def summarize(
    documents: Sequence[ScoredDocument],
    config: Settings,
    budget: Budget,
    arrangement: Arrangement,
    block_trigrams: bool | None = None,
    cluster: Cluster | None = None,
    aim: Aim = SUMMARY,
    form: Form | None = None,
) -> Chosen:
    scores = [score for document in documents for score in document.scores]
    least = aim.least_score(scores, config) if budget.min_score is None else budget.min_score
    pool = build_pool(documents, config, least, form, covers_documents=aim.greedy.covers_documents)
    pool.layout.make_room(pool.kept or pool.eligible[:1], budget.cost, budget.room)
    places, cosine = select(pool, budget, block_trigrams, aim.greedy)
    places = _within(budget, pool, order_for(pool, arrangement, cluster)(places))
    if len(places) == 1 and budget.is_exceeded(pool.layout.text(places)):
        if aim.may_be_empty or budget.max_tokens:
            places = []
        elif isinstance(pool.layout, Cut):
            notice(f"No sentence fits {budget.limit} with its context, so the summary is empty.")
            places = []
        else:
            notice(f"No sentence fits {budget.limit}, so the summary is the best sentence, whole.")
    pool.layout.use_room(places, budget.is_exceeded)
    return Chosen([pool.sources[place] for place in places], cosine, places, max(scores, default=-1) >= least)


def _within(budget: Budget, pool: Pool, places: list[int]) -> list[int]:
    """Less the weakest, if the whole is over: a tokenizer may make more of it, and another order repeats headings."""
    if not budget.is_exceeded(pool.layout.text(places)):
        return places
    kept = set(pool.kept)
    if kept and budget.is_exceeded(text := pool.layout.text([place for place in places if place in kept])):
        raise ValueError(
            f"What keep names takes {budget.length(text):,}, which is over {budget.limit}. Raise that, or keep less."
        )
    worth: dict[int, float] = {}
    for place in sorted(places, reverse=True):  # A sentence outlasts the one that leans on it.
        needed = worth.get(place + 1, -inf) if place + 1 in pool.leaning else -inf
        worth[place] = max(pool.logits[place], needed)
    ranked = sorted(places, key=lambda place: (place not in kept, -worth[place], place))

    def best(count: int) -> list[int]:
        left = set(ranked[:count])
        return [place for place in places if place in left]

    counts = range(max(1, len(kept)), len(places))
    over = bisect_left(counts, True, key=lambda count: budget.is_exceeded(pool.layout.text(best(count))))
    return best(counts.start + max(0, over - 1))
