import io
import sys
from typing import NamedTuple

import pytest

from trainer_plugins.cli import main


class Done(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def ordersum(capsys, monkeypatch):
    """Run the command in this process."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsys.readouterr()
        return Done(main(list(map(str, arguments))), *capsys.readouterr())

    return run


@pytest.fixture
def summarize(ordersum, tiny_folder):
    return lambda *arguments, **options: ordersum("summarize", "--model", tiny_folder, *arguments, **options)
