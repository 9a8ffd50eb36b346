import re
from unittest.mock import patch

import pytest
import yaml
from huggingface_hub import ModelCard
from markdown_it import MarkdownIt
from peft import LoraConfig

import ordersum_hf
from ordersum_hf import OrderSumForExtractiveSummarization
from ordersum_hf.hub.shipped import shipped_checkpoints
from tests.helpers import ROOT, make_tokenizer, new_model, save_encoder, training_arguments, uneven_rows, write_jsonl
from tests.mock_hub import card_errors, metadata_of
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
    lead = " | ".join(f"{metrics[f'eval_lead_{name}']:.2f}" for name in ("rouge1", "rouge2", "rougeL"))
    assert f"| validation | 5 | The lead | {lead} |\n" in card.text
    assert card_errors(str(card)) == []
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


@pytest.fixture
def card_of(encoder, tmp_path):
    def write(model=None, **facts):
        trainer = OrderSumTrainer(model or new_model(encoder), training_arguments(tmp_path / "run"))
        trainer.state.log_history = [
            {"step": 0, "eval_scored_documents": 1, "eval_rouge1": 3.0, "eval_rouge2": 2.0, "eval_rougeL": 1.0}
        ]
        with patch("trainer_plugins.cards.writer._draw"):
            trainer.create_model_card(**facts)
        card = (tmp_path / "run" / "README.md").read_text()
        assert card_errors(card) == []
        return metadata_of(card)

    return write


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({"language": "pt-BR"}, {"language": ["pt"], "language_bcp47": ["pt-BR"]}),
        ({"language": ["EN", "zh_hant", "no", "deu"]}, {"language": ["en", "zh", "no", "de"]}),
        ({"language": "Multilingual"}, {"language": ["multilingual"], "language_bcp47": None}),
        ({"license": "Apache 2.0"}, {"license": "apache-2.0", "license_name": None}),
        ({"license": "The MIT Licence"}, {"license": "mit"}),
        ({"license": "GPL v3"}, {"license": "gpl-3.0"}),
        ({"license": "CC BY-NC-SA 4.0"}, {"license": "cc-by-nc-sa-4.0"}),
        ({"license": "OpenRAIL++"}, {"license": "openrail++"}),
        ({"dataset_tags": ["Our tickets (2026)", "data/*.jsonl", "a/b/c", "données", __file__]}, {"datasets": None}),
        ({"dataset_tags": "https://huggingface.co/datasets/a/b", "dataset_args": 3.0}, {"datasets": ["a/b"]}),
        ({"finetuned_from": "Our old model", "tags": ["", 2026], "model_name": 7}, {"base_model": None}),
        ({"finetuned_from": "/cache/models--a--b-c/snapshots/0123"}, {"base_model": "a/b-c"}),
    ],
)
def test_facts_as_people_write_them_make_a_card_that_the_hub_takes(card_of, facts, expected):
    assert card_errors(f"---\n{yaml.safe_dump(facts)}---") or not facts.keys() & {"language", "license"}
    data = card_of(**facts)
    assert {key: data.get(key) for key in expected} == expected


@pytest.mark.parametrize(("given", "name"), [("ACME internal use", "acme-internal-use"), ("社内", "custom")])
def test_a_license_that_the_hub_lacks_is_other(card_of, tmp_path, given, name):
    with pytest.warns(UserWarning, match="The Hub has no license"):
        assert {"license": "other", "license_name": name}.items() < card_of(license=given).items()
    assert f"License: {given}\n" in (tmp_path / "run" / "README.md").read_text()


def test_a_language_that_is_no_code_is_refused_and_forgotten(encoder, tmp_path):
    trainer = OrderSumTrainer(new_model(encoder, language="pt_BR"), training_arguments(tmp_path))
    with pytest.raises(ValueError, match="'portuguese' is not a known language code"):
        trainer.create_model_card(language="Portuguese")
    trainer.save_model()
    assert ModelCard.load(tmp_path / "README.md").data.language_bcp47 == ["pt-BR"]


def test_from_a_shipped_checkpoint_or_a_folder_the_base_is_the_hub_s_encoder(card_of, encoder, tmp_path):
    load = OrderSumForExtractiveSummarization.from_pretrained
    shipped = metadata_of((ROOT / "model_cards" / "tiny.md").read_text())
    assert card_of(load(ordersum_hf.checkpoint()))["base_model"] == shipped["base_model"]
    model = new_model(encoder)
    model.config.encoder_name = "some/encoder"
    model.save_pretrained(tmp_path / "first")
    make_tokenizer().save_pretrained(tmp_path / "first")
    assert card_of(load(tmp_path / "first"))["base_model"] == "some/encoder"


def test_picks_found_stand_beside_the_lead_s_though_the_run_never_evaluated(encoder, tmp_path):
    rows = [{"text": row["text"], "picks": [0, 2]} for row in ROWS]
    args = training_arguments(tmp_path, max_steps=8, learning_rate=0.02)
    trainer = OrderSumTrainer(new_model(encoder), args, None, rows, rows)
    trainer.train()
    card, found = ModelCard.load(tmp_path / "README.md"), trainer.evaluate()["eval_found"]
    assert re.search(rf"ROUGE-L . Picks found.*\n.*\n.*This model.* {found:.2f} .\n.*The lead.* 50\.00 .\n", card.text)
    assert found > 50
    assert (card.data.eval_results[-1].metric_type, card_errors(str(card))) == ("picks_found", [])


@pytest.mark.parametrize("name", shipped_checkpoints())
def test_the_shipped_cards_pass_the_same_rules(name):
    card = (ROOT / "model_cards" / f"{name}.md").read_text()
    assert (card_errors(card), {"base_model", "license", "language"} - metadata_of(card).keys()) == ([], set())
