import random

import pytest

from ordersum_hf.rules.clutter import find_clutter
from ordersum_hf.rules.scraps import favoured_turns, find_chatter, find_scraps
from tests.helpers import FILLER, SMALL_BUDGET, as_if_trained, chosen, new_model, summarizer_of

CLUTTER = [
    "The harbour master (pictured) closed the pier.",
    "the harbour master ( second from left ) closed the pier .",
    "The harbour master, right, closed the pier.",
    "Photo: the north pier in 1962.",
    "Image caption The north pier",
    "By Staff Reporter",
    "By Staff Reporter and News Agencies. Updated on Monday",
    "Our harbour desk contributed to this report.",
    "published : 09:14 est , 3 may 2014 .",
    "Click here to see the timetable.",
    "Sign up for our morning newsletter.",
]
ORDINARY = [
    "By Monday, Dover was open again.",
    "By Easter Sunday the pier had reopened.",
    "The ferry turned right and left the harbour.",
    "Fares (above 5 pounds) are refunded, and rightly.",
    "Decision: the pier stays closed.",
    "The town celebrates its centenary in May.",
    "Video evidence showed the cracks.",
    "The timetable was updated on Monday.",
    "北码头已关闭。",
]


@pytest.fixture(scope="module")
def careful(encoder):
    return summarizer_of(as_if_trained(new_model(encoder, **SMALL_BUDGET, demote=True)))


def filler(rng, opening=""):
    return opening + " ".join(rng.sample(FILLER, 5)) + "."


@pytest.mark.parametrize("sentence", CLUTTER)
def test_clutter(sentence):
    assert find_clutter([ORDINARY[0], sentence]) == {1}


def test_ordinary_sentences_stay_unless_they_read_like_captions_on_a_page_with_pictures():
    assert find_clutter(ORDINARY) == set()
    assert find_clutter([*ORDINARY, CLUTTER[0]]) == {4, 5, 9}


def test_a_chat_s_speakers_are_not_caption_labels():
    chat = ["Support: Is it the model pictured on the box?", "Caller: Yes, it is.", "Support: Then restart it."]
    assert find_clutter(chat) == {0}


@pytest.mark.parametrize("marker", ["(below)", "(above)", "(pictured)"])
def test_an_abstract_s_labels_are_not_caption_labels(marker):
    assert find_clutter(
        [f"The plan {marker} was kept.", "Results: Falls fell.", "Conclusion: It works.", *ORDINARY[:4]]
    ) == {0}


def test_pointing_below_does_not_make_a_page_one_of_pictures():
    assert find_clutter(["The plan (below) was kept.", "The map (above) is old.", *ORDINARY]) == {0, 1}


@pytest.mark.parametrize(
    ("scrap", "kind"),
    [
        ("Ferry times", "prose"),
        ("tickets .", "prose"),
        ("Harbour Master: Yes, indeed.", "turn"),
        ("2. Grant of Copyright License.", "item"),
        ("The survey found the following:", "prose"),
        ("Divers looked at the supports; and", "item"),
        ("and then the costs rose to", "turn"),
        ("the supports were found to be cracked.", "prose"),
        ("(This part is taken from an earlier post.)", "prose"),
    ],
)
def test_scraps(scrap, kind):
    whole = [
        *ORDINARY[:4],
        "Divers found cracks",
        "tidewatch reads a gauge.",
        "tidewatch then warns you.",
        "It has no stop",
    ]
    assert find_scraps([scrap, *whole], [kind, *["prose"] * 4, "item", *["prose"] * 3]) == {0}


@pytest.mark.parametrize("before", ["Overview", "Backups are dull."], ids=["a heading", "a whole sentence"])
def test_a_name_in_lower_case_opens_a_whole_sentence(before):
    sentences = [
        before,
        "restic is a backup program.",
        "It is fast and safe.",
        "Run it every night.",
        "and then stop it.",
    ]
    assert find_scraps(sentences, ["prose" if before[-1] == "." else "heading", *["prose"] * 4]) - {0} == {4}


