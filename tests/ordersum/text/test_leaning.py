"""Which sentences need the one before them."""

import pytest

from ordersum_hf.rules.leaning import find_dependent


def judged(sentence, kind="prose", others=()):
    leaning, dependent = find_dependent(["She opens it.", sentence, *others], [kind] * (2 + len(others)))
    assert 0 not in dependent
    return "leans" if 1 in leaning else "cannot open" if 1 in dependent else "free"


@pytest.mark.parametrize(
    "sentence",
    [
        *("He left.", "“They knew,” Day said.", "However, it held.", "In response, fares fell.", "This was new."),
        *("the 34 - year - old resigned .".replace(" - ", "-"), "It comes late.", "When she came, it shut."),
        *("In 1990, he retired.", "As a result, fares fell.", "THESE rose.", "In\nresponse, fares fell."),
        *("Each of these failed.", "Second, fares fell.", "This Act is named once."),
    ],
)
def test_it_leans(sentence):
    assert judged(sentence) == "leans"


@pytest.mark.parametrize(
    "sentence",
    [
        *("Helen left.", "It is illegal to fish here.", "Then-mayor Day spoke.", "Theirs closed.", "So far, no pier."),
        *("This paper weighs piers.", "In this study, piers were weighed.", "As a result of storms, the pier shut."),
        "Second homes are taxed.",
    ],
)
def test_it_stands_alone(sentence):
    assert judged(sentence) == "free"


@pytest.mark.parametrize("sentence", ["“We knew,” Day said.", "Divers also found rust.", "Is the pier safe?"])
def test_it_may_follow_anything_but_not_open(sentence):
    assert judged(sentence) == "cannot open"


def test_speech_is_judged_without_its_speaker_and_its_habits():
    assert judged("Ann Day: But the pier is shut.", "turn") == "leans"
    assert judged("Ann Day: So the pier is shut.", "turn") == "free"
    assert judged("So the pier is shut.") == "leans"


def test_a_text_s_name_for_itself_does_not_lean():
    assert judged("This Act shuts piers.", others=["Under this Act, all pay.", "Read this Act."]) == "free"


def test_an_unnamed_speaker_leans_and_a_known_thing_cannot_open():
    assert judged("“The pier is shut,” he said.") == "leans"
    assert judged("The women were held overnight.") == "cannot open"
    assert judged("The Senate was told.") == "free"
