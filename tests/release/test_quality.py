"""A floor under each shipped checkpoint, so that no change to the code quietly costs its summaries."""

import datasets
import pytest
from rouge_score.rouge_scorer import RougeScorer
from transformers import pipeline

import ordersum_hf
from benchmarks import keepers, queries, questions
from ordersum_hf.hub.shipped import shipped_checkpoints
from tests.helpers import DATA, needs_data

pytestmark = pytest.mark.slow

# Rows of CNN/DailyMail validation, and ROUGE-1 and ROUGE-L on them: a point below those of format 1's release.
# `tiny` has the floor of `small`, whose place as the default it took.
FLOORS = {
    "tiny": (60, 42.7, 28.1),
    "small": (60, 42.7, 28.1),
    "multilingual": (30, 41.2, 26.8),
    "large": (30, 43.1, 29.3),
}


@needs_data
@pytest.mark.parametrize("name", [name for name in shipped_checkpoints() if name != "query"])
def test_rouge_on_news(name):
    count, *floors = FLOORS[name]
    rows = datasets.load_dataset(str(DATA / "cnn_dailymail"), split=f"validation[:{count}]")
    results = pipeline("ordersum", model=ordersum_hf.checkpoint(name), device="cpu")(rows["article"])
    scorer = RougeScorer(["rouge1", "rougeL"], use_stemmer=True)
    scores = [scorer.score(row["highlights"], r["summary_text"]) for row, r in zip(rows, results, strict=True)]
    for measure, floor in zip(scorer.rouge_types, floors, strict=True):
        assert 100 * sum(score[measure].fmeasure for score in scores) / count > floor


@needs_data
@pytest.mark.parametrize("name", ["tiny", "small", "multilingual", "query"])
def test_it_keeps_more_supporting_sentences_than_bm25(name):
    rows, measures = list(questions.hotpotqa(DATA / "hotpotqa", "validation", 15)), queries.SETS["hotpotqa"][1]
    ours = keepers.by_pipeline(pipeline("ordersum", model=ordersum_hf.checkpoint(name), device="cpu"))
    kept = [queries.scores(way, rows, measures, False).mean() for way in (ours, keepers.by_sentence(keepers.bm25))]
    assert kept[0] > kept[1]
