"""A Jupyter notebook: its Markdown cells as prose, and its code as code. Outputs are left out, and nothing is run."""

import json

from ..text.blocks import Block, Document, Kind
from ..text.sections import organize
from .errors import damaged, notice_hidden
from .hidden import ink
from .markdown import markdown_blocks
from .stated import document_of

_REMOVING_TAGS = {"remove-cell", "remove_cell", "hide-cell", "remove-input", "remove_input", "hide-input"}


def read_notebook(data: bytes) -> Document:
    blocks, hidden = [], 0
    with damaged("a notebook"):
        notebook = json.loads(data)
        if "cells" not in notebook:
            raise ValueError("it has no list of cells; save it in format 4")
        for cell in notebook["cells"]:
            source, own = "".join(cell.get("source", "")), cell.get("metadata", {})
            if own.get("jupyter", {}).get("source_hidden") or _REMOVING_TAGS & set(own.get("tags", ())):
                hidden += ink(source)
            elif cell["cell_type"] == "code":
                blocks += [Block(Kind.CODE, source)] * bool(source.strip())
            elif cell["cell_type"] == "markdown":
                found, count = markdown_blocks(source)
                blocks += found
                hidden += count
        title = notebook.get("metadata", {}).get("title")
    for block in blocks:
        block.offsets = None  # They point into a cell.
    notice_hidden(hidden)
    return document_of(organize(blocks), title if isinstance(title, str) else None, None, None)
