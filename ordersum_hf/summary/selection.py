"""The one selector: the paper's reranking at the trained sizes, and otherwise greedy choice by gain."""

import heapq
import warnings
from collections.abc import Callable, Iterable, Iterator
from math import inf, sqrt

import numpy as np

from ..candidates.reranking import Summary, rerank
from ..text.terms import term_counts
from .budget import Budget
from .gains import ScoreGains, WordGains
from .pool import Pool
from .repeats import NearRepeats, SharedTrigrams

# Once this many better sentences have not fitted, what still fits is a scrap that does not belong in the summary.
_MISSES = 10

Repeats = NearRepeats | SharedTrigrams


def select(pool: Pool, budget: Budget, block_trigrams: bool | None = None) -> Summary:
    """Places in the pool: in the reranker's order at a trained size, and otherwise in the source's."""
    if not len(pool):
        return Summary([], None)
    summary = _select(pool, budget, block_trigrams)
    if pool.dependent.issuperset(summary.indices) and (openers := pool.with_openers_only()).eligible:
        other = _select(openers, budget, block_trigrams)
        summary = other if _fits(pool, budget, other) else summary
    if not _fits(pool, budget, summary):
        warnings.warn(f"No sentence fits {budget.limit}, so the summary is the best sentence, whole.", stacklevel=2)
    elif sum(budget.credit(pool.sentences[place]) for place in summary.indices) < (budget.min_length or 0):
        warnings.warn(
            f"The summary is under min_length={budget.min_length}: no further sentence is there or fits.", stacklevel=2
        )
    return summary


def _select(pool: Pool, budget: Budget, asked_to_block: bool | None) -> Summary:
    block_candidates = pool.blocks_trigrams if asked_to_block is None else asked_to_block
    # Word gains already discount what has been said, and blocking on top of them passes over the best sentences.
    block = block_candidates and (pool.terms is None or asked_to_block is not None)
    count = budget.count(len(pool))
    sizes = pool.sizes if count is None else [count]

    reranked = None
    if pool.candidates is not None and budget.max_words is None:
        keys = pool.eligible[: pool.candidates.config.num_key_sentences]
        reranked = rerank(pool.candidates, keys, sizes, block_candidates)
    if reranked is not None and budget.tokens is None:
        return reranked

    greedy = _Greedy(pool, budget, block)
    if reranked is not None and _fits(pool, budget, reranked):
        greedy.add(*reranked.indices)
    else:
        wanted = inf if budget.max_words else len(reranked.indices) if reranked else max(sizes)
        greedy.take(pool.eligible, greedy.repeats, lambda: len(greedy.chosen) >= wanted, _MISSES)
    if count is not None:
        greedy.complete([pool.eligible, pool.last_resorts], lambda: len(greedy.chosen) >= count)
    greedy.complete([pool.eligible], lambda: greedy.credit >= (budget.min_length or 0))
    if not pool.eligible:  # A text of nothing but headings still has a best line.
        greedy.take(pool.last_resorts, [], lambda: bool(greedy.chosen))

    chosen = greedy.chosen or (pool.eligible or pool.last_resorts)[:1]
    if reranked is not None and chosen == reranked.indices:
        return reranked
    arranged = pool.candidates and rerank(pool.candidates, chosen, [len(chosen)], block=False)
    return arranged or Summary(sorted(chosen), None)


def _fits(pool: Pool, budget: Budget, summary: Summary) -> bool:
    return budget.room == inf or sum(budget.cost(pool.sentences[place]) for place in summary.indices) <= budget.room


class _Greedy:
    """A summary that grows by the sentence with the greatest gain, within the budget's room."""

    def __init__(self, pool: Pool, budget: Budget, block: bool) -> None:
        self.sentences, self.budget = pool.sentences, budget
        self.gains = ScoreGains(pool.logits) if pool.terms is None else WordGains(pool.terms)
        self.blocked: list[Repeats] = [SharedTrigrams(pool.sentences)] if block else []
        self.repeats, self.cosines = list(self.blocked), np.zeros(len(pool.sentences))
        # The paper's rule for one document is blocking alone.
        if pool.terms is not None or pool.documents > 1:
            near = NearRepeats(pool.terms.counts if pool.terms else term_counts(pool.sentences))
            self.repeats, self.cosines = [*self.blocked, near], near.cosines
        self.chosen: list[int] = []
        self.room, self.credit = budget.room, 0

    def add(self, *places: int) -> None:
        for place in places:
            self.chosen.append(place)
            self.room -= self.budget.cost(self.sentences[place])
            self.credit += self.budget.credit(self.sentences[place])
            for record in (self.gains, *self.repeats):
                record.add(place)

    def take(self, places: list[int], barred: list[Repeats], enough: Callable[[], bool], misses: float = inf) -> None:
        if enough():
            return
        for place in self._by_gain(set(places).difference(self.chosen)):
            if any(place in repeats for repeats in barred):
                continue
            if self.budget.cost(self.sentences[place]) <= self.room:
                self.add(place)
            else:
                misses -= bool(self.chosen)
            if enough() or misses <= 0:
                return

    def complete(self, tiers: list[list[int]], enough: Callable[[], bool]) -> None:
        """Keep a promised length: with near-repeats before the next tier, and with blocked sentences last of all."""
        for places in tiers:
            for barred in (self.repeats, self.blocked):
                self.take(places, barred, enough)
        for places in tiers:
            self.take(places, [], enough)

    def _gain(self, place: int) -> float:
        """Less for a sentence that is like one in the summary."""
        return self.gains.of(place) * sqrt(max(0, 1 - self.cosines[place]))

    def _by_gain(self, places: Iterable[int]) -> Iterator[int]:
        """A gain only falls as the summary grows, so only the top of the heap needs to be brought up to date."""
        heap = [(-self._gain(place), place) for place in places]
        heapq.heapify(heap)
        while heap:
            place = heapq.heappop(heap)[1]
            if heap and (current := (-self._gain(place), place)) > heap[0]:
                heapq.heappush(heap, current)
            else:
                yield place
