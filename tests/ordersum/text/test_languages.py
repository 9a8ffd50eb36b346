"""A document is split and judged by its own language, wherever it comes in."""

import pytest
from transformers import AutoModel, pipeline

from ordersum_hf import checkpoint, order_sentences
from ordersum_hf.text.languages import language_of
from tests.helpers import chosen, training_arguments
from trainer_plugins import OrderSumTrainer
from trainer_plugins.cli import main

SENTENCES = {
    "de": ["Die Brücke wurde am 3. Oktober für den Verkehr gesperrt.", "Taucher hatten Risse gefunden."],
    "fr": ["Le pont mesure env. 25 mètres et sera fermé tout l'hiver.", "Des plongeurs ont trouvé des fissures."],
    "en": ["The bridge was shut on May 3.", "Divers had found cracks in it."],
    "es": ["El puente lo inauguró la Sra. Ortega hace veinte años.", "Los buzos encontraron grietas."],
    "zh": ["大桥于周一关闭。", "潜水员发现了裂缝。"],
}
TEXTS = {code: " ".join(own) for code, own in SENTENCES.items()}
pytestmark = pytest.mark.filterwarnings("ignore:This checkpoint's tokenizer")


def read(results):
    return [(result["language"], [own["text"] for own in result["source"]]) for result in results]


@pytest.mark.parametrize("query", [None, "Risse"])
def test_each_text_of_a_batch_has_its_own(default, query):
    results = default(list(TEXTS.values()), return_source=True, query=query)
    assert read(results) == list(SENTENCES.items())
    for result, (code, text) in zip(results, TEXTS.items(), strict=True):
        (given,) = default(text, language=code, return_source=True, query=query)
        assert [own["score"] for own in result["source"]] == pytest.approx(
            [own["score"] for own in given["source"]], abs=1e-5
        )


def test_each_document_of_a_cluster_has_its_own(default):
    documents = [TEXTS["en"], TEXTS["de"], {"sentences": SENTENCES["de"]}]
    (result,) = default({"documents": documents}, return_source=True)
    assert (result["language"], result["languages"], len(result["source"])) == ("de", ["en", "de", "de"], 6)
    assert order_sentences(SENTENCES["de"][::-1], [TEXTS["de"]], "position") == [1, 0]


def test_a_call_overrides_a_checkpoint_and_a_checkpoint_the_text(default):
    french = pipeline("ordersum", model=AutoModel.from_pretrained(checkpoint("tiny"), language="fr"), device="cpu")
    calls = [(default, "en"), (french, None), (french, "de-AT")]
    assert [own(TEXTS["de"], language=code)[0]["language"] for own, code in calls] == ["en", "fr", "de"]
    assert len(default(TEXTS["de"], language="en", return_source=True)[0]["source"]) == 3


@pytest.mark.parametrize("text", ["", "OK.", "Dr. Li met Mr. Wu.", "12 34 56", "No. 5 won.", "lol thx", "\ud83d", "?!"])
def test_a_text_too_short_to_tell_is_english(text):
    assert language_of([text]) == "en"


def test_the_prose_decides_and_not_the_opening_or_the_code(default):
    code = "```\n" + "for the item in the list: print(the item that is there)\n" * 60 + "```"
    text = "\n\n".join([TEXTS["en"] * 3, *[TEXTS["de"]] * 12, code])
    assert default(text)[0]["language"] == "de"


def test_training_and_evaluation_read_a_row_as_the_pipeline_does(default, tmp_path):
    rows = [{"text": f"{text} {text.upper()}", "summary": SENTENCES[code][0]} for code, text in TEXTS.items()]
    trainer = OrderSumTrainer(default.model, training_arguments(tmp_path), eval_dataset=rows)
    results = default([row["text"] for row in rows], return_source=True)
    assert [(*row["document_languages"], row["sentence_texts"]) for row in trainer.eval_dataset] == read(results)
    assert [len(row["reference_texts"]) for row in trainer.eval_dataset] == [1] * len(rows)
    predicted = trainer.predict(rows).predictions.tolist()
    assert [[index for index in row if index >= 0] for row in predicted] == chosen(results)


def test_the_command_says_which_it_found(tmp_path, capsys):
    for code in ("de", "en", "fr"):
        (tmp_path / f"{code}.txt").write_text(TEXTS[code])
    assert main(["summarize", str(tmp_path)]) == 0
    assert "read 1 as de, 1 as en, 1 as fr" in capsys.readouterr().err
