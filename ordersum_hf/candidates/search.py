"""Finds the ordering with the highest cosine without listing the orderings.

An ordering's cosine is a / sqrt(b), where the dot product a and the squared norm b both add up slot by slot (see
`cosines`). Any blend a - lambda * b is therefore maximized by a dynamic programme over (set used, last sentence).

- A positive best cosine lies on the convex hull of the reachable (a, b), so a few blends find it.
- A negative one need not. There, one blend bounds every ordering that could beat the best known, and the programme
  keeps all of their prefixes that no other prefix beats in both a and b.

Prefixes that cannot beat the best known are dropped by a bound from the assignment problem. The result is exact
unless a slot keeps more prefixes than the beam holds, which cannot happen with up to 16 key sentences.
"""

from functools import cache
from math import inf, perm, sqrt
from typing import NamedTuple

import numpy as np

from ..measures.arithmetic import EPSILON
from .cosines import order_tables

EXACT_KEY_SENTENCES = 16
BEAM = 4096
_SCOUT_BEAMS = (8, 128)
# Up to this many orderings, one pass over a tree of prefixes is quicker than the search.
_ENUMERATED = 50_000
_TOLERANCE = 1e-11


class Ordering(NamedTuple):
    keys: list[int]
    dot: float
    squared_norm: float

    @property
    def cosine(self) -> float:
        return self.dot / sqrt(max(self.squared_norm, EPSILON))


def best_ordering(
    document: np.ndarray, keys: np.ndarray, size: int, conflicts: np.ndarray | None = None, beam: int | None = None
) -> Ordering | None:
    """The best ordering of `size` of the `keys` (k, d) with no pair marked in `conflicts` (k, k); None if none has."""
    count = len(keys)
    document, keys = np.asarray(document, np.float64), np.asarray(keys, np.float64)
    dot, square, tail, head = order_tables(document, keys / max(np.linalg.norm(keys, axis=1).mean(), EPSILON), size)
    # steps[i, s, t] is what sentence t in slot i adds to the squared norm after sentence s.
    steps = square[:, None, :] + 2 * np.roll(tail, 1, axis=0)[:, :, None] * head[:, None, :]
    bits = 1 << np.arange(count)
    excludes = bits if conflicts is None else bits | (conflicts @ bits)
    if beam is None and perm(count, size) <= _ENUMERATED:
        return _enumerate(dot, steps, excludes & ~bits)
    return _Search(dot, steps, excludes, beam or (None if count <= EXACT_KEY_SENTENCES else BEAM)).best()


@cache
def _prefix_tree(count: int, size: int) -> tuple[list[np.ndarray], np.ndarray]:
    """For each slot, the sentences that may follow each prefix; and the set of sentences in each whole ordering."""
    bits = 1 << np.arange(count)
    levels, used = [], np.zeros(1, dtype=np.int64)
    for slot in range(size):
        following = np.nonzero((used[:, None] & bits) == 0)[1].reshape(len(used), count - slot)
        levels.append(following)
        used = (used[:, None] | bits[following]).ravel()
    return levels, used


def _enumerate(dot: np.ndarray, steps: np.ndarray, conflicts: np.ndarray) -> Ordering | None:
    size, count = dot.shape
    levels, used = _prefix_tree(count, size)
    a, b, last = np.zeros(1), np.zeros(1), np.zeros(1, dtype=np.int64)
    for slot, following in enumerate(levels):
        a = (a[:, None] + dot[slot].take(following)).ravel()
        b = (b[:, None] + steps[slot].take(last[:, None] * count + following)).ravel()
        last = following.ravel()
    cosines = a / np.sqrt(np.maximum(b, EPSILON))
    for sentence in np.flatnonzero(conflicts):
        cosines[((used >> sentence) & 1 > 0) & (used & conflicts[sentence] > 0)] = -inf
    winner = node = int(cosines.argmax())
    if cosines[winner] == -inf:
        return None
    keys = []
    for following in reversed(levels):
        keys.append(int(following.flat[node]))
        node //= following.shape[1]
    return Ordering(keys[::-1], float(a[winner]), float(b[winner]))


