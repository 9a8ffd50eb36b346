"""Inputs of the kinds that break summarizers, through the shipped default."""

import textwrap
import unicodedata
import warnings

import pandas as pd
import pyarrow as pa
import pytest

from ordersum_hf import order_sentences
from ordersum_hf.measures.rouge import rouge
from tests.helpers import ROOT, chosen
from trainer_plugins import prepare_dataset

PIER = [
    "The harbour authority closed the north pier on Monday after divers found cracks in two of its supports.",
    "Ferries to the islands will leave from the fish market until repairs are finished.",
    "Engineers expect the work to take nine weeks and to cost about 1.2 million euros.",
    "The pier was built in 1962 and last inspected four years ago.",
    "Shop owners near the terminal said they fear losing most of their summer trade.",
    "The council will decide on Friday whether to offer them lower rents.",
]
TEXT = " ".join(PIER)
CHINESE = [
    "港务局周一关闭了北码头。",
    "潜水员在两根支柱上发现了裂缝。",
    "前往A岛的渡轮将改从鱼市出发。",
    "维修预计需要九周。",
]
HINDI = ["बंदरगाह का उत्तरी घाट सोमवार को बंद कर दिया गया।", "गोताखोरों को दो खंभों में दरारें मिलीं।", "मरम्मत में नौ सप्ताह लगेंगे।"]
WHOLE = {
    "ratio-one": (" ", [*PIER, "Yes."]),
    "abbreviations": (
        " ",
        [
            "Dr. Varga joined the U.S. office on Jan. 5.",
            "Some tools (e.g. the old lathe) were sold for $3.50 each.",
            "She said the rest would stay.",
        ],
    ),
    "quotation-of-several-sentences": (
        " ",
        [
            "The mayor was blunt.",
            '"We were warned.',
            "Nobody listened.",
            'Now the bill has come," he said.',
            "Work starts in May.",
        ],
    ),
    "hard-wrapped": (
        " ",
        [PIER[0].replace("after ", "after\r\n"), "Ferries to the\r\nislands will leave from the fish market."],
    ),
    "title-and-bullets": (
        "\n",
        [
            "Pier closure",
            "- Divers found cracks in two supports",
            "- Ferries move to the fish market",
            "- Repairs take nine weeks",
        ],
    ),
    "marker-text": (
        " ",
        [
            "[CLS] The log shows a literal [SEP] and a </s> in the export.",
            "<doc> tags broke the importer on Tuesday.",
            "The fix strips nothing from user text.",
            "[CLS] appears twice.",
        ],
    ),
}


def texts(summarize, text, **options):
    (result,) = summarize(text, order="document", **options)
    assert all(text[sentence["start"] : sentence["end"]] == sentence["text"] for sentence in result["sentences"])
    return [sentence["text"] for sentence in result["sentences"]]


@pytest.mark.parametrize("text", ["", " \n\t\r\n"], ids=["empty", "blank"])
def test_empty(default, text):
    results = default([PIER[0], text, PIER[1]])
    assert results[1] == {"summary_text": "", "score": None, "sentences": [], "language": "en"}
    assert [result["summary_text"] for result in results] == [PIER[0], "", PIER[1]]
    assert default(text) == [results[1]]


def test_one_sentence(default):
    assert texts(default, PIER[0]) == PIER[:1]


def test_fewer_than_k(default):
    results = default([TEXT, " ".join(PIER[:2])], num_sentences=3, order="document")
    assert (len(chosen(results)[0]), chosen(results)[1]) == (3, [0, 1])


def test_exact_count(default):
    assert len(texts(default, TEXT, num_sentences=4)) == 4


def test_ratio_rounds_to_zero(default):
    assert len(texts(default, " ".join(PIER[:4]), ratio=0.1)) == 1


@pytest.mark.parametrize(("gap", "sentences"), WHOLE.values(), ids=WHOLE)
def test_every_sentence_comes_back_whole(default, gap, sentences):
    assert texts(default, gap.join(sentences) + "\r\n", ratio=1.0) == sentences


def test_two_length_options(default):
    with pytest.raises(ValueError, match="num_sentences and ratio"):
        default(TEXT, ratio=0.5, num_sentences=2)


def test_all_capitals(default):
    assert texts(default, TEXT.upper()) == [sentence.upper() for sentence in texts(default, TEXT)]


def test_wrapping_changes_no_choice(default):
    assert chosen(default(textwrap.fill(TEXT, 60))) == chosen(default(TEXT))


