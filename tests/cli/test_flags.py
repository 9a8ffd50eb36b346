import pytest

from trainer_plugins.cli.parser import build_parser
from trainer_plugins.cli.train_settings import read_settings


@pytest.mark.parametrize(
    ("command", "name", "value"),
    [
        (["summarize"], "sentence_split", "lines"),
        (["evaluate"], "dataset_split", "test"),
        (["train-orderer", "data", "-o", "out"], "dataset_split", "test"),
    ],
)
def test_split_still_means_what_it_did_in_each_command(command, name, value):
    parse = build_parser().parse_args
    assert parse([*command, "--split", value]) == parse([*command, f"--{name}", value]) != parse(command)


@pytest.mark.parametrize("name", ["split", "sentence_split"])
def test_train_takes_either_name_as_a_flag_or_in_a_recipe(name, tmp_path):
    (tmp_path / "recipe.yaml").write_text(f"{name}: lines")
    for given in ([f"--{name}", "lines"], [str(tmp_path / "recipe.yaml")]):
        assert read_settings([*given, "--output_dir", str(tmp_path)]).model == {"split": "lines"}
