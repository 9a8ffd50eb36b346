import math

import datasets
import numpy as np
import pytest
import torch
from rouge_score.rouge_scorer import RougeScorer
from transformers import AutoModel, EarlyStoppingCallback, Trainer, TrainingArguments

from ordersum_hf.heads import ranking
from tests.helpers import (
    CHECKPOINTING,
    SMALL_BUDGET,
    chosen,
    largest_difference,
    new_model,
    run_python,
    summarizer_of,
    training_arguments,
    uneven_rows,
)
from trainer_plugins import DataCollatorForOrderSum, OrderSumTrainer, prepare_dataset
from trainer_plugins.data import vector_cache

ROWS = uneven_rows(16)
AWKWARD = [{"text": "", "summary": "W1."}, {"text": "W1 w2.", "summary": "W1."}, {"text": "W1. W2. W3.", "summary": ""}]


@pytest.fixture
def make(encoder, tmp_path):
    def make(options=(), rows=ROWS, eval_rows=None, callbacks=None, **changes):
        model, args = new_model(encoder, **dict(options)), training_arguments(tmp_path / "run", **changes)
        return OrderSumTrainer(model, args, train_dataset=rows, eval_dataset=eval_rows, callbacks=callbacks)

    return make


def trained(trainer):
    trainer.train()
    return trainer.model.state_dict()


def step_logs(trainer):
    return [entry for entry in trainer.state.log_history if "loss" in entry]


def summaries(predictions):
    return [[index for index in row if index != -100] for row in predictions.tolist()]


def test_two_phases_in_one_call_with_each_part_logged(make):
    trainer = make(SMALL_BUDGET | {"loss_weights": {"ranking": 0.1, "precedence": 2, "word": 3}}, logging_steps=1)
    trainer.train()
    logs = step_logs(trainer)
    assert [entry["phase"] for entry in logs] == [1, 1, 2, 2]
    for entry in logs[:2]:
        assert "ranking_loss" not in entry
        assert entry["loss"] == pytest.approx(entry["sentence_loss"])
    for entry in logs[2:]:
        assert entry["loss"] == pytest.approx(
            entry["sentence_loss"] + 0.1 * entry["ranking_loss"] + 2 * entry["precedence_loss"] + 3 * entry["word_loss"]
        )


@pytest.mark.parametrize("changes", [{"first_phase_steps": 10}, {"options": {"loss_weights": {"ranking": 0}}}], ids=str)
def test_a_reranker_that_never_trained_does_not_rerank(make, changes):
    trainer = make(**changes)
    trainer.train()
    assert summarizer_of(trainer.model)(ROWS[1]["text"])[0]["score"] is None


def test_the_stock_trainer_makes_the_same_update(make, encoder, tokenizer, tmp_path):
    changes = {"max_steps": 2, "gradient_accumulation_steps": 2, "optim": "sgd", "max_grad_norm": 0, "seed": 0}
    model = new_model(encoder)
    stock = Trainer(
        model=model,
        args=training_arguments(tmp_path, TrainingArguments, **changes),
        train_dataset=prepare_dataset(datasets.Dataset.from_list(ROWS), tokenizer, model.config),
        data_collator=DataCollatorForOrderSum(tokenizer, model.config),
    )
    assert largest_difference(trained(stock), trained(make(first_phase_steps=0, **changes))) < 1e-7


def test_the_stock_trainer_takes_unusable_rows_and_reports_a_loss(encoder, tokenizer, tmp_path):
    model = new_model(encoder, **SMALL_BUDGET)
    data = prepare_dataset(datasets.Dataset.from_list(AWKWARD), tokenizer, model.config)
    args = training_arguments(tmp_path, TrainingArguments, per_device_train_batch_size=1, max_steps=3)
    trainer = Trainer(model, args, DataCollatorForOrderSum(tokenizer, model.config), data, data)
    assert all(weight.isfinite().all() for weight in trained(trainer).values())
    assert trainer.evaluate()["eval_loss"] > 0
    assert trainer.predict(data).predictions.shape == (3, 3), "each row's sentence logits"


