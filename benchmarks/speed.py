"""`tiny` on one core: against sumy's LexRank on cased news, and against `small` on a book."""

import re
from argparse import Namespace
from functools import partial

import torch
from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

from benchmarks.alternatives import SumyTokenizer, sumy
from benchmarks.measuring import in_turns, load_rows, print_table, seconds
from benchmarks.summarizers import load

_ARTICLES, _TURNS, _SLOW_ARTICLES, _BOOK_WORDS = 100, 7, 20, 300_000
_WORD = re.compile(r"[^\W\d_][\w'-]*")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[\"A-Z])")


def _nltk_words(sentence: str) -> list[str]:
    """As sumy finds words. It splits sentences with Punkt, which is untrained here so that nothing is downloaded."""
    return list(filter(_WORD.fullmatch, NLTKWordTokenizer().tokenize(sentence)))


def run(args: Namespace) -> None:
    torch.set_num_threads(1)
    articles = [row["article"] for row in load_rows(args.data / "cnn_cased", args.split)]
    tiny, singly, small = load("tiny"), load("tiny"), load("small")
    lexrank = partial(sumy, "lex_rank", "LexRankSummarizer")
    systems = {
        "sumy LexRank": lexrank(SumyTokenizer(PunktSentenceTokenizer().tokenize, _nltk_words)),
        "The same, splitting by patterns": lexrank(SumyTokenizer(_SENTENCE_END.split)),
        "`tiny`": tiny,
        "`tiny`, a call for each document": lambda texts: list(map(singly, texts)),
    }
    # Every turn has new articles, so that nothing is gained by remembering a text.
    turns = [articles[start : start + _ARTICLES] for start in range(0, _ARTICLES * (_TURNS + 1), _ARTICLES)]
    jobs = [partial(lambda system, own: system(next(own)), system, iter(turns)) for system in systems.values()]
    speeds = {name: _ARTICLES / time for name, time in zip(systems, in_turns(jobs, _TURNS), strict=True)}
    for name, summarize in (("small", small), ("multilingual", load("multilingual"))):
        speeds[f"`{name}`"] = _SLOW_ARTICLES / seconds(partial(summarize, articles[:_SLOW_ARTICLES]))
    rows = ([name, f"{speed:.3g}", speed / speeds["sumy LexRank"]] for name, speed in speeds.items())
    print_table("Cased news", ["", "Documents a second", "Times LexRank's"], rows)

    book = re.match(rf"(?:\S+\s+){{{_BOOK_WORDS}}}", "\n\n".join(articles))[0]  # type: ignore[index]
    times = [seconds(partial(summarize, book)) for summarize in (tiny, small)]
    row = [*(f"{time:.1f} s" for time in times), f"{times[1] / times[0]:.0f}"]
    print_table(f"{_BOOK_WORDS:,} words", ["`tiny`", "`small`", "Times faster"], [row])
