"""The command as a user runs it: the wait for a first summary, two processes against one, and `--together`."""

import json
import os
import re
import subprocess
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from .measuring import in_turns, load_rows, print_table, seconds, texts_and_references
from .processes import in_new_process, peak_megabytes

_SUMMARIZE = ("-m", "trainer_plugins.cli", "summarize")
_STARTS = {
    "Importing `transformers.pipeline`": "from transformers import pipeline",
    "`ordersum summarize`": "from trainer_plugins.cli import main; main(['summarize', 'examples/wildfire.txt'])",
    "The same with `--language en`": "from trainer_plugins.cli import main\n"
    "main(['summarize', 'examples/wildfire.txt', '--language=en'])",
}
_PEAK = "\nimport sys; sys.stderr.write(open('/proc/self/status').read())"
_ROWS = {"tiny": 6000, "small": 200}
_TOGETHER = (20, 200)


def python(*arguments: object) -> str:
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, check=True, text=True).stderr


def table_of(texts: list[str], folder: str) -> Path:
    path = Path(folder, f"{len(texts)}.jsonl")
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return path


def start() -> Iterator[list[Any]]:
    """On one core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    times = in_turns([partial(python, "-c", code) for code in _STARTS.values()], 7)
    for (name, code), time in zip(_STARTS.items(), times, strict=True):
        peak = int(re.findall(r"VmHWM:\s*(\d+)", python("-c", code + _PEAK))[0]) / 1024
        yield [name, f"{time:.2f} s", f"{time / times[0]:.2f}", f"{peak:.0f} MB"]
    os.sched_setaffinity(0, cores)


def processes(texts: list[str], folder: str) -> Iterator[list[Any]]:
    for model, rows in _ROWS.items():
        command = *_SUMMARIZE, table_of(list(islice(cycle(texts), rows)), folder), "--model", model, "--num_proc"
        one, two = (seconds(partial(python, *command, count)) for count in (1, 2))
        yield [f"`{model}`", f"{rows:,}", f"{one:.1f} s", f"{two:.1f} s", one / two]


def together(texts: list[str]) -> Iterator[list[Any]]:
    """In Python, so that starting up does not flatter the ratio."""
    measured = [in_new_process(_one_summary, texts[:count]) for count in _TOGETHER]
    for count, (sentences, time, peak) in zip(_TOGETHER, measured, strict=True):
        yield [count, f"{sentences:,}", f"{time:.1f} s", f"{time / measured[0][1]:.1f}", f"{peak:.0f} MB"]


def _one_summary(texts: list[str]) -> tuple[int, float, float]:
    from ordersum_hf import Summarizer

    summarize, results = Summarizer(), []
    summarize({"documents": texts[:2]})
    time = seconds(lambda: results.extend(summarize({"documents": texts}, ratio=0.8)))
    return len(results[0]["sentences"]), time, peak_megabytes()


def run(args: Namespace) -> None:
    texts, _ = texts_and_references(load_rows(args.data / "cnn_cased", args.split))
    print_table("The first summary. The targets are 0.2 and 150 MB", ["", "Time", "Ratio", "Peak memory"], start())
    with tempfile.TemporaryDirectory() as folder:
        header = ["Model", "Articles", "One process", "Two", "Times faster"]
        print_table("`--num_proc`", header, processes(texts, folder))
    header = ["Articles", "Sentences chosen", "Time", "Ratio", "Peak memory"]
    print_table("Together, at a ratio of 0.8", header, together(texts))
