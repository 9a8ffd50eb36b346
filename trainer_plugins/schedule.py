"""Learning rates that differ between the head and the encoder, and between the two phases."""

from collections.abc import Callable
from functools import partial
from typing import Any

from torch import nn
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LambdaLR
from transformers import TrainingArguments, get_scheduler

from .arguments import setting

Curve = Callable[[int], float]


def leaves_rates_open(args: TrainingArguments, optimizer: Optimizer) -> bool:
    """Whether no rate has been set, so that the head's is ours to choose."""
    is_given = any(setting(args, name) is not None for name in ("head_learning_rate", "second_phase_learning_rate"))
    return not is_given and all(group["lr"] == TrainingArguments.learning_rate for group in optimizer.param_groups)


def give_head_its_rate(optimizer: Optimizer, head: nn.Module, rate: float) -> None:
    """Move the head's weights into groups of their own, keeping each group's other settings."""
    in_head = set(head.parameters())
    for group in list(optimizer.param_groups):
        moved = [parameter for parameter in group["params"] if parameter in in_head]
        group["params"] = [parameter for parameter in group["params"] if parameter not in in_head]
        optimizer.add_param_group({**group, "params": moved, "lr": rate})
    # Trainer logs the first group's rate, which should be one that is in use.
    optimizer.param_groups.sort(key=lambda group: not group["params"])


def two_phase_schedule(
    optimizer: Optimizer, args: TrainingArguments, boundary: int, total: int, second_rate: float
) -> LambdaLR:
    """Run the schedule of `args` over the first phase, then again from its start over the second."""
    curves = []
    for steps in (max(1, boundary), max(1, total - boundary)):
        extra = args.lr_scheduler_kwargs if isinstance(args.lr_scheduler_kwargs, dict) else None
        schedule = get_scheduler(args.lr_scheduler_type, optimizer, args.get_warmup_steps(steps), steps, extra)
        if not isinstance(schedule, LambdaLR):
            raise ValueError(f"second_phase_learning_rate does not work with the {args.lr_scheduler_type} schedule.")
        curves.append(schedule.lr_lambdas[0])
    return LambdaLR(optimizer, partial(_rate, curves[0], curves[1], boundary, second_rate / args.learning_rate))


def _rate(first: Curve, second: Curve, boundary: int, scale: float, step: int) -> float:
    return first(step) if step < boundary else scale * second(step - boundary)


def forget_plateau(scheduler: Any) -> None:
    """The second phase's loss has more parts, so the first's best is not one that it could beat."""
    scheduler = getattr(scheduler, "scheduler", scheduler)
    if hasattr(scheduler, "num_bad_epochs"):
        scheduler._reset()
