"""`ordersum label`."""

from argparse import Namespace
from math import inf

from ..teacher.job import run_job
from ..teacher.server import check_address
from .parser import build_parser


def run(args: Namespace) -> int:
    for name in ("max_documents", "concurrency", "context_tokens", "timeout"):
        if (value := getattr(args, name)) is not None and not 0 < value < inf:
            raise ValueError(f"--{name} {value} must be above 0.")
    for name in ("teacher", "instruction"):
        if (value := getattr(args, name)) is not None and not value.strip():
            raise ValueError(f"--{name} is empty.")
    if args.base_url is not None:
        check_address(args.base_url)
    if (args.output or args.resume or not args.dry_run) and not str(args.output).lower().endswith(".jsonl"):
        raise ValueError("Name a .jsonl file for the rows with --output.")
    # The inputs are found as for `summarize`, so its other flags have their defaults.
    return run_job(Namespace(**vars(build_parser().parse_args(["summarize"])) | vars(args)))
