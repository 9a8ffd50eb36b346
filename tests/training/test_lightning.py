"""On files built to the layout of the authors' checkpoints."""

import argparse
import os
from pathlib import Path

import pytest
import torch
from transformers import AutoConfig, AutoModel, pipeline

from tests.helpers import make_tokenizer, save_encoder
from trainer_plugins.cli import main

BASE = len(make_tokenizer())


class Hyperparameters(dict):
    pass


class Calls:
    """Unpickling this calls a function."""

    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


def leave_a_mark(path):
    Path(path).touch()


def their_model(encoder, added):
    config = AutoConfig.from_pretrained(encoder)
    config.vocab_size = BASE + added
    base = AutoModel.from_config(config).eval()
    base = base.get_encoder() if config.is_encoder_decoder else base
    head = torch.nn.Sequential(torch.nn.LayerNorm(32, eps=1e-6), torch.nn.Linear(32, 1))
    torch.nn.init.normal_(head[0].weight)
    tensors = base.state_dict(prefix="model.base_model.") | head.state_dict(prefix="model.head.last_layer.")
    return base, head, tensors | {"model.head.position_embedding.pe": torch.zeros(1, 50, 32)}


def convert(tensors, encoder, folder, **extras):
    settings = Hyperparameters(lr=1e-3, model=argparse.Namespace(name="x"))
    torch.save({"state_dict": tensors, "epoch": 3, "hyper_parameters": settings, **extras}, folder / "model.ckpt")
    return main(
        ["convert", str(folder / "model.ckpt"), str(folder / "out"), "--encoder", encoder, "--window_size", "64"]
    )


@pytest.mark.parametrize(
    ("kind", "added", "doc", "cls", "sep"), [("bart", 3, BASE + 2, BASE + 1, BASE), ("bert", 1, BASE, 0, 2)]
)
def test_the_converted_model_gives_their_scores(tmp_path, kind, added, doc, cls, sep):
    encoder = save_encoder(tmp_path / kind, kind)
    base, head, tensors = their_model(encoder, added)
    assert convert(tensors, encoder, tmp_path) == 0

    w1, w2, w3 = make_tokenizer().convert_tokens_to_ids(["w1", "w2", "w3"])
    segments = {"token_type_ids": torch.tensor([[0, 0, 0, 0, 0, 1, 1, 1]])} if kind == "bert" else {}
    with torch.no_grad():
        expected = head(base(torch.tensor([[doc, cls, w1, w2, sep, cls, w3, sep]]), **segments)[0][0, [1, 5]]).sigmoid()
    summarize = pipeline("ordersum", model=str(tmp_path / "out"), device="cpu")
    (result,) = summarize({"sentences": ["w1 w2", "w3"]}, order="document")
    assert [sentence["score"] for sentence in result["sentences"]] == pytest.approx(
        expected.flatten().tolist(), abs=1e-6
    )
    assert result["score"] is not None


def test_missing_and_left_over_tensors_are_refused_by_name(encoder, tmp_path, capsys):
    tensors = their_model(encoder, 2)[2]
    tensors["model.extra.weight"] = tensors.pop("model.head.last_layer.1.bias")
    assert convert(tensors, encoder, tmp_path) == 2
    error = capsys.readouterr().err
    assert "missing: model.head.last_layer.1.bias; left over: model.extra.weight" in error
    assert "of another shape: model.base_model.embeddings.word_embeddings.weight" in error
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("function", "status"), [(leave_a_mark, 0), (os.mkdir, 2)])
def test_pickled_code_does_not_run(encoder, tmp_path, function, status):
    mark = tmp_path / "ran"
    assert convert(their_model(encoder, 1)[2], encoder, tmp_path, callbacks=Calls(function, str(mark))) == status
    assert not mark.exists()


def test_another_kind_of_file(encoder, tmp_path, capsys):
    (tmp_path / "notes.ckpt").write_text("not a checkpoint")
    assert main(["convert", str(tmp_path / "notes.ckpt"), str(tmp_path / "out"), "--encoder", encoder]) == 2
    assert "notes.ckpt is damaged" in capsys.readouterr().err
