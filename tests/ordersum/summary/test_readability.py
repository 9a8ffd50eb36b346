"""A summary can be followed: nothing is adrift, the lead is favoured, and a long text gets a longer one."""

import random
from itertools import pairwise

import pytest
import torch
from transformers import AutoModel

from ordersum_hf.heads.precedence import PRECEDENCE_WIDTH, precedence_scores
from ordersum_hf.summary.order import order_by_precedence
from tests.helpers import FILLER, ROOT, SMALL_BUDGET, as_if_trained, chosen, new_model, summarizer_of

LENGTHS = [{}, {"num_sentences": 1}, {"num_sentences": 3}, {"num_sentences": 7}, {"max_words": 45}, {"max_length": 30}]


def sentence(rng, opening="W0"):
    return " ".join([opening, *rng.sample(FILLER, 9)]) + "."


def text_of(rng, count):
    return " ".join(sentence(rng) for _ in range(count))


@pytest.fixture(scope="module", params=[SMALL_BUDGET, {}], ids=["with heads", "the paper's"])
def careful(encoder, request):
    return summarizer_of(as_if_trained(new_model(encoder, demote=True, grow_summaries=True, **request.param)))


@pytest.mark.parametrize("order", ["model", "document"])
@pytest.mark.parametrize("length", LENGTHS, ids=str)
def test_a_sentence_that_leans_comes_directly_after_its_neighbour(careful, length, order):
    rng, brought = random.Random(0), 0
    for _ in range(15):
        openings = ["W0", *rng.choices(["W0", "W1", "He", "However,", "Photo:", "“W2"], [3, 3, 3, 2, 1, 1], k=24)]
        (summary,) = chosen(careful({"sentences": [sentence(rng, own) for own in openings]}, order=order, **length))
        assert openings[summary[0]] in ("W0", "W1")
        assert len(summary) == length.get("num_sentences", len(summary))
        leaning = [(before, index) for before, index in pairwise(summary) if openings[index] in ("He", "However,")]
        assert all(before == index - 1 for before, index in leaning)
        brought += len(leaning)
    assert brought or length not in ({"num_sentences": 7}, {"max_words": 45})


def test_nothing_is_adrift_in_a_summary_of_many_documents(careful):
    rng = random.Random(1)
    documents = [" ".join(sentence(rng, own) for own in ["W0", "He"] * 4) for _ in range(3)]
    summary = [(s["document"], s["index"]) for s in careful({"documents": documents}, ratio=0.7)[0]["sentences"]]
    leaning = [(before, own) for before, own in pairwise([None, *summary]) if own[1] % 2]
    assert leaning
    assert all(before == (own[0], own[1] - 1) for before, own in leaning)


def test_a_long_run_of_them_enters_from_its_start_and_one_without_a_neighbour_only_completes_a_count(careful):
    rng = random.Random(2)
    text = {"sentences": [sentence(rng, own) for own in ["W0", *["He"] * 7, "Photo:", "He"]]}
    assert chosen(careful(text, num_sentences=5)) == [[0, 1, 2, 3, 4]]
    assert chosen(careful(text, max_words=999)) == [list(range(8))]
    assert sorted(chosen(careful(text, ratio=1))[0]) == list(range(10))


def test_the_rules_can_be_switched_off(encoder):
    rng = random.Random(3)
    plain = summarizer_of(as_if_trained(new_model(encoder, **SMALL_BUDGET)))
    texts = [{"sentences": [sentence(rng, own) for own in ["W0", *["He"] * 9]]} for _ in range(5)]
    assert any(0 not in summary for summary in chosen(plain(texts)))


@pytest.mark.parametrize("length", LENGTHS, ids=str)
def test_an_article_s_summary_opens_as_its_lead_does(careful, length):
    rng = random.Random(4)
    for _ in range(5):
        text = text_of(rng, 3) + "".join(f"\n\nPart {name}\n\n{text_of(rng, 8)}" for name in "ABC")
        assert chosen(careful(text, **length))[0][0] == 0


def test_an_abstract_is_favoured(careful):
    rng = random.Random(5)
    body = "".join(f"\n\nPart {name}\n\n{text_of(rng, 12)}" for name in "ABC")
    results = careful([f"Abstract\n\n{text_of(rng, 6)}{body}" for _ in range(8)], num_sentences=4)
    sections = [own["section"] for result in results for own in result["sentences"]]
    assert sections.count("Abstract") > 0.6 * len(sections)


def test_the_default_length_grows_slowly_to_a_ceiling(careful):
    rng = random.Random(6)
    short, paper, longer, book = (careful(text_of(rng, words // 10))[0] for words in (1500, 4000, 9000, 40_000))
    assert len(short["sentences"]) in (2, 3)
    lengths = [len(result["summary_text"].split()) for result in (paper, longer, book)]
    assert lengths == pytest.approx([150, 205, 300], abs=15)
    assert len(careful(text_of(rng, 400), max_length=40)[0]["sentences"]) == 3


def test_sizes_that_a_user_chose_or_stored_do_not_grow(careful, tiny, tmp_path):
    text = text_of(random.Random(7), 400)
    assert len(tiny(text)[0]["sentences"]) in (2, 3)
    careful.save_pretrained(tmp_path)
    assert AutoModel.from_pretrained(tmp_path).config.grow_summaries
    for options in ({"preset": "auto"}, {"summary_sizes": [1]}):
        assert not AutoModel.from_pretrained(tmp_path, **options).config.grow_summaries


@pytest.mark.parametrize("doubt", [0, 0.5, 2])
def test_two_sentences_change_places_only_where_the_head_is_surer_than_the_doubt(doubt):
    torch.manual_seed(0)
    for factors in torch.randn(100, 2, PRECEDENCE_WIDTH):
        is_sure = precedence_scores(factors, torch.arange(2))[1, 0] > doubt
        assert order_by_precedence(factors, [0, 1], doubt) == ([1, 0] if is_sure else [0, 1])


def test_a_short_budget_keeps_the_sentence_that_names_the_subject(default):
    text = (ROOT / "examples" / "wildfire.txt").read_text()
    for given in (text, {"documents": ["Thanks for this. See you soon.", text]}):
        assert "A wildfire forced" in default(given, max_words=25)[0]["summary_text"]
