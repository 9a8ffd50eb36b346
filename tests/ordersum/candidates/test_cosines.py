from itertools import permutations

import pytest
import torch

from ordersum_hf.candidates.cosines import listed_cosines
from ordersum_hf.heads.cosines import mean_cosines, order_cosines
from tests.equations import candidate_embedding, cosine, pooled_cosines


def padded(patterns):
    width = max(map(len, patterns))
    return torch.tensor([[*pattern, *[-1] * (width - len(pattern))] for pattern in patterns])


@pytest.mark.parametrize(("width", "sizes"), [(6, [1, 2, 3]), (7, [2, 3]), (10, [3, 4]), (4, [4]), (5, [1, 4])])
def test_scores_and_gradients_equal_equations_4_and_5(width, sizes):
    torch.manual_seed(width)
    document = torch.randn(2, width, dtype=torch.float64, requires_grad=True)
    keys = torch.randn(2, 4, width, dtype=torch.float64, requires_grad=True)
    patterns = [pattern for size in sizes for pattern in permutations(range(4), size)]

    tables = order_cosines(document, keys, padded(patterns).expand(2, -1, -1), sizes)
    literal = torch.stack(
        [
            torch.stack([cosine(document[row], candidate_embedding(keys[row, list(pattern)])) for pattern in patterns])
            for row in range(2)
        ]
    )

    torch.testing.assert_close(tables, literal)
    weights = torch.randn_like(literal)
    torch.testing.assert_close(
        *(torch.autograd.grad(scores, (document, keys), weights) for scores in (tables, literal))
    )


@pytest.mark.parametrize("size", [6, 7])
def test_pubmed_sizes_at_full_width(size):
    torch.manual_seed(0)
    document, keys = torch.randn(1024), torch.randn(8, 1024)
    patterns = torch.stack([torch.randperm(8)[:size] for _ in range(200)])
    scores = order_cosines(document[None], keys[None], patterns[None], [6, 7])[0]
    torch.testing.assert_close(scores, pooled_cosines(document, keys, patterns), atol=1e-6, rtol=0)


def test_padding_candidates_score_zero_with_finite_gradients():
    keys = torch.randn(1, 3, 8, requires_grad=True)
    scores = order_cosines(torch.randn(1, 8), keys, torch.tensor([[[0, 1], [-1, -1]]]), [2])
    scores.sum().backward()
    assert scores[0, 1] == 0
    assert keys.grad.isfinite().all()


def test_colo_scores_the_mean_vector():
    torch.manual_seed(0)
    document, keys = torch.randn(9), torch.randn(5, 9)
    patterns = [(0, 2), (2, 0), (1, 3, 4)]
    expected = torch.stack([cosine(document, keys[list(pattern)].mean(0)) for pattern in patterns])
    torch.testing.assert_close(mean_cosines(document[None], keys[None], padded(patterns)[None])[0], expected)


@pytest.mark.parametrize(("width", "sizes"), [(32, [2, 3]), (10, [1, 3, 4]), (7, [5])])
def test_listed_cosines_are_the_same(width, sizes):
    torch.manual_seed(0)
    document, keys = torch.randn(width).double(), torch.randn(5, width).double()
    patterns = padded([own for size in sizes for own in permutations(range(5), size)])
    listed = listed_cosines(document.numpy(), keys.numpy(), patterns.numpy(), sizes)
    assert listed == pytest.approx(order_cosines(document[None], keys[None], patterns[None], sizes)[0].numpy())
