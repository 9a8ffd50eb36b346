"""What a GPU user would meet, as far as a CPU can show it."""

import os
from types import SimpleNamespace

import pytest
import torch
from transformers import AutoModel
from transformers.integrations import deepspeed

from benchmarks.sync_counter import Syncs, count_syncs
from ordersum_hf.encoder import windows
from tests.helpers import (
    SMALL_BUDGET,
    as_if_trained,
    batch_of,
    largest_difference,
    new_model,
    run_python,
    save_encoder,
    summarizer_of,
    synthetic_rows,
    training_arguments,
    uneven_rows,
)
from trainer_plugins import OrderSumTrainer

ROWS = uneven_rows(4)


def replica_of(module):
    """What `DataParallel` runs on its first device: the weights are plain tensors, and the buffers the model's own."""
    replica = module._replicate_for_data_parallel()
    replica._modules = {name: child and replica_of(child) for name, child in module._modules.items()}
    for name, weight in module._parameters.items():
        setattr(replica, name, None if weight is None else weight * 1)
    return replica


@pytest.mark.parametrize(
    ("options", "parts"),
    [
        ({}, {"sentence", "ranking"}),
        ({"freeze_encoder": True}, {"sentence"}),
        (SMALL_BUDGET, {"sentence", "ranking", "precedence", "word"}),
    ],
)
def test_data_parallel_s_replicas_record_what_trains(encoder, options, parts):
    model = new_model(encoder, **options).train()
    replica = replica_of(model)
    assert not list(replica.parameters())
    replica(**batch_of(ROWS, model)).loss.backward()
    assert model.trained_parts() == parts


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize("by", ["dtype", "cast"])
def test_half_precision_scores_an_uneven_batch_as_full_precision_does(tiny, tiny_folder, dtype, by):
    model = AutoModel.from_pretrained(tiny_folder, **({"dtype": dtype} if by == "dtype" else {}))
    model = model.to(getattr(torch, dtype))
    rows = [*ROWS, *synthetic_rows(1, sentences=300), {"text": "", "summary": "W1."}]
    batch = batch_of(rows, model)
    half, full = (one(**batch) for one in (model, tiny.model))
    assert all(value.isfinite().all() for value in half.by_name().values())
    assert (half.logits.sigmoid() - full.logits.sigmoid()).abs().max() < (0.005 if dtype == "float16" else 0.03)


def test_scores_that_are_not_numbers_are_an_error(encoder):
    model = as_if_trained(new_model(encoder))
    model.head.classifier.bias.data.fill_(torch.nan)
    with pytest.raises(ValueError, match="scores are not numbers"):
        summarizer_of(model)(ROWS[0]["text"])


@pytest.mark.parametrize("preset", ["cnn_dailymail", "xsum", "wikihow", "pubmed"])
def test_the_paper_s_model_waits_for_the_device_at_most_five_times(encoder, tmp_path, preset):
    rows = [synthetic_rows(1, sentences=count)[0] for count in (3, 5, 9, 17, 33, 50)]
    trainer = OrderSumTrainer(new_model(encoder, preset), training_arguments(tmp_path), train_dataset=rows)
    assert 1 <= count_syncs(trainer, trainer.train_dataset).total() <= 5


def test_the_count_of_syncs_sees_each_kind():
    values = torch.arange(4)
    with Syncs() as syncs:
        _ = int(values.max()), values[values > 1], values[[0, 1]], values.tolist(), values.nonzero(), values[values]
    assert syncs.counts.total() == 5


def test_grouping_for_a_gpu_changes_no_vector(tiny, monkeypatch):
    batch, groups = batch_of(uneven_rows(6), tiny.model), windows._groups
    expected = tiny.model(**batch).vectors
    monkeypatch.setattr(windows, "_groups", lambda lengths, size, _: groups(lengths, size, False))
    assert tiny.model(**batch).vectors.allclose(expected, atol=1e-5)


def test_zero_3_is_refused(encoder, monkeypatch):
    model = new_model(encoder)
    monkeypatch.setattr(deepspeed, "_hf_deepspeed_config_weak_ref", lambda: SimpleNamespace(is_zero3=lambda: True))
    with pytest.raises(ValueError, match="ZeRO-3 would hang"):
        model(**batch_of(ROWS, model))


@pytest.mark.slow
def test_no_tensor_is_left_behind_on_a_simulated_second_device():
    done = run_python("-m", "pytest", "-q", "tests/on_second_device.py", check=False, USE_HUB_KERNELS="0")
    assert done.returncode == 0, done.stdout[-6000:]


@pytest.mark.slow
def test_a_compiled_model_trains_as_any_other_in_both_phases(encoder, tmp_path, monkeypatch):
    def weights(**changes):
        args = training_arguments(tmp_path, max_steps=2, first_phase_steps=1, optim="sgd", **changes)
        trainer = OrderSumTrainer(new_model(encoder, head_dropout=0.0, **SMALL_BUDGET), args, train_dataset=ROWS)
        trainer.train()
        assert trainer._core.trained_parts() == {"sentence", "ranking", "precedence", "word"}
        return trainer._core.state_dict()

    monkeypatch.setattr(os, "environ", os.environ.copy())  # The arguments set variables for Accelerate.
    # This back end traces as any does, and needs no compiler.
    assert largest_difference(weights(), weights(torch_compile=True, torch_compile_backend="eager")) < 1e-5


def test_on_mps_no_fused_attention_is_asked_for_dropout(tmp_path, monkeypatch):
    def fused(*arguments, dropout_p=0.0, real=torch.nn.functional.scaled_dot_product_attention, **options):
        if dropout_p:
            raise NotImplementedError("MPS does not support dropout")
        return real(*arguments, **options)

    model = new_model(save_encoder(tmp_path, attention_probs_dropout_prob=0.1))
    batch = batch_of(ROWS, model)
    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", fused)
    with pytest.raises(NotImplementedError):
        model.train()(**batch)
    monkeypatch.setattr(type(model), "device", torch.device("mps"))
    assert model.train()(**batch).loss.isfinite()
