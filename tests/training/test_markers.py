"""A new model gets a sentence marker that learns, and whatever is stored keeps its own."""

import json

import pytest
from transformers import AutoModel, Trainer, TrainingArguments

from ordersum_hf import OrderSumConfig
from ordersum_hf.encoding.documents import marker_ids
from ordersum_hf.settings import PRESETS
from tests.helpers import (
    as_if_trained,
    largest_difference,
    make_tokenizer,
    new_model,
    summarizer_of,
    training_arguments,
    uneven_rows,
)
from trainer_plugins import DataCollatorForOrderSum, OrderSumTrainer, prepare_dataset

ROWS = uneven_rows(8)
START, UNKNOWN = 0, 3


def marker_of(model):
    return marker_ids(make_tokenizer(), model.config)[1]


@pytest.mark.parametrize("preset", [*PRESETS, None])
def test_a_marker_that_is_pooled_is_not_the_start_token(encoder, preset):
    assert marker_of(new_model(encoder, preset)) == (START if preset in (None, "auto") else UNKNOWN)
    assert marker_of(new_model(encoder, preset, pooling="marker")) == UNKNOWN


def test_a_tokenizer_whose_unknown_token_is_its_start_token_gives_its_mask():
    tokenizer = make_tokenizer()
    tokenizer.unk_token, tokenizer.mask_token = "[CLS]", "sep"
    assert marker_ids(tokenizer, OrderSumConfig())[1] == tokenizer.mask_token_id


@pytest.mark.parametrize("stored", [{"sentence_marker_id": None}, {}], ids=["null", "absent"])
def test_a_stored_checkpoint_keeps_the_start_token(encoder, tmp_path, stored):
    new_model(encoder).save_pretrained(tmp_path)
    config = json.loads((tmp_path / "config.json").read_text())
    del config["sentence_marker_id"]
    (tmp_path / "config.json").write_text(json.dumps(config | stored))
    assert marker_of(AutoModel.from_pretrained(tmp_path, preset="xsum")) == START


@pytest.mark.parametrize("kind", [OrderSumTrainer, Trainer])
@pytest.mark.parametrize(("given", "marker"), [(None, START), ("auto", UNKNOWN)])
@pytest.mark.parametrize("preset", ["xsum", None])
def test_a_new_model_takes_the_marker_of_prepared_rows(encoder, tokenizer, tmp_path, kind, given, marker, preset):
    rows, model = prepare_dataset(ROWS, tokenizer, OrderSumConfig(sentence_marker_id=given)), new_model(encoder, preset)
    args = training_arguments(tmp_path, TrainingArguments, max_steps=1)
    kind(model, args, DataCollatorForOrderSum(tokenizer, model.config), rows).train()
    model.save_pretrained(tmp_path)
    assert marker_of(AutoModel.from_pretrained(tmp_path)) == marker


def test_a_resumed_run_keeps_the_marker_that_it_began_with(encoder, tmp_path):
    def run(resume=None, **options):
        args = training_arguments(tmp_path, save_strategy="steps", save_steps=2)
        trainer = OrderSumTrainer(new_model(encoder, **options), args, train_dataset=ROWS)
        trainer.train(resume)
        return trainer.model

    whole, resumed = run(sentence_marker_id=None), run(str(tmp_path / "checkpoint-2"))
    assert (marker_of(resumed), largest_difference(whole.state_dict(), resumed.state_dict())) == (START, 0)


@pytest.mark.filterwarnings("error")
def test_markers_are_not_counted_as_unknown_words(encoder):
    assert summarizer_of(as_if_trained(new_model(encoder)))({"sentences": ["w1", "w2", "w3"]})[0]["sentences"]
