import json
import shutil
from pathlib import Path

import pytest

ARCHIVES = sorted(Path(__file__).parent.glob("format_*.zip"))


def unpack(request, tmp_path, monkeypatch):
    """A release's record. The test runs among the files that the release wrote."""
    shutil.unpack_archive(request.param, tmp_path)
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("record.json").read_text())


released = pytest.fixture(unpack, name="released", params=ARCHIVES, ids=lambda path: path.stem)
since_format_2 = pytest.fixture(unpack, name="since_format_2", params=ARCHIVES[1:], ids=lambda path: path.stem)
