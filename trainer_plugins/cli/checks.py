"""What can be refused before torch is loaded, and before anything is written."""

import io
import json
import os
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from .light import formats, languages
from .parser import flag

ORDERING_METHODS = ("auto", "pairwise", "iagl", "agl", "chronological", "topical", "position", "random", "precedence")
_LENGTHS = ("num_sentences", "ratio", "max_words", "max_tokens", "max_length", "min_length")
_LEAST = dict.fromkeys((*_LENGTHS, "batch_size", "num_proc"), 1) | {"min_length": 0}


def check_early(args: Namespace, rest: list[str]) -> None:
    """`rest` holds the flags that `train` leaves to the libraries."""
    _check_flags({name: value for name, value in vars(args).items() if value is not None})
    if args.command == "train":
        parser = ArgumentParser(add_help=False, allow_abbrev=False)
        flag(parser, "output_dir", nargs="?")
        # This parser does not know the libraries' flags, and may have taken one's value for the recipe.
        recipe = args.recipe if str(args.recipe).endswith((".yaml", ".yml")) else None
        check_exist([recipe, args.config, args.train_file, args.validation_file])
        check_run_folder(parser.parse_known_args(rest)[0].output_dir)
    elif args.command == "convert":
        check_exist([args.checkpoint])
        check_run_folder(args.output_dir)
    elif args.command == "evaluate":
        check_exist(filter(_is_a_file_name, [args.dataset_name]))
        if not args.dataset_name:
            raise ValueError("Name the data with --dataset_name.")
        if not re.fullmatch(r"\d*:\d*", args.rows):
            raise ValueError(f"--rows {args.rows} is not START:STOP, such as 500:2500.")
    elif args.command == "train-orderer":
        check_exist(filter(_is_a_file_name, args.datasets))
        inside = (str(file) for name in args.datasets for file in Path(name).rglob("*") if _is_a_file_name(file.name))
        check_output(args.output, [*args.datasets, *inside])


def _check_flags(given: dict[str, object]) -> None:
    for name, least in _LEAST.items():
        if isinstance(value := given.get(name), int) and value < least:
            raise ValueError(f"--{name} {value} must be at least {least}.")
    if isinstance(ratio := given.get("ratio"), float) and not 0 < ratio <= 1:
        raise ValueError(f"--ratio {ratio} must be above 0 and at most 1.")
    if isinstance(score := given.get("min_score"), float) and not 0 <= score <= 1:
        raise ValueError(f"--min_score {score} must be from 0 to 1.")
    lengths = [name for name in _LENGTHS if name in given]
    if len(lengths) > 1 and lengths != ["max_length", "min_length"]:
        raise ValueError(f"{' and '.join(lengths)} each set the summary's length. Give only one.")
    if "language" in given:
        languages.splitter_language(str(given["language"]))
    if (method := str(given.get("ordering_method", "auto"))) not in ORDERING_METHODS:
        close = "".join(f" Did you mean {name!r}?" for name in get_close_matches(method, ORDERING_METHODS, 1))
        raise ValueError(
            f"Unknown ordering method {method!r}.{close} The choices are {', '.join(ORDERING_METHODS[:-1])}."
        )
    if str(given.get("model")).startswith((".", "/")) and not os.path.isdir(str(given["model"])):
        raise FileNotFoundError(f"--model {given['model']}: there is no such folder.")
    try:
        io.TextIOWrapper(io.BytesIO(), str(given.get("encoding", "utf-8")))
    except LookupError:
        raise ValueError(
            f"--encoding {given['encoding']} is not known. What Windows calls ANSI is cp1252 in western Europe and "
            "America, and what it calls Unicode is utf-16."
        ) from None


def _is_a_file_name(name: str | None) -> bool:
    """As against a Hub id."""
    return bool(name) and formats.format_of(str(name)) in formats.TABLES


def check_exist(names: Iterable[str | None]) -> None:
    for name in filter(None, names):
        if not os.path.exists(name):
            raise FileNotFoundError(f"There is no file {name}.")


def check_output(output: str, inputs: Iterable[str]) -> None:
    if os.path.isdir(output):
        raise ValueError(f"--output {output} is a folder. Name a file.")
    if not os.path.isdir(os.path.dirname(output) or "."):
        raise FileNotFoundError(f"--output {output}: there is no folder {os.path.dirname(output)}.")
    if os.path.isfile(output):
        for name in filter(os.path.exists, inputs):
            if os.path.samefile(name, output):
                raise ValueError(f"--output would overwrite the input {name}.")


def check_run_folder(name: str | None) -> None:
    """A model's files have common names, such as README.md and config.json."""
    # Under a launcher, the first process may already be writing.
    if not name or not os.path.exists(name) or os.environ.get("RANK", "0") != "0":
        return
    if not os.path.isdir(name):
        raise ValueError(f"{name} is a file, and a model needs a folder.")
    held = sorted(entry for entry in os.listdir(name) if not entry.startswith("."))
    if held and not _is_a_run(Path(name), held):
        raise ValueError(
            f"{name} holds other things ({', '.join(held[:3])}{', ...' * (len(held) > 3)}) and no OrderSum model, so "
            "saving there could replace them. Name a new or empty folder."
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
    return all(entry == "runs" or re.fullmatch(r"checkpoint-\d+", entry) for entry in held)
