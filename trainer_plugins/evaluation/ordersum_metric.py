"""An `evaluate` metric that works offline: `evaluate.load(trainer_plugins.metric_path())`."""

# `evaluate` reads this file's imports, and understands only one to a line.
from statistics import fmean
from typing import Any

import datasets
import evaluate

from ordersum_hf.measures import rouge
from ordersum_hf.text import languages
from trainer_plugins.evaluation import order_measures

_INPUTS = """
Args:
    predictions, references: Summaries, each a string or a list of its sentences.
    language: The code by which strings are split into sentences. By default, each pair's is identified.
    use_aggregator: False gives a list with each summary's value in place of the mean.
Returns:
    rouge1, rouge2: F-measures from 0 to 1, with stemming.
    rougeL: Taken over the whole text, so it sees sentence order.
    rougeL_norm: Matches sentences wherever they stand, so it does not.
    kendall, spearman: Rank correlation of a summary's sentences with the reference sentences closest to them.
        None where those are fewer than two; the mean leaves such summaries out.
"""


class OrderSumMetric(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        forms = (datasets.Value("string"), datasets.List(datasets.Value("string")))
        return evaluate.MetricInfo(
            description="ROUGE that sees sentence order, ROUGE that does not, and rank correlations of the order.",
            citation="Kwon and Lee. OrderSum: Semantic Sentence Ordering for Extractive Summarization.",
            inputs_description=_INPUTS,
            features=[datasets.Features({"predictions": one, "references": other}) for one in forms for other in forms],
        )

    def _compute(
        self, predictions: list[Any], references: list[Any], language: str | None = None, use_aggregator: bool = True
    ) -> dict[str, Any]:
        values: dict[str, list[float | None]] = {name: [] for name in (*rouge.MEASURES, "kendall", "spearman")}
        for pair in zip(predictions, references, strict=True):
            own = languages.language_of((s if isinstance(s, str) else " ".join(s) for s in pair), language)
            summary, reference = (rouge.reference_sentences(s, own) if isinstance(s, str) else s for s in pair)
            order = order_measures.order_agreement(order_measures.reference_places(summary, reference))
            scores = rouge.rouge(summary, reference) | (order or {})
            for name, column in values.items():
                column.append(scores.get(name))
        if not use_aggregator:
            return values
        defined = {name: [value for value in column if value is not None] for name, column in values.items()}
        return {name: fmean(column) if column else None for name, column in defined.items()}
