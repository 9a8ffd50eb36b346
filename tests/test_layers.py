"""Imports run one way. docs/architecture.md draws the same order."""

import ast
from importlib.util import resolve_name

import pytest

from tests.helpers import ROOT

# Each may import from itself and from those before it. A package's own name stands for its `__init__.py`.
_LIBRARY = """text readers rules query measures settings configuration_ordersum encoding encoder candidates heads hub
many modeling_ordersum scoring summary options summarizer pipeline_ordersum registration batch serve integrations"""
_TRAINING = """arguments callback data collator evaluation cards schedule resuming lora transfer lightning
orderer_training trainer teacher"""
LAYERS = [
    *(f"ordersum_hf.{name}" for name in _LIBRARY.split()),
    "ordersum_hf",
    *(f"trainer_plugins.{name}" for name in _TRAINING.split()),
    *("trainer_plugins", "trainer_plugins.cli"),
]
FILES = sorted(
    file.relative_to(ROOT) for top in ("ordersum_hf", "trainer_plugins") for file in (ROOT / top).rglob("*.py")
)


def layer(module):
    return LAYERS.index(".".join(module.split(".")[:2]).removesuffix(".__init__"))


def imports(file):
    for node in ast.walk(ast.parse((ROOT / file).read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield resolve_name("." * node.level + (node.module or ""), ".".join(file.parent.parts))


@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_imports_only_from_those_before_it(name):
    files = [file for file in FILES if LAYERS[layer(".".join(file.with_suffix("").parts))] == name]
    ours = [(file, module) for file in files for module in imports(file) if module.split(".")[0] in LAYERS]
    assert files
    assert [(str(file), module) for file, module in ours if layer(module) > LAYERS.index(name)] == []


@pytest.mark.parametrize("folder", ["text", "readers", "rules", "query", "encoding", "candidates", "summary"])
def test_what_a_table_goes_through_needs_no_torch(folder):
    used = {module.split(".")[0] for file in FILES if file.parts[1] == folder for module in imports(file)}
    assert "typing" in used
    assert not used & {"torch", "transformers"}


def test_the_top_stays_small():
    assert len(list((ROOT / "ordersum_hf").glob("*.py"))) <= 8
