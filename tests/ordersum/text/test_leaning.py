"""Which sentences need the one before them."""

import numpy as np
import pytest

from benchmarks.measuring import load_rows
from model_cards.leaning import labelled
from ordersum_hf.scoring.leaning import judge_leaning
from ordersum_hf.scoring.scorer import Scores
from ordersum_hf.settings import Settings
from ordersum_hf.summary.scored import for_a_summary
from ordersum_hf.text.sources import Source
from tests.helpers import DATA, needs_data


def points_back(sentence, kind="prose", before="prose", language="en"):
    source = Source(
        ["She opens it.", "Storms hit Dover.", sentence], None, [0] * 3, ["prose", before, kind], {}, language
    )
    judged = for_a_summary(source, Scores(np.zeros(3, np.float32)), Settings(demote=True))
    assert 0 not in judged.dependent
    return 2 in judged.leaning


@pytest.mark.parametrize(
    "sentence",
    [
        *(
            "He left.",
            "“They knew,” Day said.",
            "However, it held.",
            "This was new.",
            "It comes late.",
            "He has been ill.",
        ),
        *("As a result, fares fell.", "THESE rose.", "Each of\nthese failed.", "but the pier held ."),
    ],
)
def test_it_points_back(sentence):
    assert points_back(sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        *(
            "Helen left.",
            "It is illegal to fish here.",
            "In this study, piers were weighed.",
            "Second homes are taxed.",
        ),
        *("We decided to shut the pier.", "The Senate was told.", "This paper weighs piers.", "This Act shuts piers."),
    ],
)
def test_it_does_not(sentence):
    assert not points_back(sentence)


def test_speech_is_judged_without_its_speaker():
    assert points_back("Ann Day: But the pier is shut.", "turn")
    assert not points_back("He Ping: Divers shut the pier.", "turn")


def test_nothing_points_back_to_a_heading_and_only_english_is_judged():
    assert not points_back("This change shuts the pier.", before="heading")
    assert not points_back("He left.", language="de")


@needs_data
def test_it_judges_three_sentences_in_four_as_a_reader_does():
    rows = labelled(load_rows(DATA / "picks", "validation"))
    right = [((judge_leaning(inputs).odds > 0.5) == leans)[is_prose] for inputs, is_prose, leans in rows]
    assert np.concatenate(right).mean() > 0.75
