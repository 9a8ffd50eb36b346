import datasets
import pytest
from transformers import Trainer, TrainingArguments

from tests.helpers import SMALL_BUDGET, largest_difference, new_model, training_arguments, uneven_rows
from trainer_plugins import DataCollatorForOrderSum, OrderSumCallback, OrderSumTrainer, prepare_dataset

ROWS = uneven_rows(8)


def stock(model, args, tokenizer):
    data = prepare_dataset(datasets.Dataset.from_list(ROWS), tokenizer, model.config)
    collator = DataCollatorForOrderSum(tokenizer, model.config, seed=args.seed)
    return Trainer(model, args, collator, data, callbacks=[OrderSumCallback(collator)])


@pytest.mark.parametrize(
    "changes",
    [{}, {"dataloader_num_workers": 1, "dataloader_persistent_workers": True}],
    ids=str,
)
@pytest.mark.slow
def test_it_samples_and_weights_as_our_trainer_does_over_several_epochs(encoder, tokenizer, tmp_path, changes):
    args = training_arguments(tmp_path, max_steps=6, optim="sgd", learning_rate=0.1, first_phase_steps=0, **changes)
    theirs, ours = (new_model(encoder, None, sampling_factor=2, max_anchors=3) for _ in range(2))
    stock(theirs, args, tokenizer).train()
    OrderSumTrainer(ours, args, train_dataset=ROWS).train()
    assert largest_difference(theirs.state_dict(), ours.state_dict()) < 1e-6


def test_it_names_the_arguments_that_it_ignores(encoder, tokenizer, tmp_path):
    args = training_arguments(tmp_path, head_learning_rate=0.1, first_phase_steps=2)
    with pytest.warns(UserWarning, match="ignores first_phase_steps, head_learning_rate. Use OrderSumTrainer"):
        stock(new_model(encoder, **SMALL_BUDGET), args, tokenizer).train()


def test_raw_rows_are_refused_with_the_way_to_prepare_them(encoder, tokenizer, tmp_path):
    model = new_model(encoder)
    args, collator = training_arguments(tmp_path, TrainingArguments), DataCollatorForOrderSum(tokenizer, model.config)
    with pytest.raises(ValueError, match=r"not prepared.*prepare_dataset"):
        Trainer(model, args, collator, ROWS).train()


def test_it_trains_with_no_callback_and_is_left_as_it_is(encoder, tokenizer, tmp_path):
    trainer = stock(new_model(encoder), training_arguments(tmp_path, TrainingArguments), tokenizer)
    trainer.remove_callback(OrderSumCallback)
    trainer.train()
    assert (trainer.model.trained_parts(), "train" in vars(trainer)) == ({"sentence", "ranking"}, False)
