"""The trainer's predictions and per-document scores, chosen exactly as the pipeline chooses."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from ordersum_hf.encoding import pad
from ordersum_hf.head import PARTS
from ordersum_hf.losses import IGNORE
from ordersum_hf.options import Options
from ordersum_hf.rouge import MEASURES, rouge
from ordersum_hf.scored import scored_documents
from ordersum_hf.selection import select
from ordersum_hf.words import words

LOSS_NAMES = tuple(f"{part}_loss" for part in PARTS)
_NAMES = (*MEASURES, "summary_sentences", *LOSS_NAMES)


def score_batch(model: Any, outputs: Any, inputs: Mapping[str, Any]) -> tuple[torch.Tensor, torch.Tensor]:
    """Each summary's sentence indices, padded with -100; and a row of scores for each, NaN where there is none."""
    documents = scored_documents(model, inputs, outputs, inputs["sentence_texts"])
    summaries = [select(document, model.config, Options()).indices for document in documents]
    losses = [float(outputs[name].mean()) if name in outputs else np.nan for name in LOSS_NAMES]
    rows = np.full((len(documents), len(_NAMES)), np.nan, dtype=np.float32)
    for row, document, summary, reference in zip(rows, documents, summaries, inputs["reference_texts"], strict=True):
        if any(map(words, reference)):
            scores = rouge([document.sentences[index] for index in summary], reference)
            row[:] = [*(100 * score for score in scores.values()), len(summary), *losses]
    device = outputs.logits.device
    return pad(summaries, IGNORE).to(device), torch.from_numpy(rows).to(device)


def average(rows: torch.Tensor) -> dict[str, float]:
    """Means over the documents that have a reference."""
    means = dict(zip(_NAMES, rows.double().nanmean(0).tolist(), strict=True))
    scored = int((~rows[:, 0].isnan()).sum())
    return {name: mean for name, mean in means.items() if not np.isnan(mean)} | {"scored_documents": scored}
