"""Fetches SciTLDR (Cachola, Lo, Cohan and Weld 2020; Apache-2.0): papers' abstracts, with a one-sentence summary each.

python examples/scitldr.py scitldr
"""

import argparse
from pathlib import Path
from typing import Any

from datasets import DatasetDict, load_dataset

SOURCE = "https://raw.githubusercontent.com/allenai/scitldr/HEAD/SciTLDR-Data/SciTLDR-A"
FILES = {"train": "train.jsonl", "validation": "dev.jsonl", "test": "test.jsonl"}


def pair(row: dict[str, Any]) -> dict[str, str]:
    """The first target is the paper's authors' own."""
    return {"document": " ".join(sentence.strip() for sentence in row["source"]), "summary": row["target"][0]}


def load_scitldr(source: str = SOURCE) -> DatasetDict:
    splits = {
        split: load_dataset("json", data_files=f"{source}/{name}", split="train") for split, name in FILES.items()
    }
    return DatasetDict({split: rows.map(pair, remove_columns=rows.column_names) for split, rows in splits.items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the three splits")
    parser.add_argument("--source", default=SOURCE, help="a URL or a folder with the authors' files")
    args = parser.parse_args()
    for name, split in load_scitldr(args.source).items():
        split.to_json(args.folder / f"{name}.jsonl")
