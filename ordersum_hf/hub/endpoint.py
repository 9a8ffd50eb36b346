"""The two files that make a checkpoint an Inference Endpoint. One that a user has written or edited is kept."""

import shutil
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any
from zlib import crc32

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import RemoteEntryNotFoundError, RevisionNotFoundError

# What the copy of the code imports, beyond what transformers brings. A test holds it to the package's own bounds.
_REQUIREMENTS = """\
langcodes>=3.5
numpy>=2
py3langid>=0.4
python-dateutil>=2.9.0.post0
rapidfuzz>=3
regex>=2025.10.22
scipy>=1.15
sentencex>=1.0.32
torch>=2.11
transformers>=5.17,<6
"""
_HANDLER = '''\
"""Answers the requests of a Hugging Face Inference Endpoint with the checkpoint and the code in this folder."""

import os

from transformers import pipeline
from transformers.dynamic_module_utils import get_class_from_dynamic_module


class EndpointHandler:
    def __init__(self, path=""):
        folder = os.path.abspath(path or os.path.dirname(__file__))
        self.summarize = pipeline(model=folder, trust_remote_code=True)
        self.read_payload = get_class_from_dynamic_module("pipeline_ordersum.read_payload", folder)

    def __call__(self, data):
        """From {"inputs": ..., "parameters": {...}} to a list with {"summary_text": ..., ...} for each input."""
        inputs, options = self.read_payload(data)
        return self.summarize(inputs, **options)
'''
_FILES = {"handler.py": _HANDLER, "requirements.txt": _REQUIREMENTS}


def _signed(text: bytes) -> bytes:
    return b"# Each OrderSum save replaces this file, unless you have edited it. Checksum %08x\n" % crc32(text) + text


def is_as_written(file: Path) -> bool:
    """Whether it is one of the two, as any release wrote it. Git may have changed its line ends."""
    text = file.read_bytes().replace(b"\r\n", b"\n") if file.name in _FILES and file.is_file() else b""
    return text == _signed(text.partition(b"\n")[2])


def write_endpoint_files(folder: Path) -> None:
    for name, text in _FILES.items():
        if not (folder / name).exists() or is_as_written(folder / name):
            (folder / name).write_bytes(_signed(text.encode()))
        else:
            _say_kept(folder, name)


def keep_published(folder: Any, repo_id: str, token: Any = None, revision: str | None = None) -> None:
    """Before a push: where the repository has a file of its owner's, the folder takes that in place of ours."""
    for name in _FILES:
        if is_as_written(ours := Path(folder, name)) or not ours.exists():
            with suppress(RemoteEntryNotFoundError, RevisionNotFoundError):
                if not is_as_written(theirs := Path(hf_hub_download(repo_id, name, revision=revision, token=token))):
                    shutil.copyfile(theirs, ours)
                    _say_kept(repo_id, name)


def _say_kept(where: Any, name: str) -> None:
    needs = f" The model's code needs {' '.join(_REQUIREMENTS.split())}." * (name == "requirements.txt")
    warnings.warn(f"{where} has a {name} of your own, which is kept. Remove it to get OrderSum's.{needs}", stacklevel=3)


class KeepsPublished:
    """For a class with `push_to_hub`, which has no public step between saving and uploading."""

    def _upload_modified_files(self, working_dir: Any, repo_id: str, *args: Any, **kwargs: Any) -> Any:
        keep_published(working_dir, repo_id, kwargs.get("token"), kwargs.get("revision"))
        return super()._upload_modified_files(working_dir, repo_id, *args, **kwargs)  # type: ignore[misc]