def test_evaluate_and_predict_agree_with_the_pipeline_and_rouge_score(make, logged):
    rows = [*AWKWARD, *ROWS[:6]]
    trainer = make(SMALL_BUDGET, rows, rows, per_device_eval_batch_size=4, train_sampling_strategy="group_by_length")
    trainer.train()
    assert "skips 2 of 9 rows" in logged.text
    results = summarizer_of(trainer.model)([row["text"] for row in rows])
    scorer = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    scores = [
        scorer.score(row["summary"], r["summary_text"]) for row, r in zip(rows, results, strict=True) if row["summary"]
    ]

    metrics, prediction = trainer.evaluate(), trainer.predict(datasets.Dataset.from_list(rows))
    assert summaries(prediction.predictions) == chosen(results)
    assert metrics["eval_scored_documents"] == 8
    for measure in scores[0]:
        expected = 100 * np.mean([score[measure].fmeasure for score in scores])
        assert metrics[f"eval_{measure}"] == prediction.metrics[f"test_{measure}"] == pytest.approx(expected)
    assert summaries(trainer.predict([{"text": row["text"]} for row in rows]).predictions) == chosen(results)


def test_several_evaluation_sets_and_own_metrics(make):
    trainer = make(eval_rows={"a": ROWS[:3], "b": ROWS[3:5]})
    trainer.compute_metrics = lambda prediction: {"rows": len(prediction.predictions)}
    metrics = trainer.evaluate()
    assert (metrics["eval_a_rows"], metrics["eval_b_scored_documents"]) == (3, 2)
    assert trainer.evaluate(ROWS[:7])["eval_rows"] == 7


@pytest.mark.parametrize(
    "changes",
    [
        {CHECKPOINTING: True},
        {"dataloader_num_workers": 2, "dataloader_persistent_workers": True},
        {"remove_unused_columns": False},
    ],
    ids=lambda changes: next(iter(changes)),
)
@pytest.mark.slow
def test_settings_that_change_no_weight(make, changes):
    usual = {"options": {"preset": "wikihow"}, "max_steps": 10}
    trainer = make(**usual, **changes)
    assert largest_difference(trained(trainer), trained(make(**usual))) < 1e-6


@pytest.mark.parametrize("checkpointing", [False, True])
def test_activation_checkpointing_runs_the_layers_again(make, checkpointing):
    trainer, calls = make(rows=ROWS[:1], max_steps=1, **{CHECKPOINTING: checkpointing}), []
    trainer.model.encoder.encoder.layer[0].attention.register_forward_pre_hook(lambda *_: calls.append(1))
    trainer.train()
    assert len(calls) == 1 + checkpointing


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_mixed_precision_keeps_losses_finite_and_cosines_in_fp32(make, precision, monkeypatch):
    seen, ranking_loss = {}, ranking.ranking_loss

    def watching(cosines, *rest):
        seen["cosines"] = cosines.dtype
        return ranking_loss(cosines, *rest)

    monkeypatch.setattr(ranking, "ranking_loss", watching)
    trainer = make(SMALL_BUDGET, eval_rows=ROWS[:3], logging_steps=1, logging_nan_inf_filter=False, **{precision: True})
    trainer.model.head.classifier.register_forward_hook(lambda _, __, output: seen.update(head=output.dtype))
    dtype = {"bf16": torch.bfloat16, "fp16": torch.float16}[precision]
    if precision == "fp16":  # Accelerate applies fp16 only on an accelerator.
        trainer.compute_loss_context_manager = lambda: torch.autocast("cpu", dtype)
    trainer.train()
    assert all(math.isfinite(entry["loss"]) for entry in step_logs(trainer))
    assert math.isfinite(trainer.evaluate()["eval_rougeL"])
    assert seen == {"cosines": torch.float32, "head": dtype}


