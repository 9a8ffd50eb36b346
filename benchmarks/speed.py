"""`tiny` on one core: beside summarizers with no model on cased news, and as its job grows."""

import random
import re
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import lede
import torch
from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer
from threadpoolctl import threadpool_limits

from benchmarks.alternatives import SumyTokenizer, sumy
from benchmarks.measuring import in_turns, load_rows, means, print_table, rouge_table, seconds, texts_and_references
from benchmarks.summarizers import load
from ordersum_hf import Summarizer

_ARTICLES, _TURNS, _SLOW_ARTICLES, _BOOK_WORDS, _ALIKE = 100, 7, 20, 300_000, 2000
_WORD = re.compile(r"[^\W\d_][\w'-]*")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[\"A-Z])")
System = Callable[[list[str]], Any]


def _nltk_words(sentence: str) -> list[str]:
    """As sumy finds words. It splits sentences with Punkt, which is untrained here so that nothing is downloaded."""
    return list(filter(_WORD.fullmatch, NLTKWordTokenizer().tokenize(sentence)))


def _texts(summarize: Any, **options: Any) -> System:
    return lambda texts: [result["summary_text"] for result in summarize(texts, **options)]


def _on_new_articles(systems: list[System], articles: list[str]) -> list[float]:
    """Every turn has new articles, so that nothing is gained by remembering a text."""
    turns = [articles[start : start + _ARTICLES] for start in range(0, _ARTICLES * (_TURNS + 1), _ARTICLES)]
    return in_turns([partial(lambda system, own: system(next(own)), system, iter(turns)) for system in systems], _TURNS)


def throughput(articles: list[str], references: list[str]) -> Iterator[list[Any]]:
    lexrank, singly = partial(sumy, "lex_rank", "LexRankSummarizer"), _texts(Summarizer())
    systems = {
        "sumy LexRank": lexrank(SumyTokenizer(PunktSentenceTokenizer().tokenize, _nltk_words)),
        "The same, splitting by patterns": lexrank(SumyTokenizer(_SENTENCE_END.split)),
        "`lede`": lambda texts: [lede.summarize(text).summary for text in texts],
        "`tiny`": _texts(Summarizer()),
        "`tiny`, a call for each document": lambda texts: [singly([text])[0] for text in texts],
        "`tiny`, as a pipeline": _texts(load("tiny")),
    }
    times = _on_new_articles(list(systems.values()), articles)
    for (name, system), time in zip(systems.items(), times, strict=True):
        summaries = system(articles)
        quality = means(rouge_table(([summary] for summary in summaries), references), ".1f")
        words = sum(len(summary.split()) for summary in summaries) / len(summaries)
        yield [name, f"{_ARTICLES / time:.3g}", times[0] / time, quality, f"{words:.0f}"]
    for name in ("small", "multilingual"):
        speed = _SLOW_ARTICLES / seconds(partial(Summarizer(name, device="cpu"), articles[:_SLOW_ARTICLES]))
        yield [f"`{name}`", f"{speed:.3g}", speed * times[0] / _ARTICLES, "", ""]


def nearly_identical(count: int) -> str:
    rng = random.Random(0)
    return " ".join(
        f"The pump at station {n} reported a pressure of {rng.randrange(99)} bar today." for n in range(count)
    )


def scaling(articles: list[str]) -> Iterator[list[Any]]:
    ten, three = _on_new_articles([Summarizer(num_sentences=count) for count in (10, 3)], articles)
    yield ["Ten ordered sentences / three", ten / three, 1.5]

    book = re.match(rf"(?:\S+\s+){{{_BOOK_WORDS}}}", "\n\n".join(articles))[0]  # type: ignore[index]
    parts = [article for article in articles if article in book]
    whole, apart = in_turns([lambda: Summarizer()(book), lambda: Summarizer()(parts)], 3)
    ratio = whole / _BOOK_WORDS / (apart / sum(len(part.split()) for part in parts))
    yield [f"A book of {_BOOK_WORDS:,} words ({whole:.1f} s), time for each word / its articles'", ratio, 1.2]

    halve = Summarizer(ratio=0.5)
    small, large = in_turns([partial(halve, nearly_identical(count)) for count in (_ALIKE, 10 * _ALIKE)], 3)
    yield [f"Half of {10 * _ALIKE:,} nearly identical sentences ({large:.1f} s) / of {_ALIKE:,}", large / small, 12]


def run(args: Namespace) -> None:
    torch.set_num_threads(1)
    rows = load_rows(args.data / "cnn_cased", args.split)[: _ARTICLES * (_TURNS + 1)]
    articles, references = texts_and_references(rows)
    with threadpool_limits(1):
        header = ["", "Documents a second", "Times LexRank's", "ROUGE-1 / 2 / L", "Words"]
        print_table(f"{len(rows)} cased articles", header, throughput(articles, references))
        print_table("Scaling", ["Times compared", "Ratio", "Target"], scaling(articles))
