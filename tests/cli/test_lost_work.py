"""No command loses what is there, mixes two runs, or shows an output to more people than could read it."""

import errno
import json
import os
import shutil
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

from ordersum_hf import Summarizer
from ordersum_hf.batch.claims import claim_file, claim_folder
from tests.helpers import ROOT, uneven_rows, write_jsonl
from tests.ordersum.many.test_many_documents import newest_first
from trainer_plugins import OrderSumTrainer
from trainer_plugins.cli import main

pytestmark = pytest.mark.filterwarnings("ignore:This checkpoint's tokenizer")
ROWS = uneven_rows(4)
QUICK = ["--use_cpu", "--report_to", "none", "--per_device_train_batch_size", 2, "--save_steps", 1]


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs").mkdir()
    for name, row in zip("abc", ROWS, strict=False):
        Path(f"docs/{name}.txt").write_text(row["text"])
    write_jsonl(Path("rows.jsonl"), ROWS)


@pytest.fixture
def train(ordersum, tiny_folder):
    return lambda *flags: ordersum("train", "--model", tiny_folder, "--train_file", "rows.jsonl", *QUICK, *flags)


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refused(command, *arguments):
    """The message of a command that stops and changes nothing."""
    before = everything()
    done = command(*arguments)
    assert (done.status, everything() == before) == (2, True), done.err
    return done.err


@pytest.mark.parametrize("suffix", ["md", "txt", "csv", "jsonl.gz", "json", "parquet", "html"])
def test_an_output_is_replaced_only_when_asked(summarize, suffix):
    (output := Path(f"notes.{suffix}")).write_text("Mine")
    assert "--overwrite" in refused(summarize, "docs", "-o", output)
    assert "--overwrite" in refused(summarize, "docs", "--together", "-o", output)
    assert (summarize("docs", "-o", output, "--overwrite").status, output.read_bytes() != b"Mine") == (0, True)


def test_a_pattern_after_o_costs_no_document(summarize):
    assert "docs/a.txt exists" in refused(summarize, "-o", *sorted(Path("docs").iterdir()))


def test_what_holds_nothing_is_written_to(summarize, train):
    Path("empty.csv").touch()
    Path("empty").mkdir()
    assert [summarize("docs", "-o", name).status for name in ("empty.csv", os.devnull)] == [0, 0]
    assert train("--output_dir", "empty", "--max_steps", 1).status == 0
    assert not list(Path().rglob("*lock"))


def test_a_new_folder_hides_no_checkpoint_of_the_same_name(train):
    assert train("--model", "tiny", "--output_dir", "tiny", "--max_steps", 1).status == 0


def test_an_orderer_is_replaced_only_when_asked(ordersum):
    write_jsonl(Path("clusters.jsonl"), [newest_first(seed)[0] for seed in range(20)])
    Path("orderer").write_text("Mine")
    command = ["train-orderer", "clusters.jsonl", "-o", "orderer"]
    assert "--overwrite" in refused(ordersum, *command)
    assert (ordersum(*command, "--overwrite").status, "precedence" in load_file("orderer")) == (0, True)


@pytest.mark.parametrize("flag", ["--overwrite", "--resume"])
@pytest.mark.parametrize(
    "arguments",
    [
        "rows.jsonl -o rows.jsonl",
        "rows.jsonl -o soft.jsonl",
        "rows.jsonl -o hard.jsonl",
        "soft.jsonl -o docs/../rows.jsonl",
        "docs -o docs/a.txt",
        "docs -o docs/a.txt --format jsonl",
        "docs -o docs/about.md",
        "docs -o docs/table.csv",
        "docs -o outside.txt",
        "docs -o docs/chat.log --input_format text",
        "docs -o model/config.json --model model --format jsonl",
    ],
)
def test_an_input_is_never_replaced(summarize, tiny_folder, arguments, flag):
    os.symlink("rows.jsonl", "soft.jsonl")
    os.link("rows.jsonl", "hard.jsonl")
    Path("docs/about.md").write_text('It writes "summary_text": and summary_sentences, in <section class="ordersum">.')
    Path("docs/table.csv").write_text('text\n"summary_text,summary_score,summary_sentences"\n')
    for name in ("outside.txt", "docs/chat.log"):
        Path(name).write_text("W1 w2.")
    os.symlink("../outside.txt", "docs/linked.txt")
    shutil.copytree(tiny_folder, "model")
    message = refused(summarize, *arguments.split(), flag)
    assert "overwrite" in message or "--resume needs" in message


@pytest.mark.parametrize("suffix", ["csv", "tsv.gz", "json", "jsonl", "parquet", "html"])
def test_an_earlier_output_inside_the_folder_is_no_input(summarize, suffix):
    for _ in range(2):
        done = summarize("docs", "-o", f"docs/out.{suffix}", "--overwrite")
        assert (done.status, "3/3" in done.err, "hidden" in done.err) == (0, True, False)


