"""What users of Trainer do out of habit: resume, search, and schedule by the validation loss."""

import shutil

import datasets
import pytest

from tests.helpers import largest_difference, new_model, training_arguments, uneven_rows
from trainer_plugins import OrderSumTrainer
from trainer_plugins.data import preparation
from trainer_plugins.resuming import last_checkpoint

pytestmark = pytest.mark.slow

ROWS = uneven_rows(8)
SAVING = {"save_strategy": "steps", "save_steps": 1, "logging_steps": 1}


def run(encoder, folder, resume=None, **changes):
    trainer = OrderSumTrainer(new_model(encoder), training_arguments(folder, **changes), None, ROWS, ROWS)
    trainer.train(resume_from_checkpoint=resume)
    return trainer


def phases(trainer):
    return [entry["phase"] for entry in trainer.state.log_history if "phase" in entry]


@pytest.fixture(scope="module")
def finished(encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    return folder, run(encoder, folder, **SAVING).model.state_dict()


@pytest.mark.parametrize("name", ["trainer_state.json", "model.safetensors", "optimizer.pt", "scheduler.pt"])
@pytest.mark.parametrize("damage", ["missing", "cut short"])
def test_a_half_written_checkpoint_is_passed_over(finished, tmp_path, logged, name, damage):
    file = shutil.copytree(finished[0], tmp_path / "run") / "checkpoint-4" / name
    assert last_checkpoint(tmp_path / "run").endswith("checkpoint-4")
    file.unlink() if damage == "missing" else file.write_bytes(file.read_bytes()[:-40])
    assert last_checkpoint(tmp_path / "run").endswith("checkpoint-3")
    assert "Passing over" in logged.text


def test_resuming_past_one_gives_the_same_weights(encoder, finished, tmp_path):
    (shutil.copytree(finished[0], tmp_path / "run") / "checkpoint-4" / "trainer_state.json").unlink()
    assert largest_difference(run(encoder, tmp_path / "run", True, **SAVING).model.state_dict(), finished[1]) == 0


@pytest.mark.parametrize("has_plan", [True, False], ids=["format 2", "format 1"])
def test_resuming_with_more_steps_stays_in_the_second_phase(encoder, finished, tmp_path, has_plan):
    folder = shutil.copytree(finished[0], tmp_path / "run")
    if not has_plan:
        (folder / "checkpoint-4" / "ordersum_plan.json").unlink()
    assert phases(run(encoder, folder, True, max_steps=12, **SAVING)) == [1] * 2 + [2] * 10
    assert phases(run(encoder, folder, str(folder / "checkpoint-5"), max_steps=14, **SAVING)) == [1] * 2 + [2] * 12
    assert phases(run(encoder, folder, str(folder / "checkpoint-1"), max_steps=6, **SAVING)) == [1] * 3 + [2] * 3


def test_a_format_1_run_at_the_default_rate_resumes_with_its_own_optimizer(encoder, tmp_path):
    run(encoder, tmp_path, **SAVING, learning_rate=5.0001e-5)  # Like that release, this has no group for the head.
    (tmp_path / "checkpoint-2" / "ordersum_plan.json").unlink()
    resumed = run(encoder, tmp_path, str(tmp_path / "checkpoint-2"), **SAVING, learning_rate=5e-5)
    assert (resumed.state.global_step, len(resumed.optimizer.param_groups)) == (4, 2)


def test_a_plateau_is_judged_within_a_phase(encoder, tmp_path):
    schedule = {"lr_scheduler_type": "reduce_lr_on_plateau", "lr_scheduler_kwargs": {"patience": 1}}
    steps = {"max_steps": 6, "first_phase_steps": 4, "eval_steps": 1, "logging_steps": 1}
    trainer = run(encoder, tmp_path, eval_strategy="steps", **steps, **schedule)
    evaluations = [entry for entry in trainer.state.log_history if "eval_loss" in entry]
    assert ["eval_ranking_loss" in entry for entry in evaluations] == [False] * 4 + [True] * 2
    assert evaluations[3]["eval_loss"] == pytest.approx(evaluations[3]["eval_sentence_loss"])
    assert evaluations[-1]["eval_loss"] > evaluations[0]["eval_loss"]
    assert trainer.optimizer.param_groups[0]["lr"] == 1e-3


@pytest.mark.parametrize(
    ("changes", "options", "metric", "best"),
    [
        ({}, {}, "eval_rougeL", max),
        ({}, {"direction": "minimize"}, "eval_loss", min),
        ({"metric_for_best_model": "rouge1"}, {}, "eval_rouge1", max),
        ({}, {"compute_objective": lambda metrics: metrics["eval_rouge1"]}, "eval_rouge1", min),
    ],
)
def test_a_search_has_an_objective_that_makes_sense(encoder, tmp_path, changes, options, metric, best):
    args, seen = training_arguments(tmp_path, eval_strategy="steps", eval_steps=4, **changes), []
    trainer = OrderSumTrainer(None, args, None, ROWS, ROWS, model_init=lambda: new_model(encoder))
    evaluate = trainer.evaluate
    trainer.evaluate = lambda **kwargs: seen.append(evaluate(**kwargs)) or seen[-1]
    found = trainer.hyperparameter_search(
        lambda trial: {"learning_rate": [1e-9, 3e-2][trial.number]}, n_trials=2, backend="optuna", **options
    )
    assert len({metrics[metric] for metrics in seen}) == 2
    assert found.objective == best(metrics[metric] for metrics in seen)


@pytest.mark.parametrize("container", [list, datasets.Dataset.from_list], ids=["list", "Dataset"])
def test_several_processes_prepare_the_same_rows(encoder, tmp_path, monkeypatch, container):
    asked, own = [], preparation._map
    monkeypatch.setattr(preparation, "_map", lambda *arguments: asked.append(arguments[-1]) or own(*arguments))
    one, two = (
        OrderSumTrainer(new_model(encoder), training_arguments(tmp_path), None, container(ROWS), num_proc=count)
        for count in (None, 2)
    )
    assert asked == [None, 2]
    assert list(one.train_dataset) == list(two.train_dataset)
