import datasets
import pytest

from ordersum_hf import OrderSumConfig
from ordersum_hf.batch.columns import find_columns
from tests.helpers import synthetic_rows
from trainer_plugins import DataCollatorForOrderSum, prepare_dataset

ROWS = synthetic_rows(6)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (["id", "article", "highlights", "source"], ("article", "highlights")),
        (["Document", " SUMMARY "], ("Document", " SUMMARY ")),
        (["title", "text", "headline"], ("text", "headline")),
        (["dialogue", "summary", "headline"], ("dialogue", "summary")),
        (["article", "abstract"], ("article", "abstract")),
        (["text", "sentences", "summary", "summary_indices"], ("sentences", "summary_indices")),
    ],
)
def test_usual_columns(columns, expected):
    assert find_columns(columns, None, None)[:2] == expected


@pytest.mark.parametrize(
    ("columns", "names", "message"),
    [
        (["foo", "bar"], (None, None), r"No text column.*\['foo', 'bar'\]"),
        (["text", "bar"], (None, None), r"No summary column.*\['text', 'bar'\]"),
        (["text", "summary"], ("body", None), r"no column 'body'.*\['text', 'summary'\]"),
        (["text", "article", "summary"], (None, None), r"More than one.*text_column"),
    ],
)
def test_a_missing_column_s_error_lists_the_columns(tokenizer, columns, names, message):
    with pytest.raises(ValueError, match=message):
        prepare_dataset(datasets.Dataset.from_list([dict.fromkeys(columns, "a")]), tokenizer, OrderSumConfig(), *names)


def test_every_container_gives_the_same_examples(tokenizer):
    table, config = datasets.Dataset.from_list(ROWS), OrderSumConfig()
    expected = prepare_dataset(ROWS, tokenizer, config)
    assert [row["oracle_indices"] for row in expected] == [sorted(row["places"]) for row in ROWS]
    assert prepare_dataset(table, tokenizer, config).to_list() == expected
    assert list(prepare_dataset(table.to_iterable_dataset(), tokenizer, config)) == expected
    assert prepare_dataset(datasets.DatasetDict(test=table), tokenizer, config)["test"].to_list() == expected


def test_picked_indices_are_the_labels_and_the_reference_in_their_order(tokenizer):
    (row,) = prepare_dataset(
        [{"sentences": ["w1", "w2", "w1"], "summary_indices": [2, 1]}], tokenizer, OrderSumConfig()
    )
    assert (row["labels"], row["reference_texts"]) == ([0, 1, 1], ["w1", "w2"])


@pytest.mark.parametrize("indices", [[2], [-1], [0, 0], [0.5], "[0]", 3])
def test_bad_indices_name_their_row(tokenizer, indices):
    rows = [{"sentences": ["w1", "w2"], "summary_indices": picked} for picked in ([0], indices)]
    with pytest.raises(ValueError, match=r"Row 1: .*summary_indices"):
        prepare_dataset(rows, tokenizer, OrderSumConfig())


def test_chats_keep_their_turns(tokenizer):
    chat = "Ann: It broke. Again!\nBob: Which one? The red?"
    (row,) = prepare_dataset([{"dialogue": chat, "summary": "It broke."}], tokenizer, OrderSumConfig(split="lines"))
    assert row["sentence_texts"] == chat.splitlines()


def test_sizes_are_read_from_the_training_split(tokenizer):
    rows = [row for cues in (1, *[4, 5] * 8, 9) for row in synthetic_rows(1, sentences=12, cues=cues)]
    config = OrderSumConfig(preset="auto")
    prepare_dataset({"test": ROWS, "train": rows}, tokenizer, config)
    assert (config.summary_sizes, config.num_key_sentences) == ([4, 5], 7)


@pytest.mark.parametrize("streaming", [False, True])
def test_unusable_rows_keep_their_place_and_are_reported(tokenizer, logged, streaming):
    pairs = [("", "W1."), (None, "W1."), ("W1. W2.", "W2."), ("W1.", " "), ("W1.", "W9.")]
    table = datasets.Dataset.from_list([{"text": text, "summary": summary} for text, summary in pairs])
    rows = list(prepare_dataset(table.to_iterable_dataset() if streaming else table, tokenizer, OrderSumConfig()))
    assert [row["labels"] for row in rows] == [[], [], [0, 1], [-100], [-100]]
    assert "skips 4 of 5 rows" in logged.text
    assert "2 with an empty document, 1 with an empty reference, 1 with a reference that shares no word" in logged.text


def test_truncation_reports_how_much_it_cut(tokenizer, logged):
    config = OrderSumConfig(long_documents="truncate", window_size=22)
    (row,) = prepare_dataset([{"text": "W1 w2 w3 w4. " * 10, "summary": "W1."}], tokenizer, config)
    assert len(row["labels"]) == 3
    assert "cut 35 tokens (70.0% of the text) from 1 of 1 rows" in logged.text


def test_a_saved_dataset_opens_and_a_newer_one_is_refused(tokenizer, tmp_path):
    config = OrderSumConfig()
    prepare_dataset(datasets.Dataset.from_list(ROWS), tokenizer, config).save_to_disk(tmp_path)
    saved = datasets.load_from_disk(tmp_path)
    assert prepare_dataset(saved, tokenizer, config).to_list() == saved.to_list()
    newer = [row | {"format_version": 99} for row in saved]
    for use in (DataCollatorForOrderSum(tokenizer, config), lambda rows: prepare_dataset(rows, tokenizer, config)):
        with pytest.raises(ValueError, match="prepared dataset has format version 99"):
            use(newer)
