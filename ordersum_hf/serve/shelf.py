"""The documents that the page's visitors have dropped, so that a change of length reads nothing again."""

import asyncio
import secrets

from . import limits
from .uploads import Upload


class Shelf:
    """Each is in memory under a key that only its visitor's page knows. Use it from the event loop alone."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[Upload, asyncio.TimerHandle]] = {}

    def put(self, upload: Upload) -> str:
        """Past the limits, those that have been unused for longest go."""
        self._hold(key := secrets.token_urlsafe(), upload)
        sizes = {own: held.characters for own, (held, _) in self._held.items()}
        while len(sizes) > limits.HELD_FILES or sum(sizes.values()) > limits.HELD_CHARACTERS:
            del sizes[oldest := next(iter(sizes))]
            self.drop(oldest)
        return key

    def get(self, key: str) -> Upload | None:
        if upload := self.drop(key):
            self._hold(key, upload)
        return upload

    def drop(self, key: str) -> Upload | None:
        if key not in self._held:
            return None
        upload, timer = self._held.pop(key)
        timer.cancel()
        return upload

    def _hold(self, key: str, upload: Upload) -> None:
        self._held[key] = upload, asyncio.get_running_loop().call_later(limits.HELD_SECONDS, self.drop, key)
