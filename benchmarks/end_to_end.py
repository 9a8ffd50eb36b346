"""The paper's model as the paper trains it, on MiniLM: one first phase, and second phases that branch from it."""

import subprocess
import sys
import tempfile
from argparse import Namespace
from pathlib import Path

from benchmarks.evidence import EXTRACTOR, NEWS_ROWS, compare
from benchmarks.measuring import news, print_table, with_interval
from benchmarks.summarizers import load

_RECIPES = Path(__file__).parent.parent / "model_cards"
# A case's name in the tables, and its flags for the second phase.
CASES = {
    "extractor": (EXTRACTOR, "--reranker none"),
    "colo": ("CoLo", "--reranker colo"),
    "ordersum": ("OrderSum", ""),
    "scaled": ("OrderSum, ranking loss at 0.02", '--loss_weights {"ranking":0.02}'),
    "faster": ("OrderSum, four times the rate", "--learning_rate 2e-4 --head_learning_rate 2e-3"),
    "source": ("OrderSum, N = 2, anchors in source order", "--sampling_factor 2"),
    "score": ("OrderSum, N = 2, anchors in score order", "--sampling_factor 2 --slot_order score"),
    "both": ("OrderSum, N = 2 and ranking loss at 0.02", '--sampling_factor 2 --loss_weights {"ranking":0.02}'),
}


def trained(folder: Path, recipe: str, data: Path, *flags: str) -> str:
    if not (folder / "model.safetensors").exists():
        command = [sys.executable, "-m", "trainer_plugins.cli", "train", _RECIPES / recipe, "--local_data", data]
        subprocess.run([*map(str, command), "--output_dir", str(folder), *flags], check=True, stdout=sys.stderr)
    return str(folder)


def run(args: Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        runs, summarizers = Path(args.runs or scratch), {}
        first = trained(runs / "minilm", "minilm.yaml", args.data)
        for case in dict.fromkeys(["extractor", *(args.cases or CASES)]):
            name, flags = CASES[case]
            folder = trained(
                runs / f"minilm-{case}", "minilm_second_phase.yaml", args.data, "--model", first, *flags.split()
            )
            summarizers[name] = load(folder)
        rows = news(args.data, args.split, NEWS_ROWS if args.split == "test" else NEWS_ROWS // 2)
        scores = compare("CNN/DailyMail, all weights trained", rows, 3, summarizers)
    plain = scores.pop(EXTRACTOR).by_place
    print_table(
        "Less the extractor in document order",
        ["", "ROUGE-1", "ROUGE-2", "ROUGE-L"],
        ([name, *map(with_interval, (score.own - plain).T)] for name, score in scores.items()),
    )
