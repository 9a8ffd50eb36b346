"""`ordersum train-orderer`."""

import os
from argparse import Namespace
from itertools import chain
from pathlib import Path

from tqdm.auto import tqdm

from ordersum_hf.batch.claims import check_output, claim_file
from ordersum_hf.batch.output import Output


def run(args: Namespace) -> int:
    inside = (str(file) for name in args.datasets for file in Path(name).rglob("*") if file.suffix != ".safetensors")
    check_output(args.output, chain(args.datasets, inside))
    with claim_file(args.output, args.overwrite), Output(args.output) as output:
        output.write(_trained(args))
        output.publish(go_on=False)
    return 0


def _trained(args: Namespace) -> bytes:
    from ..orderer_training import train_orderer  # These load torch.
    from .data import Reading, file_rows, open_dataset

    reading = Reading(args.encoding)
    clusters = chain.from_iterable(
        file_rows(name, reading) if os.path.isfile(name) else open_dataset(name, None, args.dataset_split, reading)
        for name in args.datasets
    )
    progress = tqdm(clusters, desc="Matching summaries", unit="cluster")
    return train_orderer(progress, similarity=args.similarity, language=args.language, seed=args.seed).to_bytes()
