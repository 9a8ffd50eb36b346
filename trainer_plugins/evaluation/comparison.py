"""Scores a summarizer beside LEAD-3 and beside other orders of its own sentences."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from itertools import tee
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from ordersum_hf.batch.columns import Columns
from ordersum_hf.measures.rouge import MEASURES, Overlap, rouge
from ordersum_hf.text.languages import chosen_language
from ordersum_hf.text.words import words

from ..data.examples import read_row
from ..data.oracle import oracle, ordered_oracle

LEAD, MODEL, DOCUMENT_ORDER = "LEAD-3", "Model", "Its sentences in document order"
_RESAMPLES = 2000


def bootstrap_interval(values: np.ndarray, groups: np.ndarray | None = None) -> list[float]:
    """A 95% interval for the mean. Values of one group are resampled together."""
    groups = np.arange(len(values)) if groups is None else np.unique(groups, return_inverse=True)[1]
    sums, counts = np.bincount(groups, values), np.bincount(groups)
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(sums), size=len(sums)) for _ in range(_RESAMPLES))
    return np.quantile([sums[draw].sum() / counts[draw].sum() for draw in draws], [0.025, 0.975]).tolist()


def compare(
    summarizer: Any,
    dataset: Any,
    rows: range,
    columns: Columns,
    with_oracles: bool = False,
    lead: int | None = None,
    first: int = 0,
) -> dict[str, Any]:
    """Mean ROUGE (0 to 100) of each system, and the model's paired gains. Rows without a reference are left out.

    `first` is the number that messages give the dataset's first row.
    """
    options, config = summarizer.default_options, getattr(summarizer, "summarizer", summarizer).scorer.settings
    language, split = chosen_language(options.language, config.language), options.split or config.split

    def read() -> Iterator[tuple[Any, list[str], list[str]]]:
        for number in rows:
            row = dataset[number]
            try:
                source, reference, _ = read_row(row, columns, language, split)
            except (TypeError, ValueError) as error:
                raise ValueError(f"Row {number + first}: {error}") from None
            yield (
                row[columns.text] if isinstance(row[columns.text], str) else {"sentences": source.sentences},
                source.sentences,
                reference,
            )

    ahead, behind = tee(read())
    results = summarizer(item for item, _, _ in ahead)
    scores: dict[str, list[list[float]]] = defaultdict(list)
    empty = 0
    for (_, sentences, reference), result in tqdm(
        zip(behind, results, strict=True), "Evaluating", len(rows), unit="doc"
    ):
        if not any(map(words, reference)):
            continue
        empty += not result["sentences"]
        chosen = [sentence["index"] for sentence in result["sentences"]]
        by_score = sorted(result["sentences"], key=lambda sentence: -sentence["score"])
        systems = {f"LEAD-{count}": list(range(len(sentences))[:count]) for count in (3, lead or 3)}
        systems |= {MODEL: chosen, DOCUMENT_ORDER: sorted(chosen)}
        systems["Its sentences in score order"] = [sentence["index"] for sentence in by_score]
        if with_oracles:
            overlap = Overlap(sentences, reference)
            best = oracle(overlap)
            systems |= {"ORACLE": best, "Ordered ORACLE": ordered_oracle(overlap, best)}
        for name, indices in systems.items():
            measures = rouge([sentences[index] for index in indices], reference).values()
            scores[name].append([*(100 * value for value in measures), len(indices)])
    if not scores:
        raise ValueError("No row has a reference to score against.")
    if empty == len(scores[MODEL]):
        raise ValueError(f"Every text in the column {columns.text!r} is empty.")
    if empty:
        warnings.warn(f"{empty:,} rows have an empty text, and score 0 for every system.", stacklevel=2)

    table = {name: np.array(values) for name, values in scores.items()}

    def gains(other: str) -> dict[str, Any]:
        differences = zip(MEASURES, (table[MODEL] - table[other]).T, strict=False)
        return {name: {"gain": values.mean(), "interval": bootstrap_interval(values)} for name, values in differences}

    return {
        "documents": len(table[MODEL]),
        "systems": {
            name: dict(zip((*MEASURES, "sentences"), values.mean(0), strict=True)) for name, values in table.items()
        },
        "gains": {other: gains(other) for other in table if other.startswith("LEAD") or other == DOCUMENT_ORDER},
    }


def as_table(result: dict[str, Any]) -> str:
    lines = [
        f"| {result['documents']:,} documents | ROUGE-1 | ROUGE-2 | ROUGE-L | Order-blind L | Sentences |",
        "|---" * 6 + "|",
    ]
    for name, means in result["systems"].items():
        lines.append(f"| {name} | " + " | ".join(f"{mean:.2f}" for mean in means.values()) + " |")
    lines.append("\nThe model's gain, with a paired 95% bootstrap interval:")
    for other, gains in result["gains"].items():
        shown = ("rougeL",) if other == DOCUMENT_ORDER else MEASURES[:3]
        parts = (
            "ROUGE-{} {:+.2f} ({:+.2f} to {:+.2f})".format(name[5:], gains[name]["gain"], *gains[name]["interval"])
            for name in shown
        )
        lines.append(f"- over {'document order' if other == DOCUMENT_ORDER else other}: {', '.join(parts)}")
    return "\n".join(lines)