def test_no_other_command_replaces_its_input(ordersum, train, tiny_folder, monkeypatch):
    shutil.copytree(tiny_folder, "model")
    shutil.copytree("model", "linked", copy_function=os.link)
    os.symlink("model", "alias")
    Path("docs/data.arrow").write_text("Mine")
    for output in ("model", "alias", "linked", "."):
        assert "the input" in refused(train, "--model", "model", "--output_dir", output, "--overwrite")
    assert "the input" in refused(ordersum, "convert", "docs/a.txt", "docs", "--encoder", "x", "--overwrite")
    assert "the input" in refused(ordersum, "train-orderer", "rows.jsonl", "-o", "rows.jsonl", "--overwrite")
    assert "the input" in refused(ordersum, "train-orderer", "docs", "-o", "docs/data.arrow", "--overwrite")
    before = everything()
    with open("rows.jsonl") as given:
        monkeypatch.setattr(sys, "stdin", given)
        assert (main(["summarize", "-o", "rows.jsonl", "--overwrite"]), everything()) == (2, before)


def test_a_folder_of_other_things_is_refused(ordersum):
    Path("recipe.yaml").write_text("output_dir: docs")
    for where in (["recipe.yaml"], ["--output_dir", "docs"], ["recipe.yaml", "--resume_from_checkpoint", "last"]):
        assert "holds other things" in refused(ordersum, "train", *where, "--train_file", "rows.jsonl")
    assert "holds other things" in refused(ordersum, "convert", "rows.jsonl", "docs", "--encoder", "x")


def test_a_run_is_resumed_or_replaced_only_when_asked(ordersum, train):
    def checkpoints():
        return sorted(path.name for path in Path("run").glob("checkpoint-*"))

    assert train("--output_dir", "run", "--max_steps", 2).status == 0
    assert "earlier run" in refused(train, "--output_dir", "run", "--max_steps", 2)
    assert "earlier run" in refused(ordersum, "convert", "rows.jsonl", "run", "--encoder", "x")
    assert train("--output_dir", "run", "--max_steps", 3, "--resume_from_checkpoint", "last").status == 0
    assert checkpoints() == ["checkpoint-1", "checkpoint-2", "checkpoint-3"]
    assert "no column" in refused(train, "--output_dir", "run", "--overwrite", "--text_column", "typo").lower()
    assert train("--output_dir", "run", "--max_steps", 1, "--overwrite").status == 0
    assert checkpoints() == ["checkpoint-1"], "or the next resume would go on with the replaced run"
    shutil.rmtree("run/checkpoint-1")
    assert "finished model" in refused(train, "--output_dir", "run", "--resume_from_checkpoint", "last")


def test_a_second_run_on_one_output_is_refused(ordersum, summarize, train):
    os.symlink("out.csv", "alias.csv")
    with claim_file("out.csv", may_exist=False), claim_folder("run", [], overwrite=False):
        for flags in (["out.csv"], ["out.csv", "--resume"], ["alias.csv", "--overwrite"]):
            assert "Another run" in refused(summarize, "docs", "-o", *flags)
        assert "Another run" in refused(ordersum, "train-orderer", "rows.jsonl", "-o", "out.csv")
        assert "Another run" in refused(train, "--output_dir", "run", "--overwrite")
    assert summarize("docs", "-o", "out.csv").status == 0


def test_the_claim_lasts_while_a_model_trains(train, monkeypatch):
    def claim(*_, **__):
        with claim_folder("run", [], overwrite=True):
            pass

    monkeypatch.setattr(OrderSumTrainer, "save_model", claim)
    assert "Another run" in train("--output_dir", "run", "--max_steps", 1).err


@pytest.mark.slow
def test_a_killed_run_leaves_no_lock(summarize, tiny_folder):
    write_jsonl(Path("many.jsonl"), [{"n": n, "text": ROWS[0]["text"]} for n in range(1500)])
    arguments = ["many.jsonl", "-o", "out.jsonl", "--resume"]
    command = [sys.executable, "-m", "trainer_plugins.cli", "summarize", "--model", str(tiny_folder), *arguments]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen([*command, "--num_proc", "2"], stderr=subprocess.DEVNULL, env=environment) as first:
        while not os.path.exists("out.jsonl") and first.poll() is None:
            time.sleep(0.01)
        with pytest.raises(ValueError, match="Another run"), claim_file("out.jsonl", may_exist=True):
            pass
        first.kill()
    assert summarize(*arguments).status == 0
    assert [json.loads(line)["n"] for line in Path("out.jsonl").read_text().splitlines()] == list(range(1500))
    assert not list(Path().glob(".*lock"))


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv.gz"])
@pytest.mark.parametrize(
    ("then", "now", "named"),
    [
        ("--num_sentences 1", "--num_sentences 2", "--num_sentences 1 (now --num_sentences 2)"),
        ("", "--max_words 9", "no --max_words (now --max_words 9)"),
        ("--query w1", "--query w2", "--query 'w1' (now --query 'w2')"),
        ("--query w1", "", "--query 'w1' (now no --query)"),
        ("", "--model tiny", "(now --model 'tiny')"),
        ("--language de", "--language fr", "--language 'de'"),
        ("", "--order score", "--order"),
        ("", "--sentence_split lines", "--sentence_split"),
        ("--block_trigrams", "--no-block_trigrams", "--block_trigrams (now --no-block_trigrams)"),
    ],
)
def test_resuming_names_the_setting_that_differs(summarize, name, then, now, named):
    summarize("docs/a.txt", "-o", name, *then.split())
    assert named in refused(summarize, "docs/a.txt", "docs/b.txt", "-o", name, "--resume", *now.split())
    assert summarize("docs/a.txt", "docs/b.txt", "-o", name, "--resume", "--batch_size", 3, *then.split()).status == 0


