"""Runs the one summarizer for all requests, so that short ones never wait behind long ones."""

from collections.abc import Mapping, Sequence
from typing import Any

import anyio
from anyio import to_thread

from ..batch.row_formats import Result
from ..summarizer import Summarizer
from ..text.notices import collected
from ..text.sentences import MAX_CHARACTERS
from ..text.sources import Kept
from .payload import TooLarge
from .uploads import Upload, Uploads, characters_in

# In characters: about ten pages; and what a document or a sentence costs, however short it is.
_SHORT, _OVERHEAD = 30_000, 50


class Work:
    def __init__(self, summarizer: Summarizer) -> None:
        self.summarizer, self.uploads = summarizer, Uploads()
        # More threads would only take turns at the interpreter.
        self._short, self._long = anyio.CapacityLimiter(1), anyio.CapacityLimiter(2)

    async def summarize(self, item: Any, options: Mapping[str, Any]) -> Result:
        """The result, with any `warnings`."""
        lane = self._short if size_of([item, options], _OVERHEAD) <= _SHORT else self._long
        return await to_thread.run_sync(self._summarize, item, options, limiter=lane)

    def _summarize(self, item: Any, options: Mapping[str, Any]) -> Result:
        try:
            with collected() as heard:
                [result] = self.summarizer([item], **options)
        except (TypeError, ValueError) as error:
            raise ValueError(str(error).removeprefix("Input 0: ")) from None
        warnings = [own for own in heard if "note" not in result or result["note"] not in own]
        return result | {"warnings": warnings} if warnings else result


def size_of(given: Any, overhead: int = 0) -> int:
    """The characters in a request's inputs, with `overhead` for each value."""
    size, waiting = 0, [given]
    while waiting:
        own = waiting.pop()
        if isinstance(own, list | Mapping):
            waiting += own.values() if isinstance(own, Mapping) else own
        size += overhead + (characters_in(own) if isinstance(own, Kept) else len(own) if isinstance(own, str) else 0)
    return size


def check_total(inputs: list[Any]) -> None:
    """All of a request's inputs together have the limit of one."""
    if size_of(inputs) > MAX_CHARACTERS:
        raise TooLarge(f"The request is over the limit of {MAX_CHARACTERS:,} characters. Send it in parts.")


def as_one(uploads: Sequence[Upload]) -> dict[str, Any]:
    return {"documents": [{"text": upload.document, "date": upload.sent} for upload in uploads]}
