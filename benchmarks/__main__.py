import argparse
import os
import subprocess
import sys
import warnings
from importlib import import_module
from pathlib import Path

PARTS = (
    "search",
    "targets",
    "training",
    "syncs",
    "defaults",
    "reading",
    "languages",
    "unchanged",
    "rules",
    "command",
    "inference",
    "runtimes",
    "long_documents",
    "selection",
    "pubmed",
    "ordering",
    "many_documents",
    "alternatives",
    "speed",
    "serving",
    "picks",
    "kinds",
    "domains",
    "queries",
    "query_others",
    "ceiling",
    "report",
    "answering",
    "teaching",
    "evidence",
    "end_to_end",
    "markers",
)

parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Prints each part's tables as Markdown.")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)")
parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="see docs/benchmarks.md")
parser.add_argument(
    "--dataset_split",
    dest="split",
    default="test",
    choices=("validation", "test"),
    help="choose on one, report the other",
)
parser.add_argument("--against", default="HEAD", help="for the unchanged part: a git revision")
parser.add_argument("--device", default="cpu", help="for the training part")
parser.add_argument("--large", action="store_true", help="training part: a BART-large-sized encoder")
parser.add_argument("--model", help="picks, kinds, domains and queries: a shipped checkpoint or a folder")
parser.add_argument(
    "--rows", type=int, default=500, help="picks, kinds, domains and the parts with questions: the most rows"
)
parser.add_argument("--sets", nargs="+", help="picks, kinds or queries, run by itself: only these sets")
parser.add_argument("--bf16", action="store_true", help="those parts, run by themselves: encode in mixed precision")
parser.add_argument("--cases", nargs="+", help="defaults or end_to_end, run by itself: only these cases")
parser.add_argument("--runs", help="those parts, run by themselves: a folder that keeps their models for the next run")
args = parser.parse_args()
if unknown := set(args.parts) - set(PARTS):
    parser.error(f"there is no part {', '.join(sorted(unknown))}")

os.environ |= {"TRANSFORMERS_VERBOSITY": "error", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
if len(args.parts) == 1:
    warnings.filterwarnings(
        "ignore",
        "No sentence|This model reads only|This checkpoint's tokenizer|Nothing in the text",
    )
    import_module(f"benchmarks.{args.parts[0]}").run(args)
else:
    # A process for each, so that one part's memory and caches do not reach the next.
    flags = [f"--{name}={getattr(args, name)}" for name in ("data", "device", "model", "rows") if getattr(args, name)]
    flags += [f"--dataset_split={args.split}", *(["--large"] if args.large else [])]
    for part in args.parts or PARTS:
        subprocess.run([sys.executable, "-m", "benchmarks", part, *flags], check=True)
