"""What a checkpoint carries beside its weights. `test_publishing.py` runs it without the package."""

import ast
import configparser
import importlib
import json
import shutil
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from transformers import AutoConfig, pipeline

import ordersum_hf
from ordersum_hf.hub import endpoint
from ordersum_hf.hub.flattening import write_modules
from ordersum_hf.hub.merging import own_modules
from tests.helpers import ROOT


def test_the_copy_is_a_dozen_files_of_plain_code(tiny_folder):
    texts = [file.read_text() for file in Path(tiny_folder).glob("*.py")]
    assert len(texts) <= 12
    assert max(len(line) for text in texts for line in text.splitlines()) < 200
    merged = [line for text in texts for line in text.splitlines() if line.startswith("# ") and line.endswith(".py")]
    assert [line for line in merged if "readers/" in line or "html" in line] == ["# readers/files_in_copy.py"]
    for kept in ("# Two defaults that differ in every part", "Days since 1970, with NaN for a missing date."):
        assert kept in "".join(texts)


def test_the_requirements_are_the_package_s_own_and_cover_every_import(tiny_folder):
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    _, *lines = Path(tiny_folder, "requirements.txt").read_text().splitlines()
    assert set(lines) < set(setup["options"]["install_requires"].split())
    nodes = [node for file in Path(tiny_folder).glob("*.py") for node in ast.walk(ast.parse(file.read_bytes()))]
    modules = [own.name for node in nodes if isinstance(node, ast.Import) for own in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    tops, providers = {name.split(".")[0] for name in modules} - sys.stdlib_module_names, packages_distributions()
    with_transformers = {"huggingface_hub", "safetensors", "tokenizers"}
    imported = {providers[top][0].lower() for top in tops - with_transformers}
    assert imported == {Requirement(line).name for line in lines}


def merged(tmp_path, **modules):
    for name, text in modules.items():
        (file := tmp_path / "source" / f"{name.replace('__', '/')}.py").parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    return own_modules(tmp_path / "source", ("ordersum_hf.many.top",))


def test_modules_that_share_a_name_keep_their_own_meanings(tmp_path, monkeypatch):
    files = merged(
        tmp_path,
        text__one="from math import pow\n_N = 1\ndef size():\n    return f'é{_N}', 'é', _N, pow(2, 1), abs(-1)\n",
        text__two="import re\n_N = 2\ndef abs(x):\n    return re.I\nclass pow:\n    n = _N\n"
        "def size():\n    return pow.n, abs(0)\n",
        many__late="re = 'late'\n",
        many__top="from ..text.one import size\nfrom ..text.two import size as other\n"
        "def run():\n    from .late import re as word\n    return size(), other(), word\n",
    )
    (tmp_path / "merged_copy").mkdir()
    write_modules(files, tmp_path / "merged_copy")
    monkeypatch.syspath_prepend(tmp_path)
    assert set(files) == {"ordersum_hf__text", "ordersum_hf__many"}
    found = importlib.import_module("merged_copy.ordersum_hf__many").run()
    assert repr(found) == "(('é1', 'é', 1, 2.0, 1), (2, re.IGNORECASE), 'late')"


@pytest.mark.parametrize("reuse", ["def f(_N): return _N", "class C: _N = 3", "def f(): global _N", "_N__many_top = 3"])
def test_a_shared_name_that_cannot_be_told_apart_is_refused(tmp_path, reuse):
    with pytest.raises(ValueError, match=r"many/top\.py shares the name _N"):
        merged(tmp_path, many__one="_N = x = 1\n", many__top=f"from .one import x\n_N = 2\n{reuse}\n")


@pytest.mark.parametrize("name", ["handler.py", "requirements.txt"])
def test_a_save_replaces_its_own_endpoint_files_and_keeps_an_edited_one(tiny, tmp_path, monkeypatch, name):
    with monkeypatch.context() as earlier:
        earlier.setitem(endpoint._FILES, name, "# Of an earlier release\n")
        tiny.save_pretrained(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes().replace(b"\n", b"\r\n"))
    tiny.save_pretrained(tmp_path)
    edited = (tmp_path / name).read_text() + "# Mine\n"
    assert "transformers" in edited
    (tmp_path / name).write_text(edited)
    with pytest.warns(UserWarning, match=f"a {name} of your own, which is kept"):
        tiny.save_pretrained(tmp_path)
    tiny.save_pretrained(tmp_path, head_only=True)
    assert (tmp_path / name).read_text() == edited


def test_a_save_leaves_none_of_an_earlier_copy(tiny, tiny_folder, tmp_path):
    shutil.unpack_archive(ROOT / "tests" / "release" / "format_2.zip", tmp_path)
    folder = tmp_path / "whole"
    assert len(list(folder.glob("*.py"))) > 12
    tiny.save_pretrained(folder)
    assert {file.name for file in folder.glob("*.py")} == {file.name for file in Path(tiny_folder).glob("*.py")}
    tiny.save_pretrained(folder, head_only=True)
    assert [*folder.glob("*.py"), *folder.glob("ordersum*"), *folder.glob("*.txt")] == []


@pytest.mark.parametrize("trust", [None, True])
def test_with_the_package_no_task_need_be_named_and_no_copy_runs(tiny_folder, trust):
    for folder in (tiny_folder, ordersum_hf.checkpoint()):
        assert type(pipeline(model=folder, device="cpu", trust_remote_code=trust)) is ordersum_hf.OrderSumPipeline
    stored = json.loads(Path(tiny_folder, "config.json").read_text())["custom_pipelines"]
    assert AutoConfig.from_pretrained(tiny_folder).to_dict()["custom_pipelines"] == stored
    assert "custom_pipelines" not in AutoConfig.from_pretrained(ordersum_hf.checkpoint()).to_dict()
