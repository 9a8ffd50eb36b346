"""Choice by expected ROUGE against the paper's rule of top scores with trigram blocking, on the same model."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from .measuring import load_rows, means, news, print_table, rouge_table, texts_and_references, with_interval
from .summarizers import load, with_cache

_NEWS_ROWS = 1000
_NEWS_LENGTHS = ({"max_words": 60}, {"max_words": 100})


def cases(args: Namespace) -> Iterator[tuple[str, list[dict[str, Any]], dict[str, int]]]:
    yield "pmc", load_rows(args.data / "pmc", args.split), {"max_words": 250}
    stories = news(args.data, args.split, _NEWS_ROWS)
    yield from (("cnn_dailymail", stories, length) for length in _NEWS_LENGTHS)


def quality(args: Namespace) -> Iterator[list[Any]]:
    by_gain, by_score = with_cache(load()), with_cache(load())
    by_score.model.head.flag("word").zero_()  # An untrained part is not used to choose.
    for name, rows, length in cases(args):
        texts, references = texts_and_references(rows)
        theirs, ours = (
            rouge_table(([result["summary_text"]] for result in way(texts, **length)), references)
            for way in (by_score, by_gain)
        )
        ((option, value),) = length.items()
        row = [f"`{name}`, `{option}={value}`", f"{len(rows):,}", means(theirs), means(ours)]
        yield [*row, *map(with_interval, (ours - theirs).T[::2])]


def run(args: Namespace) -> None:
    header = ["Set, length", "Rows", "By score, with blocking", "By expected ROUGE", "ROUGE-1 gain", "ROUGE-L gain"]
    print_table(f"Selection, on {args.split} rows", header, quality(args))