def test_the_default_model_opens_with_such_a_name(default):
    text = "# restic\n\nrestic is a backup program that is fast and secure. See the forum for help. Thanks to all."
    assert default(text)[0]["summary_text"].startswith("restic is a backup program")


def test_a_text_without_full_stops_has_no_half_sentences():
    assert find_scraps(["is the pier shut", "yes since monday", "It opens in May."], ["turn"] * 3) == set()


def test_chatter_counts_only_in_a_long_talk():
    turns = [
        "Ann: Yeah, I think that would be really good, you know.",
        *["Bob: Divers found deep cracks under both northern supports."] * 20,
    ]
    assert find_chatter(turns, ["turn"] * 21) == {0}
    assert find_chatter(turns[:5], ["turn"] * 5) == find_chatter(turns, ["prose"] * 21) == set()


def test_a_halting_turn_is_chatter_unless_the_talk_has_little_else():
    halting = "Ann: Um the the divers uh found deep cracks under both northern supports."
    fluent = "Bob: Divers found deep cracks under both northern supports."
    assert find_chatter([halting, *[fluent] * 20], ["turn"] * 21) == {0}
    assert find_chatter([*[halting] * 20, fluent], ["turn"] * 21) == set()


def test_a_short_exchange_favours_early_sentences_that_name_their_speaker():
    turns = ["Ann: The pier is shut.", "It has cracks.", "Bob: We will take the ferry."]
    shifts = favoured_turns(turns, ["turn"] * 3)
    assert shifts[0] > shifts[2] > shifts[1]
    assert favoured_turns(turns * 21, ["turn"] * 63) == favoured_turns(turns, ["prose"] * 3) == {}


def test_english_rules_leave_other_languages_alone(careful):
    text = {"sentences": ["W1 w2 w3 w4.", "Photo: w5 w6 w7 w8.", "Also w9 w1 w2 w3."]}
    english, german = (careful(text, language=code, return_source=True)[0]["source"] for code in ("en", "de"))
    assert english[1]["score"] < german[1]["score"] / 50
    assert english[0]["score"] == german[0]["score"]


@pytest.mark.parametrize("options", [{}, {"num_sentences": 1}, {"num_sentences": 4}, {"max_words": 15}], ids=str)
def test_summaries_hold_no_clutter_and_open_by_themselves(careful, options):
    rng = random.Random(0)
    for _ in range(25):
        sentences = [filler(rng, "He said that ") for _ in range(6)] + [filler(rng, "Photo: ") for _ in range(6)]
        sentences += [filler(rng) for _ in range(3)]
        sentences = [filler(rng), *rng.sample(sentences, len(sentences))]
        (summary,), (in_place,) = (
            chosen(careful({"sentences": sentences}, order=order, **options)) for order in ("model", "document")
        )
        assert not any(sentences[index].startswith("Photo") for index in summary)
        assert not sentences[summary[0]].startswith("He")
        assert sorted(summary) == in_place
        assert len(summary) == options.get("num_sentences", len(summary))


def test_a_caption_that_every_source_repeats_stays_out(careful):
    rng = random.Random(0)
    documents = [{"text": "Photo: w1 w2 w3 w4 w5 w6.\n\n" + filler(rng, "W7 ")} for _ in range(4)]
    assert "Photo" not in careful({"documents": documents}, num_sentences=3)[0]["summary_text"]


@pytest.mark.filterwarnings("ignore:This checkpoint's tokenizer")
def test_demoted_sentences_are_still_there_to_be_asked_for(careful):
    assert len(careful({"sentences": CLUTTER[:3]}, num_sentences=3)[0]["sentences"]) == 3
    assert careful({"sentences": [CLUTTER[3], "He left."]}, ratio=1.0)[0]["summary_text"].count(".") == 2
