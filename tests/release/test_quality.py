"""A floor under each shipped checkpoint, so that no change to the code quietly costs its summaries."""

import json

import datasets
import pytest
from rouge_score.rouge_scorer import RougeScorer
from transformers import pipeline

import ordersum_hf
from benchmarks import keepers, queries, questions
from ordersum_hf.hub.shipped import shipped_checkpoints
from tests.helpers import DATA, needs_data
from trainer_plugins.cli import main

pytestmark = pytest.mark.slow

# Rows of CNN/DailyMail validation, and ROUGE-1 and ROUGE-L at three sentences: a point below those of 239d34e.
FLOORS = {
    "tiny": (60, 42.4, 26.7),
    "small": (60, 42.8, 26.9),
    "multilingual": (60, 43.1, 27.2),
    "large": (30, 44.2, 28.7),
}


@needs_data
@pytest.mark.parametrize("name", [name for name in shipped_checkpoints() if name != "query"])
def test_rouge_on_news(name):
    count, *floors = FLOORS[name]
    rows = datasets.load_dataset(str(DATA / "cnn_dailymail"), split=f"validation[:{count}]")
    summarize = pipeline("ordersum", model=ordersum_hf.checkpoint(name), device="cpu")
    results = summarize(rows["article"], num_sentences=3)
    scorer = RougeScorer(["rouge1", "rougeL"], use_stemmer=True)
    scores = [scorer.score(row["highlights"], r["summary_text"]) for row, r in zip(rows, results, strict=True)]
    for measure, floor in zip(scorer.rouge_types, floors, strict=True):
        assert 100 * sum(score[measure].fmeasure for score in scores) / count > floor


@needs_data
@pytest.mark.parametrize(("name", "rows"), [("tiny", ":"), ("small", ":60")])
def test_it_finds_far_more_of_a_reader_s_picks_than_the_lead(name, rows, capsys):
    assert main(["evaluate", "--model", name, "--dataset_name", str(DATA / "picks"), "--rows", rows, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["picks"]["gains"]["Lead"]["gain"] > 8


@needs_data
@pytest.mark.parametrize("name", ["tiny", "small", "multilingual", "query"])
def test_it_keeps_more_supporting_sentences_than_bm25(name):
    rows, measures = list(questions.hotpotqa(DATA / "hotpotqa", "validation", 15)), queries.SETS["hotpotqa"][1]
    ours = keepers.by_pipeline(pipeline("ordersum", model=ordersum_hf.checkpoint(name), device="cpu"))
    kept = [queries.scores(way, rows, measures, False).mean() for way in (ours, queries.baselines()[queries.BM25])]
    assert kept[0] > kept[1]
