"""The cues of a sentence, against the same facts found one sentence at a time."""

import textwrap

import numpy as np
import pytest

from ordersum_hf.encoding.cues import NUM_CUES, cue_inputs
from ordersum_hf.encoding.running_words import RunningWords


def cues(sentences, kinds=None):
    return cue_inputs(sentences, kinds or ["prose"] * len(sentences), [0] * len(sentences), RunningWords.of(sentences))


@pytest.mark.parametrize(
    ("column", "sentences"),
    [
        (0, ["The steps are:", "**Steps:**", "步骤如下："]),
        (1, ["Is it shut?", "“Is it shut?”", "هل هو مغلق؟", "关闭了吗？"]),
        (2, ["It is shut.", "(It is shut.)", "关闭了。"]),
    ],
)
def test_an_ending_is_known_in_any_script(column, sentences):
    assert (cues(sentences)["cue_features"][:, :4] == np.eye(4)[column]).all()


def test_a_phrase_is_the_same_wherever_it_stands_and_depends_on_order():
    pairs = cues(["We decided today.", "Then we decided.", "Decided we have."])["phrase_ids"][:, 1]
    assert pairs[1] == pairs[5] != pairs[7]


def test_a_speaker_s_name_is_no_phrase():
    spoken, plain = (
        cues([text], [kind])["phrase_ids"] for text, kind in (("Ann Day: He left.", "turn"), ("He left.", "prose"))
    )
    assert not spoken[:2].any()
    assert (spoken[2:] == plain).all()


def test_a_paragraph_is_the_same_however_its_lines_are_broken(default, tmp_path):
    paragraphs = [
        "The harbour authority closed the north pier on Monday. Divers had found cracks in two of its supports.",
        "Ferries will leave from the fish market until the repairs are finished. Fares stay as they are. So do times.",
    ]
    (file := tmp_path / "pier.txt").write_text("\n".join(paragraphs))
    wrapped = ["\r\n\r\n".join(textwrap.fill(own, width) for own in paragraphs) for width in range(50, 75)]
    first, *others = default(["\n\n".join(paragraphs), "\n".join(paragraphs), file, *wrapped], return_source=True)
    assert [own["paragraph"] for own in first["source"]] == [0, 0, 1, 1, 1]
    for other in others:
        assert [own["score"] for own in other["source"]] == [own["score"] for own in first["source"]]


def test_headings_and_the_title_s_words():
    kinds = ["heading", "prose", "prose", "heading", "prose"]
    found = cues(["Pier closure", "Rain fell.", "The piers shut.", "Costs", "Nobody knows."], kinds)
    assert found["heading_ids"].tolist() == [1, 1, 1, 4, 4]
    assert (found["cue_features"][1:, 30] > 0).tolist() == [False, True, False, False]


@pytest.mark.parametrize("sentences", [[], [""], ["?!", " "], ["\ud83d 北"], ["a b"] * 300, ["word " * 5000]])
def test_any_text_gives_bounded_numbers(sentences):
    features = cues(sentences)["cue_features"]
    assert features.shape == (len(sentences), NUM_CUES)
    assert (np.abs(features) < 4).all()
