import json
from importlib.metadata import distribution

import pytest
from huggingface_hub import ModelCard
from packaging.requirements import Requirement

from ordersum_hf.serve.payload import read_payload
from tests.helpers import ROOT, run_python, uneven_rows
from tests.mock_hub import card_errors, mock_hub

pytestmark = pytest.mark.slow

TEXTS = [row["text"] for row in uneven_rows(3)]
INPUTS = json.dumps([TEXTS[1], {"documents": TEXTS}])
WHOLE = ["mock/trainer", "mock/model", "mock/saved", "mock/pipeline", "mock/during"]
OWNER_S = {"handler.py": b"# Mine\n", "requirements.txt": b"mine\n"}
NEWS, PAPER = ((ROOT / "examples" / name).read_text() for name in ("wildfire.txt", "emcee_paper.md"))
DATED = [{"text": NEWS, "date": "3 June 2026"}, {"text": PAPER[:3000], "date": "2026-06-01"}]
REQUESTS = [
    {"inputs": NEWS},
    {"inputs": [PAPER[:6000], "Die Brücke ist zu. Sie öffnet am 3. Mai."], "parameters": {"num_sentences": 4}},
    {"inputs": NEWS, "parameters": {"query": "How many people left their homes?"}},
    {"inputs": PAPER[:6000], "parameters": {"by": "section", "generate_parameters": {"max_length": 200}}},
    {"inputs": {"documents": DATED}, "parameters": {"ordering_method": "pairwise"}},
]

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
    trainer.push_to_hub(license="Apache 2.0", language="pt-BR")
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
pipelines = [pipeline("ordersum" if "adapter" in name else None, model=name, device="cpu") for name in sys.argv[2:]]
assert {type(own) for own in pipelines} == {ordersum_hf.OrderSumPipeline}
print(json.dumps([summarize(json.loads(sys.argv[1])) for summarize in pipelines]))
"""
WITHOUT_THE_PACKAGE = """
import json, sys
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
assert not any(map(find_spec, ("ordersum_hf", "trainer_plugins", "nltk", "peft", "datasets", "accelerate")))
from transformers import AutoModel, pipeline
assert "sentence" in AutoModel.from_pretrained(sys.argv[2], trust_remote_code=True).trained_parts()
pipelines = [pipeline(model=name, trust_remote_code=True, device="cpu") for name in sys.argv[2:]]
found = {"loaded": [summarize(json.loads(sys.argv[1])) for summarize in pipelines], "refused": []}

# As an Inference Endpoint starts: the file by its path, with its folder on sys.path.
sys.path.insert(0, folder := str(Path("repository").resolve()))
spec = spec_from_file_location("handler.EndpointHandler", f"{folder}/handler.py")
spec.loader.exec_module(module := module_from_spec(spec))
handler = module.EndpointHandler(folder)
found["answers"] = list(map(handler, json.loads(Path("requests.json").read_text())))
handler.summarize.save_pretrained("again")
found["file"] = handler.summarize(Path("news.txt"))
for call, given in [
    (handler, {"inputs": "It rained.", "parameters": {"budget_tokenizer": "some/model"}}),
    (handler.summarize, Path("news.html")),
    (handler.summarize, Path("wide.txt")),
]:
    try:
        call(given)
    except ValueError as error:
        found["refused"].append(str(error))
print(json.dumps(found))
"""


@pytest.fixture(scope="module")
def pushed(encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    with mock_hub() as hub:

        def run(script, *arguments, cwd=ROOT, site=None):
            environment = {"HF_ENDPOINT": hub.url, "HF_HOME": str(folder / "home"), "HF_TOKEN": "mock"}
            environment |= {"PYTHONPATH": str(site)} if site else {}
            done = run_python(
                "-Sc" if site else "-c", script, *arguments, cwd=cwd, HF_HUB_DISABLE_XET="1", **environment
            )
            return json.loads(done.stdout.splitlines()[-1])

        for name in (*WHOLE[1:], "mock/adapter"):
            hub.repositories[name] = dict(OWNER_S)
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
    assert (card.data.language, card.data.language_bcp47, card_errors(str(card))) == (["pt"], ["pt-BR"], [])
    assert b"class EndpointHandler" in files["handler.py"] and b"torch" in files["requirements.txt"]


def test_no_push_replaces_the_owner_s_own_handler_or_requirements(pushed):
    for name in (*WHOLE[1:], "mock/adapter"):
        assert OWNER_S.items() < pushed[0].repositories[name].items(), name


def test_a_published_checkpoint_loads_with_the_package_and_no_trust_flag(pushed):
    _, run, expected = pushed
    adapter, *others = run(WITH_THE_PACKAGE, INPUTS, "mock/adapter", *WHOLE)
    assert_same(adapter, expected["adapter"])
    for results in others:
        assert_same(results, expected["trainer"])


def nearly(value):
    """A score's last digits depend on the number of threads, which differs between the two processes."""
    if isinstance(value, dict):
        return {key: nearly(own) for key, own in value.items()}
    if isinstance(value, list):
        return list(map(nearly, value))
    return pytest.approx(value, abs=1e-5) if isinstance(value, float) else value


def site_of(requirements, site):
    """A folder of links to the packages that pip would install for a requirements.txt, and no others."""
    site.mkdir()
    waiting, seen = [Requirement(line) for line in requirements.splitlines() if not line.startswith("#")], set()
    for wanted in waiting:
        if (key := (wanted.name, *wanted.extras)) not in seen:
            seen.add(key)
            found = distribution(wanted.name)
            for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
                if not (site / top).is_symlink():
                    (site / top).symlink_to(found.locate_file(top))
            for own in map(Requirement, found.requires or ()):
                if not own.marker or any(own.marker.evaluate({"extra": extra}) for extra in ("", *wanted.extras)):
                    waiting.append(own)
    return site


def test_with_only_its_requirements_a_checkpoint_loads_and_is_an_endpoint(pushed, default, tmp_path):
    _, run, expected = pushed
    default.save_pretrained(tmp_path / "repository")
    (tmp_path / "requests.json").write_text(json.dumps(REQUESTS))
    for name, encoding in {"news.txt": "utf-8-sig", "news.html": "utf-8", "wide.txt": "utf-16"}.items():
        (tmp_path / name).write_text(NEWS, encoding, newline="\r\n")
    site = site_of((tmp_path / "repository" / "requirements.txt").read_text(), tmp_path / "site")

    found = run(WITHOUT_THE_PACKAGE, INPUTS, *WHOLE, cwd=tmp_path, site=site)
    assert len(found["loaded"]) == len(WHOLE)
    for results in found["loaded"]:
        assert_same(results, expected["trainer"])
    assert found["answers"] == nearly([default(inputs, **options) for inputs, options in map(read_payload, REQUESTS)])
    assert found["file"] == nearly(default(tmp_path / "news.txt"))
    first, again = ({own.name: own.read_bytes() for own in (tmp_path / n).glob("*.*")} for n in ("repository", "again"))
    assert first.keys() == again.keys()
    assert {name for name in first if first[name] != again[name]} <= {"config.json", "tokenizer_config.json"}
    assert "cannot set budget_tokenizer" in found["refused"][0]
    assert ["only .txt files in UTF-8" in message for message in found["refused"]] == [False, True, True]
