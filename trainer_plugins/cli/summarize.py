"""`ordersum summarize`."""

from argparse import Namespace

from ordersum_hf.batch.job import run_job


def run(args: Namespace) -> int:
    return run_job(args)
