"""250-word summaries of Multi-News clusters beside two baselines, and the cost of the largest Timeline17 topic."""

from argparse import Namespace
from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.measuring import load_rows, print_table, rouge_table, seconds, with_interval
from benchmarks.processes import in_new_process, peak_megabytes
from benchmarks.summarizers import load
from ordersum_hf.many.clusters import Cluster, read_cluster

_WORDS = 250
# The best of 0.3, 0.5, 0.7 and 0.9 on the training and validation clusters.
_RELEVANCE = 0.5


def multi_news(args: Namespace) -> list[dict[str, Any]]:
    return load_rows(args.data / "multi_news", "test" if args.split == "test" else "train+validation")


def within_budget(cluster: Cluster, places: Iterable[int]) -> list[int]:
    chosen, room = [], _WORDS
    for place in places:
        if (length := len(cluster.sentences[place].split())) <= room:
            chosen.append(place)
            room -= length
    return chosen


def centroid_mmr(cluster: Cluster, relevance: float) -> list[int]:
    """The sentences nearest the TF-IDF centroid and furthest from those taken, in document order."""
    vectors = TfidfVectorizer(stop_words="english").fit_transform(cluster.sentences).toarray()
    central = vectors @ (vectors.mean(0) / np.linalg.norm(vectors.mean(0)))
    ranked, repeated = list[int](), np.zeros(len(vectors))
    while len(ranked) < min(len(vectors), 60):
        scores = relevance * central - (1 - relevance) * repeated
        scores[ranked] = -np.inf
        ranked.append(int(scores.argmax()))
        repeated = np.maximum(repeated, vectors @ vectors[ranked[-1]])
    return sorted(within_budget(cluster, ranked))


def one_topic(documents: list[dict[str, Any]]) -> tuple[float, float]:
    summarize = load()
    summarize({"documents": documents[:2]})
    return seconds(lambda: summarize({"documents": documents}, max_words=_WORDS)), peak_megabytes()


def run(args: Namespace) -> None:
    rows = multi_news(args)
    clusters = [read_cluster(row["documents"], "en", "sentences") for row in rows]
    chosen = {"First sentences in turn": [within_budget(c, np.argsort(c.index, kind="stable")) for c in clusters]}
    for relevance in [_RELEVANCE] if args.split == "test" else [0.3, 0.5, 0.7, 0.9]:
        chosen[f"TF-IDF centroid with MMR ({relevance})"] = [centroid_mmr(cluster, relevance) for cluster in clusters]
    summaries = {
        name: [[cluster.sentences[place] for place in places] for cluster, places in zip(clusters, each, strict=True)]
        for name, each in chosen.items()
    }
    results = load()([{"documents": row["documents"]} for row in rows], max_words=_WORDS)
    summaries["OrderSum"] = [[result["summary_text"]] for result in results]
    scores = {name: rouge_table(texts, (row["summaries"][0] for row in rows)) for name, texts in summaries.items()}
    gains = scores["OrderSum"] - scores[f"TF-IDF centroid with MMR ({_RELEVANCE})"]
    print_table(
        f"{len(rows)} Multi-News clusters, at most {_WORDS} words",
        ["", "ROUGE-1", "ROUGE-2", "ROUGE-L"],
        [
            *([name, *table.mean(0)] for name, table in scores.items()),
            ["OrderSum less MMR", *map(with_interval, gains.T)],
        ],
    )

    if args.split == "test":
        topic = max((row["documents"] for row in load_rows(args.data / "timeline17", "test")), key=len)
        table = []
        for documents in (topic[::10], topic):
            words, (time, peak) = sum(len(d["text"].split()) for d in documents), in_new_process(one_topic, documents)
            table.append([len(documents), f"{words:,}", f"{time:.1f} s", 1000 * time / words, f"{peak:.0f} MB"])
        print_table(
            "The largest Timeline17 topic",
            ["Articles", "Words", "Time", "Seconds for 1,000 words", "Peak memory"],
            table,
        )
