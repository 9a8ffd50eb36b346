"""Two functions that SciPy has too, but it takes longer to import than a summary takes to make."""

import numpy as np

EPSILON = 1e-12


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.maximum(logits, -80)))


def unit_vector(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), EPSILON)
