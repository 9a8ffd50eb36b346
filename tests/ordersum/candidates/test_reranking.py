"""The blend of the extractor's scores with the cosine, against a listing of every candidate."""

from itertools import permutations

import numpy as np
import pytest
import torch

from ordersum_hf import OrderSumConfig
from ordersum_hf.candidates import reranking
from ordersum_hf.candidates.reranking import Candidates, rerank

SIZES = [2, 3]


def document(seed, weight):
    rng = np.random.default_rng(seed)
    vectors, logits = rng.normal(size=(6, 12)), rng.normal(size=5).tolist()
    return Candidates(OrderSumConfig(extractor_weight=weight), [f"w{n}" for n in range(5)], vectors, None, logits)


def cosine(case, order):
    vectors = torch.from_numpy(case.vectors)
    pooled = vectors[1:][list(order)].flatten().view(-1, len(order)).mean(1)
    return float(torch.cosine_similarity(pooled, vectors[0], dim=0))


@pytest.mark.parametrize("weight", [0, 0.3, 0.75])
@pytest.mark.parametrize("seed", range(8))
def test_the_blend_as_the_docs_give_it(seed, weight):
    case, orders = document(seed, weight), [order for size in SIZES for order in permutations(range(5), size)]
    cosines = np.array([cosine(case, order) for order in orders])
    short = np.array([sum(sorted(case.logits)[-len(order) :]) - sum(case.logits[n] for n in order) for order in orders])
    scores = (1 - weight) * cosines / cosines.std() - weight * short / short.std()
    assert tuple(rerank(case, list(range(5)), SIZES, block=False).indices) == orders[scores.argmax()]


@pytest.mark.parametrize("can_list", [True, False])
@pytest.mark.parametrize("seed", range(8))
def test_at_full_weight_the_extractor_picks_and_the_cosine_orders(seed, can_list, monkeypatch):
    monkeypatch.setattr(reranking, "_MOST_LISTED", 100 * can_list)
    case = document(seed, 1)
    orders = [order for size in SIZES for order in permutations(np.argsort(case.logits)[-size:].tolist())]
    expected = max(orders, key=lambda order: cosine(case, order))
    assert tuple(rerank(case, list(range(5)), SIZES, block=False).indices) == expected


@pytest.mark.parametrize("can_list", [True, False])
def test_blocking_still_holds(can_list, monkeypatch):
    monkeypatch.setattr(reranking, "_MOST_LISTED", 100 * can_list)
    case = document(0, 1)._replace(sentences=["a b c", "a b c d", "e", "f", "g"], logits=[4, 3, 2, 1, 0])
    assert sorted(rerank(case, list(range(5)), [2], block=True).indices) == [0, 2]