class _Search:
    def __init__(self, dot: np.ndarray, steps: np.ndarray, excludes: np.ndarray, beam: int | None) -> None:
        self.dot, self.steps, self.excludes, self.beam = dot, steps, excludes, beam
        self.bits = 1 << np.arange(dot.shape[1])
        self.rivals = _rivals(excludes)

    def best(self) -> Ordering | None:
        top = self._maximize(1, 0) if len(self.rivals) >= len(self.dot) else None
        if top is None:
            return None
        return self._best_on_hull(top) if top.dot > 0 else self._best_negative(top)

    def _best_on_hull(self, top: Ordering) -> Ordering:
        """Walk the hull between the greatest a and the least b, skipping stretches whose corner cannot win."""
        small = self._maximize(0, 1) or top
        best = max(top, small, key=lambda ordering: ordering.cosine)
        # Each end of a stretch comes with the blend that it maximizes, whose line bounds the stretch from above.
        stretches = [(small, (0.0, 1.0), top, (1.0, 0.0))]
        while stretches:
            left, left_blend, right, right_blend = stretches.pop()
            rise, run = right.dot - left.dot, right.squared_norm - left.squared_norm
            if min(rise, run) <= _TOLERANCE or _corner(left, left_blend, right, right_blend) <= best.cosine:
                continue
            blend = (run / (run + rise), rise / (run + rise))
            found = self._maximize(*blend, floor=_value(left, *blend))
            if found is not None:
                best = max(best, found, key=lambda ordering: ordering.cosine)
                stretches += [(left, left_blend, found, blend), (found, blend, right, right_blend)]
        return best

    def _best_negative(self, best: Ordering) -> Ordering:
        """Beating a cosine c < 0 needs a - c * sqrt(b) > 0, and a tangent bounds the square root from above."""
        while best.cosine < 0:
            slope = best.cosine / (2 * sqrt(max(best.squared_norm, EPSILON)))
            floor = _value(best, 1, slope)
            found = self._maximize(1, slope, floor)
            if found is None or found.cosine <= best.cosine:
                found = self._expand(1, slope, self._bounds(1, slope), floor, self.beam, by_cosine=True)
                return found if found is not None and found.cosine > best.cosine else best
            best = found
        return best

    def _maximize(self, alpha: float, beta: float, floor: float = -inf) -> Ordering | None:
        """The ordering with the greatest alpha * a - beta * b, if that is above `floor`."""
        bounds = self._bounds(alpha, beta)
        best = None
        # Narrow passes first raise the floor, which is what keeps the last one small.
        for beam in (*_SCOUT_BEAMS, self.beam):
            best = self._expand(alpha, beta, bounds, floor, beam) or best
            floor = floor if best is None else _value(best, alpha, beta)
        return best

    def _bounds(self, alpha: float, beta: float) -> tuple[np.ndarray, np.ndarray]:
        """Prices on sentences, and the most that the slots after (slot, sentence) can gain at those prices.

        Letting sentences repeat at a price never understates a gain. The assignment problem's duals make it tight.
        """
        from scipy.optimize import linear_sum_assignment  # Slow to import.

        gains = alpha * self.dot[:, None, :] - beta * self.steps
        # A sentence's worth in a slot: its own gain, and what it does to the next slot's.
        alone = gains.mean(1)
        alone[:-1] += gains[1:].mean(2)
        # At most one of a group of rivals can be used, so the group shares one price.
        best_of = np.where(self.rivals, alone[:, None, :], -inf).max(2)
        slots, assigned = linear_sum_assignment(best_of, maximize=True)
        envy = best_of - best_of[slots, assigned][:, None]
        by_group = np.zeros(len(self.rivals))
        for _ in slots:
            by_group = np.maximum(by_group, (envy + by_group[assigned, None]).max(0))
        prices = by_group @ self.rivals
        repeats = np.where(self.excludes[:, None] & self.bits, -inf, 0)
        ahead = np.zeros_like(alone)
        for slot in reversed(slots[1:]):
            ahead[slot - 1] = (gains[slot] + repeats + (ahead[slot] - prices)).max(1)
        return prices, ahead

    def _expand(
        self,
        alpha: float,
        beta: float,
        bounds: tuple[np.ndarray, np.ndarray],
        floor: float,
        beam: int | None,
        by_cosine: bool = False,
    ) -> Ordering | None:
        """Grow, slot by slot, the prefixes whose bound on alpha * a - beta * b is above `floor`."""
        prices, ahead = bounds
        size = len(self.dot)
        a, b, unspent = np.zeros(1), np.zeros(1), prices[self.rivals.argmax(1)].sum(keepdims=True)
        last = used = barred = np.zeros(1, dtype=np.int64)
        trail = []
        for slot in range(size):
            next_a, next_b = a[:, None] + self.dot[slot], b[:, None] + self.steps[slot][last]
            hope = alpha * next_a - beta * next_b
            if slot < size - 1:
                hope += unspent[:, None] + (ahead[slot] - prices)
            parent, last = np.nonzero((hope > floor + _TOLERANCE) & (barred[:, None] & self.bits == 0))
            if not len(parent):
                return None
            a, b, hope = next_a[parent, last], next_b[parent, last], hope[parent, last]
            used = used[parent] | self.bits[last]
            keep = _undominated(used, last, a, b) if by_cosine else _undominated(used, last, hope)
            if beam is not None and len(keep) > beam:
                keep = keep[np.argpartition(-hope[keep], beam)[:beam]]
            parent, last, a, b, used = parent[keep], last[keep], a[keep], b[keep], used[keep]
            barred, unspent = barred[parent] | self.excludes[last], unspent[parent] - prices[last]
            trail.append((parent, last))

        winner = node = int((a / np.sqrt(np.maximum(b, EPSILON)) if by_cosine else alpha * a - beta * b).argmax())
        keys = []
        for parent, last in reversed(trail):
            keys.append(int(last[node]))
            node = parent[node]
        return Ordering(keys[::-1], float(a[winner]), float(b[winner]))


