"""What each rule is worth: `tiny` with that one rule taken out, beside `tiny` whole."""

import re
from argparse import Namespace
from collections.abc import Iterator
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

from benchmarks.kinds import SETS, is_adrift, rows_of
from benchmarks.measuring import load_rows, print_table, rouge_table, texts_and_references, with_interval
from ordersum_hf import Summarizer
from ordersum_hf.options import Options
from ordersum_hf.rules.outline import Lead
from ordersum_hf.scoring.leaning import Leaning

_NEVER = re.compile(r"(?!)")
_ROUGE_SETS = ("cnn_cased", "cnn_dailymail", "pmc", "wikipedia_en", "qmsum", "dialogsum")


def _stands_alone(inputs: dict[str, np.ndarray]) -> Leaning:
    return Leaning(np.zeros(len(inputs["word_counts"])), np.zeros(len(inputs["word_counts"]), dtype=bool))


# What stands in for each.
RULES: dict[str, dict[str, Any]] = {
    "Captions": {"rules.clutter._PICTURE": _NEVER},
    "Captions by their verb or label": {"rules.clutter._SCENE": _NEVER, "rules.clutter._LABEL": _NEVER},
    "A page's furniture": {"rules.clutter._FURNITURE": _NEVER},
    "Bylines": {"rules.clutter._BYLINE": _NEVER},
    "Fragments and half sentences": {"summary.scored.find_scraps": lambda *_: set()},
    "Numbered titles": {"rules.scraps._NUMBERED_TITLE": _NEVER},
    "The judge of leaning": {"summary.scored.judge_leaning": _stands_alone},
    "A text that speaks of itself": {"summary.scored._OF_ITSELF": _NEVER},
    "No quotation or question opens": {"summary.scored._IS_NO_STATEMENT": _NEVER},
    "The reader head's sets": {"candidates.sets._READER": 0},
    "An abstract or a lead": {"summary.scored.find_lead": lambda *_: Lead()},
}


class Case(NamedTuple):
    options: Options
    request: Any
    scores: Any


def _scored(summarize: Summarizer, text: str, **options: Any) -> Case:
    """The rules come after the model, so it reads each text once."""
    prepared = summarize.prepare(text, asked := Options(**options))
    return Case(asked, prepared.request, summarize.score([prepared], asked)[0])


def _found(row: dict[str, Any], result: dict[str, Any]) -> float:
    """The percentage of a reader's picks that are mostly within the summary."""
    kept = np.array([[own["start"], own["end"]] for own in result["sentences"]]).reshape(-1, 2)
    spans = (row["spans"][index] for index in row["picks"])
    return 100 * np.mean([2 * np.diff(kept.clip(start, end)).sum() > end - start for start, end in spans])


def _rows(args: Namespace) -> Iterator[list[Any]]:
    summarize, picks = Summarizer(), [row for row in load_rows(args.data / "picks", args.split) if row["picks"]]
    cases, references = [_scored(summarize, row["document"], num_sentences=len(row["picks"])) for row in picks], []
    for name in _ROUGE_SETS:
        texts, own = texts_and_references(rows_of(args, name))
        cases, references = (
            cases + [_scored(summarize, text, **SETS[name].length) for text in texts],
            references + own,
        )

    def measured() -> tuple[np.ndarray, ...]:
        results = [summarize.finish(case.scores, case.request, case.options) for case in cases]
        texts = [result["summary_text"] for result in results]
        rouge = rouge_table(([text] for text in texts[len(picks) :]), references)[:, 0]
        adrift = 100 * np.array([is_adrift(result["sentences"]) for result in results])
        return np.array(texts), np.array(list(map(_found, picks, results))), rouge, adrift

    texts, *whole = measured()
    yield [f"All: {len(picks)} with picks, {len(references):,} with references", "", *(own.mean() for own in whole)]
    for rule, changes in RULES.items():
        for name, value in changes.items():
            patch(f"ordersum_hf.{name}", value).start()
        others, *without = measured()
        patch.stopall()
        found, rouge, adrift = (one - other for one, other in zip(whole, without, strict=True))
        yield [rule, int((texts != others).sum()), with_interval(found), with_interval(rouge), f"{adrift.mean():+.1f}"]


def run(args: Namespace) -> None:
    header = ["Rule", "Summaries changed", "Picks found, %", "ROUGE-1", "Adrift, %"]
    print_table(f"What each rule adds, on {args.split} rows", header, _rows(args))
