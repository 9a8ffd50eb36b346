import random

import pytest

from ordersum_hf.text.sentences import MAX_CHARACTERS, sentence_spans, split_sentences

SPLITS = {
    "attribution": ['"Why?" he asked.', "Nobody knew."],
    "curly quotes": ["He was blunt.", "“We were warned.", "Nobody listened.”", "Work starts in May."],
    "single quotes": ["She said: 'It's over.", "We are done.'", "The boys' coach left."],
    "guillemets": ["«Non.»", "Il part."],
    "low quotes": ["„Nein.“", "Er ging."],
    "title after a hyphen": ["They met then-Sen. Varga in May.", "It went well."],
    "address": ["See www.Example.org/A.Html for more.", "It is free."],
    "tokenized": ["the pier closed !", "did it ?", "`` yes . ''", "work starts at 5 p.m. today ."],
    "lone surrogate": ["A bad \ud83d byte came.", "It stayed."],
    "astral": ["It closed 😀 today.", "So 😀 be it."],
}
LINES = {
    "numbered list": ["Steps:", "1. Close the pier", "2. Move the ferries"],
    "chat": ["Ann: is the pier shut", "Bob: yes since monday", "ann: ok thanks"],
    "title above wrapped text": [
        "Pier Closure",
        "The harbour authority closed the north pier on\nMonday after a survey.",
    ],
    "phrases of like length": [
        "Divers found cracks in supports",
        "Ferries move to the fish market",
        "Repairs take nine long weeks",
    ],
    "a sentence a line": ["the pier closed on monday .", "ferries moved , e.g. to the market ."],
    "wrapped before a number": [
        "The number of cracks found by the divers rose to\n12.",
    ],
}


@pytest.mark.parametrize("sentences", SPLITS.values(), ids=SPLITS)
def test_running_text(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("sentences", LINES.values(), ids=LINES)
def test_layout(sentences, newline):
    sentences = [sentence.replace("\n", newline) for sentence in sentences]
    assert split_sentences(newline.join(sentences)) == sentences


def test_chinese_quotes_stay_with_their_words():
    assert split_sentences("他说：“好。”“走吧。”她走了。", "zh") == ["他说：“好。”", "“走吧。”", "她走了。"]


def test_language_changes_the_abbreviations():
    assert split_sentences("Er kam am 3. Mai an. Dann ging er.", "de-DE") == ["Er kam am 3. Mai an.", "Dann ging er."]


def test_lines_mode_keeps_turns_whole():
    assert split_sentences("Hi. It broke.\r\n\r\n ok. Why? \n", split="lines") == ["Hi. It broke.", "ok. Why?"]


@pytest.mark.parametrize(
    "sentence", ["Dr. Varga met Mr. Lind of the U.S. office at noon. ", "港务局周一关闭了北码头。"]
)
def test_a_long_paragraph_splits_like_a_short_one(sentence):
    assert split_sentences(sentence * 3000) == [sentence.strip()] * 3000


@pytest.mark.parametrize(
    "text", ["so we went on and " * 200, "so we went on and " * 200 + "stopped.", "我们继续走" * 200]
)
def test_unpunctuated_text_is_cut_with_a_warning(text):
    with pytest.warns(UserWarning, match="No sentence ends"):
        assert max(map(len, split_sentences(text))) < 200


@pytest.mark.filterwarnings("ignore:No sentence ends")
@pytest.mark.parametrize("split", ["sentences", "lines"])
def test_no_text_is_lost(split):
    pieces = [
        *"\"'“”‘’«»()[].!?…。।:-*#\n\r\t\x00\x0b\x1c\x85\xa0\u2028\u200b\ud800😀",
        " ",
        " ",
        "\r\n",
        "\n\n",
        ". ",
        " . ",
    ]
    pieces += ["Word", "word", "Dr.", "1.", "北", "www.a.Bc", "Ann: ", "- ", "word " * 60]
    rng = random.Random(0)
    for _ in range(3000):
        text = "".join(rng.choices(pieces, k=rng.randrange(30)))
        spans = sentence_spans(text, split=split)
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        assert edges == sorted(edges), repr(text)
        assert all(text[start:end] == text[start:end].strip() != "" for start, end in spans), repr(text)
        assert not any(text[end:start].strip() for end, start in zip(edges[::2], edges[1::2], strict=True)), repr(text)


def test_refusals_name_the_cause():
    with pytest.raises(ValueError, match=r"'english'.*ISO 639-1"):
        split_sentences("Hi.", "english")
    with pytest.raises(ValueError, match="10,000,000"):
        split_sentences("a" * (MAX_CHARACTERS + 1))
