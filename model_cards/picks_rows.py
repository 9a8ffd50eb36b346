"""Our own picks on passages of public training splits. They are model-labelled, and stored without their text.

    python -m model_cards.picks_rows show FOLDER      # passages to label, as numbered sentences
    python -m model_cards.picks_rows collect FOLDER   # the answers beside them, into model_cards/picks/
    python -m model_cards.picks_rows rows FOLDER      # what the recipes train on

Those are our labels with their text, and the other sets without the rows that held-out documents were cut from.

An answer is a line such as `pmc/17:40-52 picks 0 7 9 also 3 leans 2 5`, or `pmc/17:40-52 skip`, in a file `*.labels`.
"""

import argparse
import json
import random
import re
from itertools import islice
from pathlib import Path
from typing import Any
from zlib import crc32

from datasets import Dataset, load_dataset

from ordersum_hf.text.blocks import ELIGIBLE, Kind
from ordersum_hf.text.sources import read_source

from .passages import COUNTS, choose, is_held_out, passage

LABELS = Path(__file__).parent / "picks"
_ANSWER = re.compile(r"(\S+) picks([\d ]+)also([\d ]*)(?:leans([\d ]*))?")
_SETS = {"picks": ("train", "validation"), "cnn_dailymail": ("train", "validation")} | dict.fromkeys(
    "cnn_cased wikipedia_en pmc scitldr qmsum squality wikipedia_zh wikipedia_ko klexikon".split(), ("train",)
)
_BATCH = 62_000  # In bytes.


def numbered(text: str) -> tuple[list[str], list[tuple[int, int]]]:
    """The lines to show, and the span of each numbered sentence."""
    source, lines, spans = read_source(text, None, "sentences"), [], []
    for sentence, span, kind in zip(source.sentences, source.spans, source.kinds, strict=True):
        if kind == Kind.HEADING:
            lines.append(f"# {sentence}")
        elif kind in ELIGIBLE:
            lines.append(f"{len(spans)} {sentence}")
            spans.append(span)
    return lines, spans


def show(data: Path, folder: Path) -> None:
    names = [name for source, count in COUNTS.items() for name in islice(choose(data, source), count)]
    random.Random(0).shuffle(names)
    batches = [""]
    for name in names:
        shown = "\n".join([f"=== {name}", *numbered(passage(data, name))[0], "\n"])
        batches += [""] * (len((batches[-1] + shown).encode()) > _BATCH)
        batches[-1] += shown
    folder.mkdir(parents=True, exist_ok=True)
    for number, batch in enumerate(batches):
        (folder / f"{number:03}.txt").write_text(batch, encoding="utf-8")
    print(f"{len(names)} passages in {len(batches)} files")


def collect(data: Path, folder: Path) -> None:
    labels = {label["id"]: label for label in stored()}
    for file in sorted(folder.glob("*.labels")):
        for line in filter(None, map(str.strip, file.read_text(encoding="utf-8").splitlines())):
            if not line.endswith(" skip"):
                try:
                    labels[line.split()[0]] = _label(data, line)
                except (ValueError, IndexError) as error:
                    print(f"{file.name}: left out {line!r}: {error}")
    for source in COUNTS:
        own = (json.dumps(labels[name], separators=(",", ":")) for name in sorted(labels) if name.startswith(source))
        (LABELS / f"{source}.jsonl").write_text("".join(f"{line}\n" for line in own), encoding="utf-8")
    print(f"{len(labels)} passages are labelled")


def _label(data: Path, line: str) -> dict[str, Any]:
    if not (answer := _ANSWER.fullmatch(line)):
        raise ValueError("not an answer")
    text = passage(data, answer[1])
    spans = numbered(text)[1]
    lists = [None if own is None else [spans[int(at)] for at in own.split()] for own in answer.groups()[1:]]
    return {"id": answer[1], "crc32": crc32(text.encode())} | dict(zip(("picks", "also", "leans"), lists, strict=True))


def stored() -> list[dict[str, Any]]:
    return [json.loads(line) for file in sorted(LABELS.glob("*.jsonl")) for line in file.read_text().splitlines()]


def rows(data: Path, folder: Path) -> None:
    for name, splits in _SETS.items():
        for split in splits:
            dataset = load_dataset(str(data / name), split=split)
            if split == "train" and name != "picks":
                dataset = dataset.filter(lambda row: not is_held_out(data, " ".join(map(str, row.values()))))
            dataset.to_parquet(folder / name / f"{split}.parquet")
    own = [label | {"document": passage(data, label["id"])} for label in stored()]
    for row in own:
        row["source"] = row["id"].partition("/")[0]
        if crc32(row["document"].encode()) != row.pop("crc32"):
            raise ValueError(f"{row['id']} is not the text that was labelled.")
    Dataset.from_list(own).shuffle(seed=0).to_parquet(folder / "own_picks" / "train.parquet")


if __name__ == "__main__":
    steps = {step.__name__: step for step in (show, collect, rows)}
    parser = argparse.ArgumentParser(description="Shows passages to label, stores the labels, and makes rows of them.")
    parser.add_argument("step", choices=steps)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    args = parser.parse_args()
    steps[args.step](args.data, args.folder)