def test_streaming_trains_like_a_table(make):
    table = datasets.Dataset.from_list([*ROWS, {**ROWS[0], "text": ""}])
    stream = make(rows=table.to_iterable_dataset(), eval_rows=table.to_iterable_dataset(), max_steps=6)
    whole = make(rows=table, eval_rows=table, max_steps=6, train_sampling_strategy="sequential")
    assert largest_difference(trained(stream), trained(whole)) < 1e-6
    assert stream.evaluate()["eval_rougeL"] == whole.evaluate()["eval_rougeL"]


def test_best_model_and_early_stopping_start_at_the_second_phase(make):
    scripted = iter([90, 10, 10, 10, 20, 30, 25, 25, 99])
    trainer = make(
        eval_rows=ROWS[:2],
        callbacks=[EarlyStoppingCallback(2)],
        **{"max_steps": 20, "first_phase_steps": 4, "eval_strategy": "steps", "eval_steps": 1},
        **{
            "save_strategy": "steps",
            "save_steps": 1,
            "load_best_model_at_end": True,
            "metric_for_best_model": "rougeL",
        },
    )
    trainer.compute_metrics = lambda _: {"rougeL": next(scripted)}
    weights = trained(trainer)
    assert (trainer.state.best_global_step, trainer.state.global_step) == (6, 8)
    assert largest_difference(weights, AutoModel.from_pretrained(trainer.state.best_model_checkpoint).state_dict()) == 0


def test_the_paper_s_schedule_starts_again_in_the_second_phase(make):
    warmup, first, second = 3, 2e-3, 1e-3
    trainer = make(
        **{"max_steps": 14, "first_phase_steps": 7, "logging_steps": 1, "lr_scheduler_type": "inverse_sqrt"},
        **{
            "warmup_steps": warmup,
            "learning_rate": first / warmup**0.5,
            "second_phase_learning_rate": second / warmup**0.5,
        },
    )
    trainer.train()
    equation_10 = [
        lr0 * min(step**-0.5, step * warmup**-1.5) if step else 0 for lr0 in (first, second) for step in range(7)
    ]
    assert [entry["learning_rate"] for entry in step_logs(trainer)] == pytest.approx(equation_10)


def test_an_extractor_alone_has_one_phase(make):
    trainer = make({"reranker": "none"}, logging_steps=1, lr_scheduler_type="constant", second_phase_learning_rate=1)
    trainer.train()
    assert [(entry["phase"], entry["learning_rate"]) for entry in step_logs(trainer)] == [(1, 1e-3)] * 4


def test_the_head_has_its_own_learning_rate(make):
    trainer = make(max_steps=1, learning_rate=1e-5, head_learning_rate=1e-2)
    before = {name: weight.clone() for name, weight in trainer.model.named_parameters()}
    after = trained(trainer)
    # Adam's first step moves a weight by the learning rate.
    for part, rate in [("encoder", 1e-5), ("head", 1e-2)]:
        moved = max(
            float((after[name] - weight).detach().abs().max())
            for name, weight in before.items()
            if name.startswith(part)
        )
        assert moved == pytest.approx(rate, rel=0.02)


def test_model_init_with_sizes_read_from_data(encoder, tmp_path):
    trainer = OrderSumTrainer(
        model_init=lambda: new_model(encoder, preset="auto"), args=training_arguments(tmp_path), train_dataset=ROWS
    )
    trainer.train()
    assert (trainer.model.config.summary_sizes, trainer.model.trained_parts()) == ([3], {"sentence", "ranking"})


