"""How often a text's language is identified, by its length, and what that costs."""

from argparse import Namespace
from typing import Any

import numpy as np

from benchmarks.measuring import in_turns, load_rows, print_table, texts_and_references
from benchmarks.summarizers import load
from ordersum_hf.text.languages import language_of

_SETS = {"cnn_cased": "en", "dialogsum": "en", "pmc": "en", "klexikon": "de", "orangesum": "fr"}
_LENGTHS = (20, 50, 120)
_MOST_SHARE = 0.1


def run(args: Namespace) -> None:
    picks = load_rows(args.data / "picks", args.split)
    sets = {"picks": [(row["document"], row["language"]) for row in picks]}
    for name, code in _SETS.items():
        sets[name] = [(text, code) for text in texts_and_references(load_rows(args.data / name, args.split))[0]]
    summarize, table = load("tiny"), []
    for name, rows in sets.items():
        rows = rows[: args.rows]
        texts, codes = map(list, zip(*rows, strict=True))
        middles = [text[text.find(" ", len(text) // 2) + 1 :] for text in texts]
        found = [[language_of([middle[:length]]) for middle in middles] for length in _LENGTHS]
        found.append([result["language"] for result in summarize(texts)])
        right = (f"{100 * np.mean(np.array(own) == codes):.1f}" for own in found)
        table.append([f"`{name}`", len(rows), *right, f"{_share(summarize, texts[:200]):.3f}"])
    header = ["Set", "Rows", *(f"{length} characters" for length in _LENGTHS), "Whole", "Share of `tiny`'s time"]
    print_table(f"Languages identified, in %. The share is to be at most {_MOST_SHARE}", header, table)


def _share(summarize: Any, texts: list[str]) -> float:
    identifying, whole = in_turns([lambda: [language_of([text]) for text in texts], lambda: summarize(texts)], 3)
    return identifying / whole
