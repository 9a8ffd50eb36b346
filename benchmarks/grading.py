"""Sheets for grading default summaries blind, by the guide that comes with `picks`, and the grades' table.

python -m benchmarks.grading show FOLDER tiny small   # sheet-N.txt for the graders, and key.json, which is not
python -m benchmarks.grading count FOLDER             # from their sheet-N.grades: lines such as `7 A4 B2 C5 D3`
"""

import argparse
import json
import random
import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import numpy as np

from benchmarks.measuring import load_rows, print_table, with_interval
from benchmarks.summarizers import load, with_cache
from ordersum_hf.text.words import squeeze

_ON_A_SHEET, _LEAD, _FIT = 5, 6, 4
System = Callable[[dict[str, Any]], list[str]]
ANCHORS: dict[str, System] = {
    "The lead": lambda row: row["sentences"][:_LEAD],
    "The reader's own picks": lambda row: [row["sentences"][index] for index in row["picks"]],
}


def default_call(summarize: Any) -> System:
    return lambda row: [own["text"] for own in summarize(row["document"])[0]["sentences"]]


def show(rows: list[dict[str, Any]], systems: dict[str, System], folder: Path) -> None:
    generator, key, sheets = random.Random(0), [], defaultdict[int, str](str)
    for number, row in enumerate(rows):
        key.append(dict(zip(ascii_uppercase, generator.sample(list(systems), len(systems)), strict=False)))
        summaries = (
            f"--- Summary {letter}\n{squeeze(' '.join(systems[name](row)))}" for letter, name in key[-1].items()
        )
        sheets[number // _ON_A_SHEET] += "\n\n".join([f"===== Document {number}", row["document"], *summaries, ""])
    folder.mkdir(parents=True)
    (folder / "key.json").write_text(json.dumps(key))
    for number, sheet in sheets.items():
        (folder / f"sheet-{number}.txt").write_text(sheet, encoding="utf-8")


def count(folder: Path) -> None:
    key, grades = json.loads((folder / "key.json").read_text()), defaultdict(list)
    for line in (line for file in folder.glob("*.grades") for line in file.read_text().splitlines() if line.strip()):
        for letter, grade in re.findall(r"([A-Z])([1-5])", line):
            grades[key[int(line.split()[0])][letter]].append(float(grade))
    table = {name: np.array(grades[name]) for name in sorted(grades)}
    rows = ([name, len(own), with_interval(own, style=".2f"), (own >= _FIT).sum()] for name, own in table.items())
    print_table("Graded blind", ["", "Documents", "Mean grade", "Fit to forward"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Writes sheets for blind grading, and counts the grades.")
    parser.add_argument("step", choices=("show", "count"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("models", nargs="*")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--dataset_split", default="test")
    parser.add_argument("--rows", type=int, default=50)
    args = parser.parse_args()
    if args.step == "count":
        count(args.folder)
    else:
        english = [row for row in load_rows(args.data / "picks", args.dataset_split) if row["language"] == "en"]
        models = {name: default_call(with_cache(load(name))) for name in args.models}
        show(random.Random(0).sample(english, args.rows), ANCHORS | models, args.folder)
