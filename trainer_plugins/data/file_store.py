"""The vector cache's files, kept within a limit of size."""

import os
from contextlib import suppress
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from transformers.utils import logging

logger = logging.get_logger("transformers.ordersum")

# Only names of this form are counted or deleted, since the cache may be in a folder of the user's.
_OURS = "[0-9a-f]" * 32
# The files are counted again after each such share of the limit is written, to see what other processes added.
_SHARE = 0.02


class FileStore:
    """Tensors by name in `folder`. The limit, in bytes, covers the sibling folders of other encoders too.

    Room is made by deleting what has gone longest unused. What this run has used is never deleted: each epoch reads
    it all, so each file deleted for another would be missed in its turn.
    """

    def __init__(self, folder: Path, limit: int) -> None:
        self.folder, self.limit = folder, limit
        folder.mkdir(parents=True, exist_ok=True)
        self._started: int | None = None
        self._room, self._is_full = 0, False

    def read(self, name: str) -> dict[str, torch.Tensor] | None:
        path = self.folder / name
        try:
            entry = load(path.read_bytes())
        except (FileNotFoundError, SafetensorError):
            return None
        with suppress(OSError):  # A cache that is read-only still serves.
            self._mark_used(path)
        return entry

    def write(self, name: str, entry: dict[str, torch.Tensor]) -> None:
        """Does nothing once the limit is reached."""
        if self._is_full or not self._reserve(len(data := save(entry))):
            return
        # Other processes share the folder, and a run can be killed: a file appears whole or not at all.
        partial = self.folder / f"{name}.{os.getpid()}.partial"
        partial.write_bytes(data)
        self._mark_used(partial)
        partial.replace(self.folder / name)

    def _mark_used(self, path: Path) -> None:
        os.utime(path)
        # By the file system's clock, which need not be this machine's.
        self._started = self._started or path.stat().st_mtime_ns

    def _reserve(self, size: int) -> bool:
        if size > self._room:
            self._room = self._make_room(max(size, int(_SHARE * self.limit)))
        self._room -= size
        if self._room < 0:
            self._is_full = True
            logger.warning(
                f"The vector cache in {self.folder.parent} is at its limit of {self.limit / 1e9:g} GB, so further "
                "documents are encoded each time they are read. Raise vector_cache_gb to keep them."
            )
        return not self._is_full

    def _make_room(self, wanted: int) -> int:
        """The bytes that may now be written, up to `wanted`."""
        files = []
        for path in self.folder.parent.glob(f"{_OURS}/{_OURS}*"):
            with suppress(FileNotFoundError):
                status = path.stat()
                files.append((status.st_mtime_ns, status.st_size, path))
        room = self.limit - sum(size for _, size, _ in files)
        for used, size, path in sorted(files):
            if room >= wanted or (self._started and used >= self._started):
                break
            path.unlink(missing_ok=True)
            room += size
        return min(room, wanted)
