import datasets
import pytest
import torch
from transformers import AutoModel, AutoTokenizer, Trainer

from ordersum_hf import OrderSumConfig, checkpoint
from ordersum_hf.hub.tokenizer import own_tokenizer
from tests.helpers import ROOT, training_arguments
from trainer_plugins import DataCollatorForOrderSum, OrderSumTrainer, prepare_dataset

pytestmark = pytest.mark.slow

TEXT = (ROOT / "examples" / "wildfire.txt").read_text()
RAW = datasets.Dataset.from_list([{"text": TEXT, "summary": "Two schools are shelters. The wind should ease."}] * 2)
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
THEN = OrderSumConfig(pooling="mean", sentence_layers=2, sentence_features=True, word_head=True, soft_labels=0.5)
SINCE_FORMAT_2 = ["sentence_paragraphs", "document_sizes", "document_languages", "picked"]


@pytest.mark.parametrize("version", [1, 2])
def test_rows_prepared_for_an_earlier_small_teach_as_fresh_ones_do(version, tmp_path):
    stored = prepare_dataset(RAW, AutoTokenizer.from_pretrained(MINILM), THEN)
    stored = stored.remove_columns(SINCE_FORMAT_2 + ["prepared_for", "sentence_kinds"] * (version == 1))
    model, args = AutoModel.from_pretrained(checkpoint("small")), training_arguments(tmp_path, max_steps=1)
    tokenizer = own_tokenizer(model)
    collate = DataCollatorForOrderSum(tokenizer, model.config)
    fresh = collate(prepare_dataset(RAW, tokenizer, model.config).to_list())
    for rows in (stored, *(prepare_dataset(own, tokenizer, model.config) for own in (stored, stored.to_list()))):
        batch = collate(list(rows))
        assert all(batch[name].equal(fresh[name]) for name in ("input_ids", "sentence_ids", "word_tokens", "labels"))
    assert OrderSumTrainer(model, args, train_dataset=stored).train().global_step == 1
    assert Trainer(model, args, collate, stored).train().global_step == 1


def test_such_rows_may_be_arrays_or_a_stream():
    stored = prepare_dataset(RAW, AutoTokenizer.from_pretrained(MINILM), THEN)
    model, read = AutoModel.from_pretrained(checkpoint("small")), []
    tokenizer = own_tokenizer(model)

    class Stream(torch.utils.data.IterableDataset):
        def __iter__(self):
            for row in stored.to_list() * 50:
                read.append(row)
                yield row

    collate = DataCollatorForOrderSum(tokenizer, model.config)
    fresh = prepare_dataset(RAW, tokenizer, model.config)[0]["input_ids"]
    for given in (stored.with_format("numpy"), Stream()):
        first = next(iter(prepare_dataset(given, tokenizer, model.config)))
        assert collate([first])["input_ids"][0].tolist() == fresh
    assert len(read) < 10
