"""One job of `ordersum label`. It reads everything and says what it will send before it sends anything."""

import json
import os
import sys
import tempfile
import threading
from argparse import Namespace
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import IO

from tqdm import tqdm

from ordersum_hf.batch.claims import claim_file, companion
from ordersum_hf.batch.inputs import Inputs, find_inputs
from ordersum_hf.batch.output import Output
from ordersum_hf.batch.terminal import tell
from ordersum_hf.batch.workers import read
from ordersum_hf.text.notices import about

from ..data.origin import MODEL_LABELLED
from .chat import Teacher, Unanswered, Unavailable
from .documents import Numbered, identity, numbered
from .journal import Journal
from .picking import Picker, Task
from .prompts import Choice
from .rows import as_row, earlier_rows
from .server import ServerTeacher

# For each request at a time, this many documents may wait behind a slow one, so that rows keep the input's order.
_AHEAD = 16
# A teacher that fails on this many before its first success is not paid for the rest.
_FAILURES_AT_FIRST = 10
_SECONDS_BETWEEN_LOGS = 30


def run_job(args: Namespace) -> int:
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        inputs = find_inputs(args, scratch)
        job = _Job(args, stack.enter_context(open(os.path.join(scratch, "waiting"), "w+")))
        if not args.dry_run:
            stack.enter_context(claim_file(args.output, args.overwrite, args.resume))
        if args.resume and os.path.exists(args.output):
            job.recall()
        job.survey(inputs)
        if job.waiting and not args.dry_run:
            job.label(stack.enter_context(Output(args.output)))
        return 1 if job.failures else 0


class _Job:
    def __init__(self, args: Namespace, spool: IO[str]) -> None:
        """`spool` keeps the documents between their reading and their sending."""
        self.args, self.spool, self.task = args, spool, Task(args.instruction, args.context_tokens)
        if self.task.room < 100:
            raise ValueError(f"--context_tokens {args.context_tokens} leaves no room beside the instructions.")
        # A folder's path often has its user's name in it, and this goes into the card.
        name = Path(args.teacher).resolve().name if not args.base_url and os.path.isdir(args.teacher) else args.teacher
        self.origin = {"labelled": MODEL_LABELLED, "teacher": name, "instruction": args.instruction or ""}
        self.origin["sentence_split"] = args.sentence_split or "sentences"
        self.choices: dict[bytes, Future[Choice]] = {}
        self.written, self.stop = Counter[bytes](), threading.Event()
        self.waiting = self.failures = 0
        self.reason: Unavailable | None = None

    def _bar(self, title: str, **options: object) -> tqdm:
        interval = 0.1 if sys.stderr.isatty() else _SECONDS_BETWEEN_LOGS
        return tqdm(desc=title, unit="doc", mininterval=interval, smoothing=0.05, **options)

    def _fail(self, label: str, problem: object) -> None:
        self.failures += 1
        tell(f"{label}: {problem}")

    def recall(self) -> None:
        for _, row in earlier_rows(self.args.output, self.origin):
            key = identity(row["text"], row["spans"])
            self.written[key] += 1
            self.choices[key] = Future()
            self.choices[key].set_result(Choice(row["picks"], row["also"]))
        tell(f"{self.args.output} has {self.written.total():,} rows already")

    def _documents(self, inputs: Inputs) -> Iterator[tuple[str, Numbered]]:
        for record in map(read, inputs):
            try:
                if record.problem:
                    raise ValueError(record.problem)
                with about(record.label):
                    document = numbered(record.item, self.args.language, self.origin["sentence_split"])
                if not document.sentences:
                    raise ValueError("it has no sentence to pick")
            except ValueError as error:
                self._fail(record.label, error)
            else:
                yield record.label, document

    def survey(self, inputs: Inputs) -> None:
        args, unmatched, new, tokens = self.args, self.written.copy(), set(), 0
        with self._bar("Reading", delay=2) as bar:
            for count, (label, document) in enumerate(self._documents(inputs), start=1):
                bar.update()
                if unmatched[key := identity(document.text, document.spans)]:
                    unmatched[key] -= 1
                else:
                    self.waiting += 1
                    print(json.dumps([label, *document]), file=self.spool)
                    if key not in self.choices and key not in new:
                        new.add(key)
                        tokens += self.task.tokens(document)
                if count == args.max_documents:
                    break
        where = f"{args.teacher} at {args.base_url}" if args.base_url else f"{args.teacher} on this machine"
        tell(f"{len(new):,} document{'s' * (len(new) != 1)} to send to {where}: about {tokens:,} tokens")
        if copies := self.waiting - len(new):
            tell(f"{copies:,} more are copies, and get the same picks")

    def _teacher(self) -> Teacher:
        if self.args.base_url:
            return ServerTeacher(self.args.teacher, self.args.base_url, self.args.timeout, self.stop)
        from .local import LocalTeacher  # It loads torch.

        return LocalTeacher(self.args.teacher, self.args.device)

    def label(self, output: Output) -> None:
        args, path = self.args, Path(companion(self.args.output, "record"))
        teacher = self._teacher()
        if args.overwrite:
            path.unlink(missing_ok=True)
        for line, _ in earlier_rows(args.output, self.origin) if self.written else ():
            output.write(line)
        picker, done, empty, unread = Picker(self.task, teacher, Journal(path, args.teacher)), 0, 0, self.failures
        try:
            with closing(self._asked(picker)) as asked, self._bar("Labelling", total=self.waiting) as bar:  # type: ignore[type-var]
                for label, document, future in asked:
                    try:
                        choice = future.result()
                    except Unanswered as error:
                        self._fail(label, error)
                    else:
                        output.write(as_row(label, document, choice, self.origin))
                        output.publish(go_on=True)
                        done, empty = done + 1, empty + (not choice.picks)
                    bar.update()
                    if not done and not self.written and self.failures - unread == _FAILURES_AT_FIRST:
                        raise Unavailable(f"The teacher failed on all of the first {_FAILURES_AT_FIRST} documents.")
        except (KeyboardInterrupt, Unavailable):
            if done or self.written or path.exists():
                tell("the replies so far are kept; --resume goes on from here")
            raise
        tell(f"{done:,} labelled" + f"; in {empty:,} of them the teacher found nothing to pick" * bool(empty))
        if self.failures:
            tell(f"{self.failures:,} could not be labelled, and have no row; --resume tries them again")
        if self.failures == unread:
            path.unlink(missing_ok=True)

    def _pick(self, picker: Picker, document: Numbered) -> Choice:
        """Once the teacher is unavailable to one thread, the others ask no more, and give the same reason."""
        try:
            return picker(document)
        except Unavailable as error:
            self.reason = self.reason or error
            self.stop.set()
            raise self.reason from None

    def _asked(self, picker: Picker) -> Iterator[tuple[str, Numbered, Future[Choice]]]:
        """In the input's order. When it is closed, no new request starts, and those under way are seen to their end."""
        count = self.args.concurrency if self.args.base_url else 1
        pool, ahead = ThreadPoolExecutor(count), deque[tuple[str, Numbered, Future[Choice]]]()
        self.spool.seek(0)
        try:
            for label, *fields in map(json.loads, self.spool):
                document = Numbered(*fields)
                if (key := identity(document.text, document.spans)) not in self.choices:
                    self.choices[key] = pool.submit(self._pick, picker, document)
                ahead.append((label, document, self.choices[key]))
                if len(ahead) > _AHEAD * count:
                    yield ahead.popleft()
            yield from ahead
        finally:
            self.stop.set()
            pool.shutdown(cancel_futures=True)
