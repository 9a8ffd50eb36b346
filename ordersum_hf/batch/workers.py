"""Summarizes records, in this process or in several. A bad record costs no other its summary."""

import multiprocessing
import os
import signal
import threading
import warnings
from argparse import Namespace
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from functools import cache
from itertools import groupby, islice
from typing import Any, NamedTuple

from ..readers.files import read_file
from ..scoring.loading import table_scorer
from ..summarizer import Summarizer
from ..text.blocks import Document
from ..text.notices import Named, about
from ..text.sources import Kept
from .details import stated, with_details
from .flags import summarizer_for
from .inputs import File, Inputs, Record
from .row_formats import NO_SUMMARY, Result
from .terminal import cause, show_warning

_BATCH_SIZE = 8
_BATCHES_AHEAD = 16
ONE_CORE = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), "1")
_worker: dict[str, Any] = {}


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


def in_this_process(inputs: Inputs, start: int, summarizer: Summarizer, args: Namespace) -> Iterator[Outcome]:
    for batch in _batches(islice(inputs, start, None), _batch_size(inputs, args)):
        yield from _outcomes(batch, summarizer, args.debug)


def in_processes(inputs: Inputs, start: int, total: int, args: Namespace) -> Iterator[Outcome]:
    """In order. The processes are spawned, since CUDA does not survive a fork."""
    count, context = min(args.num_proc, total - start), multiprocessing.get_context("spawn")
    size = max(1, min(_batch_size(inputs, args), (total - start) // (4 * count)))
    pool = ProcessPoolExecutor(count, context, _start_worker, (args, context.Value("i", 0)))
    waiting: deque[Future[list[Outcome]]] = deque()
    before = {name: os.environ.get(name) for name in ONE_CORE}
    os.environ.update(ONE_CORE)  # A process reads these as it starts.
    try:
        for batch in _batches(islice(inputs, start, None), size):
            waiting.append(pool.submit(_work, batch))
            while len(waiting) > _BATCHES_AHEAD * count or (waiting and waiting[0].done()):
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    finally:
        pool.shutdown(wait=not waiting, cancel_futures=True)
        for name, value in before.items():
            os.environ.pop(name) if value is None else os.environ.update({name: value})


def _start_worker(args: Namespace, started: Any) -> None:
    def end_with_the_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=end_with_the_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # The parent says what Ctrl-C means.
    warnings.showwarning = show_warning
    with started.get_lock():
        _worker.update(args=args, rank=started.value)
        started.value += 1


@cache
def _own_summarizer() -> Summarizer:
    """Not loaded as the worker starts, where an error would only break the pool."""
    args = _worker["args"]
    is_a_table = args.device is None and table_scorer(args.model) is not None
    return summarizer_for(args, device=None if is_a_table else device_for(_worker["rank"], args.device))


def _work(batch: list[Record]) -> list[Outcome]:
    return _outcomes(batch, _own_summarizer(), _worker["args"].debug)


def device_for(rank: int, asked: str | None) -> str | None:
    if asked not in (None, "cuda"):
        return asked
    import torch

    return f"cuda:{rank % gpus}" if (gpus := torch.cuda.device_count()) else asked


def _batch_size(inputs: Inputs, args: Namespace) -> int:
    """A file is long enough to fill batches of windows by itself."""
    return args.batch_size or _BATCH_SIZE if inputs.tables else 1


def _batches(records: Iterable[Record], size: int) -> Iterator[list[Record]]:
    """Of so many documents. The questions about one stay together, so that it is read once."""
    remaining = (list(own) for _, own in groupby(records, _document_of))
    while batch := [record for own in islice(remaining, size) for record in own]:
        yield batch


def _document_of(record: Record) -> tuple[str, int]:
    return record.label, id(record.item)


def _read_once(batch: list[Record]) -> Iterator[tuple[Record, dict[str, Any]]]:
    """Each with what its file states."""
    for _, run in groupby(batch, _document_of):
        records = list(run)
        first = read(records[0])
        item, facts = first.item, stated(first.item) if isinstance(first.item, Document) else {}
        if len(records) > 1 and isinstance(item, str | Document):
            item = Kept(item, first.label)
        for record in records:
            yield first._replace(item=item, query=record.query), facts


def _as_input(record: Record) -> Any:
    if record.query is None:
        return record.item
    return (record.item if isinstance(record.item, dict) else {"text": record.item}) | {"query": record.query}


def _outcomes(batch: list[Record], summarizer: Any, debug: bool) -> list[Outcome]:
    return _summarized(list(_read_once(batch)), summarizer, debug)


def _summarized(batch: list[tuple[Record, dict[str, Any]]], summarizer: Any, debug: bool) -> list[Outcome]:
    try:
        results = summarizer([Named(record.label, _as_input(record)) for record, _ in batch])
    except Exception as error:
        if len(batch) > 1:
            return [outcome for one in batch for outcome in _summarized([one], summarizer, debug)]
        if debug and not isinstance(error, ValueError):
            raise
        return [Outcome(NO_SUMMARY, cause(error).removeprefix("Input 0: "), batch[0][0].digest)]
    return [
        Outcome(with_details(result, facts), record.problem, record.digest)
        for (record, facts), result in zip(batch, results, strict=True)
    ]
