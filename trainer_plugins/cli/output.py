"""Where the summaries go. A file that is there stays as it is until there is something to put in its place."""

import gzip
import os
import shutil
import sys
from contextlib import suppress
from typing import Any, Self

from .light import formats

_BY_SUFFIX = {
    **{f".{name}": name for name in ("csv", "tsv", "json", "jsonl", "parquet", "html")},
    **{
        ".ndjson": "jsonl",
        ".pq": "parquet",
        ".md": "markdown",
        ".markdown": "markdown",
        ".htm": "html",
        ".xhtml": "html",
    },
}
RESUMABLE = ("jsonl", "csv", "tsv")


def format_by_name(name: str) -> str | None:
    suffix = formats.suffix_of(name)
    if suffix in (".pdf", ".docx", *formats.UNSUPPORTED):
        raise ValueError(
            f"{name}: that format cannot be written. Name it .txt, .csv, .tsv, .json, .jsonl, .parquet, .md or .html."
        )
    return _BY_SUFFIX.get(suffix)


def is_packed(name: str) -> bool:
    return name.lower().endswith(".gz")


class Output:
    """Writes to a hidden file beside the named one, which `publish` puts in its place and then goes on writing to."""

    def __init__(self, name: str | None) -> None:
        self.name = name
        # A pipe or a device has nothing to lose.
        is_a_file = name is not None and (os.path.isfile(name) or not os.path.exists(name))
        self.path = os.path.realpath(name) if name and is_a_file else name
        folder, own = os.path.split(self.path or "")
        self.draft = os.path.join(folder, f".{own[:200]}.partial") if is_a_file else None
        self.has_earlier = bool(self.path and is_a_file and os.path.exists(self.path))
        if self.has_earlier and not os.access(str(self.path), os.W_OK):
            raise PermissionError(f"--output {name} cannot be written.")

    def __enter__(self) -> Self:
        try:
            self.stream = self._open(self.draft or self.path, "wb")
        except OSError as error:
            raise OSError(f"--output {self.name} cannot be written: {error.strerror}.") from None
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._close()
        finally:
            if self.draft:
                with suppress(FileNotFoundError):
                    os.remove(self.draft)

    def _open(self, path: str | None, mode: str) -> Any:
        if path is None:
            return sys.stdout.buffer
        return gzip.open(path, mode, compresslevel=6) if is_packed(str(self.name)) else open(path, mode)

    def _close(self) -> None:
        if self.path is not None:
            self.stream.close()

    def write(self, data: bytes) -> None:
        self.stream.write(data)
        if not self.draft:
            self.stream.flush()

    def publish(self, go_on: bool) -> None:
        if self.draft and self.path:
            self._close()
            if self.has_earlier:
                shutil.copymode(self.path, self.draft)
            os.replace(self.draft, self.path)
            self.draft = None
            if go_on:
                self.stream = self._open(self.path, "ab")