def _rivals(excludes: np.ndarray) -> np.ndarray:
    """(groups, sentences): a partition into groups whose members all conflict with each other."""
    groups: list[int] = []
    for sentence in sorted(range(len(excludes)), key=lambda one: int(excludes[one]).bit_count()):
        fitting = [number for number, members in enumerate(groups) if not members & ~excludes[sentence]]
        if fitting:
            groups[fitting[0]] |= 1 << sentence
        else:
            groups.append(1 << sentence)
    return np.array(groups)[:, None] >> np.arange(len(excludes)) & 1 > 0


def _undominated(used: np.ndarray, last: np.ndarray, first: np.ndarray, second: np.ndarray | None = None) -> np.ndarray:
    """Among prefixes of one (set, last sentence): the greatest in `first`, and any that beat those in `second`."""
    order = np.lexsort((-first, last, used) if second is None else (-second, -first, last, used))
    used, last = used[order], last[order]
    keep = np.ones(len(order), dtype=bool)
    keep[1:] = (used[1:] != used[:-1]) | (last[1:] != last[:-1])
    if second is not None:
        # Lifting each state's ranks above those of the states before it gives a running maximum for each state.
        ranks = np.unique(second[order], return_inverse=True)[1] + keep.cumsum() * len(order)
        keep[1:] = ranks[1:] > np.maximum.accumulate(ranks)[:-1]
    return order[keep]


def _value(ordering: Ordering, alpha: float, beta: float) -> float:
    return alpha * ordering.dot - beta * ordering.squared_norm


def _corner(
    left: Ordering, left_blend: tuple[float, float], right: Ordering, right_blend: tuple[float, float]
) -> float:
    """The cosine where the two orderings' bounding lines cross."""
    (p, q), (r, s) = left_blend, right_blend
    u, v, determinant = _value(left, p, q), _value(right, r, s), q * r - p * s
    if abs(determinant) < _TOLERANCE:
        return inf
    return Ordering([], (q * v - s * u) / determinant, (p * v - r * u) / determinant).cosine
