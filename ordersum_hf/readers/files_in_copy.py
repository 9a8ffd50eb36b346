"""A checkpoint's copy of the code has none of the package's readers, and opens only plain text."""

import os
from contextlib import suppress
from typing import Any

from ..text.blocks import Document
from ..text.sentences import MAX_CHARACTERS, check_size


def opened(item: Any) -> Any:
    """A path's document. Any other input comes back as it is."""
    if not isinstance(item, os.PathLike):
        return item
    if os.path.splitext(name := os.fsdecode(item))[1].lower() in ("", ".txt", ".text"):
        with open(name, encoding="utf-8-sig", newline="") as file, suppress(UnicodeDecodeError):
            check_size(len(text := file.read(MAX_CHARACTERS + 1)))
            if "\0" not in text:
                return Document(text)
    raise ValueError(
        f"{name}: a checkpoint's own code reads only .txt files in UTF-8. Pass the text as a string, or install "
        "OrderSum and `import ordersum_hf` before loading the model."
    )
