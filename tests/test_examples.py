import pandas as pd
import pytest

from tests.helpers import run_python, uneven_rows, write_jsonl

pytestmark = pytest.mark.slow


def test_a_corpus_on_two_processes(tiny, tiny_folder, tmp_path):
    texts = [row["text"] for row in uneven_rows(5)]
    (tmp_path / "data").mkdir()
    pd.DataFrame({"id": range(5), "body": texts}).to_parquet(tmp_path / "data" / "train.parquet")
    arguments = [tmp_path / "data", "train", "body", tmp_path / "out.parquet", "--model", tiny_folder, "--processes", 2]
    run_python("examples/summarize_corpus.py", *arguments)
    table = pd.read_parquet(tmp_path / "out.parquet")
    assert table["id"].tolist() == list(range(5))
    assert table["summary_text"].tolist() == [result["summary_text"] for result in tiny(texts)]


def test_scitldr_is_fetched_in_its_authors_layout_and_trained_on(encoder, tmp_path):
    rows = uneven_rows(8)
    theirs = [
        {"source": row["text"].replace(". ", ".\n|").split("|"), "target": [row["summary"], "W1."]} for row in rows
    ]
    for name in ("train", "dev", "test"):
        write_jsonl(tmp_path / f"{name}.jsonl", theirs)
    run_python("examples/scitldr.py", tmp_path / "data", "--source", tmp_path)
    written = pd.read_json(tmp_path / "data" / "validation.jsonl", lines=True).to_dict("records")
    assert written == [{"document": row["text"], "summary": row["summary"]} for row in rows]

    done = run_python("examples/train.py", tmp_path / "data", "--encoder", encoder, "--output_dir", tmp_path / "model")
    scores, summary = done.stdout.splitlines()[-2:]
    assert "where the lead has" in scores
    assert summary.startswith(("Harbour", "We propose", "On twelve"))
