"""These need a CUDA device and nothing from the network. `benchmarks/gpu.sh` runs them."""

import math

import pytest
import torch
from transformers import pipeline

from tests.helpers import (
    CHECKPOINTING,
    SMALL_BUDGET,
    as_if_trained,
    batch_of,
    chosen,
    make_tokenizer,
    new_model,
    summarizer_of,
    training_arguments,
    uneven_rows,
)
from trainer_plugins import OrderSumTrainer

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
DEVICE = "cuda"
ROWS = uneven_rows(16)


def test_the_device_gives_the_cpu_s_summaries(encoder):
    model, texts = as_if_trained(new_model(encoder, window_size=32, **SMALL_BUDGET)), [row["text"] for row in ROWS]
    expected = chosen(summarizer_of(model)(texts))
    assert chosen(pipeline("ordersum", model=model, tokenizer=make_tokenizer(), device=DEVICE)(texts)) == expected


def test_the_device_gives_the_cpu_s_losses(encoder):
    model = new_model(encoder, preset="wikihow", **SMALL_BUDGET)
    batch = {name: value for name, value in batch_of(ROWS, model).items() if torch.is_tensor(value)}
    expected = model(**batch).loss.item()
    assert model.to(DEVICE)(**{name: value.to(DEVICE) for name, value in batch.items()}).loss.item() == pytest.approx(
        expected, rel=1e-3
    )


@pytest.mark.parametrize("frozen", [False, True], ids=["all weights", "frozen encoder"])
@pytest.mark.parametrize("precision", ["fp16", "bf16"])
def test_mixed_precision_training(encoder, tmp_path, precision, frozen):
    changes = {"use_cpu": False, "max_steps": 24, "logging_steps": 1, "logging_nan_inf_filter": False, precision: True}
    args = training_arguments(tmp_path, gradient_accumulation_steps=2, **changes, **{CHECKPOINTING: True})
    trainer = OrderSumTrainer(new_model(encoder, freeze_encoder=frozen, **SMALL_BUDGET), args, None, ROWS, ROWS)
    trainer.train()
    assert trainer.model.device.type == DEVICE
    assert all(math.isfinite(entry["loss"]) for entry in trainer.state.log_history if "loss" in entry)
    assert trainer.evaluate()["eval_scored_documents"] == len(ROWS)
