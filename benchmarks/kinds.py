"""Every kind of text at a budget of words: beside the lead and LexRank, in two orders, and with the rules off."""

import re
from argparse import Namespace
from typing import Any, NamedTuple

import numpy as np

from benchmarks.baselines import lead, lexrank
from benchmarks.measuring import load_rows, means, news, print_table, rouge_table, texts_and_references, with_interval
from benchmarks.summarizers import load, with_cache
from ordersum_hf.text.blocks import ELIGIBLE
from ordersum_hf.text.sources import read_source


class Set(NamedTuple):
    words: int | None
    """None is three sentences, beside LEAD-3."""
    language: str = "en"

    @property
    def length(self) -> dict[str, int]:
        return {"max_words": self.words} if self.words else {"num_sentences": 3}


SETS = {
    "cnn_dailymail": Set(None),
    "cnn_cased": Set(None),
    "pmc": Set(250),
    "wikipedia_en": Set(120),
    "qmsum": Set(120),
    "in_abs": Set(400),
    "dialogsum": Set(35),
    "wikipedia_zh": Set(150, "zh"),
    "wikipedia_ko": Set(60, "ko"),
    "klexikon": Set(300, "de"),
    "orangesum": Set(35, "fr"),
}
# A plain list, apart from the product's own rules. Only a text's names for itself and the present are let off.
_LEANS = re.compile(
    r"(?:[\w#]+(?: \w+){0,2}: )?\W*(?:he|she|they|his|her|their|these|those|such|but|however|instead|therefore|thus"
    r"|in response|this(?! (?:paper|article|study|report|week|month|year)\b))\b(?!-)",
    re.IGNORECASE,
)


def rows_of(args: Namespace, name: str) -> list[dict[str, Any]]:
    if name == "cnn_dailymail":
        return news(args.data, args.split, args.rows)
    return [row for row in load_rows(args.data / name, args.split) if row.get("general", True)][: args.rows]


def is_adrift(sentences: list[dict[str, Any]]) -> bool:
    before = [-1, *(sentence["index"] for sentence in sentences)]
    return any(
        _LEANS.match(sentence["text"]) and sentence["index"] not in (0, previous + 1)
        for previous, sentence in zip(before, sentences, strict=False)
    )


def baselines(texts: list[str], references: list[str], own: Set) -> dict[str, np.ndarray]:
    sources = (read_source(text, own.language, "sentences") for text in texts)
    prose = [[text for text, kind in zip(s.sentences, s.kinds, strict=True) if kind in ELIGIBLE] for s in sources]
    if own.words is None:
        return {"LEAD-3": rouge_table((sentences[:3] for sentences in prose), references)}
    ways = {"Lead": lead, "LexRank": lexrank} if own.language == "en" else {"Lead": lead}
    return {name: rouge_table((way(each, own.words) for each in prose), references) for name, way in ways.items()}


def measure(args: Namespace, name: str, ruled: Any, unruled: Any) -> tuple[list[Any], list[Any], np.ndarray]:
    own, (texts, references) = SETS[name], texts_and_references(rows_of(args, name))
    ours, without = (
        [result["sentences"] for result in way(texts, language=own.language, **own.length)] for way in (ruled, unruled)
    )
    in_place = [sorted(sentences, key=lambda sentence: sentence["index"]) for sentences in ours]
    scores, scores_in_place, scores_without = (
        rouge_table(([sentence["text"] for sentence in summary] for summary in summaries), references)
        for summaries in (ours, in_place, without)
    )
    others = baselines(texts, references, own)
    best = [max(others.values(), key=lambda table: table[:, column].mean())[:, column] for column in (0, 2)]
    label = f"`{name}`" + (f", {own.words}" if own.words else "")
    shown = "; ".join(f"{other} {means(table[:, ::2], '.1f')}" for other, table in others.items())
    gains = [with_interval(scores[:, column] - other) for column, other in zip((0, 2), best, strict=True)]
    adrift = " / ".join(f"{np.mean(list(map(is_adrift, summaries))):.1%}" for summaries in (without, ours))
    order = with_interval((scores - scores_in_place)[:, 2])
    reading = [label, adrift if own.language == "en" else "", means((scores - scores_without)[:, ::2], "+.2f"), order]
    return [label, f"{len(texts):,}", shown, means(scores[:, ::2]), *gains], reading, scores[:, ::2].mean()


def run(args: Namespace) -> None:
    args.model = args.model or "tiny"
    names = args.sets or [
        name for name, own in SETS.items() if (own.language != "en") == (args.model == "multilingual")
    ]
    ruled, unruled = (with_cache(load(args.model, demote=demote), args.bf16) for demote in (True, False))
    quality, reading, overall = zip(*(measure(args, name, ruled, unruled) for name in names), strict=True)
    header = ["Set, words", "Rows", "Baselines", "Model", "ROUGE-1 gain", "ROUGE-L gain"]
    print_table(f"{args.model}, on {args.split} rows", header, quality)
    print(f"\nMean of ROUGE-1 and ROUGE-L over the sets: {np.mean(overall):.2f}")
    header = ["Set, words", "Adrift: rules off / on", "The rules change ROUGE by", "ROUGE-L over document order"]
    print_table("Can it be followed?", header, reading)
