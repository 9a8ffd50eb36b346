"""Adds a `summary_text` column to a dataset, with one process for each GPU.

python examples/summarize_corpus.py DATASET SPLIT COLUMN OUTPUT.parquet
"""

import argparse
from functools import cache
from typing import Any

import datasets
import multiprocess
import torch


@cache
def summarizer(model: str | None, rank: int) -> Any:
    """Each process loads its own copy, on its own GPU."""
    from transformers import pipeline

    import ordersum_hf

    device = f"cuda:{rank % torch.cuda.device_count()}" if torch.cuda.is_available() else "cpu"
    return pipeline("ordersum", model=model or ordersum_hf.checkpoint(), device=device, batch_size=32)


def summarize(texts: list[str], rank: int | None, model: str | None) -> dict[str, list[str]]:
    return {"summary_text": [result["summary_text"] for result in summarizer(model, rank or 0)(texts)]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("dataset", "split", "column", "output"):
        parser.add_argument(name)
    parser.add_argument("--model")
    parser.add_argument("--processes", type=int, default=torch.cuda.device_count() or 1)
    args = parser.parse_args()

    multiprocess.set_start_method("spawn")  # CUDA does not survive a fork.
    datasets.load_dataset(args.dataset, split=args.split).map(
        summarize,
        input_columns=args.column,
        batched=True,
        with_rank=True,
        num_proc=args.processes,
        fn_kwargs={"model": args.model},
        load_from_cache_file=False,
    ).to_parquet(args.output)
