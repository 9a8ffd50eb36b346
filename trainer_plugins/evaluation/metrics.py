"""The trainer's predictions and per-document scores, chosen exactly as the pipeline chooses."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from ordersum_hf.configuration_ordersum import OrderSumConfig
from ordersum_hf.encoding.documents import pad
from ordersum_hf.heads.sentence import IGNORE
from ordersum_hf.heads.stack import part_names
from ordersum_hf.summary.budget import Budget
from ordersum_hf.summary.order import Arrangement
from ordersum_hf.summary.scored import scored_documents
from ordersum_hf.summary.summarize import summarize
from ordersum_hf.text.rouge import MEASURES, rouge
from ordersum_hf.text.words import words


def loss_parts(outputs: Any, config: OrderSumConfig) -> dict[str, torch.Tensor]:
    """The losses that the model computed, by name."""
    named = outputs.by_name()
    return {name: named[name].mean() for name in _loss_names(config) if name in named}


def _loss_names(config: OrderSumConfig) -> list[str]:
    return [f"{part}_loss" for part in part_names(config)]


def _columns(config: OrderSumConfig) -> list[str]:
    return [*MEASURES, *(f"lead_{measure}" for measure in MEASURES), "summary_sentences", *_loss_names(config)]


def score_batch(model: Any, outputs: Any, inputs: Mapping[str, Any]) -> tuple[torch.Tensor, torch.Tensor]:
    """Each summary's sentence indices, padded with -100; and a row of scores for each, NaN where there is none."""
    config = model.config
    # A row that records no language was split by the config's.
    languages = [own or config.language for own in inputs.get("text_language", ())]
    texts, kinds = inputs["sentence_texts"], inputs.get("sentence_kinds")
    documents = scored_documents(model, inputs, outputs, texts, kinds, languages)
    chosen = (summarize([document], config, Budget(), Arrangement())[0] for document in documents)
    summaries = [[index for _, index in summary] for summary in chosen]
    parts = loss_parts(outputs, config)
    losses = [float(parts.get(name, np.nan)) for name in _loss_names(config)]
    rows = np.full((len(documents), len(_columns(config))), np.nan, dtype=np.float32)
    for row, document, summary, reference in zip(rows, documents, summaries, inputs["reference_texts"], strict=True):
        if any(map(words, reference)):
            scores = rouge([document.sentences[index] for index in summary], reference)
            lead = rouge(document.sentences[: len(summary)], reference)
            row[:] = [*(100 * score for score in (*scores.values(), *lead.values())), len(summary), *losses]
    device = outputs.logits.device
    return pad(summaries, IGNORE).to(device), torch.from_numpy(rows).to(device)


def average(rows: torch.Tensor, config: OrderSumConfig) -> dict[str, float]:
    """Means over the documents that have a reference."""
    means = dict(zip(_columns(config), rows.double().nanmean(0).tolist(), strict=True))
    scored = int((~rows[:, 0].isnan()).sum())
    return {name: mean for name, mean in means.items() if not np.isnan(mean)} | {"scored_documents": scored}
