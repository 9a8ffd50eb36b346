"""The paper's comparisons at a small scale: heads trained alike on a frozen MiniLM, scored on the same rows."""

import tempfile
from argparse import Namespace
from typing import Any, NamedTuple

import numpy as np
from datasets import load_dataset
from transformers import PrinterCallback, pipeline, set_seed

from benchmarks.measuring import load_rows, means, news, print_table, rouge_table, texts_and_references, with_interval
from benchmarks.summarizers import with_cache
from ordersum_hf import OrderSumForExtractiveSummarization
from ordersum_hf.measures.rouge import Overlap
from trainer_plugins import OrderSumTrainer, OrderSumTrainingArguments
from trainer_plugins.data.oracle import oracle, ordered_oracle

_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# Of each set, this many rows are trained on, and as many scored.
NEWS_ROWS, _WIKIHOW_ROWS = 2000, 1000
_HEAD: dict[str, Any] = {"preset": "cnn_dailymail", "freeze_encoder": True}
_HEAD |= {"pooling": "mean", "sentence_layers": 2, "sentence_features": True, "soft_labels": 0.5, "head_dropout": 0.2}
_HEAD |= {"loss_weights": {"ranking": 0.02, "precedence": 0.3}}
_TRAINING: dict[str, Any] = {
    "num_train_epochs": 4,
    "per_device_train_batch_size": 16,
    "train_sampling_strategy": "group_by_length",
    "learning_rate": 1.5e-3,
    "warmup_steps": 0.05,
    "weight_decay": 0.01,
    "first_phase_steps": 0.25,
}
EXTRACTOR = "Extractor alone"
_ORDERS = (lambda _: 0, lambda sentence: -sentence["score"], lambda sentence: sentence["index"])
Row = dict[str, Any]


class Scores(NamedTuple):
    """(documents, 3) ROUGE of the same sentences in three orders."""

    own: np.ndarray
    by_score: np.ndarray
    by_place: np.ndarray


def trained(rows: Any, **options: Any) -> Any:
    set_seed(0)
    model = OrderSumForExtractiveSummarization.from_encoder(_ENCODER, **_HEAD | options)
    with tempfile.TemporaryDirectory() as folder:
        quiet: dict[str, Any] = {"save_strategy": "no", "disable_tqdm": True, "use_cpu": True}
        trainer = OrderSumTrainer(model, OrderSumTrainingArguments(folder, **_TRAINING, **quiet), train_dataset=rows)
        trainer.remove_callback(PrinterCallback)
        trainer.train()
    return pipeline("ordersum", model=model, device="cpu")


def _sorted(summaries: list[list[Row]], key: Any) -> list[list[str]]:
    return [[sentence["text"] for sentence in sorted(summary, key=key)] for summary in summaries]


def compare(title: str, rows: list[Row], lead: int, summarizers: dict[str, Any]) -> dict[str, Scores]:
    texts, references = texts_and_references(rows)
    scores: dict[str, Scores] = {}
    for name, summarize in summarizers.items():
        # The paper's extractor gives its sentences in score order.
        results = with_cache(summarize)(texts, return_source=True, order="score" if name == EXTRACTOR else "model")
        summaries = [result["sentences"] for result in results]
        scores[name] = Scores(*(rouge_table(_sorted(summaries, key), references) for key in _ORDERS))

    bounds: dict[str, list[list[str]]] = {f"LEAD-{lead}": [], "ORACLE": [], "Ordered ORACLE": []}
    for result, reference in zip(results, references, strict=True):
        sentences = [sentence["text"] for sentence in result["source"]]
        best = oracle(overlap := Overlap(sentences, [reference]))
        choices = list(range(len(sentences)))[:lead], best, ordered_oracle(overlap, best)
        for bound, indices in zip(bounds.values(), choices, strict=True):
            bound.append([sentences[index] for index in indices])
    tables = {name: rouge_table(summaries, references) for name, summaries in bounds.items()}
    tables |= {name: score.own for name, score in scores.items()}
    print_table(
        f"{title}, {len(rows):,} rows",
        ["", "ROUGE-1 / 2 / L", "ROUGE-1 over the extractor", "ROUGE-L over the extractor"],
        (
            [name, means(table), *map(with_interval, (table - tables[EXTRACTOR]).T[::2])]
            for name, table in tables.items()
        ),
    )
    print_table(
        f"{title}: ROUGE-L of the same sentences",
        ["", "Own order", "Score order", "Document order", "Own less score order", "Own less document order"],
        (
            [name, *(table[:, 2].mean() for table in score), *(with_interval((score.own - t)[:, 2]) for t in score[1:])]
            for name, score in scores.items()
        ),
    )
    return scores


def run(args: Namespace) -> None:
    stories = load_dataset(str(args.data / "cnn_dailymail"), split="train")
    stories = stories.filter(lambda source: source == "dailymail", input_columns="source").select(range(NEWS_ROWS))
    variants: dict[str, dict[str, Any]] = {
        EXTRACTOR: {"reranker": "none"},
        "CoLo": {"reranker": "colo"},
        "Cosine reranker": {},
        "Cosine reranker and precedence head": {"precedence_head": True},
    }
    heads = {name: trained(stories, **options) for name, options in variants.items()}
    compare("CNN/DailyMail", news(args.data, args.split, NEWS_ROWS), 3, heads)

    steps = load_dataset(str(args.data / "wikihow"), split=f"train[:{_WIKIHOW_ROWS}]")
    variants = {EXTRACTOR: {"reranker": "none", "summary_sizes": [4]}}
    variants |= {f"Cosine reranker, N = {factor}": {"sampling_factor": factor} for factor in (2, 4, 8)}
    variants |= {"N = 2 and precedence head": {"precedence_head": True}}
    heads = {name: trained(steps, preset="wikihow", **options) for name, options in variants.items()}
    scores = compare("WikiHow", load_rows(args.data / "wikihow", f"{args.split}[:{_WIKIHOW_ROWS}]"), 4, heads)
    least, *more = (scores[f"Cosine reranker, N = {factor}"].own for factor in (2, 4, 8))
    print_table(
        "WikiHow: sampling factors",
        ["", "ROUGE-1", "ROUGE-2", "ROUGE-L"],
        (
            [f"N = {n} less N = 2", *map(with_interval, (table - least).T)]
            for n, table in zip((4, 8), more, strict=True)
        ),
    )
