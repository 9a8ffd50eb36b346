import random
import warnings
from itertools import combinations, permutations

import datasets
import pytest
import torch
from transformers import pipeline
from transformers.pipelines.pt_utils import KeyDataset

from ordersum_hf.text.sentences import split_sentences
from ordersum_hf.text.words import trigrams
from tests.equations import pooled_cosines
from tests.helpers import (
    FILLER,
    SMALL_BUDGET,
    as_if_trained,
    batch_of,
    chosen,
    new_model,
    save_encoder,
    summarizer_of,
    synthetic_rows,
    uneven_rows,
)

TEXTS = [row["text"] for row in uneven_rows(12)]
LONG = synthetic_rows(1, sentences=40)[0]["text"]


@pytest.fixture(scope="module")
def paper(encoder):
    """The paper's head alone, on random weights."""
    return summarizer_of(as_if_trained(new_model(encoder)))


def random_text(rng):
    """Sentences from so few words that they repeat and share trigrams."""
    sentences = [
        " ".join(rng.choices(FILLER[:4], k=rng.randint(1, 9))).capitalize() + "." for _ in range(rng.randint(1, 25))
    ]
    return "".join(sentence + rng.choice([" ", "  ", "\n\n", "\r\n"]) for sentence in sentences), len(set(sentences))


def test_the_result(tiny):
    (result,) = tiny(LONG)
    assert list(result) == ["summary_text", "score", "sentences", "language"]
    assert result["summary_text"] == " ".join(sentence["text"] for sentence in result["sentences"])
    assert -1 <= result["score"] <= 1
    for sentence in result["sentences"]:
        assert list(sentence) == ["text", "index", "score", "start", "end"]
        assert LONG[sentence["start"] : sentence["end"]] == sentence["text"] == split_sentences(LONG)[sentence["index"]]
        assert 0 < sentence["score"] < 1


@pytest.mark.parametrize("block", [False, True])
def test_the_summary_is_equation_5_over_the_allowed_candidates(paper, block):
    rng = random.Random(1)
    for _ in range(15):
        sentences = list({" ".join(rng.choices(FILLER[:5], k=7)): None for _ in range(9)})
        outputs = paper.model(**batch_of([{"sentences": sentences, "summary_indices": [0]}], paper.model))
        keys, vectors = outputs.logits[0].topk(5).indices.tolist(), outputs.vectors[0].detach()
        cosines = {
            candidate: float(pooled_cosines(vectors[0], vectors[1:], [candidate]))
            for size in (2, 3)
            for candidate in permutations(keys, size)
            if not (
                block and any(trigrams(sentences[a]) & trigrams(sentences[b]) for a, b in combinations(candidate, 2))
            )
        }
        results = paper({"sentences": sentences}, block_trigrams=block)
        assert chosen(results) == [list(max(cosines, key=cosines.get))]
        assert results[0]["score"] == pytest.approx(max(cosines.values()), abs=1e-5)


def test_batch_size_and_company_change_no_summary(tiny, paper):
    texts = ["", *TEXTS, " ", LONG, synthetic_rows(1, sentences=150)[0]["text"], TEXTS[0]]
    for summarize in (tiny, paper):
        alone = [summarize(text)[0] for text in texts]
        for batch_size in (1, 3, 64):
            together = summarize(texts, batch_size=batch_size)
            assert chosen(together) == chosen(alone)
            assert [r["score"] for r in together] == pytest.approx([r["score"] for r in alone], abs=1e-5)


def test_every_kind_of_iterable(tiny):
    expected, table = chosen(tiny(TEXTS)), datasets.Dataset.from_dict({"text": TEXTS})
    for eager in (tuple(TEXTS), table["text"], table.to_pandas()["text"]):
        results = tiny(eager)
        assert isinstance(results, list)
        assert chosen(results) == expected
    for lazy in (iter(TEXTS), (text for text in TEXTS), KeyDataset(table, "text")):
        results = tiny(lazy)
        assert not isinstance(results, list)
        assert chosen(results) == expected
    assert tiny([]) == []


def test_a_generator_is_read_only_as_far_as_needed(tiny):
    texts = iter(TEXTS * 100)
    next(tiny(texts))
    assert len(list(texts)) > 1100


def test_lazy_results_before_a_bad_input_are_not_lost(tiny):
    results = tiny(iter([TEXTS[0], TEXTS[1], 7]))
    assert chosen([next(results), next(results)]) == chosen(tiny(TEXTS[:2]))
    with pytest.raises(TypeError, match="Input 2"):
        next(results)


@pytest.mark.parametrize("item", [b"bytes", ["nested"], {"txt": "a"}, {"sentences": "one"}, {"sentences": ["a", 1]}])
def test_bad_inputs_are_named_by_position(tiny, item):
    with pytest.raises((TypeError, ValueError), match="Input 1: "):
        tiny([TEXTS[0], item])


def test_own_sentences_keep_their_indices(tiny):
    (result,) = tiny({"sentences": ["", "W1 w2. W3.", "  ", "w4 " * 200]}, ratio=1.0, order="document")
    assert [(s["index"], s["start"], s["end"]) for s in result["sentences"]] == [(1, None, None), (3, None, None)]


def test_counts_are_as_asked_and_sentences_verbatim_and_distinct(tiny, paper):
    rng = random.Random(0)
    for _ in range(120):
        (text, distinct), count, ratio = random_text(rng), rng.randint(1, 12), rng.uniform(0.01, 1)
        summarize = rng.choice([tiny, paper])
        for options, expected in [
            ({"num_sentences": count}, min(count, distinct)),
            ({"ratio": ratio}, max(1, round(ratio * distinct))),
        ]:
            sentences = summarize(text, **options)[0]["sentences"]
            assert len(sentences) == len({sentence["text"] for sentence in sentences}) == expected
            assert all(text[sentence["start"] : sentence["end"]] == sentence["text"] for sentence in sentences)


