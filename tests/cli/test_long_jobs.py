"""Stopping, resuming and several processes; and nothing is lost."""

import gzip
import json
import os
import random

import pytest

from ordersum_hf import Summarizer
from ordersum_hf.batch.workers import device_for
from tests.helpers import run_python, uneven_rows, write_jsonl

pytestmark = pytest.mark.filterwarnings("ignore:This checkpoint's tokenizer")
ROWS = [
    {"id": f'"{number}",\n', "text": row["text"] if number != 2 else None} for number, row in enumerate(uneven_rows(20))
]
ONE_BY_ONE = ["--batch_size", 1]


@pytest.fixture
def rows(tmp_path):
    return write_jsonl(tmp_path / "in.jsonl", ROWS)


def stopping_after(monkeypatch, calls, error=KeyboardInterrupt):
    remaining, finish = iter(range(calls, -(10**6), -1)), Summarizer.finish

    def counted(*arguments):
        if next(remaining) == 0:
            raise error
        return finish(*arguments)

    monkeypatch.setattr(Summarizer, "finish", counted)
    return remaining


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.tsv", "out.csv.gz"])
def test_resuming_from_any_byte_gives_the_same_file(summarize, tmp_path, name):
    rows, out, rng = write_jsonl(tmp_path / "in.jsonl", ROWS[:5]), tmp_path / name, random.Random(0)
    unpack = gzip.decompress if name.endswith(".gz") else bytes
    assert summarize(rows, "-o", out, "--resume", *ONE_BY_ONE).status == 1
    whole = out.read_bytes()
    for length in (0, 2, len(whole) - 1, len(whole), *rng.sample(range(len(whole)), 4)):
        out.write_bytes(whole[:length])
        done = summarize(rows, "-o", out, "--resume", *ONE_BY_ONE)
        assert (done.status, unpack(out.read_bytes())) == (1, unpack(whole)), done.err


def test_a_stopped_run_goes_on_without_doing_its_rows_again(summarize, rows, tmp_path, monkeypatch):
    remaining = stopping_after(monkeypatch, 7)
    done = summarize(rows, "-o", tmp_path / "out.jsonl", *ONE_BY_ONE)
    assert (done.status, "--resume" in done.err, len((tmp_path / "out.jsonl").read_text().splitlines())) == (
        130,
        True,
        7,
    )
    assert "has 7 of 20 rows" in summarize(rows, "-o", tmp_path / "out.jsonl", "--resume").err
    assert next(remaining) == -1 - 13
    assert [json.loads(line)["id"] for line in (tmp_path / "out.jsonl").read_text().splitlines()] == [
        row["id"] for row in ROWS
    ]


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
@pytest.mark.parametrize(
    "others", [ROWS[1:], ROWS[:2], [ROWS[0], ROWS[1] | {"text": "W1."}, *ROWS[2:]], [{"text": "W1."}]]
)
def test_another_input_s_output_is_not_resumed(summarize, tmp_path, name, others):
    summarize(write_jsonl(tmp_path / "in.jsonl", ROWS[:4]), "-o", tmp_path / name)
    before = (tmp_path / name).read_bytes()
    done = summarize(write_jsonl(tmp_path / "in.jsonl", others), "-o", tmp_path / name, "--resume")
    assert (done.status, "cannot be resumed" in done.err, (tmp_path / name).read_bytes()) == (2, True, before)


def test_without_a_record_a_document_must_still_hold_its_summary(summarize, tmp_path):
    files = [tmp_path / f"{name}.txt" for name in "abc"]
    for file in files:
        file.write_text("W1 w2.")
    summarize(*files[:2], "-o", tmp_path / "out.csv")
    (tmp_path / ".out.csv.ordersum-record").unlink()
    files[1].write_text("W3 w4.")
    assert "b.txt no longer has" in summarize(*files, "-o", tmp_path / "out.csv", "--resume").err
    files[1].write_text("W1\nw2.")
    done = summarize(*files, "-o", tmp_path / "out.csv", "--resume")
    assert (done.status, "has no record" in done.err) == (0, True)
    assert "was made with" in summarize(*files, "-o", tmp_path / "out.csv", "--resume", "--ratio", 1).err


@pytest.mark.parametrize("name", ["out.json", "out.parquet", "out.md", "out.html"])
def test_other_formats_appear_only_when_complete(summarize, rows, tmp_path, monkeypatch, name):
    stopping_after(monkeypatch, 12)
    assert summarize(rows, "-o", tmp_path / name).status == 130
    assert os.listdir(tmp_path) == ["in.jsonl"]
    assert "--resume needs" in summarize(rows, "-o", tmp_path / name, "--resume").err


