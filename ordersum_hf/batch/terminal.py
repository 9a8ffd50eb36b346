"""What the command tells its user. Texts and names come from files, so their control characters are spelled out."""

import re
import sys
from typing import Any

from tqdm import tqdm

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda control: f"\\x{ord(control[0]):02x}", text)


def tell(message: object) -> None:
    """On standard error, above any progress bar."""
    line = printable(f"ordersum: {message}")
    tqdm.write(line.encode(errors="backslashreplace").decode(), file=sys.stderr)


def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    tell(f"warning: {message}")


def cause(error: BaseException) -> str:
    """An error in words. One that this program did not raise on purpose keeps its type's name."""
    if isinstance(error, OSError | TypeError | ValueError):
        return str(error)
    return f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]} (--debug shows where)"
