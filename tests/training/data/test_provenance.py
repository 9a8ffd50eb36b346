import copy

import datasets
import pytest
from tokenizers import normalizers
from transformers import AutoTokenizer, PreTrainedTokenizerFast, Trainer

from ordersum_hf import OrderSumConfig
from tests.helpers import make_tokenizer, new_model, training_arguments, uneven_rows
from trainer_plugins import DataCollatorForOrderSum, OrderSumTrainer, prepare_dataset

RAW = datasets.Dataset.from_list(uneven_rows(4))


def other_tokenizer(kind):
    """Of the same size, and with the same special tokens."""
    tokenizer = make_tokenizer()
    core = copy.deepcopy(tokenizer.backend_tokenizer)
    if kind == "cased":
        core.normalizer = normalizers.NFC()
    else:
        core = type(core).from_str(core.to_str().replace('"w1', '"z1'))
    return PreTrainedTokenizerFast(tokenizer_object=core, **tokenizer.special_tokens_map)


@pytest.mark.parametrize("kind", ["vocabulary", "cased", "layout", "markers"])
def test_both_trainers_refuse_data_prepared_for_another_model(kind, encoder, tokenizer, tmp_path):
    options = {"layout": {"text_layout": "prose", "pooling": "mean"}, "markers": {"separator_id": 5}}.get(kind)
    data = prepare_dataset(RAW, tokenizer if options else other_tokenizer(kind), OrderSumConfig(**options or {}))
    model, args = new_model(encoder), training_arguments(tmp_path)
    mixed = datasets.concatenate_datasets([prepare_dataset(RAW, tokenizer, model.config), data])
    for use in (
        lambda: OrderSumTrainer(model, args, train_dataset=data),
        lambda: OrderSumTrainer(model, args).evaluate(data),
        lambda: OrderSumTrainer(model, args, train_dataset=mixed).train(),
        lambda: Trainer(model, args, DataCollatorForOrderSum(tokenizer, model.config), data).train(),
    ):
        with pytest.raises(ValueError, match="prepared with another tokenizer"):
            use()


@pytest.mark.parametrize("kind", ["vocabulary", "cased"])
def test_data_of_format_1_is_checked_by_its_text(kind, tokenizer):
    def unstamped(own):
        config = OrderSumConfig(window_size=12, long_documents="truncate")
        return prepare_dataset(RAW, own, config).remove_columns("prepared_for")

    assert len(prepare_dataset(unstamped(tokenizer), tokenizer, OrderSumConfig())) == len(RAW)
    with pytest.raises(ValueError, match="prepared with another tokenizer"):
        prepare_dataset(unstamped(other_tokenizer(kind)), tokenizer, OrderSumConfig())


def test_a_tokenizer_that_was_saved_or_given_a_token_is_the_same_one(encoder, tokenizer):
    data, again = prepare_dataset(RAW, tokenizer, OrderSumConfig()), AutoTokenizer.from_pretrained(encoder)
    again.add_tokens(["brandnew"])
    assert len(DataCollatorForOrderSum(again, OrderSumConfig())(data.to_list())["labels"]) == len(RAW)
