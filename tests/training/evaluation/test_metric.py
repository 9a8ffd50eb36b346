import json

import pytest
from rouge_score.rouge_scorer import RougeScorer

from tests.helpers import run_python

REFERENCE = ["The pier closed.", "Ferries moved away.", "Repairs take weeks."]
SCRIPT = """
import json, sys
import evaluate, trainer_plugins
metric = evaluate.load(trainer_plugins.metric_path())
print(json.dumps([metric.compute(**call) for call in json.loads(sys.argv[1])]))
"""


@pytest.mark.slow
def test_the_metric_loads_offline_and_measures_order(tmp_path):
    orders = [[0, 1, 2], [2, 1, 0], [1, 0, 2], [1]]
    lists = [[REFERENCE[index] for index in order] for order in orders]
    strings = {"predictions": [" ".join(summary) for summary in lists], "references": ["\n".join(REFERENCE)] * 4}
    calls = [strings | {"use_aggregator": False}, strings, {"predictions": lists, "references": [REFERENCE] * 4}]
    done = run_python(
        "-c", SCRIPT, json.dumps(calls), HF_HUB_OFFLINE="1", HF_EVALUATE_OFFLINE="1", HF_HOME=str(tmp_path)
    )
    each, means, from_lists = json.loads(done.stdout)

    scorer = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    for measure in scorer.rouge_types:
        expected = [scorer.score(" ".join(REFERENCE), summary)[measure].fmeasure for summary in strings["predictions"]]
        assert each[measure] == pytest.approx(expected)
    assert each["rougeL_norm"] == pytest.approx([1, 1, 1, 0.5])
    assert each["kendall"] == pytest.approx([1, -1, 1 / 3, None])
    assert each["spearman"] == pytest.approx([1, -1, 0.5, None])
    assert means["kendall"] == pytest.approx(1 / 9)
    assert from_lists == means
