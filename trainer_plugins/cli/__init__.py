"""The `ordersum` command. It lives here because importing `ordersum_hf` loads torch, and `--help` must not."""

import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from ordersum_hf.batch.terminal import cause, show_warning, tell

from .checks import check_early
from .parser import build_parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0, 1 if some inputs were bad and the rest were done, 2 for an error, or 130."""
    arguments, debug = _without_debug(list(sys.argv[1:] if argv is None else argv))
    parser = build_parser()
    args, rest = parser.parse_known_args(arguments)
    if rest and args.command != "train":
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    args.debug = debug
    try:
        with warnings.catch_warnings():
            warnings.showwarning = show_warning
            check_early(args, rest)
            command = import_module(f".{args.command.replace('-', '_')}", __name__)
            # The flags of `train` come from the libraries, so it has a parser of its own.
            return command.run(arguments[1:] if args.command == "train" else args)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (Exception, KeyboardInterrupt) as error:
        if debug:
            raise
        is_stopped = isinstance(error, KeyboardInterrupt)
        tell(" ".join(["stopped.", *getattr(error, "__notes__", ())]) if is_stopped else f"error: {cause(error)}")
        return 130 if is_stopped else 2


def _without_debug(arguments: list[str]) -> tuple[list[str], bool]:
    """With one of these values, `--debug` is the setting of `TrainingArguments`."""
    kept = [
        argument
        for argument, following in zip(arguments, [*arguments[1:], ""], strict=False)
        if argument != "--debug" or following.startswith(("underflow_overflow", "tpu_metrics_debug"))
    ]
    return kept, len(kept) < len(arguments)
