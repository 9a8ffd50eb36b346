import json
import logging

import pytest
import torch
from peft import LoraConfig, PeftModel, TaskType, get_peft_model
from safetensors.torch import load_file, save_file
from transformers import AutoModel, pipeline

import ordersum_hf
from ordersum_hf import OrderSumForExtractiveSummarization
from tests.helpers import (
    CHECKPOINTING,
    ROOT,
    SMALL_BUDGET,
    batch_of,
    largest_difference,
    new_model,
    run_python,
    save_encoder,
    summarizer_of,
    training_arguments,
    uneven_rows,
)
from trainer_plugins import OrderSumTrainer

ROWS = uneven_rows(8)
TEXT = ROWS[1]["text"]
IN_A_NEW_PROCESS = """
import json, sys
import ordersum_hf
from transformers import pipeline
pipelines = [pipeline("ordersum", model=folder, device="cpu") for folder in sys.argv[2:]]
print(json.dumps([summarize(sys.argv[1], return_source=True)[0] for summarize in pipelines]))
"""


def scores(result):
    return [result["score"], *(s["index"] for s in result["sentences"]), *(s["score"] for s in result["source"])]


def scores_of(model):
    return scores(summarizer_of(model)(TEXT, return_source=True)[0])


def train(model, folder, peft_config=None, **changes):
    args = training_arguments(folder, learning_rate=1e-2, **changes)
    trainer = OrderSumTrainer(model, args, train_dataset=ROWS, eval_dataset=ROWS[:3], peft_config=peft_config)
    trainer.train()
    return trainer


@pytest.mark.slow
def test_adapters_load_in_a_new_process_with_the_same_scores(encoder, tiny_folder, tmp_path):
    expected = {}

    trainer = train(new_model(encoder, preset="xsum", **SMALL_BUDGET), tmp_path / "trainer", LoraConfig(r=2))
    trainer.save_model()
    expected["trainer"] = expected["merged"] = scores_of(trainer.model)
    trainer.model.merge_and_unload().save_pretrained(tmp_path / "merged")

    by_hand = LoraConfig(r=2, target_modules="all-linear", modules_to_save=["head"])
    bases = {
        "fresh": new_model(save_encoder(tmp_path / "bart", "bart"), preset="auto", pooling="mean"),
        "continued": AutoModel.from_pretrained(tiny_folder),
    }
    for name, base in bases.items():
        model = train(get_peft_model(base, LoraConfig(**by_hand.to_dict())), tmp_path / "scratch").model
        model.save_pretrained(tmp_path / name)
        expected[name] = scores_of(model)

    loaded = json.loads(run_python("-c", IN_A_NEW_PROCESS, TEXT, *(tmp_path / name for name in expected)).stdout)
    for wanted, result in zip(expected.values(), loaded, strict=True):
        assert result["score"] is not None
        assert scores(result) == pytest.approx(wanted, abs=1e-5)


def test_the_head_and_adapter_train_and_nothing_else_is_saved(encoder, tmp_path):
    trainer = train(new_model(encoder, **SMALL_BUDGET), tmp_path, LoraConfig(r=2, task_type="SEQ_CLS"))
    trainer.save_model()
    saved, before = load_file(tmp_path / "adapter_model.safetensors"), new_model(encoder, **SMALL_BUDGET)
    assert all(("lora_" in name) != (".head." in name) for name in saved)
    assert all(tensor.any() for name, tensor in saved.items() if "lora_B" in name)
    assert not saved["base_model.model.head.classifier.weight"].equal(before.head.classifier.weight)
    assert not (tmp_path / "model.safetensors").exists()

    unmerged = PeftModel.from_pretrained(before, tmp_path)
    for other in (unmerged, AutoModel.from_pretrained(tmp_path)):
        assert scores_of(other) == pytest.approx(scores_of(trainer.model), abs=1e-5)


def test_resuming_and_the_best_model_work_with_an_adapter(encoder, tmp_path):
    changes = {"save_strategy": "steps", "save_steps": 1, "eval_strategy": "steps", "eval_steps": 1}
    changes |= {"load_best_model_at_end": True, "metric_for_best_model": "loss", CHECKPOINTING: True}
    unbroken = train(new_model(encoder), tmp_path, LoraConfig(r=2), **changes)
    args = training_arguments(tmp_path, learning_rate=1e-2, **changes)
    resumed = OrderSumTrainer(
        new_model(encoder), args, train_dataset=ROWS, eval_dataset=ROWS[:3], peft_config=LoraConfig(r=2)
    )
    resumed.train(resume_from_checkpoint=str(tmp_path / "checkpoint-1"))
    assert largest_difference(resumed.model.state_dict(), unbroken.model.state_dict()) == 0
    assert resumed._core.trained_parts() == {"sentence", "ranking"}


def test_an_adapter_that_would_lose_the_head_is_refused(encoder):
    model = get_peft_model(new_model(encoder), LoraConfig(target_modules=["query"])).train()
    with pytest.raises(ValueError, match=r"modules_to_save=\['head'\]"):
        model(**batch_of(ROWS, model))


