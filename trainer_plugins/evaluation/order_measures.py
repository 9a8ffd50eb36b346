"""How closely one order follows another."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from ordersum_hf.measures.rouge import Overlap


def order_agreement(places: Sequence[int]) -> dict[str, float] | None:
    """Compare an order with the reference's, given each item's place in the reference. None without two places.

    >>> {name: round(value, 2) for name, value in order_agreement([1, 2, 0]).items()}
    {'kendall': -0.33, 'spearman': -0.5, 'adjacent': 0.5}
    """
    if len(set(places)) < 2:
        return None
    positions = np.arange(len(places))
    return {
        "kendall": float(stats.kendalltau(positions, places).statistic),
        "spearman": float(stats.spearmanr(positions, places).statistic),
        "adjacent": float(np.mean(np.diff(stats.rankdata(places, method="dense")) == 1)),
    }


def reference_places(summary: Sequence[str], reference: Sequence[str]) -> list[int]:
    """For each summary sentence that shares a word with the reference, its closest sentence by ROUGE-1 + ROUGE-2."""
    if not summary or not reference:
        return []
    alone = np.arange(len(summary))[:, None]
    scores = np.stack([Overlap(summary, [sentence]).score(alone)[:, :2].sum(1) for sentence in reference], axis=1)
    return scores.argmax(1)[scores.max(1) > 0].tolist()
