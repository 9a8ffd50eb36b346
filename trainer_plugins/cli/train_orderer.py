"""`ordersum train-orderer`."""

import os
from argparse import Namespace
from itertools import chain

from tqdm.auto import tqdm

from ..orderer_training import train_orderer
from .data import Reading, file_rows, open_dataset


def run(args: Namespace) -> int:
    reading = Reading(args.encoding)
    clusters = chain.from_iterable(
        file_rows(name, reading) if os.path.isfile(name) else open_dataset(name, None, args.dataset_split, reading)
        for name in args.datasets
    )
    progress = tqdm(clusters, desc="Matching summaries", unit="cluster")
    train_orderer(progress, similarity=args.similarity, language=args.language, seed=args.seed).save(args.output)
    return 0
