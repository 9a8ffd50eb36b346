"""The `ordersum` command. It lives here because importing `ordersum_hf` loads torch, and `--help` must not."""

import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from .parser import build_parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0, 1 if some inputs were bad and the rest were done, or 2 for an error."""
    parser = build_parser()
    args, rest = parser.parse_known_args(argv)
    if rest and args.command != "train":
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            if args.command == "train":
                # Its flags come from the libraries, so it has a parser of its own.
                return import_module(".train", __name__).run(list(sys.argv[1:] if argv is None else argv)[1:])
            return import_module(f".{args.command.replace('-', '_')}", __name__).run(args)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (OSError, TypeError, ValueError) as error:
        print(f"ordersum: error: {error}", file=sys.stderr)
        return 2


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"ordersum: warning: {message}", file=sys.stderr)
