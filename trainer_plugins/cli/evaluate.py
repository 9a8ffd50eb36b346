"""`ordersum evaluate`."""

import json
import os
from argparse import Namespace
from math import inf

from ordersum_hf.batch.columns import find_columns
from ordersum_hf.batch.flags import summarizer_for
from ordersum_hf.batch.terminal import tell
from ordersum_hf.scoring.model import ModelScorer

from ..arguments import VECTOR_CACHE_GB
from ..data.vector_cache import VectorCache
from ..evaluation.comparison import as_table, compare
from .data import Reading, open_dataset


def run(args: Namespace) -> int:
    gigabytes = VECTOR_CACHE_GB if args.vector_cache_gb is None else args.vector_cache_gb
    if not 0 <= gigabytes < inf:
        raise ValueError(f"--vector_cache_gb {gigabytes} must be a number from 0 up.")
    reading = Reading(args.encoding, args.text_column, args.summary_column)
    dataset = open_dataset(args.dataset_name, args.dataset_config_name, args.dataset_split or "validation", reading)
    columns = find_columns(dataset.column_names, args.text_column, args.summary_column)
    rows = range(len(dataset))[slice(*(int(bound) if bound else None for bound in args.rows.split(":")))]
    if not rows:
        raise ValueError(f"--rows {args.rows} holds none of the {len(dataset):,} rows.")

    summarizer = summarizer_for(args)
    if args.cache_vectors is not None and gigabytes and isinstance(scorer := summarizer.scorer, ModelScorer):
        VectorCache(scorer.model, args.cache_vectors, gigabytes=gigabytes).serve(scorer.model)
    # A file's rows are counted as in its other messages.
    first = int(os.path.isfile(args.dataset_name))
    try:
        result = compare(summarizer, dataset, rows, columns, args.oracle, args.num_sentences, first)
    except ValueError as error:
        raise ValueError(f"{args.dataset_name}: {error}") from error
    if result["documents"] < len(rows):
        tell(f"{len(rows) - result['documents']} rows have an empty reference and were left out")
    print(json.dumps(result, indent=2) if args.json else as_table(result))
    return 0
