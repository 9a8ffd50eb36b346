"""Trains the shipped many-document orderers: `python -m model_cards.orderers DATA`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measuring import load_rows
from ordersum_hf.hub.shipped import SHIPPED
from ordersum_hf.many.orderer import SIMILARITIES, Orderer
from ordersum_hf.text.sentences import split_sentences
from trainer_plugins.orderer_training import draw_samples, fit, read_extracts

_ARTICLES = 600


def dealt(row: dict[str, Any], rng: np.random.Generator) -> dict[str, Any]:
    """An article's sentences dealt at random into two or three documents: undated reports of one event."""
    sentences, hands = split_sentences(row["article"]), int(rng.integers(2, 4))
    owners = rng.integers(hands, size=len(sentences))
    documents = [[s for s, owner in zip(sentences, owners, strict=True) if owner == hand] for hand in range(hands)]
    return {"documents": [{"sentences": document} for document in documents], "summary": row["highlights"]}


class Recipe:
    """The SVMs learn from MultiLing. The pairwise model also learns from dealt CNN/DailyMail articles, because
    every MultiLing document is dated."""

    def __init__(self, data: Path, similarity: str) -> None:
        rng, self.similarity = np.random.default_rng(0), similarity
        self.multiling = [read_extracts(row, similarity, "en") for row in load_rows(data / "multiling_en", "test")]
        self.real = [[draw_samples(extract, rng) for extract in cluster] for cluster in self.multiling]
        articles = (dealt(row, rng) for row in load_rows(data / "cnn_dailymail", f"train[:{_ARTICLES}]"))
        self.dealt = [
            draw_samples(extract, rng) for row in articles for extract in read_extracts(row, similarity, "en")
        ]

    def fit(self, *held_out: int) -> Orderer:
        real = [sample for number, cluster in enumerate(self.real) if number not in held_out for sample in cluster]
        return replace(fit(real, self.similarity), precedence=fit(real + self.dealt, self.similarity).precedence)


if __name__ == "__main__":
    for kind in SIMILARITIES:
        Recipe(Path(sys.argv[1]), kind).fit().save(SHIPPED / f"orderer_{kind}.safetensors")
