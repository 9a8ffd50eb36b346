"""Folders in, and every format out."""

import csv
import gzip
import io
import json
import os

import pandas as pd
import pyarrow.parquet as pq
import pytest
from markdown_it import MarkdownIt

from tests.helpers import uneven_rows, write_jsonl
from tests.ordersum.readers.reading import pdf

pytestmark = pytest.mark.filterwarnings("ignore:This checkpoint's tokenizer")
TEXTS = [row["text"] for row in uneven_rows(3)]
READERS = {
    "csv": lambda data: list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""))),
    "tsv": lambda data: list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""), delimiter="\t")),
    "json": json.loads,
    "jsonl": lambda data: list(map(json.loads, data.splitlines())),
    "parquet": lambda data: pq.read_table(io.BytesIO(data)).to_pylist(),
}


def test_a_folder_is_searched_in_a_fixed_order(summarize, tmp_path):
    for name in ("b/z.txt", "b/a/y.MD", "c.txt", "a.txt", "logo.png", "old.xlsx", ".git/x.txt", "package.json"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text('{"name": 1}' if name.endswith("json") else "W1 w2.")
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    for _ in range(2):  # The first run's output is not an input of the second.
        done = summarize(tmp_path, "-o", tmp_path / "out.csv", "--overwrite")
        rows = READERS["csv"]((tmp_path / "out.csv").read_bytes())
        assert [os.path.relpath(row["file"], tmp_path) for row in rows] == [
            "a.txt",
            "c.txt",
            "package.json",
            "b/z.txt",
            "b/a/y.MD",
        ]
    assert [bool(row["summary_error"]) for row in rows] == [False, False, True, False, False]
    assert all(part in done.err for part in ("4 hidden", "logo.png", "old.xlsx", "5/5"))
    assert "among the inputs" in summarize(tmp_path, "-o", tmp_path / "a.txt").err


@pytest.mark.parametrize("suffix", [*READERS, "csv.gz", "TSV.GZ", "json.gz", "jsonl.gz"])
def test_the_output_follows_its_name(summarize, tiny, tmp_path, suffix):
    rows = [{"id": "a", "text": TEXTS[0]}, {"id": "b", "text": None}, {"id": "é,\n", "text": TEXTS[1], "late": "x"}]
    assert summarize(write_jsonl(tmp_path / "in.jsonl", rows), "-o", tmp_path / f"out.{suffix}").status == 1
    data = (tmp_path / f"out.{suffix}").read_bytes()
    kind, _, packed = suffix.lower().partition(".")
    first, bad, last = READERS[kind](gzip.decompress(data) if packed else data)
    assert [first["summary_text"], last["summary_text"]] == [result["summary_text"] for result in tiny(TEXTS[:2])]
    assert (last["id"], last["late"], "not text" in bad["summary_error"]) == ("é,\n", "x", True)
    record = [f".out.{suffix}.ordersum-record"] * (kind in ("csv", "tsv", "jsonl"))
    assert sorted(os.listdir(tmp_path)) == [*record, "in.jsonl", f"out.{suffix}"]


def test_format_wins_over_the_name(summarize, tmp_path):
    summarize("-o", tmp_path / "out.csv.gz", "--format", "text", stdin=b"W1.")
    assert gzip.decompress((tmp_path / "out.csv.gz").read_bytes()) == b"W1.\n"


def test_types_are_kept_in_parquet_and_json_has_no_nan(summarize, tmp_path):
    frame = pd.DataFrame(
        {"n": [1, 2], "day": pd.to_datetime(["2024-05-01"] * 2), "tags": [["a"], []], "text": TEXTS[:2]}
    )
    frame.to_parquet(tmp_path / "in.parquet")
    summarize(tmp_path / "in.parquet", "-o", tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(
        pd.read_parquet(tmp_path / "out.parquet")[list(frame)], pd.read_parquet(tmp_path / "in.parquet")
    )

    rows = [{"a": 1, "b": 1, "c": 2**70, "text": "W1 \ud83d."}, {"a": float("nan"), "b": {"x": 1}, "text": "W2."}]
    summarize(write_jsonl(tmp_path / "in.jsonl", rows), "-o", tmp_path / "out.parquet", "--overwrite")
    columns = pq.read_table(tmp_path / "out.parquet").to_pydict()
    assert (columns["a"][0], columns["b"], columns["c"]) == (1.0, ["1", '{"x": 1}'], [str(2**70), None])
    assert (
        json.loads(summarize(tmp_path / "in.jsonl", "--format", "json").out, parse_constant=pytest.fail)[1]["a"] is None
    )


@pytest.mark.parametrize("kind", ["csv", "tsv"])
def test_a_formula_stays_text(summarize, tmp_path, kind):
    formulas = ["=SUM(A1)", "+W1 w2", "-W1+w2", "@W1", " =W1", "\t=W1"]
    rows = [{"=head": "-1.5", "text": text} for text in formulas]
    summarize(write_jsonl(tmp_path / "in.jsonl", rows), "-o", tmp_path / f"out.{kind}")
    read = READERS[kind]((tmp_path / f"out.{kind}").read_bytes())
    assert [(row["'=head"], row["text"], row["summary_text"]) for row in read] == [
        ("-1.5", f"'{text}", f"'{text.strip()}") for text in formulas
    ]


def test_markdown_has_bullets_under_their_sections_with_pages(summarize, tmp_path):
    pages = [[(60, 700, "Survey", 14), (60, 680, "W1 w2 w3.")], [(60, 700, "Repairs", 14), (60, 680, "W4 w5 w6.")]]
    (tmp_path / "a.pdf").write_bytes(pdf(pages))
    summarize(tmp_path / "a.pdf", "--max_words", 50, "-o", tmp_path / "out.md")
    body = (tmp_path / "out.md").read_text().split("\n", 1)[1]
    assert body == "\n## Survey\n\n- W1 w2 w3. (p. 1)\n\n## Repairs\n\n- W4 w5 w6. (p. 2)\n"


@pytest.mark.parametrize(
    "text",
    ["![a](http://x.org/a.png) <b>w1</b> *w2* `w3` &amp; a_b_", "1. W1 w2", "# W1 #", "- [ ] w1", "---", "> a \\"],
)
def test_text_in_markdown_stays_text(summarize, tmp_path, text):
    out = summarize(write_jsonl(tmp_path / "a.jsonl", [{"text": [text]}]), "--format", "markdown").out
    tokens = MarkdownIt().parse(out)[3:]
    assert [token.type for token in tokens[:4]] == ["bullet_list_open", "list_item_open", "paragraph_open", "inline"]
    assert [(child.type, child.content) for child in tokens[3].children] == [("text", text)]


@pytest.mark.parametrize("form", ["text", "jsonl", "json", "csv", "markdown", "html"])
def test_escape_codes_do_not_reach_a_terminal(summarize, tmp_path, form):
    name = tmp_path / "\x1b]0;a\x07.txt"
    name.write_text("W1 \x1b[2J \x9b31m w2.")
    done = summarize(name, tmp_path / "\x1b[31mabsent.txt", "--format", form)
    assert "w2." in done.out and "absent" in done.err
    assert not set("\x1b\x07\x9b") & set(done.out + done.err)
