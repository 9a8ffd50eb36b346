"""Finds a library's call among those that led here, for the two cases in which a model is given no hook."""

import sys
from types import FrameType
from typing import Any


def variables_of(function: str, depth: int) -> dict[str, Any] | None:
    """The local variables of the caller with this qualified name, if it is within `depth` calls."""
    frame: FrameType | None = sys._getframe(1)
    for _ in range(depth):
        frame = frame and frame.f_back
        if frame is not None and frame.f_code.co_qualname == function:
            return dict(frame.f_locals)
    return None
