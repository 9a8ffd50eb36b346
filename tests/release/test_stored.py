"""What users stored with a release opens, whole, and gives the same scores."""

import datasets
import pytest
from transformers import AutoModel, pipeline

from tests.helpers import training_arguments
from tests.release import record
from trainer_plugins import OrderSumTrainer


@pytest.mark.parametrize("kind", ["whole", "paper", "head_only", "adapter"])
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
    assert record.orders("orderer.safetensors") == released["orders"]