@pytest.mark.parametrize(
    "arguments",
    [
        ["typo.txt"],
        ["good.txt", "typo.txt"],
        ["broken.pdf"],
        ["in.jsonl", "--text_column", "typo"],
        ["good.txt", "late.csv"],
        ["good.txt", "--model", "./typo"],
        ["good.txt", "--model", "."],
        ["good.txt", "--encoding", "ansi"],
        ["good.txt", "done.jsonl"],
    ],
    ids=" ".join,
)
def test_earlier_work_outlives_a_mistake(summarize, rows, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    late = "id,text\n" + "1,W1.\n" * 500 + '2,"W2\nw3\n'
    for name, text in {
        "good.txt": "W1.",
        "broken.pdf": "x",
        "late.csv": late,
        "done.jsonl": '{"text": "W1."}\n',
    }.items():
        (tmp_path / name).write_text(text)
    done = summarize(*arguments, "-o", "done.jsonl", "--overwrite")
    assert (done.status, (tmp_path / "done.jsonl").read_text(), len(os.listdir())) == (2, '{"text": "W1."}\n', 5)


def test_a_row_that_breaks_the_model_costs_no_other(summarize, rows, monkeypatch):
    prepare = Summarizer.prepare
    monkeypatch.setattr(
        Summarizer,
        "prepare",
        lambda self, text, options: [][0] if text == ROWS[5]["text"] else prepare(self, text, options),
    )
    done = summarize(rows)
    assert [number for number, line in enumerate(done.out.splitlines()) if "summary_error" in line] == [2, 5]
    assert "2 of 20 could not be summarized" in done.err
    with pytest.raises(IndexError):
        summarize(rows, "--debug")


@pytest.mark.slow
def test_several_processes_keep_the_order(summarize, rows, tmp_path):
    summarize(rows, "-o", tmp_path / "one.jsonl", *ONE_BY_ONE)
    lines = (tmp_path / "one.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "three.jsonl").write_text(lines[0])
    done = summarize(rows, "-o", tmp_path / "three.jsonl", "--num_proc", 2, "--resume")
    one, three = (
        [(row["id"], row["summary_text"]) for row in map(json.loads, (tmp_path / name).read_text().splitlines())]
        for name in ("one.jsonl", "three.jsonl")
    )
    assert (done.status, three) == (1, one)
    failed = summarize(rows, "--num_proc", 2, "--model", tmp_path)
    assert (failed.status, "Traceback" in failed.err) == (2, False)


def test_each_process_takes_a_gpu_in_turn(monkeypatch):
    monkeypatch.setattr("torch.cuda.device_count", lambda: 2)
    assert [device_for(rank, None) for rank in range(3)] == ["cuda:0", "cuda:1", "cuda:0"]
    assert [device_for(1, asked) for asked in ("cuda", "cpu", "cuda:0")] == ["cuda:1", "cpu", "cuda:0"]


def test_together_refuses_too_much_before_reading_on(summarize, tmp_path, monkeypatch):
    monkeypatch.setattr("ordersum_hf.batch.together.MAX_CHARACTERS", 500)
    (tmp_path / "a.csv").write_text("id,text\n" + "1,W1 w2.\n" * 200 + '2,"W2\nw3\n')
    assert "row 84, the input is over the limit" in summarize(tmp_path / "a.csv", "--together").err


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"text": "", "summary": "W1."}] * 2, "a.jsonl: Every text in the column 'text' is empty"),
        ([{"text": "W1.", "summary": "W1."}, {"text": 5, "summary": "W1."}], "a.jsonl, row 2: 'text' is 5"),
        ([{"sentences": ["W1."], "summary_indices": [n]} for n in (0, 7)], "a.jsonl: Row 2: "),
    ],
)
def test_errors_in_evaluate_name_the_file_and_row(ordersum, tiny_folder, tmp_path, rows, message):
    done = ordersum("evaluate", "--model", tiny_folder, "--dataset_name", write_jsonl(tmp_path / "a.jsonl", rows))
    assert (done.status, message in done.err) == (2, True), done.err


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments",
    [
        "summarize typo.txt",
        "summarize a.xlsx",
        "summarize a.csv --text_column typo",
        "summarize a.csv -o out.pdf",
        "summarize a.csv --ratio 2",
        "summarize a.csv --num_sentences 2 --max_words 9",
        "summarize a.csv --language english",
        "summarize a.csv --encoding ansi",
        "evaluate --dataset_name typo.csv",
        "train --train_file typo.csv --output_dir new",
        "train-orderer a.csv -o a.csv",
    ],
)
def test_mistakes_are_reported_before_torch_is_loaded(tmp_path, arguments):
    for name in ("a.csv", "a.xlsx"):
        (tmp_path / name).write_text("text\nW1.\n")
    done = run_python("-X", "importtime", "-m", "trainer_plugins.cli", *arguments.split(), cwd=tmp_path, check=False)
    assert (done.returncode, done.stderr.splitlines()[-1].startswith("ordersum: error: ")) == (2, True)
    assert " torch" not in done.stderr


@pytest.mark.slow
def test_offline_with_no_encoder_and_no_cache_to_write(tiny_folder, rows, tmp_path):
    (tmp_path / "file").touch()
    environment = {
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(tmp_path / "file" / "home"),
        "HF_HUB_CACHE": str(tmp_path / "none"),
    }
    command = ["-m", "trainer_plugins.cli", "summarize"]
    assert len(run_python(*command, rows, check=False, **environment).stdout.splitlines()) == len(ROWS)
    (line,) = run_python(*command, "--model", "small", check=False, **environment).stderr.splitlines()
    assert "hf download google-t5/t5-small" in line
    done = run_python(*command, rows, "--model", tiny_folder, "--num_proc", 2, check=False, **environment)
    assert len(done.stdout.splitlines()) == len(ROWS), done.stderr


@pytest.mark.slow
def test_the_readme_s_call_prints_nothing_else(default):
    code = """
import logging, transformers
from transformers.utils import logging as theirs
state = lambda: (theirs.get_verbosity(), logging.root.level, theirs.is_progress_bar_enabled())
before = state()
import ordersum_hf
transformers.pipeline("ordersum")("It is shut.")
assert state() == before
"""
    assert run_python("-c", code, HF_HUB_OFFLINE="1").stderr == ""
