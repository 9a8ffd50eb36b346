"""The agglomerative ordering of Zhu and Zhao (their Table 1), and the SVM that judges adjacency for it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..measures.arithmetic import sigmoid
from .criteria import Criteria, chain_criteria

# Each merge compares every pair of chains, so time is cubic.
MOST_MERGED = 500


class Adjacency(NamedTuple):
    """A linear SVM over the leading criteria, and a sigmoid that turns its margin into a probability."""

    weights: np.ndarray
    bias: float
    slope: float
    offset: float

    def margins(self, features: np.ndarray) -> np.ndarray:
        return features[..., : len(self.weights)] @ self.weights + self.bias

    def strength(self, features: np.ndarray) -> np.ndarray:
        """The paper's f(A -> B): a probability for chains judged adjacent.

        The paper gives all others 0, which leaves no choice when every pair is judged so, as happens in most
        summaries. They keep their negative margin here, so the nearest is merged.
        """
        margins = self.margins(features)
        return np.where(margins > 0, sigmoid(self.slope * margins + self.offset), margins)


def agglomerate(criteria: Criteria, strength: Callable[[np.ndarray], np.ndarray]) -> list[int]:
    """Join the two most adjacent chains until one is left. `strength` maps (..., 5) criteria to a score."""
    chains = [[sentence] for sentence in range(len(criteria.topical))]
    while len(chains) > 1:
        scores = strength(chain_criteria(criteria, chains)).copy()
        np.fill_diagonal(scores, -np.inf)
        first, second = divmod(int(scores.argmax()), len(chains))
        chains[first] += chains[second]
        del chains[second]
    return chains[0]
