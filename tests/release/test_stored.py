"""What users stored with a release opens, whole, and gives the same scores."""

import json
import os
import shutil
from pathlib import Path

import datasets
import pytest
from safetensors.numpy import load_file, save_file
from transformers import AutoModel, pipeline

from tests.helpers import ROOT, run_python, training_arguments
from tests.release import record
from trainer_plugins import OrderSumTrainer
from trainer_plugins.cli import main


@pytest.mark.parametrize("kind", record.CHECKPOINTS)
def test_a_checkpoint_opens_and_can_be_saved_over(released, kind):
    expected = pytest.approx(released["scores"][kind], abs=1e-5)
    assert record.scores(kind, task="ordersum") == expected
    for folder in ("again", "whole"):
        pipeline("ordersum", model=kind, device="cpu").save_pretrained(folder)
        assert record.scores(folder, task="ordersum") == expected


def test_the_paper_s_models_give_the_same_summaries_at_their_trained_sizes(released):
    assert record.paper_summaries("paper") == released["paper_summaries"]


def test_parameters_keep_the_order_by_which_a_saved_optimizer_finds_them(released):
    assert [name for name, _ in AutoModel.from_pretrained("whole").named_parameters()] == released["parameters"]


def test_a_prepared_dataset_gives_the_same_losses_and_trains(released):
    dataset = datasets.load_from_disk("dataset")
    assert record.losses(dataset) == pytest.approx(released["losses"], rel=1e-4)
    trainer = OrderSumTrainer(AutoModel.from_pretrained("whole"), training_arguments("run"), train_dataset=dataset)
    assert trainer.train().global_step == 4


def test_an_orderer_gives_the_same_orders(released):
    expected = {"pairwise" if method == "precedence" else method: order for method, order in released["orders"].items()}
    assert record.orders("orderer.safetensors") == expected


def test_a_table_and_a_reader_of_queries_give_the_same_scores(since_format_2):
    assert record.scores("table", task="ordersum") == pytest.approx(since_format_2["scores"]["table"], abs=1e-5)
    for name, expected in since_format_2["answers"].items():
        assert record.answers(name) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("name", ["paper", "asked"])
def test_data_prepared_for_other_models_gives_the_same_losses(since_format_2, name):
    losses = record.losses(datasets.load_from_disk(f"{name}_dataset"), name)
    assert losses == pytest.approx(since_format_2[f"{name}_losses"], rel=1e-4)


@pytest.mark.parametrize("output", record.STOPPED)
def test_a_half_finished_output_resumes(since_format_2, output):
    whole_rows = Path(output).read_bytes().rpartition(b"\n")[0]
    assert main([*record.STOPPED[output], "--resume"]) == 0
    assert Path(output).read_bytes().startswith(whole_rows)
    assert record.summaries_in(output) == since_format_2["finished"][output]


@pytest.mark.slow
def test_retraining_the_shipped_checkpoints_changes_nothing_that_leans_on_them(since_format_2):
    shutil.copytree(ROOT / "ordersum_hf", "later/ordersum_hf")
    shipped = Path("later/ordersum_hf/checkpoints")
    shutil.rmtree(shipped / "small")
    weights = shipped / "query" / "adapter_model.safetensors"
    save_file({name: 2 * w if "lora" in name else w for name, w in load_file(weights).items()}, weights)
    # The adapter's base is named by a path, which now leads to the retrained checkpoint.
    named = Path("query_adapter/adapter_config.json")
    named.write_text(named.read_text().replace("/site-packages", Path("later").resolve().as_posix()))
    code = (
        "import json, ordersum_hf; from tests.release import record; assert 'later' in ordersum_hf.__file__;"
        "print(json.dumps([record.query_adapter_answers(), record.encoder_orders()]))"
    )
    path = os.pathsep.join([str(Path("later").resolve()), str(ROOT)])
    answers, ordering = json.loads(run_python("-c", code, cwd=".", PYTHONPATH=path).stdout)
    assert answers == pytest.approx(since_format_2["query_adapter"], abs=1e-5)
    assert ordering["orders"] == since_format_2["encoder_orderer"]["orders"]
    assert ordering["cosines"] == pytest.approx(since_format_2["encoder_orderer"]["cosines"], abs=1e-5)


@pytest.mark.slow
def test_an_adapter_on_query_opens_where_the_release_was_never_installed(since_format_2):
    assert record.query_adapter_answers() == pytest.approx(since_format_2["query_adapter"], abs=1e-5)
