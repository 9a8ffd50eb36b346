"""`token`, `revision` and `cache_dir` reach every download, and a checkpoint outlives a change to its encoder."""

import json
from pathlib import Path

import pytest

from tests.helpers import run_python, save_encoder
from tests.mock_hub import mock_hub

pytestmark = pytest.mark.slow

START = """
import json, sys
from transformers import AutoModel, pipeline
from tests.helpers import *
folder, cache = sys.argv[1:]
access = {"token": "secret", "cache_dir": cache}
def scores(summarize):
    return [s["score"] for s in summarize(uneven_rows(2)[1]["text"], return_source=True)[0]["source"]]
"""
SAVE = """
from peft import LoraConfig
from trainer_plugins import OrderSumTrainer
def adapt(model, name):
    args = training_arguments(f"{folder}/run", learning_rate=1e-2)
    trainer = OrderSumTrainer(model, args, train_dataset=uneven_rows(4), peft_config=LoraConfig(r=2))
    trainer.train()
    trainer.model.save_pretrained(f"{folder}/{name}")
    return scores(pipeline("ordersum", model=trainer.model, device="cpu"))
model = as_if_trained(new_model("mock/encoder", revision="next", **access))
model.save_pretrained(f"{folder}/head_only", head_only=True)
model.save_pretrained(f"{folder}/no_tokenizer")
found = dict.fromkeys(["head_only", "no_tokenizer"], scores(pipeline("ordersum", model=model, device="cpu")))
found["adapter"] = adapt(model, "adapter")
found["on_a_checkpoint"] = adapt(AutoModel.from_pretrained("mock/whole", revision="next", **access), "on_a_checkpoint")
print(json.dumps(found))
"""
LOAD = """
found = {}
for name in ("head_only", "no_tokenizer", "adapter", "on_a_checkpoint"):
    model = OrderSumForExtractiveSummarization.from_pretrained(f"mock/{name}", revision="mine", **access)
    found[name] = [scores(pipeline("ordersum", model=model, device="cpu"))]
    if "adapter_config.json" not in os.listdir(f"{folder}/{name}"):
        options = {"revision": "mine", "token": "secret", "model_kwargs": {"cache_dir": cache}}
        found[name].append(scores(pipeline("ordersum", model=f"mock/{name}", device="cpu", **options)))
print(json.dumps(found))
"""


def files(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def test_access_and_revisions(encoder, tiny_folder, tmp_path):
    other = files(save_encoder(tmp_path / "other", initializer_range=0.05))
    other["tokenizer.json"] = other["tokenizer.json"].replace(b'"w1', b'"z1')
    with mock_hub(token="secret") as hub:

        def run(script, cache):
            home = {"HF_HOME": str(tmp_path / "home"), "HF_HUB_CACHE": str(tmp_path / "home" / "hub"), "HF_TOKEN": ""}
            done = run_python("-c", START + script, tmp_path, tmp_path / cache, HF_ENDPOINT=hub.url, **home)
            return json.loads(done.stdout.splitlines()[-1]), done.stderr

        def assert_loads(cache):
            found, messages = run(LOAD, cache)
            for name, scores in expected.items():
                assert found[name] == [pytest.approx(scores, abs=1e-5)] * len(found[name]), name
            return messages

        hub.repositories |= {"mock/encoder": other, "mock/encoder@next": files(encoder)}
        hub.repositories["mock/whole@next"] = files(tiny_folder)
        expected = run(SAVE, "first")[0]
        saved = {f"mock/{name}@mine": files(tmp_path / name) for name in expected}
        assert not any(b"secret" in data for kept in saved.values() for data in kept.values())
        # Upstream, both branches move on.
        hub.repositories |= saved | {"mock/encoder@next": other, "mock/whole@next": other}
        assert "main branch is used" not in assert_loads("second")

        # A mirror that has the same weights, but none of the history.
        hub.repositories.clear()
        readme = {"README.md": b"Squashed."}
        hub.repositories |= saved | {"mock/encoder": files(encoder) | readme, "mock/whole": files(tiny_folder) | readme}
        assert "main branch is used" in assert_loads("third")
    assert not list(tmp_path.glob("home/hub/*/snapshots/*/*"))
