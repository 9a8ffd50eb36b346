"""What can be refused before torch is loaded, and before anything is written."""

import io
import os
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from difflib import get_close_matches

from .claims import check_folder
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
        for name in ("output_dir", "resume_from_checkpoint"):
            flag(parser, name, nargs="?")
        theirs = parser.parse_known_args(rest)[0]
        # This parser does not know the libraries' flags, and may have taken one's value for the recipe.
        recipe = args.recipe if str(args.recipe).endswith((".yaml", ".yml")) else None
        check_exist([recipe, args.config, args.train_file, args.validation_file])
        if theirs.output_dir and not (args.recipe or args.config):  # A recipe may say to resume.
            inputs = [args.model, args.encoder, args.train_file, args.validation_file, args.dataset_name]
            check_folder(theirs.output_dir, inputs, args.overwrite, bool(theirs.resume_from_checkpoint))
    elif args.command == "convert":
        check_exist([args.checkpoint])
    elif args.command == "evaluate":
        check_exist(filter(_is_a_file_name, [args.dataset_name]))
        if not args.dataset_name:
            raise ValueError("Name the data with --dataset_name.")
        if not re.fullmatch(r"\d*:\d*", args.rows):
            raise ValueError(f"--rows {args.rows} is not START:STOP, such as 500:2500.")
    elif args.command == "train-orderer":
        check_exist(filter(_is_a_file_name, args.datasets))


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
