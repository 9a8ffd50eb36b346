"""An uploaded file to its document."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import IO, Any, NamedTuple

import anyio
from anyio import to_thread

from ..readers.errors import Unreadable
from ..readers.formats import format_of
from ..text.blocks import Document
from ..text.sources import Kept
from . import limits
from .reader import Progress, Readers

_LONGEST_NAME = 200


class Upload(NamedTuple):
    name: str
    document: Kept | None
    facts: dict[str, Any]
    """What the file states."""
    warnings: list[str]
    problem: str | None = None

    @classmethod
    def failed(cls, name: str, problem: str) -> "Upload":
        return cls(name, None, {}, [], problem)

    @classmethod
    def pasted(cls, name: str, text: str) -> "Upload":
        return cls(name, Kept(text, name), {}, [])

    @property
    def sent(self) -> Any:
        """Other files than mail state when they were saved, which need not be when they were written."""
        return self.facts.get("date") if format_of(self.name) in ("mail", "mailbox") else None

    @property
    def characters(self) -> int:
        return characters_in(self.document) if self.document else 0


def characters_in(document: Kept) -> int:
    return document.item.characters if isinstance(document.item, Document) else len(document.item)


class Uploads:
    def __init__(self) -> None:
        self.readers, self._turns = Readers(), anyio.CapacityLimiter(limits.READERS)

    async def read(self, name: str | None, content: IO[bytes], progress: Progress = lambda *_: None) -> Upload:
        """The file is on disk only until it has been read."""
        name = re.split(r"[/\\]", name or "")[-1][-_LONGEST_NAME:] or "file"
        try:
            async with self._turns:
                with (
                    tempfile.TemporaryDirectory(prefix="ordersum-") as folder,
                    anyio.fail_after(limits.READING_SECONDS),
                ):
                    path = Path(folder, "upload" + re.sub(r"[^A-Za-z0-9.]", "_", name))
                    with path.open("wb") as copy:
                        await to_thread.run_sync(shutil.copyfileobj, content, copy)
                    document, facts, warnings = await self.readers.read(path, progress)
        except TimeoutError:
            return Upload.failed(name, f"reading it took over {limits.READING_SECONDS} seconds; split it into parts")
        except Unreadable as error:
            return Upload.failed(name, str(error))
        return Upload(name, Kept(document, name), facts, [f"{name}: {warning}" for warning in warnings])
