"""A reader's picks as a training target, in every form that a row can give them."""

import json
import random

import pytest

from ordersum_hf.text.sources import read_source
from tests.helpers import SMALL_BUDGET, new_model, synthetic_rows
from trainer_plugins import prepare_dataset
from trainer_plugins.data.picks import found, read_picks

DOCUMENT = (
    "# Pier report\n\nThe pier is shut. Divers found **deep** cracks.\n\n## Steps\n\n- Fence it off.\n- Call Ann.\n"
)
SENTENCES = ["The pier is shut.", "Divers found deep cracks.", "Fence it off.", "Call Ann."]
SPANS = [[15, 32], [33, 62], [76, 89], [92, 101]]
FORMS = {
    "numbers as a result counts them": {"picks": [4, 1], "also": [2]},
    "numbers of its own sentences": {"picks": [2, 0], "also": [1], "sentences": SENTENCES},
    "numbers of its own spans": {"picks": [2, 0], "also": [1], "sentences": SENTENCES, "spans": SPANS},
    "spans": {"picks": [SPANS[2], SPANS[0]], "also": [SPANS[1]]},
    "spans that graze a neighbour": {"picks": [[76, 93], [15, 35]], "also": [{"start": 33, "end": 62}]},
    "quotations": {"picks": ["Fence it off.", "The pier is shut."], "also": ["Divers found deep cracks."]},
    "careless quotations": {"picks": ["“fence it  off”", "pier is\nshut"], "also": ["Divers found **deep**"]},
    "a cell of numbers": {"Picks": "4; 1", " ALSO": "2"},
    "a cell of JSON": {"picks": json.dumps([SPANS[2], SPANS[0]]), "also": "[2]"},
    "a cell from pandas": {"picks": str(["Fence it off'", "The pier is shut."]), "also": str([tuple(SPANS[1])])},
    "a cell of lines": {"picks": "Fence it off.\r\nThe pier is shut.\r\n", "also": "Divers found deep cracks."},
    "beside a summary": {"picks": [4, 1], "also": [2, 1], "summary": "Call Ann."},
}


@pytest.fixture(scope="module")
def config(encoder):
    return new_model(encoder, soft_labels=0.5, structure_features=True, **SMALL_BUDGET).config


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_row_with_its_structure(form, tokenizer, config):
    (row,) = prepare_dataset([{"document": DOCUMENT} | FORMS[form]], tokenizer, config)
    assert row["sentence_kinds"] == ["heading", "prose", "prose", "heading", "item", "item"]
    assert row["labels"] == pytest.approx([0, 1, 0.4, 0, 1, 0])
    assert row["picked"] == row["oracle_indices"] == [4, 1]
    assert "Fence it off" in row["reference_texts"][0]


def test_a_row_without_picks_learns_from_its_summary_or_is_counted(tokenizer, config, logged):
    rows = [{"text": DOCUMENT, "picks": [], "summary": summary} for summary in ("Call Ann.", None)]
    learned, empty = prepare_dataset(rows, tokenizer, config)
    assert (learned["picked"], learned["oracle_indices"], empty["skipped"]) == ([], [5], "an empty reference")
    assert "skips 1 of 2" in logged.text


def test_a_named_summary_column_wins(tokenizer, config):
    rows = [{"text": DOCUMENT, "picks": [1], "gist": "Call Ann."}]
    assert prepare_dataset(rows, tokenizer, config, summary_column="gist")[0]["oracle_indices"] == [5]


def test_other_readers_picks_would_do_nearly_as_well(tokenizer, config):
    (row,) = prepare_dataset([{"sentences": SENTENCES, "picks": [[1, 0], [0, 3]]}], tokenizer, config)
    assert (row["picked"], row["labels"]) == ([1, 0], pytest.approx([1, 1, 0, 0.4]))


def test_a_quotation_is_the_whole_sentence_and_not_its_echo(tokenizer, config):
    text = "Ann said the pier is shut for good. The pier is shut. It rained."
    assert prepare_dataset([{"text": text, "picks": ["The pier is shut."]}], tokenizer, config)[0]["picked"] == [1]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"picks": [6]}, "from 0 to 5"),
        ({"picks": [-1]}, "from 0 to 5"),
        ({"picks": "[-1]"}, "from 0 to 5"),
        ({"picks": [0, 1, 0, 0, 1, 0]}, "not labels"),
        ({"picks": [True, False]}, "not True"),
        ({"picks": [1.5]}, "not 1.5"),
        ({"picks": [[90, 900]]}, "not within"),
        ({"picks": [[9, 3]]}, "not within"),
        ({"picks": ["The bridge is open."]}, "not in the document"),
        ({"picks": [1], "also": [60]}, "from 0 to 5"),
        ({"picks": [0], "sentences": ["Call Ann.", "The pier is shut."]}, "Sentence 1"),
    ],
)
def test_a_bad_pick_is_refused_with_its_row(row, message, tokenizer, config):
    with pytest.raises(ValueError, match=f"Row 0: .*{message}"):
        prepare_dataset([{"text": DOCUMENT} | row], tokenizer, config)


def test_the_share_found_is_that_of_a_plain_count():
    rng = random.Random(0)
    for row in synthetic_rows(20, sentences=12, cues=4):
        source, chosen = read_source(row["text"], "en", "sentences"), rng.sample(range(12), 4)
        for given in (row["places"], *([own[at] for at in row["places"]] for own in (source.spans, source.sentences))):
            (picks,) = read_picks(row["text"], source, given, None, None, None).readers
            assert found(picks, chosen) == len({*chosen} & {*row["places"]}) / 4
