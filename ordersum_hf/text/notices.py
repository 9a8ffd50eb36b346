"""Warnings about one input, and progress through it. They name it, since it may be one of thousands."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

_SUBJECT: ContextVar[str | None] = ContextVar("subject", default=None)
_TOLD: ContextVar[set[str] | None] = ContextVar("told", default=None)
_HEARD: ContextVar[list[str] | None] = ContextVar("heard", default=None)
PROGRESS: ContextVar[Callable[[int, int], object] | None] = ContextVar("progress", default=None)
"""Is told how many of a file's pages have been read, and how many there are."""


@dataclass(frozen=True)
class Named:
    """An input, and what to call it."""

    name: str | None
    item: Any

    @classmethod
    def of(cls, item: Any) -> "Named":
        if isinstance(item, cls):
            return item
        return cls(os.fsdecode(item) if isinstance(item, os.PathLike) else None, item)


@contextmanager
def about(name: str | None) -> Iterator[None]:
    """Notices given inside name this input, or without a name the one that it is part of."""
    token = _SUBJECT.set(name or _SUBJECT.get())
    try:
        yield
    finally:
        _SUBJECT.reset(token)


@contextmanager
def once(told: set[str]) -> Iterator[None]:
    """A notice inside is given only if it is not in `told`, to which it is then added."""
    token = _TOLD.set(told)
    try:
        yield
    finally:
        _TOLD.reset(token)


@contextmanager
def collected() -> Iterator[list[str]]:
    """Notices inside go to the list, and not to `warnings`, whose filters all threads share."""
    heard: list[str] = []
    token = _HEARD.set(heard)
    try:
        yield heard
    finally:
        _HEARD.reset(token)


def notice(message: str) -> None:
    if (told := _TOLD.get()) is not None:
        if message in told:
            return
        told.add(message)
    name = _SUBJECT.get()
    message = f"{name}: {message}" if name else message
    if (heard := _HEARD.get()) is None:
        warnings.warn(message, stacklevel=2)
    else:
        heard.append(message)
