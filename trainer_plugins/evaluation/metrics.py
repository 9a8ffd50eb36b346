"""The trainer's predictions and per-document scores, chosen by the `Summarizer`."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, islice, repeat
from typing import Any

import numpy as np
import torch

from ordersum_hf.configuration_ordersum import OrderSumConfig
from ordersum_hf.encoder.batches import pad
from ordersum_hf.heads.sentence import IGNORE
from ordersum_hf.heads.stack import part_names
from ordersum_hf.many.clusters import Cluster
from ordersum_hf.measures.rouge import MEASURES, rouge
from ordersum_hf.options import Options
from ordersum_hf.scoring.model import ModelScorer
from ordersum_hf.scoring.scorer import by_document, checked
from ordersum_hf.summarizer import Request, Summarizer
from ordersum_hf.text.blocks import ELIGIBLE, Kind
from ordersum_hf.text.languages import splitter_language
from ordersum_hf.text.sources import Source
from ordersum_hf.text.words import words

_FOUND = ("found", "lead_found")


def loss_parts(outputs: Any, config: OrderSumConfig) -> dict[str, torch.Tensor]:
    """The losses that the model computed, by name."""
    named = outputs.by_name()
    return {name: named[name].mean() for name in _loss_names(config) if name in named}


def _loss_names(config: OrderSumConfig) -> list[str]:
    return [f"{part}_loss" for part in part_names(config)]


def _columns(config: OrderSumConfig) -> list[str]:
    return [*MEASURES, *(f"lead_{measure}" for measure in MEASURES), "summary_sentences", *_loss_names(config), *_FOUND]


def _sources(inputs: Mapping[str, Any], row: int, config: OrderSumConfig) -> list[Source]:
    """A prepared row's documents. Sentences that were cut off are blank, and what was not recorded is plain."""

    def column(name: str) -> list[Any]:
        return list(inputs[name][row]) if name in inputs and inputs[name][row] is not None else []

    sizes = column("document_sizes") or [len(column("sentence_texts"))]
    languages = column("document_languages") or [splitter_language(config.language)]
    texts, paragraphs = chain(column("sentence_texts"), repeat("")), chain(column("sentence_paragraphs"), repeat(0))
    kinds = chain(column("sentence_kinds"), repeat(Kind.PROSE))
    return [
        Source([*islice(texts, size)], None, [*islice(paragraphs, size)], [*map(Kind, islice(kinds, size))], {}, code)
        for size, code in zip(sizes, languages, strict=True)
    ]


def _summaries(model: Any, outputs: Any, inputs: Mapping[str, Any]) -> Iterator[tuple[list[int], list[float]]]:
    """The model has read the batch for its losses, so the `Summarizer` goes on from those scores.

    Beside each summary stand the percentages of `_FOUND`, if the row has picks.
    """
    summarizer = Summarizer(scorer := ModelScorer(model, None))
    for row, scores in enumerate(
        map(checked, scorer.scores_in(inputs, outputs, [*map(len, inputs["sentence_texts"])]))
    ):
        sources = _sources(inputs, row, model.config)
        # A row keeps its query only as features. Past the scorer, it matters only that there was one.
        query = "query" * ("match_features" in inputs and bool(inputs["match_features"][row].any()))
        cluster = Cluster(sources, np.full(len(sources), np.nan))
        each = [scores] if len(sources) == 1 else by_document(scores.logits, sources)
        finish, found = partial(summarizer.finish, each, Request(sources, query, cluster)), [np.nan] * len(_FOUND)
        if picks := set(inputs["picked"][row].tolist() if "picked" in inputs else ()) - {-1}:
            ours = [own["index"] for own in finish(Options(num_sentences=len(picks)))["sentences"]]
            lead = [index for index, kind in enumerate(sources[0].kinds) if kind in ELIGIBLE][: len(picks)]
            found = [100 * len(picks.intersection(own)) / len(picks) for own in (ours, lead)]
        result = finish(Options())
        yield [int(cluster.starts[own["document"]]) + own["index"] for own in result["sentences"]], found


def score_batch(model: Any, outputs: Any, inputs: Mapping[str, Any]) -> tuple[torch.Tensor, torch.Tensor]:
    """Each summary's sentence indices, padded with -100; and a row of scores for each, NaN where there is none."""
    config, documents = model.config, inputs["sentence_texts"]
    summaries, found = zip(*_summaries(model, outputs, inputs), strict=True)
    parts = loss_parts(outputs, config)
    losses = [float(parts.get(name, np.nan)) for name in _loss_names(config)]
    rows = np.full((len(documents), len(_columns(config))), np.nan, dtype=np.float32)
    for row, document, summary, reference in zip(rows, documents, summaries, inputs["reference_texts"], strict=True):
        if any(map(words, reference)):
            scores = rouge([document[index] for index in summary], reference)
            lead = rouge(document[: len(summary)], reference)
            row[: -len(_FOUND)] = [
                *(100 * score for score in (*scores.values(), *lead.values())),
                len(summary),
                *losses,
            ]
    rows[:, -len(_FOUND) :] = found
    device = outputs.logits.device
    return pad(summaries, IGNORE).to(device), torch.from_numpy(rows).to(device)


def average(rows: torch.Tensor, config: OrderSumConfig) -> dict[str, float]:
    """Means over the documents that have a reference."""
    means = dict(zip(_columns(config), rows.double().nanmean(0).tolist(), strict=True))
    scored = int((~rows[:, 0].isnan()).sum())
    return {name: mean for name, mean in means.items() if not np.isnan(mean)} | {"scored_documents": scored}
