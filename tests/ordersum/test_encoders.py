"""Encoders that differ from BERT in their files or their attention."""

from pathlib import Path

import pytest
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoModel, pipeline

from tests.helpers import ENCODERS, as_if_trained, batch_of, new_model, save_encoder, synthetic_rows

LONG = {
    "longformer": ENCODERS["bert"] | {"attention_window": 8, "max_position_embeddings": 1026},
    "led": ENCODERS["bart"] | {"attention_window": 8, "max_encoder_position_embeddings": 1024},
}


@pytest.mark.parametrize("kind", LONG)
def test_a_long_encoder_has_a_long_window_that_its_markers_see_across(tmp_path, monkeypatch, kind):
    monkeypatch.setitem(ENCODERS, kind, LONG[kind])
    encoder = save_encoder(tmp_path / "encoder", kind, initializer_range=0.2, init_std=0.2)
    new_model(encoder).save_pretrained(tmp_path / "saved")
    models = {True: AutoModel.from_pretrained(tmp_path / "saved"), False: new_model(encoder, global_attention=False)}
    for sees, model in models.items():
        batch = batch_of([*synthetic_rows(1, sentences=100), *synthetic_rows(1)], model)
        assert (model.config.window_size, (batch["sentence_ids"][0] == 0).sum()) == (1024, 1)
        before = model(**batch).vectors[0, 1]
        batch["input_ids"][0, -4] += 1
        assert before.equal(model(**batch).vectors[0, 1]) != sees


def test_a_local_bart_with_only_its_vocabulary_files(tmp_path):
    folder = Path(save_encoder(tmp_path / "bart", "bart"))
    for file in folder.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(ValueError, match="No tokenizer was saved"):
        pipeline("ordersum", model=as_if_trained(new_model(str(folder))), device="cpu")("One is here. Two is there.")
    core = ByteLevelBPETokenizer()
    core.train_from_iterator(["One is here."], special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"])
    core.save_model(str(folder))
    model = as_if_trained(new_model(str(folder)))
    model.resize_token_embeddings(core.get_vocab_size())
    summarize = pipeline("ordersum", model=model, device="cpu")
    assert summarize("One is here. Two is there.")[0]["summary_text"]
    assert summarize.tokenizer("One", add_special_tokens=False)["input_ids"] == core.encode("One").ids
