"""Finds a run's last complete checkpoint, and what that run had decided."""

import json
import re
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

from safetensors import SafetensorError, safe_open
from transformers.trainer import SCHEDULER_NAME, TRAINER_STATE_NAME
from transformers.utils import CONFIG_NAME, logging

from .arguments import first_phase_steps

logger = logging.get_logger("transformers.ordersum")

_PLAN = "ordersum_plan.json"


class Plan(NamedTuple):
    """What a resumed run must keep, although its arguments might now give something else."""

    boundary: int | None
    """The steps of the first phase, if it is over."""
    chose_head_rate: bool

    def save(self, folder: Path) -> None:
        (folder / _PLAN).write_text(json.dumps(self._asdict()))


def read_plan(folder: Path, args: Any) -> Plan:
    if (folder / _PLAN).exists():
        return Plan(**json.loads((folder / _PLAN).read_bytes()))
    if not (folder / TRAINER_STATE_NAME).exists():  # Only weights: the run starts at step 0.
        return Plan(None, True)
    state = json.loads((folder / TRAINER_STATE_NAME).read_bytes())
    boundary = first_phase_steps(args, state["max_steps"])
    return Plan(boundary if state["global_step"] > boundary else None, False)


def marker_in(folder: Path) -> Any:
    """The `sentence_marker_id` that a checkpoint was trained with, or "auto" if it does not say."""
    if not (folder / CONFIG_NAME).exists():
        return "auto"
    return json.loads((folder / CONFIG_NAME).read_bytes()).get("sentence_marker_id")


def last_checkpoint(output_dir: str) -> str | None:
    """The newest checkpoint that was written to its end."""
    folders = [path for path in Path(output_dir).glob("checkpoint-*") if re.fullmatch(r"checkpoint-\d+", path.name)]
    for folder in sorted(filter(Path.is_dir, folders), key=lambda path: -int(path.name.split("-")[1])):
        if (flaw := _flaw(folder)) is None:
            return str(folder)
        logger.warning(f"Passing over {folder}, which was not written to its end: {flaw}.")
    return None


def _flaw(folder: Path) -> str | None:
    """Trainer writes its state last, but a full disk or a broken copy can cut any file short."""
    files = {file.name: file for file in folder.iterdir()}
    if TRAINER_STATE_NAME not in files:
        return f"it has no {TRAINER_STATE_NAME}"
    if any("optim" in name for name in files) != (SCHEDULER_NAME in files) and "latest" not in files:
        return "it has only one of the optimizer and the schedule"
    if (
        not any("model" in name and not name.endswith(".py") for name in files) and "latest" not in files
    ):  # DeepSpeed's are in a subfolder.
        return "it has no weights"
    return next((f"{name} is cut short" for name, file in files.items() if not _is_whole(file)), None)


def _is_whole(file: Path) -> bool:
    try:
        if file.suffix == ".json":
            json.loads(file.read_bytes())
        elif file.suffix == ".safetensors":
            safe_open(file, "pt")
    except (ValueError, SafetensorError):
        return False
    return file.suffix not in (".pt", ".pth") or zipfile.is_zipfile(file)
