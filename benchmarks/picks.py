"""How many of a reader's picks a checkpoint finds, beside the lead, LexRank and `lede`; and its own length."""

from argparse import Namespace
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import lede
import numpy as np

from benchmarks.measuring import load_rows, print_table, with_interval
from benchmarks.summarizers import load, with_cache
from model_cards.leaning import labelled
from ordersum_hf.scoring.leaning import judge_leaning
from trainer_plugins.evaluation.baselines import by_lexrank
from trainer_plugins.evaluation.picks_found import MODEL

_BY_PEOPLE = ("bc3", "bug_reports", "bva")


def as_document(row: dict[str, Any]) -> dict[str, Any]:
    """The title as a heading, and each turn as a paragraph."""
    text, spans = f"# {row['title']}", []
    for _, turn in groupby(zip(row["turns"], row["sentences"], strict=True), lambda pair: pair[0]):
        for number, (_, sentence) in enumerate(turn):
            text += " " if number else "\n\n"
            spans.append((len(text), len(text) + max(1, len(sentence))))
            text += sentence or " "
    return row | {"document": text, "spans": spans, "readers": [own for own in row["picks"] if own]}


def _by_lede(sentences: list[str], count: int) -> list[int]:
    """It takes a budget of characters, so it gets the least at which its summary holds so many sentences."""
    text, chosen, budget = "\n\n".join(sentences), [], 50.0
    while len(chosen) < count and budget < 1.1 * len(text):
        summary = lede.summarize(text, max_length=int(budget := 1.05 * budget)).summary
        chosen = [index for index, own in enumerate(sentences) if len(own) > 10 and own in summary]
    return chosen[:count]


def _measured(summarize: Any, row: dict[str, Any]) -> dict[str, float]:
    """The baselines rank the set's own sentences. One of ours counts as the one of those that it overlaps most."""
    spans, central, each = np.array(row["spans"]), by_lexrank(row["sentences"]), []
    length = len(summarize(row["document"])[0]["sentences"])
    for picks in row.get("readers") or [row["picks"]]:
        count = len(picks)
        ours = summarize(row["document"], num_sentences=count)[0]["sentences"]
        overlaps = (np.diff(spans.clip(own["start"], own["end"])) for own in ours)
        chosen = {MODEL: [int(own.argmax()) for own in overlaps if own.any()], "Lead": range(count)}
        chosen |= {"LexRank": central[:count], "lede": _by_lede(row["sentences"], count)}
        each.append({name: 100 * len({*own} & {*picks}) / count for name, own in chosen.items()})
        each[-1] |= {"length": 100 * (abs(length - count) <= 1), "six": 100 * (abs(6 - count) <= 1)}
    return {name: np.mean([own[name] for own in each]) for name in each[0]}


def _table(summarize: Any, sets: dict[str, list[dict[str, Any]]]) -> Iterator[list[Any]]:
    for name, rows in sets.items():
        each = [_measured(summarize, row) for row in rows]
        own = {key: np.array([one[key] for one in each]) for key in each[0]}
        others = (f"{own[key].mean():.1f}" for key in ("Lead", "LexRank", "lede"))
        ours = with_interval(own[MODEL], style=".1f"), with_interval(own[MODEL] - own["Lead"], style="+.1f")
        yield [name, len(rows), *others, *ours, f"{own['length'].mean():.1f} / {own['six'].mean():.1f}"]


def run(args: Namespace) -> None:
    model, rows = args.model or "tiny", load_rows(args.data / "picks", args.split)
    sets = {"English": [row for row in rows if row["language"] == "en"]}
    sets["Other languages"] = [row for row in rows if row["language"] != "en"]
    if args.split == "test":
        sets |= {name: list(map(as_document, load_rows(args.data / name, "test"))) for name in _BY_PEOPLE}
    sets = {name: own[: args.rows] for name, own in sets.items() if name in (args.sets or sets)}
    header = ["Set", "Rows", "Lead", "LexRank", "`lede`", f"`{model}`", "Over the lead", "Length within one / six is"]
    print_table(f"Picks found, %, on {args.split} rows", header, _table(with_cache(load(model), args.bf16), sets))

    judged = [(judge_leaning(inputs).odds[is_prose], leans[is_prose]) for inputs, is_prose, leans in labelled(rows)]
    documents = np.repeat(np.arange(len(judged)), [len(leans) for _, leans in judged])
    odds, leans = map(np.concatenate, zip(*judged, strict=True))
    right = with_interval(100.0 * ((odds > 0.5) == leans), documents, ".1f")
    print_table("Leaning", ["Sentences", "Lean, %", "Judged rightly, %"], [[len(leans), 100 * leans.mean(), right]])