class TestVectorCache:
    FROZEN = SMALL_BUDGET | {"freeze_encoder": True}

    @pytest.fixture
    def encoded(self, monkeypatch):
        counts, encode = [], vector_cache.encode_windows

        def counting(encoder, config, input_ids, *rest):
            counts.append(len(input_ids))
            return encode(encoder, config, input_ids, *rest)

        monkeypatch.setattr(vector_cache, "encode_windows", counting)
        return counts

    @pytest.mark.parametrize("words", [{"word_vectors": True}, {"word_vectors": False}], ids=str)
    def test_each_document_is_encoded_once_across_epochs_and_runs(self, make, encoded, words):
        first, second = (trained(make(self.FROZEN | words, max_steps=12, optim="sgd")) for _ in range(2))
        assert sum(encoded) == len(ROWS)
        uncached = make(SMALL_BUDGET | words, max_steps=12, optim="sgd")
        uncached.model.encoder.requires_grad_(False)
        expected = trained(uncached) | {"head.settings": first["head.settings"]}
        assert largest_difference(first, second) == 0
        assert largest_difference(first, expected) < 1e-6
        assert sum(encoded) == len(ROWS)

    @pytest.mark.parametrize(
        "change",
        [{"pooling": "marker"}, {"window_size": 16}, {"separator_id": 5}, {"word_vectors": False}, "weights"],
        ids=str,
    )
    @pytest.mark.slow
    def test_a_change_to_the_vectors_misses_the_cache(self, make, encoded, change):
        make(self.FROZEN).train()
        trainer = make(self.FROZEN | ({} if change == "weights" else change))
        if change == "weights":
            trainer.model.get_input_embeddings().weight[9, 0] += 1
        trainer.train()
        assert sum(encoded) == 2 * len(ROWS)

    def test_mixed_precision_reaches_the_encoder_and_has_entries_of_its_own(self, make):
        def precisions(**changes):
            trainer, seen = make(self.FROZEN, **changes), set()
            layer = next(module for module in trainer.model.encoder.modules() if isinstance(module, torch.nn.Linear))
            layer.register_forward_hook(lambda _, __, output: seen.add(output.dtype))
            trainer.train()
            return seen

        assert precisions(bf16=True) == {torch.bfloat16}
        assert precisions() == {torch.float32}
        assert precisions(bf16=True) == set()

    def test_a_damaged_entry_is_made_again(self, make, encoded, tmp_path):
        make(self.FROZEN, vector_cache_dir=str(tmp_path / "vectors")).train()
        next((tmp_path / "vectors").glob("*/*")).write_bytes(b"broken")
        make(self.FROZEN, vector_cache_dir=str(tmp_path / "vectors")).train()
        assert sum(encoded) == len(ROWS) + 1

    @pytest.mark.parametrize("gigabytes", [0, 2e-5])
    def test_a_limit_is_kept_and_changes_no_weight(self, make, tmp_path, gigabytes):
        folder, changes = tmp_path / "vectors", {"max_steps": 8, "optim": "sgd"}
        limited = trained(make(self.FROZEN, vector_cache_dir=str(folder), vector_cache_gb=gigabytes, **changes))
        assert folder.exists() == any(folder.glob("*/*")) == bool(gigabytes)
        assert sum(file.stat().st_size for file in folder.glob("*/*")) <= gigabytes * 1e9
        assert largest_difference(limited, trained(make(self.FROZEN, **changes))) < 1e-6

    def test_it_is_bypassed_when_an_encoder_weight_trains(self, make, encoded):
        trainer = make(self.FROZEN)
        weight = trainer.model.get_input_embeddings().weight.requires_grad_(True)
        before = weight.clone()
        trainer.train()
        assert not encoded
        assert not weight.equal(before)


@pytest.mark.slow
def test_training_needs_neither_datasets_nor_evaluate(encoder, tmp_path):
    script = f"""
import sys
sys.modules["datasets"] = sys.modules["evaluate"] = None
from tests.helpers import *
from trainer_plugins import OrderSumTrainer
rows = uneven_rows(4)
trainer = OrderSumTrainer(new_model({encoder!r}), training_arguments({str(tmp_path)!r}), train_dataset=rows)
trainer.train()
print("scored", trainer.evaluate(rows)["eval_scored_documents"])
"""
    assert run_python("-c", script).stdout.endswith("scored 4\n")
