"""Whatever was in the folder before, and whatever the model holds, the last thing saved is what loads."""

import json
import shutil
import warnings

import pytest
from peft import LoraConfig
from transformers import AutoConfig, AutoModel, dynamic_module_utils, pipeline

from tests.helpers import (
    SMALL_BUDGET,
    as_if_trained,
    new_model,
    run_python,
    save_encoder,
    summarizer_of,
    training_arguments,
    uneven_rows,
)
from trainer_plugins import OrderSumTrainer

ROWS = uneven_rows(4)
INPUTS = [ROWS[1]["text"], {"documents": [row["text"] for row in ROWS]}]
KINDS = ("whole", "head_only", "adapter")


def scores(summarize):
    return pytest.approx([s["score"] for s in summarize(INPUTS[0], return_source=True)[0]["source"]], abs=1e-5)


def train_and_save(kind, encoder, folder, rate=1e-2, **options):
    model = new_model(encoder, freeze_encoder=kind == "head_only", **SMALL_BUDGET, **options)
    adapter = LoraConfig(r=2) if kind == "adapter" else None
    args = training_arguments(folder, learning_rate=rate, max_steps=2)
    trainer = OrderSumTrainer(model, args, train_dataset=ROWS, peft_config=adapter)
    trainer.train()
    model.save_pretrained(folder, head_only=True) if kind == "head_only" else trainer.save_model()
    return scores(summarizer_of(trainer.model))


def loaded(folder, **options):
    return scores(pipeline("ordersum", model=str(folder), device="cpu", **options)).expected


@pytest.mark.parametrize("second", KINDS)
@pytest.mark.parametrize("first", KINDS)
@pytest.mark.slow
def test_one_kind_saved_over_another(encoder, tmp_path, first, second):
    before = train_and_save(first, encoder, tmp_path)
    with warnings.catch_warnings(record=True) as told:
        warnings.simplefilter("always")
        after = train_and_save(second, encoder, tmp_path, rate=3e-2)
        assert before != loaded(tmp_path) == after
    messages = [str(warning.message) for warning in told if "adapter" in str(warning.message).split("/")[0]]
    messages += [str(warning.message) for warning in told if "moved to" in str(warning.message)]
    assert len(messages) == ((first == "adapter") != (second == "adapter"))
    if messages:
        assert loaded(tmp_path / "_replaced-1") == before


def test_a_folder_that_holds_both_says_which_loads(encoder, tiny, tmp_path):
    expected = train_and_save("adapter", encoder, tmp_path / "adapter")
    tiny.save_pretrained(tmp_path / "whole")
    shutil.copy(tmp_path / "whole" / "model.safetensors", tmp_path / "adapter")
    with pytest.warns(UserWarning, match="the adapter is what loads"):
        assert loaded(tmp_path / "adapter") == expected


def test_a_project_s_own_files_are_left_alone(tiny, tmp_path):
    names = ["features.py", "options.py", "losses.py", "words.py", "__init__.py", "orderer_lexical.safetensors"]
    for name in names:
        (tmp_path / name).write_text("mine")
    tiny.save_pretrained(tmp_path)
    assert {(tmp_path / name).read_text() for name in names} == {"mine"}
    assert all("ordersum" in file.name for file in tmp_path.glob("*.py") if file.name not in [*names, "handler.py"])


@pytest.mark.parametrize("head_only", [False, True])
def test_extra_config_keys_come_back(encoder, tmp_path, head_only):
    extra = {"my_run": {"id": 7}, "finetuning_task": "tickets", "task_specific_params": {"other": {"a": 1}}}
    model = as_if_trained(new_model(encoder))
    model.config.update(extra)
    model.save_pretrained(tmp_path, head_only=head_only)
    for config in (AutoConfig.from_pretrained(tmp_path), type(model).from_pretrained(tmp_path).config):
        assert {key: getattr(config, key) for key in extra} == extra
    assert loaded(tmp_path) == scores(summarizer_of(model))


OWN_CODE = {
    "settings.py": "from transformers import BertConfig\nclass OddConfig(BertConfig):\n    model_type = 'odd'\n",
    "features.py": "def twist(states):\n    return states.flip(-1)\n",
    "network.py": """
from transformers import BertModel
from .features import twist
from .settings import OddConfig
class OddModel(BertModel):
    config_class = OddConfig
    def forward(self, **inputs):
        return (twist(super().forward(**inputs)[0]),)
""",
}


@pytest.fixture
def odd_encoder(tmp_path, monkeypatch):
    """An encoder that needs `trust_remote_code`."""
    monkeypatch.setattr(dynamic_module_utils, "HF_MODULES_CACHE", str(tmp_path.parent / "modules"))
    save_encoder(folder := tmp_path / "odd")
    for name, code in OWN_CODE.items():
        (folder / name).write_text(code)
    own = {"model_type": "odd", "auto_map": {"AutoConfig": "settings.OddConfig", "AutoModel": "network.OddModel"}}
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | own))
    return folder


@pytest.mark.parametrize("kind", KINDS)
def test_an_encoder_with_its_own_code(odd_encoder, tmp_path, kind):
    expected = train_and_save(kind, str(odd_encoder), tmp_path / "saved", trust_remote_code=True)
    with pytest.raises(ValueError, match="trust_remote_code=True"):
        pipeline("ordersum", model=str(tmp_path / "saved"), trust_remote_code=False)
    summarize = pipeline("ordersum", model=str(tmp_path / "saved"), device="cpu", trust_remote_code=True)
    assert scores(summarize).expected == expected

    summarize.save_pretrained(tmp_path / "again")
    shutil.rmtree(odd_encoder)
    assert loaded(tmp_path / "again", trust_remote_code=True) == expected
    with pytest.raises(ValueError, match="trust_remote_code=True"):
        AutoModel.from_pretrained(tmp_path / "again")


SAVE_AGAIN = """
import json, shutil, sys
sys.modules["ordersum_hf"] = None
from transformers import AutoModel, AutoTokenizer, pipeline

def load(folder):
    return pipeline(model=folder, trust_remote_code=True, device="cpu")

summarize, model = load("first"), AutoModel.from_pretrained("first", trust_remote_code=True)
shutil.rmtree("first")
summarize.save_pretrained("second")
model.save_pretrained("model")
summarize.tokenizer.save_pretrained("model")
load("second").save_pretrained("third")
print(json.dumps([load(folder)(json.loads(sys.argv[1])) for folder in ("third", "model")]))
"""


@pytest.mark.slow
def test_without_the_package_a_checkpoint_can_be_saved_again_and_again(odd_encoder, tmp_path):
    summarize = summarizer_of(as_if_trained(new_model(str(odd_encoder), trust_remote_code=True, **SMALL_BUDGET)))
    summarize.save_pretrained(tmp_path / "first")
    shutil.rmtree(odd_encoder)
    done = run_python("-c", SAVE_AGAIN, json.dumps(INPUTS), cwd=tmp_path, HF_HOME=str(tmp_path / "home"))
    assert json.loads(done.stdout.splitlines()[-1]) == [summarize(INPUTS)] * 2
    again = pipeline("ordersum", model=str(tmp_path / "third"), device="cpu", trust_remote_code=True)
    assert again(INPUTS) == summarize(INPUTS)
