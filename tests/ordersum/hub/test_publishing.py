import json

import pytest
from huggingface_hub import ModelCard

from tests.helpers import ROOT, run_python, uneven_rows
from tests.mock_hub import mock_hub

pytestmark = pytest.mark.slow

TEXTS = [row["text"] for row in uneven_rows(3)]
INPUTS = json.dumps([TEXTS[1], {"documents": TEXTS}])
WHOLE = ["mock/trainer", "mock/model", "mock/saved", "mock/pipeline", "mock/during"]

PUSH = """
import json, sys
from peft import LoraConfig
from transformers import pipeline
from tests.helpers import *
from trainer_plugins import OrderSumTrainer

encoder, folder, inputs = sys.argv[1:]
rows, results = uneven_rows(8), {}
for name, peft_config in [("adapter", LoraConfig(r=2)), ("trainer", None)]:
    hub = {"push_to_hub": True, "hub_model_id": f"mock/{name}", "hub_strategy": "checkpoint", "hub_always_push": True}
    args = training_arguments(f"{folder}/{name}", save_strategy="epoch", eval_strategy="epoch", **hub)
    trainer = OrderSumTrainer(new_model(encoder, **SMALL_BUDGET), args, None, rows, rows, peft_config=peft_config)
    trainer.train()
    trainer.push_to_hub(license="apache-2.0")
    summarize = summarizer_of(trainer.model)
    results[name] = summarize(json.loads(inputs))
args = training_arguments(f"{folder}/during", save_strategy="epoch", push_to_hub=True, hub_model_id="mock/during")
args.hub_always_push, args.eval_strategy = True, trainer.args.eval_strategy
OrderSumTrainer(new_model(encoder, **SMALL_BUDGET), args, None, rows, rows).train()
trainer.model.push_to_hub("mock/model")
trainer.model.save_pretrained(f"{folder}/saved", push_to_hub=True, repo_id="mock/saved")
for repository in ("mock/model", "mock/saved"):
    summarize.tokenizer.push_to_hub(repository)
summarize.push_to_hub("mock/pipeline")
print(json.dumps(results))
"""
WITH_THE_PACKAGE = """
import json, sys
import ordersum_hf
from transformers import pipeline
print(json.dumps([pipeline("ordersum", model=name, device="cpu")(json.loads(sys.argv[1])) for name in sys.argv[2:]]))
"""
WITHOUT_THE_PACKAGE = """
import json, sys
for absent in ("ordersum_hf", "trainer_plugins", "nltk", "peft", "datasets", "evaluate"):
    sys.modules[absent] = None
from transformers import AutoModel, pipeline
assert "sentence" in AutoModel.from_pretrained(sys.argv[2], trust_remote_code=True).trained_parts()
pipelines = [pipeline(model=name, trust_remote_code=True, device="cpu") for name in sys.argv[2:]]
print(json.dumps([summarize(json.loads(sys.argv[1])) for summarize in pipelines]))
"""


@pytest.fixture(scope="module")
def pushed(encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    with mock_hub() as hub:

        def run(script, *arguments, cwd=ROOT):
            environment = {"HF_ENDPOINT": hub.url, "HF_HOME": str(folder / "home"), "HF_TOKEN": "mock"}
            done = run_python("-c", script, *arguments, cwd=cwd, HF_HUB_DISABLE_XET="1", **environment)
            return json.loads(done.stdout.splitlines()[-1])

        yield hub, run, run(PUSH, encoder, folder, INPUTS)


def assert_same(results, expected):
    assert [result["summary_text"] for result in results] == [result["summary_text"] for result in expected]
    assert results[0]["score"] == pytest.approx(expected[0]["score"], abs=1e-5)


def test_the_trainer_pushes_weights_card_picture_and_checkpoint(pushed):
    files = pushed[0].repositories["mock/trainer"]
    assert {"model.safetensors", "tokenizer.json", "validation_rouge.png", "last-checkpoint/trainer_state.json"} <= set(
        files
    )
    card = ModelCard(files["README.md"].decode())
    assert (card.data.license, len(card.data.eval_results)) == ("apache-2.0", 3)
    assert "model='mock/trainer'" in card.text


def test_a_published_checkpoint_loads_with_the_package_and_no_trust_flag(pushed):
    _, run, expected = pushed
    adapter, *others = run(WITH_THE_PACKAGE, INPUTS, "mock/adapter", *WHOLE)
    assert_same(adapter, expected["adapter"])
    for results in others:
        assert_same(results, expected["trainer"])


def test_a_published_checkpoint_loads_as_remote_code_without_the_package(pushed, tmp_path):
    _, run, expected = pushed
    loaded = run(WITHOUT_THE_PACKAGE, INPUTS, *WHOLE, cwd=tmp_path)
    assert len(loaded) == len(WHOLE)
    for results in loaded:
        assert_same(results, expected["trainer"])
