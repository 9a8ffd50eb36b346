"""Copies modules into one folder, which is the only shape that transformers can load code from."""

import os
import re
from collections.abc import Callable
from pathlib import Path

_RELATIVE_IMPORT = re.compile(r"^([ \t]*from )(\.+)([\w.]+)(?= import)", re.MULTILINE)


def flatten(entries: list[Path], name_of: Callable[[Path], str]) -> dict[str, str]:
    """The text of each module that `entries` import, by its new name, with its imports changed to match."""
    modules: dict[str, str] = {}
    waiting = list(entries)
    while waiting:
        file = waiting.pop()
        if name_of(file) in modules:
            continue

        def follow(match: re.Match[str], file: Path = file) -> str:
            target = file.parents[len(match[2]) - 1] / f"{match[3].replace('.', os.sep)}.py"
            waiting.append(target)
            return f"{match[1]}.{name_of(target)}"

        modules[name_of(file)] = _RELATIVE_IMPORT.sub(follow, file.read_text(encoding="utf-8"))
    return modules


def write_modules(modules: dict[str, str], folder: Path) -> None:
    for name, text in modules.items():
        (folder / f"{name}.py").write_text(text, encoding="utf-8")
