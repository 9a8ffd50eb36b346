"""The package, installed outside the checkout from a wheel and from a git URL, summarizes and trains."""

import shutil
import subprocess

import pytest

from tests.helpers import ROOT, run_python, uneven_rows, write_jsonl

pytestmark = pytest.mark.slow

PACKAGED = ("ordersum_hf", "trainer_plugins", "setup.cfg", "pyproject.toml", "README.md", "LICENSE")
USE = """
import sys
import ordersum_hf, trainer_plugins
from trainer_plugins.cli import main
site, example, pairs = sys.argv[1:]
assert ordersum_hf.__file__.startswith(site) and trainer_plugins.__file__.startswith(site)
assert main(["summarize", example]) == main(["summarize", "--together", example, pairs]) == 0
assert main(["train", "--train_file", pairs, "--output_dir", "tuned", "--vector_cache_dir", "vectors"]) == 0
assert main(["summarize", example, "--model", "tuned"]) == 0
"""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_elsewhere(source, tmp_path):
    copy, site = tmp_path / "copy", tmp_path / "site"
    shutil.copytree(
        ROOT,
        copy,
        ignore=lambda folder, names: [
            n for n in names if n == "__pycache__" or (folder == str(ROOT) and n not in PACKAGED)
        ],
    )
    if source == "wheel":
        run_python("-m", "build", "--no-isolation", "--outdir", tmp_path, copy)
        (requirement,) = tmp_path.glob("*.whl")
    else:
        git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Copy"]):
            subprocess.run([*git, *command], check=True)
        requirement = f"git+{copy.as_uri()}"
    run_python("-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation", "--target", site, requirement)

    assets = "ordersum_hf/serve/assets"
    assert {own.name for own in (site / assets).iterdir()} == {own.name for own in (ROOT / assets).iterdir()}
    environment = {"cwd": tmp_path, "PYTHONPATH": str(site)}
    assert "summarize" in run_python(site / "bin" / "ordersum", "--help", **environment).stdout
    pairs = write_jsonl(tmp_path / "pairs.jsonl", uneven_rows(4))
    one, together, verdict, tuned = run_python(
        "-c", USE, site, ROOT / "examples" / "wildfire.txt", pairs, **environment
    ).stdout.splitlines()
    assert ["wildfire" in summary for summary in (one, together, tuned)] == [True] * 3
    assert "rows" in verdict
    assert (tmp_path / "tuned" / "README.md").exists()