def test_budgets_are_kept_unless_no_sentence_fits(tiny):
    rng = random.Random(0)
    for _ in range(100):
        (text, _), limit = random_text(rng), rng.randint(1, 40)
        for option, measure in [("max_words", str.split), ("max_length", tiny.tokenizer.encode)]:
            if min(len(measure(sentence)) for sentence in split_sentences(text)) <= limit:
                assert 0 < len(measure(tiny(text, **{option: limit})[0]["summary_text"])) <= limit
            else:
                with pytest.warns(UserWarning, match=f"No sentence fits {option}"):
                    assert len(tiny(text, **{option: limit})[0]["sentences"]) == 1


def test_max_words_fills_its_budget(tiny):
    assert len(tiny(LONG, max_words=43)[0]["summary_text"].split()) == 40


def test_calls_written_for_the_removed_pipeline(tiny):
    (result,) = tiny(LONG, max_length=130, min_length=30, do_sample=False, truncation=True)
    assert 30 <= len(tiny.tokenizer.tokenize(result["summary_text"])) < 35
    assert tiny(LONG, max_new_tokens=130, truncation="only_first") == tiny(LONG)
    with pytest.warns(UserWarning, match="under min_length=30"):
        assert len(tiny(TEXTS[0], min_length=30)[0]["sentences"]) == 3


def test_orders_hold_the_same_sentences(paper):
    model, document, score = (paper(TEXTS, order=order) for order in ("model", "document", "score"))
    assert chosen(document) == [sorted(indices) for indices in chosen(model)] != chosen(model)
    for one, other in zip(model, score, strict=True):
        assert other["sentences"] == sorted(one["sentences"], key=lambda sentence: -sentence["score"])


def test_an_untrained_size_goes_by_score_and_source_position(paper):
    (result,) = paper(LONG, num_sentences=8, return_source=True)
    best = sorted(result["source"], key=lambda sentence: -sentence["score"])[:8]
    assert chosen([result]) == [sorted(sentence["index"] for sentence in best)]
    assert result["score"] is None


def test_colo_keeps_source_order(encoder):
    results = summarizer_of(as_if_trained(new_model(encoder, reranker="colo")))(TEXTS)
    assert all(indices == sorted(indices) and len(indices) in (2, 3) for indices in chosen(results))
    assert None not in [result["score"] for result in results]


def test_a_call_overrides_the_pipeline_s_options(tiny):
    summarize = summarizer_of(tiny.model, num_sentences=5, batch_size=2)
    assert [len(summarize(LONG, **call)[0]["sentences"]) for call in ({}, {"ratio": 0.5}, {})] == [5, 20, 5]


@pytest.mark.parametrize(
    "options",
    [
        *({"num_sentences": value} for value in (0, 2.5, True, "3")),
        *({"ratio": value} for value in (0, 1.5, float("nan"))),
        *({"do_sample": True}, {"num_beams": 4}, {"return_tensors": True}, {"order": "time"}, {"split": "words"}),
        *({"language": "xx"}, {"max_length": 5, "min_length": 9}, {"max_words": 9, "max_length": 9}),
        *({"truncation": "left"}, {"batch_size": 0}, {"ordering_method": "iagl"}),
    ],
    ids=str,
)
def test_options_are_honoured_or_refused_by_name(tiny, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        tiny(LONG, **options)


def test_an_untrained_head_warns_and_does_not_rerank(encoder, tmp_path):
    summarizer_of(new_model(encoder)).save_pretrained(tmp_path)
    with pytest.warns(UserWarning, match="untrained"):
        assert pipeline("ordersum", model=str(tmp_path))(LONG)[0]["score"] is None


def test_a_model_in_training_mode_is_used_without_dropout(tmp_path):
    model = as_if_trained(new_model(save_encoder(tmp_path, "roberta"), **SMALL_BUDGET)).train()
    summarize = pipeline("ordersum", model=model, device="cpu")
    assert summarize(LONG) == summarize(LONG)
    assert model.training


@pytest.mark.parametrize(
    ("long_documents", "cuts_at"), [("windows", []), ("truncate", [None, True]), ("truncate_if_asked", [True])]
)
def test_the_model_and_the_caller_decide_on_truncation_and_it_is_announced(encoder, long_documents, cuts_at):
    summarize = summarizer_of(as_if_trained(new_model(encoder, long_documents=long_documents, window_size=32)))
    for truncation in (None, True, False):
        cuts = truncation in cuts_at
        with pytest.warns(UserWarning, match="first 32 tokens") if cuts else warnings.catch_warnings(action="error"):
            assert max(chosen(summarize(LONG, ratio=1.0, truncation=truncation))[0]) == (4 if cuts else 39)


def test_the_encoder_never_sees_more_than_a_batch_of_windows(tiny):
    shapes = []
    record = lambda _, args, kwargs: shapes.append(kwargs["input_ids"].shape)  # noqa: E731
    with tiny.model.encoder.register_forward_pre_hook(record, with_kwargs=True):
        (result,) = tiny(synthetic_rows(1, sentences=1000)[0]["text"], batch_size=4, ratio=1.0)
    assert len(result["sentences"]) == 1000
    assert max(shapes) == torch.Size([4, 29])
