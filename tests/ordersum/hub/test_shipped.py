"""The checkpoints in the package. Their encoders come from the Hub, but for that of `tiny`."""

from pathlib import Path

import pytest
from huggingface_hub import ModelCard
from peft import LoraConfig
from transformers import pipeline

import ordersum_hf
from model_cards.tiny_table import TEACHER
from ordersum_hf.hub.shipped import shipped_checkpoints
from tests.helpers import ROOT, chosen, run_python, training_arguments
from tests.ordersum.query.texts import ANSWER, BAKERY, BRIDGE, REOPEN
from trainer_plugins import OrderSumTrainer
from trainer_plugins.cli.train_settings import read_settings

pytestmark = pytest.mark.slow

WILDFIRE = (ROOT / "examples" / "wildfire.txt").read_text()


@pytest.fixture(scope="module", params=shipped_checkpoints())
def shipped(request):
    return request.param, pipeline("ordersum", model=ordersum_hf.checkpoint(request.param), device="cpu")


def test_it_is_light_fully_trained_and_matches_its_recipe_and_card(shipped):
    name, summarize = shipped
    config = summarize.model.config
    size = sum(file.stat().st_size for file in Path(ordersum_hf.checkpoint(name)).iterdir())
    assert size < (15_000_000 if config.has_table else 10_000_000)
    others = set() if name == "query" else {"ranking", "precedence", "word", "reader"}
    assert summarize.model.trained_parts() == {"sentence", *others}
    options = read_settings([str(ROOT / "model_cards" / f"{name}.yaml")])[1]
    options.pop("loss_weights", None)  # A checkpoint ships with those that suit fine-tuning.
    assert options.items() <= config.options().items()
    base = ModelCard.load(ROOT / "model_cards" / f"{name}.md").data.base_model
    started_by = {"query": "query_start", "large": "large_news"}.get(name, name)
    start = read_settings([str(ROOT / "model_cards" / f"{started_by}.yaml")])[0]
    assert base == TEACHER if config.has_table else base == start.encoder == config.encoder_name


def test_the_news_comes_first_and_captions_stay_out(shipped):
    text = f"By Staff Reporter\n\nThe wildfire (pictured) forced 3,000 people from their homes.\n\n{WILDFIRE}"
    (summary,) = chosen(shipped[1](text))
    assert summary[0] == 2
    assert not {0, 1} & set(summary)


def test_it_reads_the_whole_text_and_only_large_can_be_told_not_to(shipped):
    name, summarize = shipped
    sentences = [f"Crew {number} reached the ridge above the town after dark." for number in range(110)]

    def read(**options):
        return len(chosen(summarize({"sentences": sentences}, ratio=1.0, **options))[0])

    assert read() == 110
    if name == "large":
        with pytest.warns(UserWarning, match="first 1024 tokens"):
            assert 80 < read(truncation=True) < 110
    else:
        assert read(truncation=True) == 110


def test_it_answers_a_question(shipped):
    assert shipped[1]({"documents": [BAKERY, BRIDGE]}, query=REOPEN, num_sentences=1)[0]["summary_text"] == ANSWER


def test_query_needs_no_shared_word_and_keeps_nothing_for_another_subject():
    keep = pipeline("ordersum", model=ordersum_hf.checkpoint("query"), device="cpu")
    given = {"documents": [BAKERY, BRIDGE]}
    assert keep(given, query="price of bread", num_sentences=1)[0]["summary_text"] == "Rye loaves cost four pounds."
    assert keep(given, query="Who painted the Mona Lisa?", min_score=0.1)[0]["sentences"] == []


def test_query_loads_without_a_word():
    done = run_python("-c", "import ordersum_hf as o, transformers as t; t.pipeline('ordersum', o.checkpoint('query'))")
    assert done.stdout + done.stderr == ""


def test_it_exports_to_a_folder_that_needs_no_encoder(shipped, tmp_path, monkeypatch):
    shipped[1].save_pretrained(tmp_path)
    monkeypatch.delattr("ordersum_hf.hub.head_only.load_encoder")
    assert pipeline("ordersum", model=str(tmp_path), device="cpu")(WILDFIRE) == shipped[1](WILDFIRE)
    (tmp_path / "model.safetensors").unlink()  # pytest keeps its folders, and this file is large.


def test_multilingual_reads_chinese_and_passes_over_an_aside(recwarn):
    text = "周二一场山火迫使三千人撤离家园。一位居民当时正在遛狗。五百多名消防员正在扑救山火。周末预计多云。"
    summarize = pipeline("ordersum", model=ordersum_hf.checkpoint("multilingual"), device="cpu")
    assert chosen(summarize(text, language="zh", num_sentences=2)) == [[0, 2]]
    assert not [warning for warning in recwarn if "tokenizer" in str(warning.message)]


def test_an_adapter_on_query_names_a_kept_edition_and_no_folder_of_this_machine(tmp_path):
    """If this fails after `query` was retrained, copy it to a new folder in checkpoints/bases."""
    model = ordersum_hf.OrderSumForExtractiveSummarization.from_pretrained(ordersum_hf.checkpoint("query"))
    rows = [{"query": REOPEN, "text": BRIDGE, "answer": ANSWER}]
    args = training_arguments(tmp_path, max_steps=1)
    trainer = OrderSumTrainer(model, args, train_dataset=rows, peft_config=LoraConfig(r=2))
    trainer.train()
    trainer.save_model()
    assert not [file.name for file in tmp_path.iterdir() if str(ROOT).encode() in file.read_bytes()]
    loaded, trained = (
        [s["score"] for s in pipeline("ordersum", own, device="cpu")(BRIDGE, query=REOPEN, ratio=1)[0]["sentences"]]
        for own in (str(tmp_path), model)
    )
    assert loaded == pytest.approx(trained, abs=1e-5)
