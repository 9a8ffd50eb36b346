import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoTokenizer, pipeline

import ordersum_hf
from ordersum_hf import OrderSumForExtractiveSummarization
from tests.helpers import SMALL_BUDGET, as_if_trained, largest_difference, new_model, save_encoder, uneven_rows

load = OrderSumForExtractiveSummarization.from_pretrained
TEXT = uneven_rows(2)[1]["text"]


@pytest.fixture
def copy(tiny_folder, tmp_path):
    return Path(shutil.copytree(tiny_folder, tmp_path / "copy"))


@pytest.fixture
def head_only(tmp_path):
    model = as_if_trained(new_model(save_encoder(tmp_path / "encoder"), freeze_encoder=True, **SMALL_BUDGET))
    model.save_pretrained(tmp_path / "head", head_only=True)
    return model, tmp_path / "head"


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_saved_pipeline_loads_with_no_trust_flag(tiny, tiny_folder):
    assert pipeline("ordersum", model=tiny_folder, device="cpu")(TEXT) == tiny(TEXT)
    assert json.loads(Path(tiny_folder, "config.json").read_text())["format_version"] == 3


def test_a_head_only_checkpoint_takes_its_encoder_and_tokenizer_by_name(head_only, tmp_path):
    model, folder = head_only
    assert sorted(file.name for file in folder.iterdir()) == ["config.json", "model.safetensors"]
    assert all(name.startswith("head.") for name in load_file(folder / "model.safetensors"))
    assert largest_difference(AutoModel.from_pretrained(folder).state_dict(), model.state_dict()) == 0
    assert AutoTokenizer.from_pretrained(folder).tokenize("W1 w2") == ["w1", "w2"]

    summarize = pipeline("ordersum", model=str(folder), device="cpu")
    summarize.save_pretrained(tmp_path / "whole")
    shutil.rmtree(tmp_path / "encoder")
    assert pipeline("ordersum", model=str(tmp_path / "whole"), device="cpu")(TEXT) == summarize(TEXT)


def test_a_changed_encoder_is_refused_on_loading_and_saving(head_only, tmp_path):
    model, folder = head_only
    save_encoder(tmp_path / "encoder", initializer_range=0.03)
    with pytest.raises(ValueError, match="fingerprints differ"):
        load(folder)
    with pytest.raises(ValueError, match="head_only=True needs"):
        model.save_pretrained(tmp_path / "again", head_only=True)


@pytest.mark.parametrize("kept", [0, 5, 0.5, -1])
def test_a_truncated_weights_file(copy, head_only, kept):
    for folder in (copy, head_only[1]):
        data = (folder / "model.safetensors").read_bytes()
        (folder / "model.safetensors").write_bytes(data[: len(data) // 2 if kept == 0.5 else kept])
        with pytest.raises(OSError, match="truncated or damaged"):
            load(folder)
        with pytest.raises(ValueError, match="truncated or damaged"):
            pipeline("ordersum", model=str(folder))


def test_a_newer_format_version(copy):
    edit_config(copy, format_version=99, some_future_option=True)
    for opener in (load, AutoModel.from_pretrained, lambda folder: pipeline("ordersum", model=folder)):
        with pytest.raises(ValueError, match=r"format version 99.*Upgrade"):
            opener(str(copy))


def test_a_misspelt_option(copy):
    for opener in (load, AutoModel.from_pretrained):
        with pytest.raises(ValueError, match="Did you mean 'block_trigrams'"):
            opener(copy, block_trigram=False)
    edit_config(copy, poling="mean")
    with pytest.warns(UserWarning, match="Did you mean 'pooling'"):
        load(copy)


def test_a_missing_tensor_is_refused_by_name(copy):
    tensors = load_file(copy / "model.safetensors")
    del tensors["head.classifier.bias"]
    save_file(tensors, copy / "model.safetensors")
    with pytest.raises(ValueError, match=r"head\.classifier\.bias"):
        load(copy)


def test_a_plain_encoder_is_not_taken_for_a_checkpoint(encoder, tiny_folder):
    with pytest.raises(ValueError, match="from_encoder"):
        load(encoder)
    with pytest.raises(ValueError, match="not an OrderSum checkpoint"):
        pipeline("ordersum", model=encoder)
    with pytest.raises(ValueError, match="from_pretrained"):
        new_model(tiny_folder)


def test_options_and_dtype_override_a_checkpoint(head_only):
    model = load(head_only[1], preset="xsum", block_trigrams=False, dtype=torch.bfloat16)
    assert (model.config.summary_sizes, model.config.block_trigrams, model.dtype) == ([1, 2], False, torch.bfloat16)


def test_an_unknown_checkpoint_name_lists_the_shipped_ones():
    with pytest.raises(ValueError, match=r"Unknown checkpoint 'huge'.*small"):
        ordersum_hf.checkpoint("huge")
