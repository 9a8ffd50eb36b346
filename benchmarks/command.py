"""The command as a user runs it: the wait for a first summary, two processes against one, and `--together`."""

import json
import subprocess
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from .measuring import in_turns, load_rows, print_table, seconds, texts_and_references
from .processes import in_new_process, peak_megabytes

_LOAD = 'from transformers import pipeline; import ordersum_hf; pipeline("ordersum", ordersum_hf.checkpoint("small"))'
_SUMMARIZE = ("-m", "trainer_plugins.cli", "summarize", "--model", "small")
_ROWS = 600
_TOGETHER = (20, 200)


def python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, check=True)


def table_of(texts: list[str], folder: str) -> Path:
    path = Path(folder, f"{len(texts)}.jsonl")
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return path


def start() -> Iterator[list[Any]]:
    times = in_turns([partial(python, "-c", _LOAD), partial(python, *_SUMMARIZE, "examples/wildfire.txt")], 5)
    for name, time in zip(("Importing `pipeline` and loading the model", "`ordersum summarize`"), times, strict=True):
        yield [name, f"{time:.2f} s", f"{time / times[0]:.2f}"]


def processes(table: Path) -> Iterator[list[Any]]:
    times = [seconds(partial(python, *_SUMMARIZE, table, "--num_proc", count)) for count in (1, 2)]
    yield from ([count, f"{time:.1f} s", f"{times[0] / time:.2f}"] for count, time in enumerate(times, start=1))


def together(texts: list[str]) -> Iterator[list[Any]]:
    """Through the pipeline, so that starting up does not flatter the ratio."""
    measured = [in_new_process(_one_summary, texts[:count]) for count in _TOGETHER]
    for count, (sentences, time, peak) in zip(_TOGETHER, measured, strict=True):
        yield [count, f"{sentences:,}", f"{time:.1f} s", f"{time / measured[0][1]:.1f}", f"{peak:.0f} MB"]


def _one_summary(texts: list[str]) -> tuple[int, float, float]:
    from .summarizers import load

    summarize, results = load("small"), []
    summarize({"documents": texts[:2]})
    time = seconds(lambda: results.extend(summarize({"documents": texts}, ratio=0.8)))
    return len(results[0]["sentences"]), time, peak_megabytes()


def run(args: Namespace) -> None:
    texts, _ = texts_and_references(load_rows(args.data / "cnn_cased", args.split))
    print_table("The first summary", ["", "Time", "Ratio"], start())
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            f"{_ROWS} articles", ["`--num_proc`", "Time", "Times faster"], processes(table_of(texts[:_ROWS], folder))
        )
    header = ["Articles", "Sentences chosen", "Time", "Ratio", "Peak memory"]
    print_table("Together, at a ratio of 0.8", header, together(texts))
