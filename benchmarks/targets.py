"""The ROUGE targets of a document's 80 candidates, against two libraries."""

from argparse import Namespace
from importlib import import_module
from itertools import permutations
from typing import Any

import numpy as np

from benchmarks.measuring import in_turns, news, print_table
from ordersum_hf.measures.rouge import Overlap
from ordersum_hf.text.sentences import split_sentences

_DOCUMENTS = 20
_MEASURES = ["rouge1", "rouge2", "rougeL"]


def run(args: Namespace) -> None:
    # rouge-score drops what is not ASCII, so the values can be equal only without it.
    pairs = [(split_sentences(row["article"])[:5], row["highlights"]) for row in news(args.data, args.split, 100)]
    pairs = [pair for pair in pairs if len(pair[0]) == 5 and "".join([*pair[0], pair[1]]).isascii()][:_DOCUMENTS]
    orderings = [ordering for size in (2, 3) for ordering in permutations(range(5), size)]
    candidates = np.array([[*ordering, -1][:3] for ordering in orderings])
    overlaps = [Overlap(keys, [reference]) for keys, reference in pairs]

    def library(scorer: Any) -> np.ndarray:
        scores = (
            scorer.score(ref, " ".join(keys[i] for i in ordering)) for keys, ref in pairs for ordering in orderings
        )
        return np.array([[score[measure].fmeasure for measure in _MEASURES] for score in scores])

    python, rust = (
        import_module(name).RougeScorer(_MEASURES, use_stemmer=True)
        for name in ("rouge_score.rouge_scorer", "rouge_score_rs.rouge_scorer")
    )
    jobs = {
        "rouge-score": lambda: library(python),
        "rouge-score-rs": lambda: library(rust),
        "Ours, from text": lambda: np.concatenate([Overlap(keys, [ref]).score(candidates) for keys, ref in pairs]),
        "Ours, from prepared tokens, as in training": lambda: np.concatenate([o.score(candidates) for o in overlaps]),
    }
    times, expected = in_turns(list(jobs.values()), 3), library(python)
    print_table(
        f"ROUGE of 80 candidates, {len(pairs)} documents",
        ["Scorer", "ms a document", "Times faster", "Largest difference"],
        (
            [name, 1000 * time / len(pairs), f"{times[0] / time:.0f}", f"{np.abs(job() - expected).max():.0e}"]
            for (name, job), time in zip(jobs.items(), times, strict=True)
        ),
    )
