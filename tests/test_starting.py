"""What is loaded when: nothing heavy for a table, and the registration in any order of imports."""

import importlib.metadata
import json
import re
import shlex
from itertools import permutations

import pytest

from ordersum_hf import Summarizer
from tests.helpers import ROOT, run_python, write_jsonl

pytestmark = pytest.mark.slow
WILDFIRE = ROOT / "examples" / "wildfire.txt"
USE = """
import sys
from ordersum_hf import Summarizer, order_sentences, to_html
from trainer_plugins.cli import main
example, rows, output = sys.argv[1:]
text, summarize = open(example).read(), Summarizer(language="de")
for options in ({"num_sentences": 9}, {"max_tokens": 50, "query": "Who?"}, {"return_source": True}):
    (result,) = summarize({"documents": [text, "It rained on the fire."]}, **options)
assert to_html(result) and order_sentences([text[:30]], [text], "iagl") == [0]
assert main(["summarize", example]) == main(["summarize", rows, "-o", output, "--resume", "--num_proc=2"]) == 0
assert not {"torch", "transformers"} & sys.modules.keys()
"""
# Each order gets a fork of one process that has loaded the slowest of the libraries that import none of the four.
ORDERS = """
import json, os, sys, traceback, pandas, scipy.optimize, sklearn.metrics, torch._dynamo
from importlib import import_module

def check(order):
    for name in order:
        import_module(name)
    from transformers import AutoModel, pipeline
    assert pipeline("ordersum")("It is shut.")[0]["summary_text"] == "It is shut."
    assert AutoModel.from_pretrained("ordersum_hf/checkpoints/tiny").config.has_table

failed = []
for order in json.loads(sys.argv[1]):
    if not (child := os.fork()):
        try:
            check(order)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    failed += [order] * bool(os.waitpid(child, 0)[1])
print(failed)
"""


def use(tmp_path, *flags, **environment):
    rows = write_jsonl(tmp_path / "rows.jsonl", [{"text": WILDFIRE.read_text()}] * 2)
    done = run_python(*flags, "-c", USE, WILDFIRE, rows, tmp_path / "out.csv", **environment)
    assert done.stdout.strip() == Summarizer()(WILDFIRE)[0]["summary_text"]


def test_a_table_needs_neither_torch_nor_transformers(tmp_path):
    use(tmp_path)


def test_the_light_install_of_the_docs_summarizes(tmp_path):
    """In a Python that can see only the packages named there, and none that those depend on."""
    (line,) = re.findall(r"pip install --no-deps \.\npip install (.*)", (ROOT / "docs" / "summarizing.md").read_text())
    (site := tmp_path / "site").mkdir()
    for package in map(importlib.metadata.distribution, [*shlex.split(line), "mdurl", "six"]):
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            (site / top).symlink_to(package.locate_file(top))
    paths = {"PYTHONPATH": f"{site}:{ROOT}"}
    assert "No module named 'torch'" in run_python("-S", "-c", "import torch", check=False, **paths).stderr
    use(tmp_path, "-S", **paths)
    other = run_python("-S", "-m", "trainer_plugins.cli", "summarize", WILDFIRE, "--model=small", check=False, **paths)
    assert (other.returncode, "needs torch" in other.stderr) == (2, True)


def failing(orders):
    done = run_python("-c", ORDERS, json.dumps(orders))
    return done.stdout.strip() != "[]" and done.stdout + done.stderr[-3000:]


def test_the_task_is_registered_in_every_order_of_imports():
    assert not failing(list(permutations(["ordersum_hf", "transformers", "peft", "datasets"])))


def test_the_task_is_registered_when_one_of_our_modules_is_the_first_to_need_transformers():
    inner = ("configuration_ordersum", "scoring.model", "heads.targets")
    assert not failing([*([f"ordersum_hf.{name}"] for name in inner), ["trainer_plugins.trainer"]])
