"""The checkpoints that were not trained on questions, beside BM25: in English, and `multilingual` in each language."""

from argparse import Namespace
from typing import Any

from benchmarks import keepers, questions
from benchmarks.measuring import load_rows, print_table, with_interval
from benchmarks.queries import BM25, SETS, Measure, any_evidence, asked, baselines, scores
from benchmarks.summarizers import load

_MODELS = ("tiny", "large", "small", "multilingual")
_XQUAD_SHARE = 1.5
# XQuAD has five paragraphs of each article.
_XQUAD = Measure("", None, any_evidence)


def run(args: Namespace) -> None:
    systems = {BM25: baselines()[BM25]} | {f"`{name}`": keepers.by_pipeline(load(name)) for name in _MODELS}
    table: list[list[Any]] = []
    for name, (_, (measure, *_)) in SETS.items():
        rows = asked(args, name)
        found = (scores(keep, rows, [measure], args.bf16) for keep in systems.values())
        table.append([f"`{name}`", len(rows), *(f"{own.mean():.1f}" for own in found)])
    print_table("English", ["Set", "Rows", *systems], table)

    table = []
    for language in sorted({row["language"] for row in load_rows(args.data / "xquad", "test")}):
        rows = list(questions.squad(args.data / "xquad", "test", round(_XQUAD_SHARE * args.rows), language=language))
        theirs, ours = (scores(systems[name], rows, [_XQUAD], args.bf16)[:, 0] for name in (BM25, "`multilingual`"))
        table.append(
            [language, f"{theirs.mean():.1f}", f"{ours.mean():.1f}", with_interval(ours - theirs, style="+.1f")]
        )
    print_table(
        f"XQuAD, {len(rows)} rows: the answer is in the best sentence", ["", BM25, "`multilingual`", "Gain"], table
    )
