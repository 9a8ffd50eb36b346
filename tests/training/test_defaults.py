"""What a run does with nothing set, and what it says."""

import copy

import numpy as np
import pytest
import torch
from rouge_score.rouge_scorer import RougeScorer
from transformers import AutoModel, TrainingArguments

from ordersum_hf import OrderSumConfig
from ordersum_hf.heads.ranking import ranking_loss
from ordersum_hf.heads.scale import loss_weight
from tests.helpers import ENCODERS, batch_of, new_model, save_encoder, synthetic_rows, training_arguments, uneven_rows
from trainer_plugins import OrderSumTrainer, prepare_dataset
from trainer_plugins.data.sampling import sample_patterns

ROWS = uneven_rows(8)
LEADS = [row | {"summary": ". ".join(row["text"].split(". ")[:3])} for row in synthetic_rows(8)]
PAPER = ["cnn_dailymail", "xsum", "wikihow", "pubmed"]


@pytest.mark.parametrize("preset", PAPER)
def test_a_paper_preset_is_the_paper_s_model(encoder, preset):
    model = new_model(encoder, preset)
    assert model.config.options() == OrderSumConfig(preset, window_size=256).options()
    outputs = model(**batch_of(synthetic_rows(2, sentences=9), model))
    assert outputs.loss == outputs.sentence_loss + outputs.ranking_loss


def test_without_one_the_sizes_stay_and_given_options_win(encoder):
    config = new_model(encoder, None).config
    assert (config.pooling, config.summary_sizes) == ("mean", [2, 3])
    assert new_model(encoder, "auto", pooling="marker").config.pooling == "marker"


@pytest.mark.parametrize("kind", ENCODERS)
def test_the_encoder_s_dropout_can_be_off_and_stays_off(tmp_path, kind):
    dropout = {"hidden_dropout_prob": 0.5, "attention_probs_dropout_prob": 0.5, "attention_dropout": 0.5}
    encoder = save_encoder(tmp_path / "encoder", kind, **dropout)
    new_model(encoder, None).save_pretrained(tmp_path / "saved")
    for model, is_off in ((AutoModel.from_pretrained(tmp_path / "saved"), True), (new_model(encoder), False)):
        batch = batch_of(ROWS[:2], model)
        assert model.train()(**batch).logits.allclose(model.eval()(**batch).logits, atol=1e-6) == is_off


@pytest.mark.parametrize("reduction", ["gap_mean", "sum"])
@pytest.mark.parametrize("options", [*({"preset": name} for name in PAPER), {"preset": "pubmed", "sampling_factor": 9}])
def test_the_ranking_loss_starts_on_the_sentence_loss_s_scale(options, reduction):
    config = OrderSumConfig(**options, ranking_reduction=reduction, loss_weights={"ranking": "auto"})
    count = len(sample_patterns(config, 30, np.random.default_rng(0)))
    tied, ranks = torch.zeros(1, count), torch.arange(count)[None].float()
    loss = ranking_loss(tied, ranks, torch.ones(1, count, dtype=torch.bool), config.margin, reduction)
    assert 0.05 < loss_weight(config, "ranking") * loss < 0.501


@pytest.mark.parametrize(
    ("rates", "expected"),
    [
        ({}, (5e-5, 1e-3)),
        ({"learning_rate": 4e-5}, (4e-5, 4e-5)),
        ({"head_learning_rate": 5e-5}, (5e-5, 5e-5)),
        ({"second_phase_learning_rate": 1e-5, "first_phase_steps": 1}, (5e-5, 5e-5)),
    ],
    ids=str,
)
def test_a_rate_is_chosen_only_if_none_is_set(encoder, tmp_path, logged, rates, expected):
    model = new_model(encoder, None)
    before = copy.deepcopy(model)
    args = training_arguments(tmp_path, max_steps=1, **{"learning_rate": TrainingArguments.learning_rate} | rates)
    OrderSumTrainer(model, args, train_dataset=ROWS).train()
    for part, rate in zip(("encoder", "head"), expected, strict=True):
        pairs = zip(getattr(model, part).parameters(), getattr(before, part).parameters(), strict=True)
        # Adam's first step moves a weight by the learning rate.
        assert max((new - old).abs().max().item() for new, old in pairs) == pytest.approx(rate, rel=0.02)
    assert ("the head trains at 0.001" in logged.text) == (not rates)


def test_evaluation_has_the_lead_s_rouge(encoder, tmp_path):
    trainer = OrderSumTrainer(new_model(encoder, summary_sizes=[2]), training_arguments(tmp_path))
    metrics, scorer = trainer.evaluate(ROWS), RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    scores = [scorer.score(row["summary"], ". ".join(row["text"].split(". ")[:2])) for row in ROWS]
    for measure in scorer.rouge_types:
        assert metrics[f"eval_lead_{measure}"] == pytest.approx(100 * np.mean([s[measure].fmeasure for s in scores]))


@pytest.mark.parametrize("strategy", ["no", "epoch"])
@pytest.mark.slow
def test_a_run_that_ends_no_better_than_the_lead_says_so(encoder, tmp_path, logged, strategy):
    args = training_arguments(tmp_path, eval_strategy=strategy, max_steps=20, learning_rate=1e-2)
    sets = {"cues": synthetic_rows(8, seed=1), "leads": LEADS}
    OrderSumTrainer(new_model(encoder, None), args, None, synthetic_rows(80), sets).train()
    (message,) = (message for message in logged.messages if "no better than the lead" in message)
    assert message.startswith("On leads")
    assert "against 100.0" in message
    assert "Try " in message


@pytest.mark.parametrize(("cues", "fits"), [(1, False), (2, True), (4, True), (6, False)])
def test_sizes_that_do_not_fit_the_references_are_reported(encoder, tokenizer, tmp_path, logged, cues, fits):
    model, rows = new_model(encoder, None), synthetic_rows(5, cues=cues)
    OrderSumTrainer(model, training_arguments(tmp_path), train_dataset=rows)
    prepare_dataset(rows, tokenizer, model.config)
    assert logged.text.count(f"Try preset='auto', which reads the sizes from the data, or summary_sizes=[{cues}]") == (
        0 if fits else 2
    )