def test_an_adapter_loads_the_same_and_in_silence_after_its_base_s_head_has_grown(encoder, tmp_path, caplog):
    new_model(encoder, **SMALL_BUDGET).save_pretrained(tmp_path / "base")
    trainer = train(AutoModel.from_pretrained(tmp_path / "base"), tmp_path / "adapter", LoraConfig(r=2))
    trainer.save_model()
    new_model(encoder, **SMALL_BUDGET, structure_features=True).save_pretrained(tmp_path / "base")
    logger = logging.getLogger("transformers.modeling_utils")
    logger.addHandler(caplog.handler)
    try:
        loaded = OrderSumForExtractiveSummarization.from_pretrained(tmp_path / "adapter")
    finally:
        logger.removeHandler(caplog.handler)
    assert scores_of(loaded) == pytest.approx(scores_of(trainer.model), abs=1e-5)
    assert "LOAD REPORT" not in caplog.text


def test_an_adapter_on_an_adapter_loads_but_may_not_overwrite_its_base(encoder, tmp_path):
    train(new_model(encoder), tmp_path / "scratch", LoraConfig(r=2)).model.save_pretrained(tmp_path / "first")
    load = OrderSumForExtractiveSummarization.from_pretrained
    with pytest.raises(ValueError, match="another output_dir"):
        train(load(tmp_path / "first"), tmp_path / "first", LoraConfig(r=2))
    second = train(load(tmp_path / "first"), tmp_path / "scratch", LoraConfig(r=2)).model
    second.save_pretrained(tmp_path / "second")
    assert scores_of(load(tmp_path / "second")) == pytest.approx(scores_of(second), abs=1e-5)


def test_an_adapter_on_weights_that_were_never_saved_warns(encoder, tmp_path):
    with pytest.warns(UserWarning, match="trained since it was loaded"):
        train(train(new_model(encoder), tmp_path).model, tmp_path, LoraConfig(r=2))


def test_an_adapter_of_a_newer_format_is_refused(encoder, tmp_path):
    train(new_model(encoder), tmp_path, LoraConfig(r=2)).model.save_pretrained(tmp_path / "adapter")
    path, name = tmp_path / "adapter" / "adapter_model.safetensors", "base_model.model.head.settings"
    tensors = load_file(path)
    newer = bytes(tensors[name].tolist()).replace(b'"format_version": 3', b'"format_version": 7')
    save_file(tensors | {name: torch.tensor(list(newer), dtype=torch.uint8)}, path)
    with pytest.raises(ValueError, match="adapter has format version 7"):
        OrderSumForExtractiveSummarization.from_pretrained(tmp_path / "adapter")


@pytest.mark.slow
def test_going_on_from_the_shipped_checkpoint_moves_the_lora_weights(tmp_path):
    text = (ROOT / "examples" / "wildfire.txt").read_text()
    rows = [{"text": text, "summary": "Two schools are shelters. The wind should ease."}] * 2
    model = AutoModel.from_pretrained(ordersum_hf.checkpoint("small"))
    trainer = OrderSumTrainer(
        model, training_arguments(tmp_path, max_steps=2), train_dataset=rows, peft_config=LoraConfig()
    )
    trainer.train()
    trainer.save_model()

    saved = load_file(tmp_path / "adapter_model.safetensors")
    moved = [bool(tensor.any()) for name, tensor in saved.items() if "lora_B" in name]
    assert moved == [True] * 36
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) < 9_000_000  # The head and tokenizer are 6.7 MB.
    # Not the package's folder, which is elsewhere on another machine.
    base = json.loads((tmp_path / "adapter_config.json").read_text())["base_model_name_or_path"]
    assert base == "google-t5/t5-small"
    live, loaded = (
        pipeline("ordersum", model=m, device="cpu")(text, return_source=True) for m in (trainer.model, str(tmp_path))
    )
    assert scores(loaded[0]) == pytest.approx(scores(live[0]), abs=1e-4)


@pytest.mark.parametrize("task_type", [None, *TaskType])
def test_an_adapter_made_by_hand_is_refused_at_once_or_loads_with_its_head(encoder, tmp_path, task_type):
    settings = LoraConfig(r=2, target_modules="all-linear", modules_to_save=["head"], task_type=task_type)
    if task_type in ("CAUSAL_LM", "SEQ_2_SEQ_LM"):
        with pytest.raises(AttributeError, match="prepare_inputs_for_generation"):
            get_peft_model(new_model(encoder), settings)
        return
    model = get_peft_model(new_model(encoder, **SMALL_BUDGET), settings)
    if task_type in ("SEQ_CLS", "TOKEN_CLS"):
        with pytest.raises(ValueError, match="Give no task_type"):
            train(model, tmp_path / "scratch", max_steps=1)
        return
    train(model, tmp_path / "scratch")
    model.save_pretrained(tmp_path / "adapter")
    by_pipeline = pipeline("ordersum", model=str(tmp_path / "adapter"), device="cpu").model
    model.config.save_pretrained(tmp_path / "adapter")
    for loaded in (by_pipeline, AutoModel.from_pretrained(tmp_path / "adapter")):
        assert isinstance(loaded, OrderSumForExtractiveSummarization)
        assert scores_of(loaded) == pytest.approx(scores_of(model), abs=1e-5)


def test_auto_model_does_not_stop_at_the_base_of_an_adapter_without_a_config(tiny_folder, tmp_path):
    settings = LoraConfig(r=2, target_modules="all-linear", modules_to_save=["head"])
    model = get_peft_model(AutoModel.from_pretrained(tiny_folder), settings)
    train(model, tmp_path / "scratch")
    model.save_pretrained(tmp_path / "adapter")
    assert scores_of(AutoModel.from_pretrained(tmp_path / "adapter")) == pytest.approx(scores_of(model), abs=1e-5)