def test_a_model_is_known_by_its_contents(summarize, tiny_folder):
    summarize("rows.jsonl", "-o", "out.csv")
    shutil.copytree(tiny_folder, "moved")
    Path("moved/README.md").write_text("Another card")
    command = ["rows.jsonl", "-o", "out.csv", "--resume", "--model", "moved"]
    assert summarize(*command).status == 0
    weights = load_file("moved/model.safetensors")
    save_file({name: torch.zeros_like(weight) for name, weight in weights.items()}, "moved/model.safetensors")
    assert "--model 'moved' (whose files have since changed)" in refused(summarize, *command)


def test_a_document_is_known_by_its_contents(summarize):
    summarize("docs", "-o", "out.csv")
    (file := Path("docs/b.txt")).touch()
    Path("docs/d.txt").write_text("W1 w2.")
    assert summarize("docs", "-o", "out.csv", "--resume").status == 0
    file.write_text(file.read_text() + " W9 w8.")
    os.utime(file, (0, 0))
    assert "docs/b.txt has changed" in refused(summarize, "docs", "-o", "out.csv", "--resume")


def test_the_record_of_another_output_is_not_believed(summarize):
    summarize("docs", "-o", "out.csv", "--num_sentences", 1)
    summarize("docs", "-o", "other.csv", "--num_sentences", 2)
    shutil.copyfile("other.csv", "out.csv")
    done = summarize("docs", "-o", "out.csv", "--num_sentences", 2, "--resume")
    assert (done.status, "has no record" in done.err) == (0, True)


def test_a_folder_that_cannot_be_read_is_a_bad_input(summarize, monkeypatch):
    def scandir(path, real=os.scandir):
        if str(path).endswith("private"):  # Permissions do not stop root.
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return real(path)

    Path("docs/private").mkdir()
    monkeypatch.setattr(os, "scandir", scandir)
    done = summarize("docs")
    assert (done.status, json.loads(done.out.splitlines()[-1])["summary_error"]) == (1, "Permission denied")
    assert "docs/private: Permission denied" in refused(summarize, "docs", "--together")


@pytest.mark.parametrize("name", ["out.jsonl", "out.md", "out.parquet"])
def test_a_private_output_stays_private_throughout(summarize, monkeypatch, name):
    def finish(*arguments, real=Summarizer.finish):
        modes.update(stat.S_IMODE(file.stat().st_mode) for file in Path().glob(f"*{name}*") if "lock" not in file.name)
        return real(*arguments)

    modes = set()
    Path(name).write_text("Mine")
    os.chmod(name, 0o600)
    os.symlink("rows.jsonl", f".{name}.ordersum-draft")
    monkeypatch.setattr(Summarizer, "finish", finish)
    assert summarize("docs", "-o", name, "--overwrite").status == 0
    assert modes == {0o600} == {stat.S_IMODE(os.stat(name).st_mode)}
    assert len(Path("rows.jsonl").read_text().splitlines()) == len(ROWS), "a draft follows no link"


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize("flags", [[], ["--together"]])
def test_a_warning_names_each_file_or_row_that_it_is_about(summarize, flags):
    for name in ("docs/run-on.txt", "docs/too.txt"):
        Path(name).write_text("w1 w2 " * 300)
    write_jsonl(Path("docs/rows.jsonl"), [{"text": "W1 w2."}, {"text": "w1 w2 " * 300}])
    warned = [line for line in summarize("docs", *flags).err.splitlines() if "No sentence ends" in line]
    assert sorted(line.split(": ")[2] for line in warned) == [
        "docs/rows.jsonl, row 2",
        "docs/run-on.txt",
        "docs/too.txt",
    ]
    if not flags:
        assert "docs/b.txt: No sentence fits" in summarize("docs", "--max_words", 1).err


@pytest.mark.slow
def test_a_spawned_worker_reads_a_long_cell(summarize, monkeypatch):
    Path("long.csv").write_text("id,text\n1," + "W1 w2 w3 w4 w5 w6 w7 w8 w9. " * 5000 + "\n")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    done = summarize("long.csv", "--num_proc", 2, "--device", "cpu")
    assert (done.status, json.loads(done.out)["summary_text"][:5]) == (0, "W1 w2")
