"""Timing, data and tables, shared by the parts."""

import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import torch


def seconds(job: Callable[[], Any]) -> float:
    start = time.perf_counter()
    job()
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter() - start


def in_turns(jobs: Sequence[Callable[[], Any]], repeats: int) -> list[float]:
    """Each job's median time after a warm-up. They take turns, so a busy spell slows them alike."""
    times = [[seconds(job) for job in jobs] for _ in range(repeats + 1)]
    return [median(column) for column in zip(*times[1:], strict=True)]


def load_rows(folder: Path, split: str) -> list[dict[str, Any]]:
    from datasets import load_dataset  # The training part runs without it.

    return load_dataset(str(folder), split=split).to_list()


def news(data: Path, split: str, count: int) -> list[dict[str, Any]]:
    """CNN/DailyMail rows. The first 500 test rows were used to choose the design, so they are passed over."""
    start = 500 if split == "test" else 0
    return load_rows(data / "cnn_dailymail", f"{split}[{start}:{start + count}]")


def texts_and_references(rows: list[dict[str, Any]]) -> list[list[str]]:
    from ordersum_hf.batch.columns import find_columns

    return [[row[column] for row in rows] for column in find_columns(list(rows[0]), None, None)[:2]]


def rouge_table(summaries: Iterable[Sequence[str]], references: Iterable[str]) -> np.ndarray:
    """(documents, 3): ROUGE-1, ROUGE-2 and whole-text ROUGE-L, from 0 to 100."""
    from ordersum_hf.measures.rouge import rouge

    pairs = zip(summaries, references, strict=True)
    return 100 * np.array([list(rouge(summary, [reference]).values())[:3] for summary, reference in pairs])


def means(scores: np.ndarray, style: str = ".2f") -> str:
    return " / ".join(f"{mean:{style}}" for mean in scores.mean(0))


def with_interval(values: np.ndarray, groups: np.ndarray | None = None, style: str = "+.2f") -> str:
    from trainer_plugins.evaluation.intervals import bootstrap_interval

    low, high = bootstrap_interval(values, groups)
    return f"{values.mean():{style}} ({low:{style}} to {high:{style}})"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    print(f"\n### {title}\n\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print(
            "| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row) + " |",
            flush=True,
        )
