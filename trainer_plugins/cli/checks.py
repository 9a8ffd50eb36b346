"""What can be refused before torch is loaded, and before anything is written."""

import io
import os
import re
from argparse import ArgumentParser, Namespace

from ordersum_hf.batch.claims import check_exist, check_folder
from ordersum_hf.batch.flags import options_in
from ordersum_hf.options import read_call_options
from ordersum_hf.readers import formats
from ordersum_hf.text import languages

from .parser import flag


def check_early(args: Namespace, rest: list[str]) -> None:
    """`rest` holds the flags that `train` leaves to the libraries."""
    _check_flags({name: value for name, value in vars(args).items() if value is not None})
    if args.command in ("summarize", "evaluate"):
        read_call_options(options_in(args), {})
    if args.command == "train":
        parser = ArgumentParser(add_help=False, allow_abbrev=False)
        for name in ("output_dir", "resume_from_checkpoint"):
            flag(parser, name, nargs="?")
        theirs = parser.parse_known_args(rest)[0]
        # This parser does not know the libraries' flags, and may have taken one's value for the recipe.
        recipe = args.recipe if str(args.recipe).endswith((".yaml", ".yml")) else None
        check_exist([recipe, args.train_file, args.validation_file])
        if theirs.output_dir and not args.recipe:  # A recipe may say to resume.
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
    if isinstance(count := given.get("num_proc"), int) and count < 1:
        raise ValueError(f"--num_proc {count} must be at least 1.")
    if "language" in given:
        languages.splitter_language(str(given["language"]))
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
