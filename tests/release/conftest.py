import json
import shutil
from pathlib import Path

import pytest


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format_*.zip")), ids=lambda path: path.stem)
def released(request, tmp_path, monkeypatch):
    """A release's record. The test runs among the files that the release wrote."""
    shutil.unpack_archive(request.param, tmp_path)
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("record.json").read_text())
