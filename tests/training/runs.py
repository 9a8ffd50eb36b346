"""Training runs that the tests start both in their own process and in new ones."""

import json
import os
import signal
import sys
from datetime import timedelta
from functools import partial
from pathlib import Path

import datasets
import torch
from safetensors.torch import save_file
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from transformers import TrainerCallback

from tests.helpers import SMALL_BUDGET, make_tokenizer, new_model, synthetic_rows, training_arguments, uneven_rows
from trainer_plugins import DataCollatorForOrderSum, OrderSumTrainer, prepare_dataset

OPTIONS = SMALL_BUDGET | {"preset": "wikihow", "window_size": 40}
# Two processes take these rows in turns: a long document against short ones, and then real ones against empty ones.
_LONG, _EMPTY = synthetic_rows(1, sentences=90)[0], {"text": "", "summary": "W1."}
UNLIKE = [[_LONG, *uneven_rows(3)], [uneven_rows(2)[0], _EMPTY, uneven_rows(2)[1], _EMPTY]]
UNLIKE_ROWS = [row for rows in UNLIKE for row in rows]


def batches_of_eight(encoder, folder, size, accumulation):
    """Two steps in each phase. Plain SGD without clipping, so that a wrong scale of gradient shows."""
    args = training_arguments(
        folder,
        **{"per_device_train_batch_size": size, "gradient_accumulation_steps": accumulation},
        **{"per_device_eval_batch_size": 2, "optim": "sgd", "max_grad_norm": 0, "learning_rate": 0.01},
        ddp_backend="gloo" if "RANK" in os.environ else None,
        ddp_find_unused_parameters=False,
    )
    trainer = OrderSumTrainer(new_model(encoder, head_dropout=0.0, **OPTIONS), args, train_dataset=uneven_rows(16))
    trainer.train()
    uneven = datasets.Dataset.from_list(uneven_rows(7, seed=1))
    prediction, streamed = trainer.predict(uneven), trainer.evaluate(uneven.to_iterable_dataset())
    summaries = [[index for index in row if index >= 0] for row in prediction.predictions.tolist()]
    return trainer, {"summaries": summaries, "metrics": prediction.metrics | streamed}


def resumable(encoder, folder, callbacks=None):
    """Three epochs of four steps, with dropout; the second phase starts after step 6."""
    args = training_arguments(
        folder,
        **{"max_steps": 12, "per_device_train_batch_size": 2, "gradient_accumulation_steps": 2},
        **{"save_strategy": "steps", "save_steps": 1, "second_phase_learning_rate": 5e-4, "head_learning_rate": 1e-2},
    )
    return OrderSumTrainer(new_model(encoder, **OPTIONS), args, train_dataset=uneven_rows(16), callbacks=callbacks)


class KillAfter(TrainerCallback):
    def __init__(self, step):
        self.step = step

    def on_substep_end(self, args, state, control, **kwargs):
        if state.global_step == self.step:
            os.kill(os.getpid(), signal.SIGKILL)


def sharded_steps(encoder, batches, shard=lambda module: None):
    """The weights after a step of plain SGD on each batch."""
    model = new_model(encoder, head_dropout=0.0, **OPTIONS).train()
    for module in (*model.encoder.encoder.layer, model.head, model):
        shard(module)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    collator = DataCollatorForOrderSum(make_tokenizer(), model.config)
    prepared = prepare_dataset(UNLIKE_ROWS, make_tokenizer(), model.config)
    for rows in batches:
        model(**collator([prepared[UNLIKE_ROWS.index(row)] for row in rows])).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    return {name: getattr(tensor, "full_tensor", tensor.clone)() for name, tensor in model.state_dict().items()}


def leave_together():
    """End the process without Python's own shutdown.

    Gloo's threads outlive `destroy_process_group` while anything, such as a device mesh, still holds the group. One
    that frees its last tensor during the shutdown asks for the GIL, and that aborts the process.
    """
    torch.distributed.barrier()
    os._exit(0)


if __name__ == "__main__":
    job, encoder, folder, *rest = sys.argv[1:]
    if job == "killed":
        resumable(encoder, folder, [KillAfter(int(rest[0]))]).train()
    elif job == "sharded":
        torch.distributed.init_process_group("gloo", timeout=timedelta(seconds=120))
        rank, mesh = torch.distributed.get_rank(), init_device_mesh("cpu", (2,))
        weights = sharded_steps(encoder, [rows[rank::2] for rows in UNLIKE], partial(fully_shard, mesh=mesh))
        if rank == 0:
            save_file(weights, Path(folder, "weights.safetensors"))
        leave_together()
    else:
        trainer, report = batches_of_eight(encoder, folder, 2, 2)
        if trainer.is_world_process_zero():
            save_file(trainer.model.state_dict(), Path(folder, "weights.safetensors"))
            Path(folder, "report.json").write_text(json.dumps(report | {"processes": trainer.args.world_size}))
        leave_together()
