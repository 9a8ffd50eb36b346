"""Whether a change leaves summaries as they were: this tree's `tiny` beside that of `--against`, a git revision."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from argparse import Namespace
from pathlib import Path
from typing import Any

from benchmarks.measuring import load_rows, print_table, texts_and_references

_SETS = {"picks": 286, "cnn_cased": 364, "dialogsum": 150, "pmc": 50, "qmsum": 50, "orangesum": 100}
_CALLS: dict[str, dict[str, Any]] = {
    "No option": {},
    "Six sentences": {"num_sentences": 6},
    "100 words": {"max_words": 100},
    "60 tokens": {"max_tokens": 60},
    "A query": {"query": "What was decided, and what did it cost?"},
}
_SUMMARIZE = """
import json, sys, warnings, ordersum_hf, transformers
warnings.simplefilter("ignore")
summarize = getattr(ordersum_hf, "Summarizer", lambda: transformers.pipeline("ordersum", device="cpu"))()
json.dump([summarize(inputs, **options) for inputs, options in json.load(sys.stdin)], sys.stdout)
"""


def _results(tree: str | Path, calls: list[Any]) -> list[list[dict[str, Any]]]:
    environment = os.environ | {"PYTHONPATH": str(tree)}
    command = [sys.executable, "-c", _SUMMARIZE]
    return json.loads(subprocess.check_output(command, input=json.dumps(calls), cwd=tree, env=environment, text=True))


def _documents(args: Namespace) -> list[str]:
    texts = []
    for name, count in _SETS.items():
        rows = load_rows(args.data / name, "validation")[:count]
        texts += [row["document"] for row in rows] if name == "picks" else texts_and_references(rows)[0]
    return texts


def run(args: Namespace) -> None:
    texts = _documents(args)
    calls = {name: (texts, options) for name, options in _CALLS.items()}
    calls["Four documents together"] = ([{"documents": texts[at : at + 4]} for at in range(0, len(texts), 4)], {})
    archive = subprocess.check_output(["git", "archive", args.against, "ordersum_hf"])
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as earlier:
        earlier.extractall(folder, filter="data")
        both = [_results(tree, list(calls.values())) for tree in (folder, Path(__file__).parent.parent)]
    table = []
    for name, before, after in zip(calls, *both, strict=True):
        same = [pair for pair in zip(before, after, strict=True) if pair[0]["summary_text"] == pair[1]["summary_text"]]
        sentences = (pair for one, other in same for pair in zip(one["sentences"], other["sentences"], strict=True))
        drift = max(abs(one["score"] - other["score"]) for one, other in sentences)
        table.append([name, len(before), len(before) - len(same), f"{drift:.0e}"])
    print_table(f"Against {args.against}", ["Call", "Summaries", "Changed", "Largest change of a score"], table)
