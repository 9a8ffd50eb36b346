"""Runs every Python and shell example of the README, the docs and the cards, page by page and in order.

An example that cannot run on one CPU machine in seconds has `<!-- not run: the reason -->` on the line above it.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import evaluate
import pandas as pd
import pytest
import transformers
from matplotlib.figure import Figure

import ordersum_hf
import trainer_plugins
from tests.helpers import ROOT, write_jsonl
from trainer_plugins.cli import main

pytestmark = pytest.mark.slow

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("model_cards/*.md"))]
EXAMPLE = re.compile(r"^(<!-- not run: .+ -->\n)?```(python|sh)\n((?s:.*?))^```", re.MULTILINE)
TEXT = (ROOT / "examples" / "wildfire.txt").read_text()
SENTENCES = re.split(r"(?<=\.)\s+", TEXT.strip())
PAIRS = [{"document": " ".join(SENTENCES[at:]), "summary": SENTENCES[at + 1]} for at in range(4)]
CLUSTERS = [{"documents": [TEXT, " ".join(SENTENCES[2:])], "summaries": [" ".join(SENTENCES[:4])]}]


def examples(page):
    return [(kind, code) for reason, kind, code in EXAMPLE.findall(page.read_text()) if not reason]


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A copy of the repository's examples, and the files of a user's own that the docs name."""
    folder = tmp_path / "desk"
    for name in ("examples", "model_cards"):
        shutil.copytree(ROOT / name, folder / name)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    Path("reports").mkdir()
    for name in ("reports/a.txt", "reports/b.md", "monday.txt", "friday.txt", "article.txt", "notes.md"):
        Path(name).write_text(TEXT)
    Path("chat.log").write_text("\n".join(SENTENCES))
    figure = Figure(figsize=(20, 4))
    figure.text(0, 0.5, "\n".join(SENTENCES))
    for name in ("report.pdf", "friday.pdf"):
        figure.savefig(name)
    for name in ("pairs.csv", "held_out.csv", "tickets.csv", "articles.csv"):
        pd.DataFrame(PAIRS).to_csv(name, index=False)
    write_jsonl(Path("clusters.jsonl"), CLUSTERS)
    write_jsonl(Path("questions.jsonl"), [{"question": "Who is fighting it?", "context": TEXT, "answer": "aircraft"}])
    Path("recipe.yaml").write_text("train_file: pairs.csv\noutput_dir: from-recipe\nmax_steps: 2\n")
    Path("my-data").mkdir()
    for split in ("train", "validation", "test"):
        write_jsonl(Path(f"my-data/{split}.jsonl"), PAIRS)


def run_command(line):
    """The command runs in this process where it needs nothing of a shell, which saves importing torch each time."""
    words = shlex.split(line, comments=True)
    if words and words[0] == "ordersum" and not re.search(r"[|<>*$]", line):
        return main(words[1:])
    return subprocess.run(["bash", "-o", "pipefail", "-c", line], stdin=subprocess.DEVNULL, timeout=600).returncode


@pytest.mark.filterwarnings("ignore:.*pin_memory")
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, desk, default):
    # What a fragment takes for granted: the imports and objects of an earlier page, and the reader's own data.
    names = {"ordersum_hf": ordersum_hf, "trainer_plugins": trainer_plugins, "evaluate": evaluate}
    names |= {name: getattr(ordersum_hf, name) for name in ordersum_hf.__all__}
    names |= {"pipeline": transformers.pipeline, "summarize": default}
    names |= dict.fromkeys(("text", "first", "second", "third"), TEXT)
    names |= {"sentences": SENTENCES[:3], "documents": [TEXT], "clusters": CLUSTERS}
    names |= {"summaries": SENTENCES[:2], "references": SENTENCES[1:3]}
    for kind, code in examples(page):
        if kind == "python":
            exec(compile(code, page.name, "exec"), names)
        else:
            for line in code.replace("\\\n", " ").splitlines():
                assert run_command(line) == 0, line


def test_the_readme_shows_its_first_example_s_real_output(default):
    quoted = re.findall(r"^> (.*)", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert " ".join(quoted) == default(ROOT / "examples" / "emcee_paper.md")[0]["summary_text"]
