"""How far a mean over documents can be trusted."""

import numpy as np

_RESAMPLES = 2000


def bootstrap_interval(values: np.ndarray, groups: np.ndarray | None = None) -> list[float]:
    """A 95% interval for the mean. Values of one group are resampled together."""
    groups = np.arange(len(values)) if groups is None else np.unique(groups, return_inverse=True)[1]
    sums, counts = np.bincount(groups, values), np.bincount(groups)
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(sums), size=len(sums)) for _ in range(_RESAMPLES))
    return np.quantile([sums[draw].sum() / counts[draw].sum() for draw in draws], [0.025, 0.975]).tolist()
