import pytest

from trainer_plugins.cli.parser import build_parser
from trainer_plugins.cli.train_settings import read_settings


@pytest.mark.parametrize(
    ("flag", "value", "option"),
    [
        ("sentence_split", "lines", {"split": "lines"}),
        ("loss_weights", "{ranking: 0.1}", {"loss_weights": {"ranking": 0.1}}),
    ],
)
def test_train_takes_an_option_as_a_flag_or_in_a_recipe(flag, value, option, tmp_path):
    (tmp_path / "recipe.yaml").write_text(f"{flag}: {value}")
    for given in ([f"--{flag}", value], [str(tmp_path / "recipe.yaml")]):
        assert read_settings([*given, "--output_dir", str(tmp_path)]).model == option


@pytest.mark.parametrize(
    ("line", "advice"), [("split: lines", "sentence_split"), ("word_loss_weight: 3", "loss_weights")]
)
def test_a_recipe_s_other_spelling_is_refused_with_the_right_one(line, advice, tmp_path):
    (tmp_path / "recipe.yaml").write_text(line)
    with pytest.raises(ValueError, match=advice):
        read_settings([str(tmp_path / "recipe.yaml"), "--output_dir", str(tmp_path)])


def test_every_command_starts_from_tiny_unless_it_adapts(tmp_path):
    assert [build_parser().parse_args([command]).model for command in ("summarize", "evaluate")] == ["tiny"] * 2
    starts = [read_settings([*flags, "--output_dir", str(tmp_path)]).run.model for flags in ([], ["--lora"])]
    assert starts == ["tiny", "small"]
