import json

import pytest

from tests.helpers import write_jsonl
from tests.ordersum.query.texts import ANSWER, BAKERY, BRIDGE, REOPEN

RYE, PRICE = "How much do rye loaves cost?", "Rye loaves cost four pounds."


@pytest.fixture
def ask(ordersum, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bridge.txt").write_text(BRIDGE)
    (tmp_path / "bakery.txt").write_text(BAKERY)
    (tmp_path / "rows.csv").write_text(f'Ask;Context\n{REOPEN};"{BRIDGE}"\n{RYE};"{BAKERY}"\n;"{BRIDGE} {BAKERY}"\n')
    return lambda *arguments: ordersum("summarize", *arguments)


def summaries(done):
    return [row["summary_text"] for row in map(json.loads, done.out.splitlines())]


def test_one_query_for_files_apart_or_together(ask):
    assert ask("bridge.txt", "--query", REOPEN, "--max_tokens", 10).out == f"{ANSWER}\n"
    assert ask("bakery.txt", "bridge.txt", "--query", REOPEN, "--min_score", 0.3).out == f"\n{ANSWER}\n"
    assert ask("bridge.txt", "bakery.txt", "--together", "--query", RYE, "--max_words", 5).out == f"{PRICE}\n"


@pytest.mark.parametrize("more", [[], pytest.param(["--num_proc", 2], marks=pytest.mark.slow)], ids=str)
def test_each_row_has_its_own_and_the_flag_fills_gaps(ask, more):
    done = ask("rows.csv", "--query-column", "ask", "--query", RYE, "--num_sentences", 1, *more)
    assert (done.status, summaries(done)) == (0, [ANSWER, PRICE, PRICE])


def test_rows_of_passages_and_bad_rows(ask, tmp_path):
    passages = [BAKERY, {"text": BRIDGE}]
    rows = [
        {"q": REOPEN, "passages": passages},
        {"passages": passages},
        {"q": "It is so. " * 3000 + REOPEN, "passages": passages},
    ]
    flags = write_jsonl(tmp_path / "rag.jsonl", [*rows, {"q": 7, "passages": passages}]), "--query_column", "q"
    done = ask(*flags, "--num_sentences", 1)
    assert (done.status, summaries(done)) == (1, [ANSWER, None, ANSWER, None])
    for cause in ("row 2: it has no 'q'", "row 3: The query is over", "row 4: query must be a string"):
        assert cause in done.err
    assert f"- {ANSWER} (document 2)" in ask(*flags, "--format", "md").out


@pytest.mark.parametrize("form", ["html", "md"])
def test_pages_show_the_question_as_text(ask, form):
    page = ask("bridge.txt", "--query", "When does <script> reopen?", "--format", form).out
    assert "When does " in page
    assert "<script>" not in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rows.csv", "--query_column", "question"], "There is no column 'question'"),
        (["bridge.txt", "--query_column", "ask"], "is not a table"),
        (["rows.csv", "--query_column", "ask", "--together"], "no --query_column"),
        (["bridge.txt", "--max_tokens", 9, "--max_words", 9], "Give only one"),
        (["bridge.txt", "--min_score", 2], "from 0 to 1"),
    ],
    ids=str,
)
def test_bad_flags(ask, arguments, message):
    done = ask(*arguments)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
