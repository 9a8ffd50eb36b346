"""A model that reads a query: what its encoder sees, the rows that it takes, and that it learns from them."""

import random

import pytest
import torch
from transformers import AutoConfig, AutoModelForSequenceClassification, Trainer, pipeline

from ordersum_hf import OrderSumForExtractiveSummarization
from tests.helpers import (
    CUES,
    FILLER,
    as_if_trained,
    batch_of,
    chosen,
    make_tokenizer,
    new_model,
    summarizer_of,
    training_arguments,
    write_jsonl,
)
from trainer_plugins import DataCollatorForOrderSum, OrderSumTrainer, prepare_dataset
from trainer_plugins.cli import main

SENTENCES = ["W1 w2 w3.", "W4 w5 w6.", "W7 w8 w9."]
TEXT = " ".join(SENTENCES)


def reader(encoder, **options):
    return new_model(encoder, None, reads_query=True, summary_sizes=[1], **options)


def cue_rows(count, seed):
    """The query names a cue, and the answer is the sentence with the next one, so matching words does not find it."""
    rng = random.Random(seed)
    for _ in range(count):
        cues, asked = rng.sample(CUES[2:6], 4), rng.randrange(2)
        sentences = [" ".join([cue, *rng.sample(FILLER, 2)]).capitalize() + "." for cue in cues]
        yield {
            "query": CUES[asked],
            "text": " ".join(sentences),
            "labels": [int(cue == CUES[2 + asked]) for cue in cues],
        }


@pytest.fixture(scope="module")
def cross_encoder(encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cross")
    torch.manual_seed(0)
    AutoModelForSequenceClassification.from_config(
        AutoConfig.from_pretrained(encoder, num_labels=1, initializer_range=0.3)
    ).save_pretrained(folder)
    make_tokenizer().save_pretrained(folder)
    return str(folder)


def test_the_head_is_given_the_cross_encoders_own_relevance(cross_encoder, tokenizer):
    model, seen = reader(cross_encoder), []
    model.head.relevance.direct.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0][0, :, -2]))
    passages = [TEXT, "W10 w11 w12."]
    model(**batch_of([{"query": "w5 w20", "documents": passages, "answer": "w6"}], model))
    original, wanted = AutoModelForSequenceClassification.from_pretrained(cross_encoder), []
    for passage in passages:
        ids = tokenizer("w5 w20")["input_ids"] + tokenizer(passage)["input_ids"][1:]
        wanted.append(original(torch.tensor([ids]), token_type_ids=(torch.arange(len(ids)) > 3).long()[None]).logits[0])
    torch.testing.assert_close(5 * seen[0], torch.cat([wanted[0]] * 3 + [wanted[1]]), atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    "row",
    [
        {"query": "w4", "text": TEXT, "summary": "W4 w5 w6."},
        {"query": "w4", "sentences": SENTENCES, "summary_indices": [1]},
        {"query": "w4", "sentences": SENTENCES, "labels": [0, 1, 0]},
        {"Question": "w4", "Context": TEXT, "Answer": "W5 W6"},
        {"question": "w4", "context": TEXT, "answers": {"text": ["w5", "w6"], "answer_start": [13, 16]}},
        {"query": "w4", "passages": [SENTENCES[0], " ".join(SENTENCES[1:])], "answers": ["w6"]},
    ],
    ids=lambda row: " ".join(row),
)
def test_every_kind_of_target_marks_the_same_sentence(encoder, row):
    assert batch_of([row], reader(encoder))["labels"].tolist() == [[0, 1, 0]]


def test_a_row_without_an_answer_teaches_and_one_with_a_lost_answer_is_reported(encoder, tokenizer, logged):
    rows = [{"query": "w4", "text": TEXT, "answers": answers} for answers in ([], ["w50"], ["w1"])]
    labels = [list(row["labels"]) for row in prepare_dataset(rows, tokenizer, reader(encoder).config)]
    assert labels == [[0, 0, 0], [-100] * 3, [1, 0, 0]]
    assert "1 with an answer that is not in the document" in logged.text
    with pytest.raises(ValueError, match="a 0 or a 1 for each of the 3 sentences"):
        prepare_dataset([{"query": "w4", "text": TEXT, "labels": [1]}], tokenizer, reader(encoder).config)


def test_every_sentence_of_any_text_is_scored_whatever_shares_the_batch(encoder):
    summarize = summarizer_of(as_if_trained(reader(encoder, window_size=32)), return_source=True)
    long = {"sentences": [" ".join(FILLER[:60]), "", *SENTENCES * 9], "query": "w5"}
    inputs = [long, {"text": "", "query": "w5"}, TEXT, {"documents": [TEXT, "", "W5 w1."], "query": "w5 w1"}, ""]
    for together, item in zip(summarize(inputs), inputs, strict=True):
        alone = [own["score"] for own in summarize(item)[0]["source"]]
        assert None not in alone
        assert [own["score"] for own in together["source"]] == pytest.approx(alone, abs=1e-5)
    with pytest.warns(UserWarning, match="over the 13 tokens"):
        (cut,) = summarize(TEXT, query=" ".join(FILLER[:14]))
    assert cut["source"] == summarize(TEXT, query=" ".join(FILLER[1:14]))[0]["source"]


@pytest.mark.parametrize("kind", [OrderSumTrainer, pytest.param(Trainer, marks=pytest.mark.slow)])
def test_it_learns_what_words_do_not_show(cross_encoder, tokenizer, tmp_path, kind):
    model, rows, held_out = reader(cross_encoder), list(cue_rows(320, 0)), list(cue_rows(30, 1))
    args = training_arguments(tmp_path, max_steps=150, learning_rate=5e-3, per_device_train_batch_size=16)
    prepared = prepare_dataset(rows, tokenizer, model.config)
    kind(model, args, DataCollatorForOrderSum(tokenizer, model.config), prepared).train()
    found = chosen(summarizer_of(model)(held_out))
    assert sum(row["labels"][index] for row, (index,) in zip(held_out, found, strict=True)) >= 27


def test_the_command_trains_an_adapter_on_the_top_layers_and_goes_on_from_it(cross_encoder, tmp_path):
    rows, first, second = write_jsonl(tmp_path / "rows.jsonl", cue_rows(8, 0)), tmp_path / "first", tmp_path / "second"
    flags = ["train", "--train_file", rows, "--validation_file", rows, "--max_steps=2", "--use_cpu"]
    start = ["--encoder", cross_encoder, "--reads_query", "--lora", "--lora_layers=1", "--attn_implementation=eager"]
    assert main([*flags, *start, f"--output_dir={first}"]) == 0
    assert "query=" in (first / "README.md").read_text()
    assert main([*flags, f"--model={first}", f"--output_dir={second}"]) == 0
    scorer = AutoModelForSequenceClassification.from_pretrained(cross_encoder).classifier.weight
    for folder in (first, second):
        assert torch.equal(OrderSumForExtractiveSummarization.from_pretrained(folder).head.relevance.scorer, scorer)
        assert chosen(pipeline("ordersum", model=str(folder))(TEXT, query="w5", num_sentences=1)) == [[1]]
