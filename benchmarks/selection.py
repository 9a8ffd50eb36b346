"""Choice by expected ROUGE against the paper's rule of top scores with trigram blocking, on the same model."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from typing import Any

import torch

from ordersum_hf.encoder.batches import pad_documents
from ordersum_hf.encoding.documents import encode_sentences
from ordersum_hf.summary.budget import Budget
from ordersum_hf.summary.order import Arrangement
from ordersum_hf.summary.scored import scored_documents
from ordersum_hf.summary.summarize import summarize
from ordersum_hf.text.sentences import split_sentences

from .measuring import in_turns, load_rows, means, news, print_table, rouge_table, texts_and_references, with_interval
from .summarizers import load, with_cache

_NEWS_ROWS = 1000
_NEWS_LENGTHS = ({"num_sentences": 1}, {"num_sentences": 5}, {"max_words": 60}, {"max_words": 100})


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


@torch.no_grad()
def growth(args: Namespace) -> Iterator[list[Any]]:
    """Choosing half of all the sentences is the selector's most costly job."""
    pipeline, scored = with_cache(load()), []
    model = pipeline.model
    for row in load_rows(args.data / "pmc", args.split)[:100]:
        sentences = split_sentences(row["document"])
        batch = pad_documents([encode_sentences(sentences, pipeline.tokenizer, model.config, False).columns()], 0)
        scored += scored_documents(model, batch, model(**batch), [sentences])
    pools = scored[:10], scored
    jobs = [partial(summarize, pool, model.config, Budget(ratio=0.5), Arrangement("document")) for pool in pools]
    times = in_turns(jobs, 1)
    for pool, time in zip(pools, times, strict=True):
        yield [f"{sum(len(document.sentences) for document in pool):,}", f"{time:.2f} s", f"{time / times[0]:.1f}"]


def run(args: Namespace) -> None:
    header = ["Set, length", "Rows", "By score, with blocking", "By expected ROUGE", "ROUGE-1 gain", "ROUGE-L gain"]
    print_table(f"Selection, on {args.split} rows", header, quality(args))
    print_table("Choosing half of a pool", ["Sentences", "Time", "Ratio"], growth(args))
