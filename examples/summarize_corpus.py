"""Summarizes one split of a Hub dataset with `ordersum summarize`, which takes any further flags.

python examples/summarize_corpus.py DATASET SPLIT COLUMN OUTPUT.parquet
"""

import argparse
import sys
import tempfile

import datasets
import torch

from trainer_plugins.cli import main

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("dataset", "split", "column", "output"):
        parser.add_argument(name)
    parser.add_argument("--processes", default=str(torch.cuda.device_count() or 1))
    args, flags = parser.parse_known_args()

    with tempfile.TemporaryDirectory() as folder:
        datasets.load_dataset(args.dataset, split=args.split).to_parquet(table := f"{folder}/{args.split}.parquet")
        flags += ["--text_column", args.column, "--num_proc", args.processes, "--format", "parquet"]
        sys.exit(main(["summarize", table, "-o", args.output, *flags]))
