"""The search for the best ordering: its speed, and how often its approximate form is exact."""

from argparse import Namespace
from collections.abc import Iterator
from itertools import permutations
from typing import Any

import numpy as np
import torch

from benchmarks.measuring import in_turns, print_table, seconds
from ordersum_hf.candidates.search import BEAM, Ordering, best_ordering

_PROBLEMS = 40


def problem(count: int, width: int, seed: int, shared: float) -> tuple[torch.Tensor, torch.Tensor]:
    """Random vectors. Those of a real encoder have a part in common, whose size is `shared`."""
    vectors = torch.randn(count + 2, width, generator=torch.Generator().manual_seed(seed))
    vectors = vectors[1:] + shared * vectors[0]
    return vectors[0], vectors[1:]


def literal_winner(document: torch.Tensor, keys: torch.Tensor, orderings: list[torch.Tensor]) -> list[int]:
    """Eq. 3 to 5 as printed, in batches that stay in the processor's cache."""
    best = []
    for batch in (batch for sized in orderings for batch in sized.split(256)):
        pooled = keys[batch].view(len(batch), -1, batch.shape[1]).mean(-1)
        cosines = pooled @ document / pooled.norm(dim=1)
        best.append((float(cosines.max()), batch[cosines.argmax()].tolist()))
    return max(best)[1]


def searched_winner(document: torch.Tensor, keys: torch.Tensor) -> list[int]:
    found: list[Any] = [best_ordering(document, keys, size) for size in (6, 7)]
    return max(found, key=lambda ordering: ordering.cosine).keys


def pubmed() -> list[Any]:
    orderings = [torch.tensor(list(permutations(range(8), size))) for size in (6, 7)]
    problems = [problem(8, 1024, seed, seed % 2) for seed in range(6)]
    same = sum(literal_winner(*one, orderings) == searched_winner(*one) for one in problems)
    jobs = [
        lambda: [literal_winner(*one, orderings) for one in problems[:2]],
        lambda: [searched_winner(*one) for one in problems[:2]],
    ]
    literal, ours = in_turns(jobs, 5)
    return [f"{500 * literal:.0f} ms", f"{500 * ours:.1f} ms", f"{literal / ours:.0f}", f"{same} of {len(problems)}"]


def larger_sizes() -> Iterator[list[Any]]:
    for size, count in [(10, 16), (12, 16), (14, 18), (16, 20)]:
        times, exact = [], 0
        for seed in range(_PROBLEMS):
            document, keys = problem(count, 384, seed, seed % 2)
            found: list[Ordering | None] = []
            times.append(1000 * seconds(lambda: found.append(best_ordering(document, keys, size))))  # noqa: B023
            if count > 16:
                unlimited: Any = best_ordering(document, keys, size, beam=10**9)
                exact += found[0] is not None and found[0].cosine > unlimited.cosine - 1e-9
        verdict = f"{exact} of {_PROBLEMS}" if count > 16 else "always"
        yield [f"{size} of {count}", f"{np.median(times):.0f} ms", f"{max(times):.0f} ms", verdict]


def run(args: Namespace) -> None:
    print_table(
        "Best of 60,480 orderings, d = 1024", ["Literal pooling", "Search", "Times faster", "Same winner"], [pubmed()]
    )
    print_table(
        f"Larger sizes, d = 384 (beam of {BEAM:,} above 16)",
        ["Sentences", "Median", "Slowest", "Exact"],
        larger_sizes(),
    )
