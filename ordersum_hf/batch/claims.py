"""A command's claim to its output: it is no input, no other run is writing it, and nothing that is there is lost."""

import hashlib
import json
import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

# Trainer does not push names that begin with an underscore.
_FOLDER_LOCK = "_ordersum.lock"
_COMPANION = re.compile(r"\..+\.ordersum-(?:lock|draft|record)")
_CHECKPOINT = re.compile(r"checkpoint-\d+")
_LONGEST_NAME = 200


def identity(file: Any) -> tuple[int, int] | None:
    """Of an ordinary file, given as a name or a stream. It is the same through any link."""
    with suppress(OSError, ValueError, AttributeError):
        facts = os.stat(file if isinstance(file, str | Path) else file.fileno())
        return (facts.st_dev, facts.st_ino) if stat.S_ISREG(facts.st_mode) else None
    return None


def is_a_file(name: str) -> bool:
    """Or will be one. A pipe or a device has nothing to lose."""
    return os.path.isfile(name) or not os.path.exists(name)


def companion(name: str, role: str) -> str:
    """The hidden file beside an output that is its lock, draft or record."""
    folder, own = os.path.split(os.path.realpath(name))
    if len(os.fsencode(own)) > _LONGEST_NAME:
        own = hashlib.sha256(os.fsencode(own)).hexdigest()
    return os.path.join(folder, f".{own}.ordersum-{role}")


def is_a_companion(name: str) -> bool:
    return bool(_COMPANION.fullmatch(name))


def files_of(names: Iterable[str | None]) -> list[str]:
    """The files named, and those at the top of the folders named. A Hub id has none."""
    paths = map(Path, filter(None, names))
    return [str(file) for path in paths for file in (path.iterdir() if os.path.isdir(path) else [path])]


@contextmanager
def _locked(path: str, output: str) -> Iterator[None]:
    """The operating system holds the lock for the process, so it ends with the process, however that ends."""
    from filelock import FileLock, Timeout  # Slow to import, and standard output needs no lock.

    lock = FileLock(path, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise ValueError(f"Another run is writing {output}. Wait for it to end, or name another output.") from None
    except OSError as error:
        raise OSError(f"{output} cannot be written: {error.strerror}.") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Before the release, so that it is never the next run's file that goes.
            os.remove(path)
        lock.release()


def check_exist(names: Iterable[str | None]) -> None:
    for name in filter(None, names):
        if not os.path.exists(name):
            raise FileNotFoundError(f"There is no file {name}.")


def check_output(output: str, inputs: Iterable[str]) -> None:
    if os.path.isdir(output):
        raise ValueError(f"--output {output} is a folder. Name a file.")
    if not os.path.isdir(folder := os.path.dirname(os.path.realpath(output))):
        raise FileNotFoundError(f"--output {output}: there is no folder {os.path.dirname(output) or folder}.")
    if written := identity(output):
        for name in inputs:
            if identity(name) == written:
                raise ValueError(f"--output would overwrite the input {name}.")


@contextmanager
def claim_file(name: str | None, may_exist: bool, resume: bool | None = None) -> Iterator[None]:
    """`may_exist` is --overwrite. `resume` is None for an output that cannot be resumed."""
    if may_exist and resume:
        raise ValueError("--resume keeps the output's rows, and --overwrite replaces them. Give only one.")
    if name is None or not is_a_file(name):
        yield
        return
    with _locked(companion(name, "lock"), f"--output {name}"):
        if not (may_exist or resume) and os.path.exists(name) and os.path.getsize(name):
            going_on = "" if resume is None else ", or --resume to go on from its last row"
            raise FileExistsError(f"{name} exists. Name another output, or pass --overwrite to replace it{going_on}.")
        yield


def cannot_resume(name: str, reason: str) -> ValueError:
    return ValueError(f"{name} cannot be resumed, since {reason}. Name another output, or replace it with --overwrite.")


@contextmanager
def claim_folder(
    name: str, inputs: Iterable[str | None], overwrite: bool, resume: bool | None = None
) -> Iterator[None]:
    """`resume` is None for a command that cannot resume."""
    if os.environ.get("RANK", "0") != "0":  # Under a launcher, the first process claims it for all.
        yield
        return
    folder = Path(name)
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{name} is a file, and a model needs a folder.")
    _check_inputs(folder, list(filter(None, inputs)), bool(resume))
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with _locked(str(folder / _FOLDER_LOCK), name):
            if not overwrite:
                _check_held(folder, resume)
            yield
    finally:
        with suppress(OSError):  # Only if they are still empty.
            for path in made:
                path.rmdir()


def check_folder(name: str, inputs: Iterable[str | None], overwrite: bool, resume: bool | None = None) -> None:
    """Before the slow loading. A claim makes the folder, which would then hide a model or dataset of the same name."""
    with claim_folder(name, inputs, overwrite, resume):
        pass


def _check_inputs(folder: Path, inputs: list[str], is_resumed: bool) -> None:
    """A resumed run has lived beside what its folder holds, and replaces only the model."""
    there = folder.resolve()
    written = set() if is_resumed else set(map(identity, files_of([str(folder)]))) - {None}
    for name in filter(os.path.exists, inputs):
        path = Path(name).resolve()
        is_inside = there in path.parents and not is_resumed
        if path == there or is_inside or written.intersection(map(identity, files_of([name]))):
            raise ValueError(f"Saving in {folder} could overwrite the input {name}. Name another folder.")


def _check_held(folder: Path, resume: bool | None) -> None:
    held = sorted(entry for entry in os.listdir(folder) if not entry.startswith(".") and entry != _FOLDER_LOCK)
    if held and not _is_a_run(folder, held):
        raise FileExistsError(
            f"{folder} holds other things ({', '.join(held[:3])}{', ...' * (len(held) > 3)}), and a model's files "
            "have common names such as README.md. Name a new or empty folder, or pass --overwrite."
        )
    if held and not resume:
        going_on = "" if resume is None else ", or --resume_from_checkpoint last to go on with it"
        raise FileExistsError(
            f"{folder} exists, and holds an earlier run. Name another folder, or pass --overwrite to replace it"
            f"{going_on}."
        )


def _is_a_run(folder: Path, held: list[str]) -> bool:
    """It has a model, or only what a run writes before its first one."""
    with suppress(OSError, ValueError, AttributeError):
        if json.loads((folder / "config.json").read_bytes()).get("model_type") == "ordersum":
            return True
    card = folder / "README.md"
    has_card = card.is_file() and b"An OrderSum extractive summarizer" in card.read_bytes()
    if has_card and "config.json" not in held:
        return True
    return all(entry == "runs" or _CHECKPOINT.fullmatch(entry) for entry in held)


def remove_checkpoints(folder: str) -> None:
    """A run that replaces another would otherwise be resumed from the other's."""
    for path in Path(folder).glob("checkpoint-*"):
        if _CHECKPOINT.fullmatch(path.name) and path.is_symlink():
            path.unlink()
        elif _CHECKPOINT.fullmatch(path.name) and path.is_dir():
            shutil.rmtree(path)