def test_decomposed_accents_change_no_score(default):
    text = f"The café in Zürich closed. {TEXT} The café in Zürich will reopen."
    composed, decomposed = default([text, unicodedata.normalize("NFD", text)])
    assert decomposed["score"] == pytest.approx(composed["score"], abs=1e-6)
    assert rouge([text], [unicodedata.normalize("NFD", text)])["rouge1"] == 1


def test_no_punctuation(default):
    text = " ".join([TEXT.lower().replace(".", "")] * 30)
    with pytest.warns(UserWarning, match="No sentence ends were found"):
        assert 0 < len(default(text)[0]["summary_text"]) < len(text) / 10


def test_repeated_sentences(default):
    assert len(set(texts(default, " ".join([PIER[0]] * 3 + PIER), num_sentences=3))) == 3


@pytest.mark.filterwarnings("ignore:This checkpoint's tokenizer")
def test_chinese(default):
    (result,) = default("".join(CHINESE), num_sentences=2, language="zh")
    one, other = (sentence["text"] for sentence in result["sentences"])
    assert {one, other} < set(CHINESE)
    assert result["summary_text"] == one + other


@pytest.mark.filterwarnings("ignore:This checkpoint's tokenizer")
def test_hindi(default):
    assert texts(default, " ".join(HINDI), ratio=1.0, language="hi") == HINDI
    assert set(rouge(HINDI, HINDI).values()) == {1.0}
    (row,) = prepare_dataset([{"text": " ".join(HINDI), "summary": HINDI[1]}], default.tokenizer, default.model.config)
    assert row["labels"][1] == 1


def test_not_text(default):
    with pytest.raises(TypeError, match=r'Input 1: Expected a string, \{"sentences".*"documents".*NoneType'):
        default([TEXT, None])


@pytest.mark.parametrize(
    "text",
    [
        "".join(CHINESE),
        " ".join(HINDI),
        "Портовые власти закрыли северный причал в понедельник. Паромы пойдут от рынка.",
    ],
    ids=["chinese", "hindi", "russian"],
)
def test_text_that_the_tokenizer_cannot_read(default, text):
    with pytest.warns(UserWarning, match="tokenizer cannot read"):
        default(text)


@pytest.mark.slow
def test_korean_is_readable_where_the_tokenizer_knows_its_syllables():
    from transformers import AutoTokenizer

    from ordersum_hf import OrderSumConfig
    from ordersum_hf.encoding.documents import encode_sentences
    from ordersum_hf.encoding.readability import warn_if_unreadable

    sentences = [
        "밤새 눈이 쌓여 굽은 산길이 막혔다.",
        "늙은 농부는 닭과 염소를 헛간에 넣었다.",
        "낮에는 햇볕에 눈이 녹을 듯하다.",
    ]

    def warned(name):
        tokenizer = AutoTokenizer.from_pretrained(f"sentence-transformers/{name}")
        with warnings.catch_warnings(record=True, action="always") as caught:
            config = OrderSumConfig()
            warn_if_unreadable(sentences, encode_sentences(sentences, tokenizer, config, False), tokenizer, config)
        return bool(caught)

    assert (warned("all-MiniLM-L6-v2"), warned("paraphrase-multilingual-MiniLM-L12-v2")) == (True, False)


def test_the_old_pipeline_s_clean_up_option_changes_nothing(default):
    assert default(TEXT, clean_up_tokenization_spaces=True) == default(TEXT)


def test_the_example_gets_its_news_and_no_warning(default):
    with warnings.catch_warnings(action="error"):
        (result,) = default((ROOT / "examples" / "wildfire.txt").read_text() + " The café in Zürich said “no”.")
    assert result["sentences"][0]["text"].startswith("A wildfire forced")
    assert "photographs" not in result["summary_text"]


@pytest.mark.parametrize("table", [pd.DataFrame({"text": PIER}), pa.table({"text": PIER})], ids=["pandas", "arrow"])
def test_a_table_is_not_taken_for_its_column_names(default, table):
    for use in (
        lambda: default(table),
        lambda: default({"documents": table}),
        lambda: default({"sentences": table}),
        lambda: order_sentences(table, PIER),
        lambda: order_sentences(PIER, table),
    ):
        with pytest.raises(TypeError, match="Pass a column"):
            use()
    assert default(pd.DataFrame({"text": PIER})["text"]) == default(list(PIER))
