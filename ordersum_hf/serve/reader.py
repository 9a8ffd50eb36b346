"""Files are read in processes that can be stopped, so that none holds up the server or ends it.

Those of `multiprocessing` and anyio would run the caller's main script again.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from ..batch.details import stated
from ..batch.workers import ONE_CORE
from ..readers.errors import Unreadable
from ..readers.files import read_file
from ..readers.formats import format_of
from ..text.blocks import Document
from ..text.notices import PROGRESS, collected
from . import limits

Progress = Callable[[int, int], object]
Read = tuple[Document, dict[str, Any], list[str]]
"""A document, what its file states, and the warnings."""

_SIZE_BYTES = 8


class Readers:
    def __init__(self) -> None:
        self._idle: list[Process] = []

    async def read(self, path: Path, progress: Progress) -> Read:
        """If this is cancelled, its process is ended."""
        self._idle[:] = [process for process in self._idle if process.returncode is None]
        process = self._idle.pop() if self._idle else await _started()
        assert process.stdin and process.stdout
        try:
            await process.stdin.send(os.fsencode(path) + b"\n")
            replies = BufferedByteReceiveStream(process.stdout)
            while True:
                size = int.from_bytes(await replies.receive_exactly(_SIZE_BYTES))
                kind, value = pickle.loads(await replies.receive_exactly(size))  # Only `_work` writes these.
                if kind != "progress":
                    break
                progress(*value)
        except BaseException as error:
            await _end(process)
            if isinstance(error, anyio.IncompleteRead | anyio.BrokenResourceError):
                raise Unreadable("its reader crashed, so it is damaged or needs too much memory") from None
            raise
        self._idle.append(process)
        if kind == "problem":
            raise Unreadable(value)
        return value

    async def close(self) -> None:
        while self._idle:
            await _end(self._idle.pop())


async def _started() -> Process:
    """Its output goes nowhere, since a parser's log may quote the file."""
    environment = os.environ | ONE_CORE | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    return await anyio.open_process([sys.executable, "-P", "-m", __name__], stderr=subprocess.DEVNULL, env=environment)


async def _end(process: Process) -> None:
    with anyio.CancelScope(shield=True), suppress(ProcessLookupError):
        process.kill()
        await process.aclose()


def _work() -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (limits.READING_BYTES, limits.READING_BYTES))
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def reply(kind: str, value: Any) -> None:
        message = pickle.dumps((kind, value))
        replies.write(len(message).to_bytes(_SIZE_BYTES) + message)
        replies.flush()

    PROGRESS.set(lambda *pages: reply("progress", pages))
    for line in sys.stdin.buffer:
        reply(*_outcome(os.fsdecode(line[:-1])))


def _outcome(path: str) -> tuple[str, Read | str]:
    try:
        with collected() as warnings:
            document = read_file(path, format_of(path))
    except ValueError as error:
        return "problem", str(error)
    return "read", (document, stated(document), warnings)


if __name__ == "__main__":
    _work()
