"""Training and evaluating on a reader's picks from the shell."""

import json

import numpy as np
import pandas as pd
import pytest
import yaml

from ordersum_hf import Summarizer
from tests.helpers import chosen, synthetic_rows, write_jsonl

ROWS = synthetic_rows(12, sentences=9)
PICKED = [{"document": row["text"], "picks": row["places"]} for row in ROWS]


def test_evaluate_reports_the_share_found_beside_the_baselines(ordersum, tmp_path):
    file = write_jsonl(tmp_path / "picks.jsonl", PICKED)
    result = json.loads(ordersum("evaluate", "--dataset_name", file, "--json", "--max_words", 9).out)["picks"]
    ours = chosen(Summarizer()([row["text"] for row in ROWS], num_sentences=3))
    for name, summaries in {"Model": ours, "Lead": [range(3)] * len(ROWS)}.items():
        shares = [len({*own} & {*row["places"]}) / 3 for own, row in zip(summaries, ROWS, strict=True)]
        low, high = result["systems"][name]["interval"]
        assert low < result["systems"][name]["found"] == pytest.approx(100 * np.mean(shares))
        assert high > 100 * np.mean(shares)
    assert result["gains"].keys() == {"Lead", "LexRank"}

    pd.DataFrame(PICKED).rename(columns=str.title).to_csv(tmp_path / "picks.csv", sep=";", index=False)
    table = ordersum("evaluate", "--dataset_name", tmp_path / "picks.csv").out
    assert f"| Model | {result['systems']['Model']['found']:.1f} (" in table


@pytest.mark.slow
def test_tiny_learns_picks_and_their_number_from_a_mix_with_summaries(ordersum, tmp_path):
    def rows(seed, count):
        own = synthetic_rows(count, seed, sentences=12, cues=2)
        return [{"text": row["text"], "picks": row["places"], "summary": row["summary"]} for row in own]

    numbered = [{"document": row["text"], "picks": row["picks"]} for row in rows(1, 60)]
    quoted = [{"text": row["text"], "picks": row["summary"].split(". ")} for row in rows(2, 60)]
    written = [{"article": row["text"], "highlights": row["summary"]} for row in rows(3, 20)]
    mix = [
        {"dataset_name": write_jsonl(tmp_path / f"{n}.jsonl", own)} for n, own in enumerate([numbered, quoted, written])
    ]
    (tmp_path / "mix.yaml").write_text(
        yaml.safe_dump({"train_mix": mix, "learning_rate": 1e-3, "first_phase_steps": 0, "num_train_epochs": 10})
    )
    held_out = write_jsonl(tmp_path / "held_out.jsonl", rows(4, 20))
    done = ordersum("train", tmp_path / "mix.yaml", "--validation_file", held_out, "--output_dir", tmp_path / "out")
    assert done.status == 0, done.err
    metrics = json.loads((tmp_path / "out" / "eval_results.json").read_text())
    assert metrics["eval_found"] > 90 > 40 > metrics["eval_lead_found"]
    assert metrics["eval_summary_sentences"] == pytest.approx(2, abs=0.5)
    result = json.loads(ordersum("evaluate", "--model", tmp_path / "out", "--dataset_name", held_out, "--json").out)
    assert result["picks"]["systems"]["Model"]["found"] == pytest.approx(metrics["eval_found"])
