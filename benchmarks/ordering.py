"""Every many-document ordering method against the order of human summaries."""

from argparse import Namespace
from collections import defaultdict
from functools import cache
from itertools import permutations
from typing import Any

import numpy as np

from benchmarks.many_documents import multi_news
from benchmarks.measuring import load_rows, print_table, with_interval
from model_cards.orderers import Recipe
from ordersum_hf.many.methods import DEFAULT_METHOD, cluster_order
from ordersum_hf.many.orderer import SIMILARITIES, Orderer, shipped_orderer
from trainer_plugins.evaluation.order_measures import order_agreement
from trainer_plugins.orderer_training import Extract, read_extracts

_PLAIN = ("random", "chronological", "position")
_BY_SIMILARITY = ("topical", "agl", "iagl", "pairwise")
Case = tuple[int, Extract, Orderer]
"""A summary to order, with its cluster's number and an orderer that has not seen that cluster."""


def agreement(extract: Extract, method: str, orderer: Orderer, seed: int) -> list[float]:
    order = cluster_order(extract.cluster, method, extract.vectors, orderer, seed)(extract.places)
    measures: Any = order_agreement([extract.places.index(place) for place in order])
    return list(measures.values())


def report(title: str, cases: dict[str, list[Case]]) -> None:
    scores = {}
    for similarity, some in cases.items():
        for method in (*_PLAIN, *_BY_SIMILARITY) if similarity == "lexical" else _BY_SIMILARITY:
            rows = [agreement(extract, method, orderer, seed) for seed, (_, extract, orderer) in enumerate(some)]
            scores[method if similarity == "lexical" else f"{method}, encoder"] = np.array(rows)
    rule = max(_PLAIN, key=lambda method: scores[method][:, 0].mean())
    scores["iagl less agl"] = scores["iagl"] - scores["agl"]
    scores[f"{DEFAULT_METHOD} less {rule}"] = scores[DEFAULT_METHOD] - scores[rule]
    clusters = np.array([cluster for cluster, _, _ in cases["lexical"]])
    print_table(
        f"{title}: {len(set(clusters))} clusters",
        ["Method", "Kendall's tau", "Spearman", "Adjacent pairs kept"],
        ([name, *(with_interval(column, clusters, ".3f") for column in table.T)] for name, table in scores.items()),
    )


def run(args: Namespace) -> None:
    is_test = args.split == "test"
    rows = multi_news(args) + ([] if is_test else load_rows(args.data / "multi_news_truncated", "validation"))
    news: dict[str, list[Case]] = defaultdict(list)
    multiling: dict[str, list[Case]] = defaultdict(list)
    for similarity in SIMILARITIES:
        for number, row in enumerate(rows):
            extracts = read_extracts(row, similarity, "en")
            news[similarity] += [(number, extract, shipped_orderer(similarity)) for extract in extracts]
        recipe = Recipe(args.data, similarity)
        fit, numbers = cache(recipe.fit), range(len(recipe.multiling))
        # For validation, each outer fold's nine training clusters are cross-validated among themselves.
        for held_out in permutations(numbers, 1 if is_test else 2):
            scored = held_out[-1]
            multiling[similarity] += [(scored, extract, fit(*sorted(held_out))) for extract in recipe.multiling[scored]]
    report("Multi-News" if is_test else "Multi-News training and validation", news)
    report("MultiLing, each cluster held out in turn" if is_test else "MultiLing, inner folds", multiling)
