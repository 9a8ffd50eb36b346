"""A new head takes one module and one line, in a copy of the package."""

import json
import shutil

import pytest

from tests.helpers import ROOT, run_python, uneven_rows, write_jsonl

MODULE = """
from torch import nn

from .optional import Head


class LengthHead(Head, name="length"):
    def __init__(self, config, width):
        super().__init__()
        self.linear = nn.Linear(width, 1)

    def forward(self, sentences, state, results):
        return self.linear(sentences)[..., 0]

    def loss(self, result, targets):
        return ((result - targets.rouge_lengths).square() * targets.mask).mean()
"""
USE = """
import json, sys
from transformers import AutoModel, pipeline
from ordersum_hf import OrderSumForExtractiveSummarization
from trainer_plugins.cli import main

encoder, older, text = sys.argv[1:]
flags = ["--encoder", encoder, "--train_file", "pairs.jsonl", "--validation_file", "pairs.jsonl", "--max_steps", "4"]
assert main(["train", *flags, "--length_head", "--use_cpu", "--output_dir", "whole"]) == 0
assert main(["train", *flags, "--length_head", "--use_cpu", "--output_dir", "adapter", "--lora"]) == 0
assert "eval_length_loss" in json.load(open("whole/eval_results.json"))
for folder in ("whole", "adapter"):
    assert AutoModel.from_pretrained(folder).trained_parts() == {"sentence", "ranking", "length"}
print(json.dumps(pipeline("ordersum", model=older, device="cpu")(text)))
"""


@pytest.mark.slow
def test_it_trains_logs_and_loads_and_older_checkpoints_still_do(encoder, tiny, tiny_folder, tmp_path):
    for package in ("ordersum_hf", "trainer_plugins"):
        shutil.copytree(ROOT / package, tmp_path / package)
    heads = tmp_path / "ordersum_hf" / "heads"
    (heads / "length.py").write_text(MODULE)
    with (heads / "stack.py").open("a") as file:
        file.write("from .length import LengthHead\n")
    write_jsonl(tmp_path / "pairs.jsonl", rows := uneven_rows(4))

    done = run_python("-c", USE, encoder, tiny_folder, rows[1]["text"], cwd=tmp_path)
    assert json.loads(done.stdout.splitlines()[-1]) == tiny(rows[1]["text"])
    assert "class LengthHead" in (tmp_path / "whole" / "ordersum_hf__heads.py").read_text()
