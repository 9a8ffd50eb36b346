import re

import pytest
from huggingface_hub import ModelCard
from markdown_it import MarkdownIt
from peft import LoraConfig

from tests.helpers import new_model, save_encoder, training_arguments, uneven_rows, write_jsonl
from trainer_plugins import OrderSumTrainer

ROWS = uneven_rows(8)


@pytest.mark.parametrize("peft_config", [None, LoraConfig(r=2)], ids=["whole", "adapter"])
def test_a_run_writes_a_card_for_the_weights_it_keeps(encoder, tmp_path, capsys, monkeypatch, peft_config):
    folder = tmp_path / "it's a `run`"
    steps = {
        "eval_strategy": "steps",
        "eval_steps": 1,
        "save_strategy": "steps",
        "save_steps": 1,
        "learning_rate": 0.02,
    }
    args = training_arguments(folder, max_steps=6, load_best_model_at_end=True, metric_for_best_model="rougeL", **steps)
    trainer = OrderSumTrainer(
        new_model(encoder), args, train_dataset=ROWS, eval_dataset=ROWS[:5], peft_config=peft_config
    )
    trainer.train()
    assert (folder / "README.md").exists()
    trainer.save_model()

    card = ModelCard.load(folder / "README.md")
    metrics = trainer.evaluate()
    reported = {result.metric_type: result.metric_value for result in card.data.eval_results}
    assert reported == {name: round(metrics[f"eval_{name}"], 2) for name in ("rouge1", "rouge2", "rougeL")}
    assert re.findall(r"^## (.*)", card.text, re.MULTILINE) == [
        "Use",
        "Data",
        "Results",
        "Limits",
        "Settings",
        "Citation",
    ]
    assert "Training used 8 rows" in card.text
    assert "| `learning_rate` | 0.02 |" in card.text
    assert (card.data.base_model, card.data.datasets) == (None, None), "a local folder is no Hub repository"
    assert (folder / re.search(r"!\[.*\]\((.*)\)", card.text)[1]).read_bytes().startswith(b"\x89PNG")

    capsys.readouterr()
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", card.text, re.DOTALL)[1], {})
    assert re.search("pier|cracks|Repairs|Shops", capsys.readouterr().out)


def test_names_stay_text_and_hub_ids_become_metadata(encoder, tmp_path):
    trainer = OrderSumTrainer(new_model(encoder), training_arguments(tmp_path), train_dataset=ROWS)
    hostile = "<script>x</script> [a](b) *c* {{ 1 }}\n# d"
    trainer.create_model_card(
        model_name=hostile,
        dataset=hostile,
        dataset_tags="abisee/cnn_dailymail",
        finetuned_from="google-bert/bert-base-uncased",
    )
    card = ModelCard.load(tmp_path / "README.md")
    assert (card.data.base_model, card.data.datasets) == ("google-bert/bert-base-uncased", ["abisee/cnn_dailymail"])
    assert MarkdownIt().render(card.text).count("&lt;script&gt;x&lt;/script&gt; [a](b) *c* {{ 1 }} # d") == 2
    assert "untrained" in card.text


@pytest.mark.parametrize("peft_config", [None, LoraConfig(r=2)], ids=["whole", "adapter"])
@pytest.mark.parametrize("output_dir", ["{home}/run", "../maribel/run"])
def test_a_card_names_no_folder_of_its_author(tmp_path, monkeypatch, peft_config, output_dir):
    home = tmp_path / "maribel"
    encoder, data = save_encoder(home / "encoder"), write_jsonl(home / "rows.jsonl", ROWS)
    monkeypatch.chdir(home)
    args = training_arguments(output_dir.format(home=home), max_steps=1, save_strategy="steps", save_steps=1)
    trainer = OrderSumTrainer(new_model(encoder), args, None, ROWS, ROWS, peft_config=peft_config)
    trainer.create_model_card(dataset=data, validation_dataset=data, finetuned_from=encoder)
    trainer.train()
    trainer.evaluate()
    trainer.save_model()
    card = (home / "run" / "README.md").read_text()
    assert ("model='run'" in card, "rows.jsonl" in card, "maribel" in card) == (True, True, False)


@pytest.mark.parametrize("step", ["train", "save_model"])
def test_a_card_costs_nobody_their_own_readme(encoder, tmp_path, step):
    (tmp_path / "README.md").write_text("Mine")
    trainer = OrderSumTrainer(new_model(encoder), training_arguments(tmp_path, max_steps=1), train_dataset=ROWS)
    with pytest.warns(UserWarning, match="already held a README.md"):
        getattr(trainer, step)()
    trainer.save_model()
    assert [file.read_text() for file in tmp_path.glob("_replaced-*/README.md")] == ["Mine"]
