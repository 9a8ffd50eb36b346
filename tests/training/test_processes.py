"""Accumulation, two real processes, and a real kill."""

import json
import signal
import socket

import pytest
from safetensors.torch import load_file

from tests.helpers import largest_difference, new_model, run_python
from tests.training.runs import OPTIONS, UNLIKE, batches_of_eight, resumable, sharded_steps

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def eight_at_once(encoder, tmp_path_factory):
    trainer, report = batches_of_eight(encoder, tmp_path_factory.mktemp("eight"), 8, 1)
    untrained = new_model(encoder, head_dropout=0.0, **OPTIONS)
    assert largest_difference(dict(trainer.model.named_parameters()), dict(untrained.named_parameters())) > 1e-3
    return trainer.model.state_dict(), report


def test_accumulation_gives_the_same_update(encoder, tmp_path, eight_at_once):
    trainer, _ = batches_of_eight(encoder, tmp_path, 2, 4)
    assert largest_difference(trainer.model.state_dict(), eight_at_once[0]) < 1e-5


def on_two_processes(job, encoder, folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = ["-m", "torch.distributed.run", "--nproc_per_node=2", "--master_addr=127.0.0.1", f"--master_port={port}"]
    run_python(*launch, "-m", "tests.training.runs", job, encoder, folder, GLOO_SOCKET_IFNAME="lo")


def test_fsdp_gives_the_same_update_whatever_each_process_reads(encoder, tmp_path):
    on_two_processes("sharded", encoder, tmp_path)
    expected = sharded_steps(encoder, UNLIKE)
    assert largest_difference(expected, sharded_steps(encoder, [])) > 1e-3
    assert largest_difference(load_file(tmp_path / "weights.safetensors"), expected) < 1e-5


def test_two_processes_give_the_same_update_and_count_each_example_once(encoder, tmp_path, eight_at_once):
    on_two_processes("distributed", encoder, tmp_path)
    weights, alone = eight_at_once
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["processes"] == 2
    assert largest_difference(load_file(tmp_path / "weights.safetensors"), weights) < 1e-5
    assert report["summaries"] == alone["summaries"]
    for prefix in ("test", "eval"):
        assert report["metrics"][f"{prefix}_scored_documents"] == 7
        assert report["metrics"][f"{prefix}_rougeL"] == pytest.approx(alone["metrics"]["test_rougeL"])


@pytest.mark.parametrize("step", [5, 10], ids=["first phase", "second phase"])
def test_a_run_killed_mid_epoch_resumes_to_the_same_weights(encoder, tmp_path, step):
    killed = run_python("-m", "tests.training.runs", "killed", encoder, tmp_path / "killed", step, check=False)
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    assert not (tmp_path / "killed" / f"checkpoint-{step + 1}").exists()

    resumed = resumable(encoder, tmp_path / "killed")
    resumed.train(resume_from_checkpoint=True)
    unbroken = resumable(encoder, tmp_path / "unbroken")
    unbroken.train()
    assert largest_difference(resumed.model.state_dict(), unbroken.model.state_dict()) == 0
