"""Summarizes records, in this process or in several. A bad record costs no other its summary."""

import os
import tempfile
import warnings
from argparse import Namespace
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import torch

from ordersum_hf.readers.files import read_file
from ordersum_hf.text.notices import Named, about

from .inputs import File, Inputs, Record
from .row_formats import Result
from .summarizer import load_summarizer
from .terminal import cause, show_warning

_NO_SUMMARY: Result = {"summary_text": "", "score": None, "sentences": []}
_BATCH_SIZE = 8
_BATCHES_AHEAD = 16


class Outcome(NamedTuple):
    result: Result
    problem: str | None
    digest: str | None


def read(record: Record) -> Record:
    """With its file's document, or with the reason that there is none."""
    if not isinstance(record.item, File):
        return record
    record = record._replace(digest=record.item.digest())
    try:
        with about(record.label):
            return record._replace(item=read_file(*record.item))
    except (OSError, ValueError) as error:
        return record._replace(item="", problem=getattr(error, "strerror", None) or str(error))


def summarizer_for(args: Namespace) -> Any:
    options = {name: getattr(args, name) for name in ("query", "order", "ordering_method", "orderer")}
    return load_summarizer(args, split=args.sentence_split, return_source=args.format == "html", **options)


def in_this_process(inputs: Inputs, start: int, summarizer: Any, args: Namespace) -> Iterator[Outcome]:
    for batch in _batches(islice(inputs, start, None), _batch_size(inputs, args)):
        yield from _outcomes(batch, summarizer, args.debug)


def in_processes(inputs: Inputs, start: int, total: int, args: Namespace) -> Iterator[Outcome]:
    """Each process is one shard of a streamed dataset, and takes every nth batch. A loader puts those back in order."""
    import datasets

    count = min(args.num_proc, total - start)
    size = max(1, min(_batch_size(inputs, args), (total - start) // (4 * count)))
    shared = {"inputs": inputs, "start": start, "size": size, "count": count, "args": args}
    # The dataset stores nothing, but its builder makes a folder, and the user's cache may be read-only.
    with tempfile.TemporaryDirectory() as folder:
        cache, datasets.config.HF_DATASETS_CACHE = datasets.config.HF_DATASETS_CACHE, folder  # type: ignore[assignment]
        try:
            stream = datasets.IterableDataset.from_generator(_shard, gen_kwargs={"ranks": list(range(count)), **shared})
        finally:
            datasets.config.HF_DATASETS_CACHE = cache
    # CUDA does not survive a fork.
    context = "spawn" if torch.cuda.device_count() else None
    loader = torch.utils.data.DataLoader(
        stream,
        None,
        num_workers=count,
        collate_fn=dict,
        prefetch_factor=_BATCHES_AHEAD,
        multiprocessing_context=context,
    )
    for batch in loader:
        if "failure" in batch:
            raise ValueError(batch["failure"])
        yield from batch["outcomes"]


def _shard(
    ranks: list[int], inputs: Inputs, start: int, size: int, count: int, args: Namespace
) -> Iterator[dict[str, Any]]:
    (rank,) = ranks
    warnings.showwarning = show_warning
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    try:
        summarizer = summarizer_for(Namespace(**vars(args) | {"device": device_for(rank, args.device)}))
        for batch in islice(_batches(islice(inputs, start, None), size), rank, None, count):
            yield {"outcomes": _outcomes(batch, summarizer, args.debug)}
    except Exception as error:
        if args.debug:
            raise
        yield {"failure": cause(error)}  # The loader would put a traceback into the message.


def device_for(rank: int, asked: str | None) -> str | None:
    gpus = torch.cuda.device_count()
    return f"cuda:{rank % gpus}" if gpus and asked in (None, "cuda") else asked


def _batch_size(inputs: Inputs, args: Namespace) -> int:
    """A file is long enough to fill batches of windows by itself."""
    return args.batch_size or _BATCH_SIZE if inputs.tables else 1


def _batches(records: Iterable[Record], size: int) -> Iterator[list[Record]]:
    remaining = iter(records)
    while batch := list(islice(remaining, size)):
        yield batch


def _as_input(record: Record) -> Any:
    if record.query is None:
        return record.item
    return (record.item if isinstance(record.item, dict) else {"text": record.item}) | {"query": record.query}


def _outcomes(batch: list[Record], summarizer: Any, debug: bool) -> list[Outcome]:
    batch = list(map(read, batch))
    try:
        results = summarizer([Named(record.label, _as_input(record)) for record in batch])
    except Exception as error:
        if len(batch) > 1:
            return [outcome for record in batch for outcome in _outcomes([record], summarizer, debug)]
        if debug and not isinstance(error, ValueError):
            raise
        return [Outcome(_NO_SUMMARY, cause(error).removeprefix("Input 0: "), batch[0].digest)]
    return [Outcome(result, record.problem, record.digest) for record, result in zip(batch, results, strict=True)]
