"""Small models learn rules whose right order is not the document's."""

import numpy as np
import pytest
from transformers import Trainer, TrainingArguments

from tests.helpers import CUES, chosen, new_model, save_encoder, summarizer_of, synthetic_rows, training_arguments
from trainer_plugins import DataCollatorForOrderSum, OrderSumTrainer, prepare_dataset
from trainer_plugins.evaluation.order_measures import order_agreement

pytestmark = pytest.mark.slow


def share_right(model, rows):
    summaries = chosen(summarizer_of(model)([row["text"] for row in rows]))
    return np.mean([summary == row["places"] for summary, row in zip(summaries, rows, strict=True)])


def arguments(folder, steps, **changes):
    return training_arguments(folder, max_steps=steps, learning_rate=3e-3, per_device_train_batch_size=16, **changes)


@pytest.mark.parametrize("stock", [False, True], ids=["OrderSumTrainer", "Trainer"])
def test_the_paper_s_head_learns_an_order(tokenizer, tmp_path, stock):
    # A layer of local attention spares a random encoder the long work of learning which words follow a marker.
    layers = {"local_attention": 4, "layer_types": ["sliding_attention", "full_attention"]}
    encoder = save_encoder(tmp_path / "encoder", "modernbert", **layers)
    model, rows, held_out = new_model(encoder), synthetic_rows(1000), synthetic_rows(100, seed=1)
    args = arguments(tmp_path, 300, kind=TrainingArguments)
    if stock:
        data, collator = (
            prepare_dataset(rows, tokenizer, model.config),
            DataCollatorForOrderSum(tokenizer, model.config),
        )
        Trainer(model=model, args=args, train_dataset=data, data_collator=collator).train()
    else:
        OrderSumTrainer(model=model, args=args, train_dataset=rows, processing_class=tokenizer).train()
    assert np.mean([row["places"] == sorted(row["places"]) for row in held_out]) < 0.25
    assert share_right(model, held_out) > 0.9


def test_ten_sentences_out_of_sixteen(tmp_path):
    encoder = save_encoder(tmp_path / "encoder", hidden_size=100)
    model = new_model(
        encoder, num_key_sentences=16, summary_sizes=[10], sampling_factor=8, max_anchors=8, pooling="mean"
    )
    rows, held_out = (synthetic_rows(count, seed, sentences=16, cues=10) for seed, count in enumerate((800, 30)))
    OrderSumTrainer(model=model, args=arguments(tmp_path, 400, first_phase_steps=20), train_dataset=rows).train()

    results = summarizer_of(model)([row["text"] for row in held_out])
    openings = [[sentence["text"].split()[0].lower() for sentence in result["sentences"]] for result in results]
    cues = [[CUES.index(word) for word in words if word in CUES] for words in openings]
    assert None not in [result["score"] for result in results]
    assert np.mean([len(found) for found in cues]) > 9
    assert np.mean([order_agreement(found)["kendall"] for found in cues]) > 0.7


@pytest.mark.parametrize("layers", [0, 1])
def test_a_sentence_in_the_last_window_is_found_as_surely_as_one_in_the_first(encoder, tmp_path, layers):
    options = {"pooling": "mean", "sentence_layers": layers, "sentence_hidden_size": 32}
    model = new_model(encoder, window_size=32, summary_sizes=[1], **options)
    OrderSumTrainer(
        model=model, args=arguments(tmp_path, 400), train_dataset=synthetic_rows(600, sentences=12, cues=1)
    ).train()

    for place in (1, 398):
        documents = [row["text"].split(". ") for row in synthetic_rows(10, seed=1, sentences=400, cues=0)]
        for sentences in documents:
            sentences[place] = f"{CUES[0]} w1 w2 w3".capitalize()
        assert chosen(summarizer_of(model)([". ".join(sentences) for sentences in documents])) == [[place]] * 10


@pytest.mark.parametrize("stock", [False, True], ids=["OrderSumTrainer", "Trainer"])
def test_the_default_model_learns_an_order_from_sampled_candidates(encoder, tokenizer, tmp_path, stock):
    model, held_out = new_model(encoder, "auto", sampling_factor=2), synthetic_rows(50, seed=1)
    data = prepare_dataset(synthetic_rows(400), tokenizer, model.config)
    collator = DataCollatorForOrderSum(tokenizer, model.config)
    (Trainer if stock else OrderSumTrainer)(
        model, arguments(tmp_path, 200, kind=TrainingArguments), collator, data
    ).train()
    assert share_right(model, held_out) > 0.9
