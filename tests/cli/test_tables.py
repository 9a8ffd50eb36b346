"""A table is read rightly or refused with the cause."""

import csv
import gzip
import io
import json
import random

import pytest

from ordersum_hf.batch.tables import choose_columns, open_table


@pytest.fixture
def table(tmp_path):
    def opened(name, text, column=None):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return open_table(str(tmp_path / name), "jsonl" if ".json" in name else "csv", "utf-8-sig", column)

    return opened


def cells(table):
    return [row.problem or list(row.values.values()) for row in table.rows()]


@pytest.mark.parametrize(
    "text",
    [
        "id,type,review\n1,note,Fine.\n2,article,Good.\n3,note,Bad.\n",
        "id;type;review\na;note;Fine.\nb;Article;Good.\n",
        "id,type,review\n\na,note,Fine.\n\nb,article,Good.\n\nc,note,Bad.\n",
        ",type,review\n0,article,Good.\n",
        "A title\nid,type,review\n1,text,Good.\n",
        'id,review\n1,"It is an\narticle\nof faith."\n',
        "review\nFine.\ntext\nGood.\n",
    ],
)
def test_a_row_is_never_taken_for_the_header(table, text):
    with pytest.raises(ValueError, match=r"may be a row.*--text_column"):
        table("a.csv", text)
    assert "review" in table("a.csv", text, "review").layout.header


@pytest.mark.parametrize("title", ["Export\n", "Export,,\n,,\n", "Export, March, 2024\n", "Made,2024,Ann\nBy,x,y\n\n"])
def test_a_title_above_the_header(table, title, capsys):
    assert cells(table("a.csv", f"{title}id,kind,text\n1,a,Good.\n")) == [["1", "a", "Good."]]
    assert "what stands above it is not read" in capsys.readouterr().err


@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize(
    "texts",
    [['"No," he said.', "It shut."], ['"It is shut.', "It stays so.", 'It is 5"'], ["It shut.", '"It is shut.']],
)
def test_unquoted_tsv_keeps_its_quotation_marks(table, texts, place):
    rows = [[*["a", "b"][:place], text, *["a", "b"][place:]] for text in ["text", *texts]]
    assert cells(table("a.tsv", "".join("\t".join(row) + "\n" for row in rows))) == rows[1:]


@pytest.mark.parametrize("separator", ",;\t|")
def test_whatever_a_csv_writer_writes_is_read_back(table, separator):
    rng = random.Random(0)
    for _ in range(200):
        rows = [
            ["x" + "".join(rng.choices(['"', ",", ";", "\n", " ", "w1", "text"], k=rng.randrange(6))) for _ in "abc"]
            for _ in range(4)
        ]
        for row in rows:
            row[1] = rng.choice(["", '"']) + row[1]
        csv.writer(text := io.StringIO(), delimiter=separator).writerows([["id", "text", "note"], *rows])
        assert cells(table("a.csv", text.getvalue())) == rows


@pytest.mark.parametrize("line", ["It is a line.", "It is a line, with a comma."])
@pytest.mark.parametrize("cell", ['"{}', '"{}" and more', '"He said "no" to\n{}"'])
def test_a_broken_cell_of_many_lines_stops_the_reading(table, cell, line):
    broken = cell.format("\n".join([line] * 50))
    with pytest.raises(ValueError, match=r"a.csv, line 3: its quotes do not match"):
        cells(table("a.csv", f"id,text\n1,Good.\n2,{broken}\n3,Good.\n"))


def test_an_oversized_cell_is_one_bad_row(summarize, tmp_path, monkeypatch):
    monkeypatch.setattr("ordersum_hf.text.sentences.MAX_CHARACTERS", 1000)
    (tmp_path / "a.csv").write_text('id,text\n1,W1.\n2,"' + "W2, w2.\n" * 200 + '"\n3,W3.\n')
    rows = [json.loads(line) for line in summarize(tmp_path / "a.csv").out.splitlines()]
    assert [(row["id"], row["summary_text"]) for row in rows] == [("1", "W1."), ("2", None), ("3", "W3.")]
    assert "limit is 1,000" in rows[1]["summary_error"]


def test_the_guessed_column_is_named_and_is_not_the_teaser(table, capsys):
    assert (
        choose_columns(table("a.csv", "id,description,full_text\n1,Short.,Long.\n"), None, None, False)[0]
        == "full_text"
    )
    assert "column 'full_text'" in capsys.readouterr().err
    with pytest.raises(ValueError, match="'description', by its name, or 'review'"):
        choose_columns(table("a.csv", "description,review\nA pier.,It was shut for nine weeks.\n"), None, None, False)


def test_json_lines_have_one_text_column(summarize, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"description": "W1."}\n{"description": "W2.", "text": "W3."}\n')
    done = summarize(tmp_path / "a.jsonl")
    assert [json.loads(line)["summary_text"] for line in done.out.splitlines()] == [None, "W3."]
    assert "row 1: it has no 'text'" in done.err


@pytest.mark.parametrize("depth", [200, 990, 100_000])
def test_deep_json(table, depth):
    deep = '{"text": "W1.", "a": ' + "[" * depth + "]" * depth + "}"
    assert [bool(row.problem) for row in table("a.jsonl", deep + '\n{"text": "W2."}').rows()] == [True, False]


def test_whole_json_and_damaged_files(table):
    assert cells(table("a.json", json.dumps({"text": "W1."}, indent=2))) == [["W1."]]
    with pytest.raises(ValueError, match="nested too deeply"):
        cells(table("a.json", "[" * 100_000))
    with pytest.raises(ValueError, match=r"a.csv.gz is truncated"):
        cells(table("a.csv.gz", gzip.compress(b"text\n" + b"W1.\n" * 9999)[:-9]))
