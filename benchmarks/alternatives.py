"""What a user would pick instead, on the same articles: speed, memory and ROUGE. Each runs in its own process."""

import re
import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.processes import in_new_process, peak_megabytes

_ARTICLES = 24
# For the systems that are fast enough.
_MORE_ARTICLES = 200
_PLOT = Path(__file__).parent.parent / "docs" / "quality_against_speed.png"
Summarizer = Callable[[list[str]], list[str]]


def sentences_of(text: str) -> list[str]:
    """The corpus is tokenized, so the baselines need no splitter of their own."""
    return re.split(r"(?<= [.!?]) ", text)


def lead() -> Summarizer:
    return lambda texts: [" ".join(sentences_of(text)[:3]) for text in texts]


class SumyTokenizer(NamedTuple):
    """What sumy asks of a tokenizer. Its own would download NLTK's data."""

    to_sentences: Callable[[str], list[str]] = sentences_of
    to_words: Callable[[str], list[str]] = re.compile(r"[^\W\d_][\w'-]*").findall
    language: str = "english"


def sumy(module: str, name: str, tokenizer: SumyTokenizer | None = None) -> Summarizer:
    parser = import_module("sumy.parsers.plaintext").PlaintextParser
    rank = getattr(import_module(f"sumy.summarizers.{module}"), name)(
        import_module("sumy.nlp.stemmers").Stemmer("english")
    )
    rank.stop_words = import_module("sumy.utils").get_stop_words("english")
    return lambda texts: [
        " ".join(map(str, rank(parser(text, tokenizer or SumyTokenizer()).document, 3))) for text in texts
    ]


def bart() -> Summarizer:
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    name = "facebook/bart-large-cnn"
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForSeq2SeqLM.from_pretrained(name)

    def generate(text: str) -> str:
        """With the checkpoint's own settings: four beams, and 56 to 142 tokens."""
        ids = model.generate(**tokenizer(text, truncation=True, max_length=1024, return_tensors="pt"))
        return tokenizer.decode(ids[0], skip_special_tokens=True)

    return lambda texts: list(map(generate, texts))


def ordersum(name: str) -> Summarizer:
    from benchmarks.summarizers import load

    summarize = load(name)
    return lambda texts: [result["summary_text"] for result in summarize(texts)]


SYSTEMS: dict[str, Callable[[], Summarizer]] = {
    "LEAD-3": lead,
    "sumy LexRank": partial(sumy, "lex_rank", "LexRankSummarizer"),
    "sumy TextRank": partial(sumy, "text_rank", "TextRankSummarizer"),
    "OrderSum tiny": partial(ordersum, "tiny"),
    "OrderSum small": partial(ordersum, "small"),
    "bart-large-cnn, generating": bart,
}


def measure(name: str, texts: list[str], more: list[str]) -> tuple[list[str], float, float]:
    summarize = SYSTEMS[name]()
    start = time.perf_counter()
    summaries = summarize(texts)
    speed, peak = len(texts) / (time.perf_counter() - start), peak_megabytes()
    return summaries + summarize(more), speed, peak


def run(args: Namespace) -> None:
    from matplotlib.figure import Figure

    from benchmarks.measuring import means, news, print_table, rouge_table

    rows = news(args.data, args.split, _MORE_ARTICLES)
    texts, table = [row["article"] for row in rows], list[list[Any]]()
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, system in SYSTEMS.items():
        more = [] if system is bart else texts[_ARTICLES:]
        summaries, speed, peak = in_new_process(measure, name, texts[:_ARTICLES], more)
        scores = rouge_table(
            ([summary] for summary in summaries), (row["highlights"] for row in rows[: len(summaries)])
        )
        few, many = means(scores[:_ARTICLES], ".1f"), means(scores, ".1f")
        table.append(
            [name, f"{speed:,.0f}" if speed > 100 else f"{speed:.2g}", f"{peak:,.0f} MB", few, many if more else ""]
        )
        rouge_l = scores[:_ARTICLES, 2]
        axes.errorbar(speed, rouge_l.mean(), rouge_l.std(ddof=1) / _ARTICLES**0.5, fmt="o", capsize=3)
        axes.annotate(name, (speed, rouge_l.mean()), (7, 3), textcoords="offset points", fontsize="small")
    axes.set(
        xscale="log",
        xlabel="documents a second",
        ylabel="ROUGE-L, with its standard error",
        title=f"{_ARTICLES} articles",
    )
    axes.margins(x=0.15)
    axes.grid(alpha=0.3)
    figure.savefig(_PLOT, dpi=110)
    header = ["", "Documents a second", "Peak memory", f"ROUGE-1 / 2 / L, {_ARTICLES} articles", f"On {_MORE_ARTICLES}"]
    print_table("Alternatives", header, table)
