"""Training, evaluation and every kind of call on the simulated device. `test_devices.py` runs this in a new process."""

import copy

import numpy as np
import pytest
import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModel, Trainer, TrainingArguments, pipeline

from ordersum_hf import checkpoint
from ordersum_hf.integrations.compressing import Compressing
from tests import second_device
from tests.helpers import (
    SMALL_BUDGET,
    as_if_trained,
    chosen,
    make_tokenizer,
    new_model,
    synthetic_rows,
    training_arguments,
    uneven_rows,
)
from trainer_plugins import DataCollatorForOrderSum, OrderSumTrainer, prepare_dataset

DEVICE = f"{second_device.NAME}:0"
ROWS = uneven_rows(4)
ASKED = [row | {"query": row["summary"][:12]} for row in ROWS]
TEXTS = [row["text"] for row in ROWS]
MODELS = {
    "the paper's": {},
    "colo": {"reranker": "colo"},
    "every head": SMALL_BUDGET | {"structure_features": True, "window_size": 32},
    "a frozen encoder": SMALL_BUDGET | {"freeze_encoder": True},
    "a query": {"preset": None, "reads_query": True, "window_size": 64},
}
CALLS = [
    ([*TEXTS, "", {"sentences": ["W1.", "W2."]}], {}),
    (synthetic_rows(1, sentences=300)[0]["text"], {"ratio": 0.02}),
    (TEXTS, {"num_sentences": 4, "order": "score"}),
    (TEXTS, {"max_tokens": 12, "return_source": True}),
    (TEXTS, {"query": "cuea w1"}),
    ({"documents": TEXTS}, {"max_words": 20}),
    ({"documents": TEXTS, "query": "cueb"}, {}),
]


@pytest.fixture(scope="module", autouse=True)
def registered():
    second_device.register()


@pytest.fixture
def arguments(monkeypatch, tmp_path):
    def on(device, **changes):
        monkeypatch.setenv("ACCELERATE_TORCH_DEVICE", device)
        return training_arguments(tmp_path, use_cpu=device == "cpu", max_steps=2, **changes)

    return on


def test_the_simulation_refuses_what_a_device_would():
    there = torch.ones(2, device=DEVICE)
    assert (there * torch.tensor(2))[torch.tensor([0])].tolist() == [2]
    for mistake in (
        lambda: there + torch.ones(2),
        lambda: torch.ones(2)[there.long()],
        lambda: torch.ones(2).to(DEVICE, non_blocking=True),
        there.numpy,
        there.double,
    ):
        with pytest.raises((RuntimeError, TypeError)):
            mistake()


@pytest.mark.filterwarnings("ignore:This checkpoint's tokenizer")
@pytest.mark.parametrize("name", [*MODELS, "a table", "cosines for a query"])
def test_every_call_gives_the_cpu_s_summaries(encoder, name):
    if name == "a table":
        model, tokenizer = AutoModel.from_pretrained(checkpoint("tiny")), None
    else:
        options = MODELS.get(name, {"query_cosine_weight": 1.0})
        model, tokenizer = as_if_trained(new_model(encoder, **options)), make_tokenizer()
    here, there = (pipeline("ordersum", copy.deepcopy(model), tokenizer=tokenizer, device=d) for d in ("cpu", DEVICE))
    assert there.model.device.type == second_device.NAME
    for inputs, options in CALLS:
        assert chosen(there(inputs, **options)) == chosen(here(inputs, **options))


@pytest.mark.parametrize("name", [*MODELS, "a table", "an adapter"])
def test_both_phases_and_evaluation_give_the_cpu_s_figures(encoder, arguments, name):
    def run(device):
        if name == "a table":
            model = AutoModel.from_pretrained(checkpoint("tiny"), head_dropout=0.0)
        else:
            model = new_model(encoder, head_dropout=0.0, **MODELS.get(name, {}))
        args = arguments(device, first_phase_steps=1, logging_steps=1)
        rows = ASKED if name == "a query" else ROWS
        trainer = OrderSumTrainer(
            model, args, None, rows, rows, peft_config=LoraConfig() if name == "an adapter" else None
        )
        trainer.train()
        assert str(trainer.model.device) == device
        losses = [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]
        return [*losses, trainer.evaluate()["eval_loss"], trainer.predict(rows).metrics["test_rouge1"]]

    assert run(DEVICE) == pytest.approx(run("cpu"), rel=1e-3)


def test_the_stock_trainer(encoder, arguments):
    model, tokenizer = new_model(encoder), make_tokenizer()
    rows, collator = prepare_dataset(ROWS, tokenizer, model.config), DataCollatorForOrderSum(tokenizer, model.config)
    trainer = Trainer(model, arguments(DEVICE, kind=TrainingArguments), collator, rows, rows)
    trainer.train()
    assert (model.device.type, np.isfinite(trainer.evaluate()["eval_loss"])) == (second_device.NAME, True)


def test_a_retrieval_adapter_takes_the_device_that_it_is_given():
    assert Compressing(model="tiny", device=DEVICE)._summarizer("Why?").scorer.model.device.type == second_device.NAME


def test_an_adapter_is_read_on_the_cpu_although_there_is_a_device(encoder, tmp_path):
    adapter = LoraConfig(target_modules="all-linear", modules_to_save=["head"])
    get_peft_model(as_if_trained(new_model(encoder)), adapter).save_pretrained(tmp_path)
    assert Compressing(model=tmp_path)._summarizer("Why?").scorer.model.device.type == "cpu"
