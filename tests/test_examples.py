import pandas as pd
import pytest

from tests.helpers import run_python, uneven_rows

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
