"""One walk through everything that leans on a dependency. `make floors` runs it on the lowest versions allowed."""

import evaluate
import pytest
from transformers import pipeline

import ordersum_hf
import trainer_plugins
from tests.helpers import ROOT, save_encoder, uneven_rows, write_jsonl
from trainer_plugins.cli import main

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("more", [[], ["--lora"]], ids=["whole", "adapter"])
def test_a_paper_recipe_trains_and_its_model_is_used(tmp_path, capsys, more):
    rows, model = uneven_rows(8), str(tmp_path / "model")
    pairs, encoder = write_jsonl(tmp_path / "pairs.jsonl", rows), save_encoder(tmp_path / "bart", "bart")
    flags = {"encoder": encoder, "window_size": 128, "train_file": pairs, "validation_file": pairs, "output_dir": model}
    flags |= {"first_phase_steps": 1, "max_steps": 2, "eval_steps": 1, "save_steps": 1}
    flags |= {"num_proc": 2, "dataloader_num_workers": 1}
    recipe = str(ROOT / "model_cards" / "xsum.yaml")
    assert main(["train", recipe, "--use_cpu", *more, *(f"--{name}={value}" for name, value in flags.items())]) == 0
    assert (tmp_path / "model" / "validation_rouge.png").exists()
    assert main(["evaluate", "--model", model, "--dataset_name", pairs]) == 0
    (tmp_path / "notes.md").write_text("W1 w2 w3 w4.\n\n```\nw5\n```\n")
    assert main(["summarize", "--model", model, str(tmp_path / "notes.md")]) == 0
    assert capsys.readouterr().out.endswith("\nW1 w2 w3 w4.\n")

    documents = [{"text": row["text"], "date": f"{day} June 2026"} for day, row in enumerate(rows[:3], start=1)]
    result = pipeline("ordersum", model=model, device="cpu")({"documents": documents}, num_sentences=4)[0]
    assert len(result["sentences"]) == 4


def test_the_metric_and_the_orderers():
    metric = evaluate.load(trainer_plugins.metric_path())
    assert metric.compute(predictions=["Piers closed."], references=["Pier closes."])["rouge1"] == 1
    rows = uneven_rows(12)
    clusters = [
        {"documents": [a["text"], b["text"]], "summary": f"{a['summary']} {b['summary']}"}
        for a, b in zip(rows[::2], rows[1::2], strict=True)
    ]
    orderer, sentences = trainer_plugins.train_orderer(clusters), rows[1]["text"].split(". ")
    order = ordersum_hf.order_sentences(sentences, [rows[1]["text"]], "iagl", orderer=orderer)
    assert sorted(order) == list(range(len(sentences)))
