"""The best extractive summary for a reference: the paper's ORACLE and Ordered ORACLE, and the labels they give."""

from itertools import permutations

import numpy as np

from ordersum_hf.measures.rouge import Overlap

_EXHAUSTIVE = 7


def oracle(overlap: Overlap) -> list[int]:
    """Add whichever sentence raises ROUGE-1 + ROUGE-2 most, until none does. Indices come in source order."""
    chosen: list[int] = []
    remaining = [index for index, tokens in enumerate(overlap.sentences) if any(tokens)]
    best = 0.0
    while remaining:
        candidates = np.column_stack([np.tile(chosen, (len(remaining), 1)), remaining]).astype(np.int64)
        scores = overlap.score(np.sort(candidates))[:, :2].sum(1)
        if scores.max() <= best + 1e-12:
            break
        best = scores.max()
        chosen.append(remaining.pop(int(scores.argmax())))
    return sorted(chosen)


def ordered_oracle(overlap: Overlap, chosen: list[int]) -> list[int]:
    """The order of `chosen` with the highest ROUGE-L: exact up to seven sentences, then by moving one at a time."""
    if len(chosen) < 2:
        return chosen
    if len(chosen) <= _EXHAUSTIVE:
        orders = np.array(list(permutations(chosen)))
        return orders[overlap.score(orders)[:, 2].argmax()].tolist()
    while True:
        moves = [chosen]
        for place, sentence in enumerate(chosen):
            rest = chosen[:place] + chosen[place + 1 :]
            moves += [[*rest[:to], sentence, *rest[to:]] for to in range(len(chosen))]
        best = int(overlap.score(np.array(moves))[:, 2].argmax())
        if best == 0:
            return chosen
        chosen = moves[best]


def sentence_labels(overlap: Overlap, chosen: list[int], softness: float) -> np.ndarray:
    """Membership in `chosen`, blended with each sentence's own ROUGE-1 + ROUGE-2 as a share of the best one's."""
    labels = np.zeros(len(overlap.sentences), dtype=np.float32)
    labels[chosen] = 1
    if softness and chosen:
        own = overlap.score(np.arange(len(labels))[:, None])[:, :2].sum(1)
        labels = (1 - softness) * labels + softness * (own / (own.max() or 1)).astype(np.float32)
    return labels
