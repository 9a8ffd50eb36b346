from itertools import permutations

import numpy as np
import pytest
import torch

from ordersum_hf.candidates.search import best_ordering
from tests.equations import pooled_cosines

KINDS = ["random", "aligned", "negative", "tied", "negative and tied"]


def problem(kind, count, width, seed):
    generator = torch.Generator().manual_seed(seed)
    document, *keys = torch.randn(count + 1, width, generator=generator, dtype=torch.float64)
    keys = torch.stack(keys) * (0.3 + 2 * torch.rand(count, 1, generator=generator))
    if kind == "aligned":
        keys = keys + 2 * document
    if "negative" in kind:
        document, keys = -document.abs(), keys.abs()
    if "tied" in kind:
        keys = keys[torch.randint(3, (count,), generator=generator).clamp(max=count - 1)]
    return document, keys


def check(document, keys, size, conflicts, beam):
    allowed = [
        p for p in permutations(range(len(keys)), size) if conflicts is None or not conflicts[np.ix_(p, p)].any()
    ]
    found = best_ordering(document, keys, size, conflicts, beam)
    if not allowed:
        assert found is None
        return
    best = float(pooled_cosines(document, keys, allowed).max())
    assert tuple(found.keys) in allowed
    assert found.cosine == pytest.approx(best, abs=1e-9)
    assert float(pooled_cosines(document, keys, [found.keys])) == pytest.approx(best, abs=1e-9)


# With no beam, problems this small are enumerated; a beam that never fills sends them through the search.
@pytest.mark.parametrize("beam", [None, 10**9])
@pytest.mark.parametrize("kind", KINDS)
def test_equals_brute_force(kind, beam):
    for seed in range(60):
        rng = np.random.default_rng(seed)
        count = int(rng.integers(1, 8))
        size = int(rng.integers(1, count + 1))
        conflicts = np.triu(rng.random((count, count)) < 0.2, 1)
        conflicts = conflicts | conflicts.T if seed % 3 == 0 else None
        check(*problem(kind, count, int(rng.integers(size, 30)), seed), size, conflicts, beam)


@pytest.mark.parametrize("kind", KINDS)
def test_equals_brute_force_at_seven_of_nine(kind):
    check(*problem(kind, 9, 24, seed=1), 7, None, None)


@pytest.mark.parametrize(("count", "size"), [(16, 12), (24, 16)])
def test_finds_a_planted_ordering(count, size):
    _, keys = problem("random", count, 200, seed=2)
    planted = torch.randperm(count, generator=torch.Generator().manual_seed(0))[:size]
    found = best_ordering(keys[planted].reshape(-1, size).mean(-1), keys, size)
    assert found.keys == planted.tolist()
    assert found.cosine == pytest.approx(1)


@pytest.mark.parametrize("kind", KINDS)
def test_no_swap_or_substitution_improves_twelve_of_sixteen(kind):
    document, keys = problem(kind, 16, 128, seed=3)
    found = best_ordering(document, keys, 12)
    full = found.keys + sorted(set(range(16)) - set(found.keys))
    neighbours = []
    for one, other in permutations(range(16), 2):
        swapped = list(full)
        swapped[one], swapped[other] = full[other], full[one]
        neighbours.append(swapped[:12])
    assert float(pooled_cosines(document, keys, neighbours).max()) <= found.cosine + 1e-9


def test_zero_vectors_give_an_ordering():
    found = best_ordering(torch.zeros(20), torch.zeros(12, 20), 9)
    assert len(set(found.keys)) == 9
    assert found.cosine == 0
