import datasets
import pytest
from transformers import Trainer, TrainingArguments

from tests.helpers import SMALL_BUDGET, largest_difference, new_model, training_arguments, uneven_rows
from trainer_plugins import DataCollatorForOrderSum, OrderSumTrainer, prepare_dataset

ROWS = uneven_rows(8)


def stock(model, args, tokenizer):
    data = prepare_dataset(datasets.Dataset.from_list(ROWS), tokenizer, model.config)
    return Trainer(model, args, DataCollatorForOrderSum(tokenizer, model.config, seed=args.seed), data)


@pytest.mark.parametrize(
    "changes",
    [{}, {"ranking_loss_weight": 0.3}, {"dataloader_num_workers": 1, "dataloader_persistent_workers": True}],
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
    args = training_arguments(tmp_path, head_learning_rate=0.1, first_phase_steps=2, word_loss_weight=2)
    with pytest.warns(UserWarning, match="ignores first_phase_steps, head_learning_rate. Use OrderSumTrainer"):
        stock(new_model(encoder, **SMALL_BUDGET), args, tokenizer).train()


@pytest.mark.parametrize("method", ["train", "evaluate", "predict"])
@pytest.mark.parametrize("container", [list, datasets.Dataset.from_list], ids=["list", "Dataset"])
@pytest.mark.parametrize("mistake", ["raw", "raw, no collator", "no collator", "padding collator"])
def test_its_errors_say_what_is_missing(encoder, tokenizer, tmp_path, mistake, container, method):
    model = new_model(encoder)
    rows = container(ROWS) if "raw" in mistake else prepare_dataset(container(ROWS), tokenizer, model.config)
    collator = DataCollatorForOrderSum(tokenizer, model.config) if mistake == "raw" else None
    processor = tokenizer if "padding" in mistake else None
    trainer = Trainer(model, training_arguments(tmp_path, TrainingArguments), collator, rows, rows, processor)
    cause = "not prepared" if "raw" in mistake else "no OrderSum collator"
    with pytest.raises(ValueError, match=f"{cause}.*prepare_dataset.*DataCollatorForOrderSum"):
        getattr(trainer, method)(*[rows][: method == "predict"])


def test_other_errors_pass_unchanged(encoder, tokenizer, tmp_path):
    trainer = stock(new_model(encoder), training_arguments(tmp_path, TrainingArguments), tokenizer)
    with pytest.raises(ValueError, match=r"^No valid checkpoint"):
        trainer.train(resume_from_checkpoint=True)
