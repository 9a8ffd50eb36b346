"""A checkpoint away from its training text, beside a lead of the same length."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.measuring import load_rows, means, print_table, rouge_table, texts_and_references, with_interval
from benchmarks.summarizers import load, with_cache

# Each set's language, and the sentences to ask for: about the length of its references.
_SETS = {
    "cnn_cased": ("en", 3),
    "xsum": ("en", 1),
    "wikihow": ("en", 3),
    "pubmed": ("en", 6),
    "scitldr": ("en", 1),
    "klexikon": ("de", 15),
}


def beside(name: str, references: list[str], summaries: list[str], leads: list[str]) -> list[Any]:
    ours, theirs = (rouge_table(([text] for text in texts), references) for texts in (summaries, leads))
    words = " / ".join(f"{np.mean([len(text.split()) for text in texts]):.0f}" for texts in (leads, summaries))
    return [name, len(ours), words, means(theirs), means(ours), *map(with_interval, (ours - theirs).T[::2])]


def compared(args: Namespace) -> Iterator[list[Any]]:
    summarize = with_cache(load(args.model))
    for name, (language, count) in _SETS.items():
        if language != "en" and args.model != "multilingual":
            continue
        rows = load_rows(args.data / name, args.split)[: args.rows]
        texts, references = texts_and_references(rows)
        results = summarize(texts, num_sentences=count, language=language, return_source=True)
        sources = [[sentence["text"] for sentence in result["source"]] for result in results]
        summaries, leads = [result["summary_text"] for result in results], [" ".join(s[:count]) for s in sources]
        yield beside(f"`{name}`, {count}", references, summaries, leads)
        if name == "cnn_cased":
            summaries = [result["summary_text"] for result in summarize(texts)]
            leads = [" ".join(text.split()[: len(own.split())]) for text, own in zip(texts, summaries, strict=True)]
            yield beside(f"`{name}`, its own length", references, summaries, leads)


def run(args: Namespace) -> None:
    args.model = args.model or "tiny"
    header = ["Set, sentences", "Rows", "Words: lead / model", "Lead", "Model", "ROUGE-1 gain", "ROUGE-L gain"]
    print_table(args.model, header, compared(args))
