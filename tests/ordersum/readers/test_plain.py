import base64
import json
import random

import pytest

from ordersum_hf.text.plain import plain_blocks
from ordersum_hf.text.sources import read_source

from .reading import eligible, place_of, read

ONE, TWO = "The pier closed on Monday.", "Repairs will take nine weeks."
BLOB = base64.b64encode(random.Random(0).randbytes(3000)).decode()
NOT_PROSE = {
    "fence": "```py\n# The pier is closed here.\n\nclose(pier)\n```",
    "tildes": "~~~\nIt is code. So is this.\n~~~",
    "nested fence": "````md\n```\nIt is code.\n```\n````",
    "table": "| Pier | State |\n|:--|--:|\n| North | It is shut. |",
    "table without edges": "Pier | State\n--- | ---\nNorth | It is shut.",
    "grid": "+---+---+\n| It is | shut. |\n+---+---+",
    "image": "![A view of the pier.](images/pier.png)",
    "image tag": '<a href="https://example.org"><img src="pier.png" alt="A view of the pier."></a> <br>',
    "definition": '[pier]: https://example.org/pier "The pier."',
    "footnote": "[^1]: The date is not certain.",
    "base64": BLOB,
    "wrapped base64": base64.encodebytes(BLOB.encode()).decode(),
    "json": json.dumps([{"id": n, "note": "It is shut. Go home."} for n in range(99)], separators=(",", ":")),
    "script": "<script>\nIt.is(code);\n</script>",
    "entry": "[4] Orde M, Lind T. Piers in winter. J Harb Eng. 2018;14:101-119.",
    "quoted reply": "On Mon, 13 May 2024, Ann Orde <ann@example.org>\nwrote:\n> Is the pier shut?\n>\n> I heard so.",
    "headers": "From: Ann Orde\nTo: Bob Lind\nSubject: The pier is shut.",
    "signature": "-- \nAnn Orde\nHarbour master of the north pier.",
}


def of(text, split="sentences"):
    source = read_source(text, "en", split)
    assert [text[start:end] for start, end in source.spans] == source.sentences
    return source


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("other", NOT_PROSE.values(), ids=NOT_PROSE)
def test_what_is_not_prose_is_left_out_of_a_string(other, newline):
    assert of(f"{ONE}\n\n{other}\n\n{TWO}".replace("\n", newline)).sentences == [ONE, TWO]


def test_below_a_pasted_mail_s_headers_a_quoted_line_is_an_earlier_message():
    body = f"{ONE}\n\n> {TWO}"
    assert of(f"{NOT_PROSE['headers']}\n\n{body}").sentences == [ONE]
    assert of(body).sentences == [ONE, f"> {TWO}"]


@pytest.mark.parametrize(
    "form",
    [
        "<doc id='1'>{}</doc>\n<doc id='2'>{}</doc>",
        "<a>{}</a><b>{}</b>",
        '<documents>\n <document index="1">\n  {}\n </document> <document>{}</document>\n</documents>',
        "---\ntitle: The pier.\n---\n{}\n\n```\n{}",
        "{} " + BLOB + " {}",
    ],
    ids=["lines", "touching", "nested", "front matter and an open fence", "data in a line"],
)
def test_wrappers(form):
    assert of(form.format(ONE, TWO)).sentences == [ONE, TWO]


@pytest.mark.parametrize(
    "text", ["<b>Piers</b> close in <i>winter</i>.", "> A pier is a disappointed bridge.", "Use a | b to pipe it."]
)
def test_marks_in_a_sentence_are_its_text(text):
    assert eligible(of(f"{ONE}\n\n{text}")) == [ONE, text]


@pytest.mark.parametrize("form", ["{}", "## {}", "{}\n-----", "== {} ==", "4. {}", "{}:", "**{}**"])
@pytest.mark.parametrize("name", ["Funding", "ACKNOWLEDGEMENTS", "Conflicts of Interest", "Danksagung", "Works cited"])
def test_back_matter_is_not_eligible_until_the_next_heading(form, name):
    text = f"{ONE}\n\n{form.format(name)}\n\nWe thank the harbour trust.\n\n{form.format('Discussion')}\n\n{TWO}"
    assert eligible(of(text)) == [ONE, TWO]
    assert "We thank the harbour trust." in of(text).sentences


def test_back_matter_that_runs_in_and_a_document_about_funding():
    assert eligible(of(f"{ONE}\n\nFunding: The trust paid for it. It had no say.\n\n{TWO}")) == [ONE, TWO]
    assert eligible(of(f"Funding\n\n{ONE}")) == [ONE]


def test_a_passage_s_references_end_with_its_wrapper():
    text = f"<doc>{ONE}\n\nReferences\n\nOrde, M. (2018). Piers.</doc>\n<doc>{TWO}</doc>"
    assert of(text).sentences == [ONE, TWO]


def test_sections():
    source = of(
        f"{ONE}\n\n# Repairs. And costs #\n\n{TWO}\n\nFigure 2: The pier. It is old.\n\n# What comes next\n\nIt opens."
    )
    assert list(zip(source.kinds, source.places["section"], strict=True)) == [
        ("prose", None),
        *((kind, "Repairs. And costs") for kind in ("heading", "prose", "caption", "caption")),
        *((kind, "What comes next") for kind in ("heading", "prose")),
    ]
    assert of(f"{ONE} {TWO}").places == {}
    assert of(f"{ONE}\n\nWhat comes next\n\n{TWO}").places["section"] == [None, *["What comes next"] * 2]


def test_a_letter_quoted_in_a_text_does_not_end_it():
    after = "The harbour authority answered the letter on the next day."
    assert of(f"{ONE}\nYours truly\nAnn Orde\n{after}").sentences == [ONE, after]


def test_unpunctuated_notes_are_not_headings():
    notes = ["Divers found cracks", "Ferries move to the market", "Repairs take nine weeks"]
    assert eligible(of("\n\n".join(notes))) == notes


def test_a_text_without_prose_is_not_dropped_in_silence():
    with pytest.warns(UserWarning, match="no prose.*table"):
        assert eligible(of(f"| {ONE} |")) == [f"| {ONE} |"]
    with pytest.warns(UserWarning, match="only markup or data"):
        assert of(BLOB).sentences == []


def test_lines_mode_keeps_every_line():
    assert of("# Log\n| a | b |\n```", "lines").sentences == ["# Log", "| a | b |", "```"]


def test_a_text_file_loses_its_wraps_and_keeps_its_offsets(tmp_path):
    text = "Pier news\r\n\r\nThe council has a long-\r\nterm plan for the  north\r\npier.\r\n\r\n"
    text += "港务局周一关闭了北码头并且宣布维修工作将会\r\n在下个月开始因为支柱上出现了很多的裂缝。"
    source = read(tmp_path, "a.txt", text)
    assert source.sentences[1] == "The council has a long-term plan for the north pier."
    assert text[slice(*source.spans[1])] == "The council has a long-\r\nterm plan for the  north\r\npier."
    assert "将会在下个月" in source.sentences[2]
    assert place_of(source, "section", source.sentences[1]) == "Pier news"


@pytest.mark.filterwarnings("ignore")
def test_any_mixture_of_marks_gives_ordered_verbatim_spans():
    pieces = [
        *NOT_PROSE.values(),
        ONE,
        TWO,
        "\n",
        "\n\n",
        "\r",
        " ",
        "<a>",
        "</a>",
        "# ",
        "```",
        "---",
        "> ",
        "Ann: ",
        "References",
        "--",
        "|",
        "Thanks,",
        "Ann",
        "wrote:",
        "1. ",
        "\ud800",
    ]
    rng = random.Random(0)
    for _ in range(1500):
        text = "".join(
            piece[:1100]
            for piece in rng.choices(
                pieces, [1] * len(NOT_PROSE) + [4] * (len(pieces) - len(NOT_PROSE)), k=rng.randrange(20)
            )
        )
        edges = [edge for span in of(text).spans for edge in span]
        assert edges == sorted(edges), repr(text)


def test_each_table_s_first_row_is_its_header():
    text = "\n\n".join(NOT_PROSE[name] for name in ("table", "table without edges", "grid"))
    headers = [block.text for block in plain_blocks(text) if block.is_header]
    assert headers == ["| Pier | State |", "Pier | State", "| It is | shut. |"]


@pytest.mark.parametrize("name", ["Funding", "3. Financial support", "Conflicts of interest", "Financement"])
@pytest.mark.parametrize(
    "form", ["# The need\n\n{0}\n\n# {1}\n\n{2}\n\n# Next steps\n\n{0}", "# The need\n\n{0}\n\n# {1}\n\n{2}"]
)
def test_funding_is_content_outside_a_paper_s_back_matter(form, name):
    own = "The county has promised half of the price."
    assert own in eligible(of(form.format(ONE, name, own)))
    assert f"Funding: {own}" in eligible(of(f"Need: {ONE}\n\nFunding: {own}"))
    assert own not in eligible(of(f"# Results\n\n{ONE}\n\n# {name}\n\n{own}\n\n# Appendix\n\n{TWO}"))
    assert own not in eligible(of(f"{ONE}\n\n# {name}\n\n{own}\n\n# Acknowledgements\n\n{TWO}"))


def test_a_numbered_paragraph_ends_the_section_before_it_in_its_series():
    text = f"1. Definitions\n\n{ONE}\n\n{{}}2. Grant of use. {TWO}"
    assert place_of(of(text.format("")), "section", TWO) is None
    assert place_of(of(text.format("1. It is a list.\n\n")), "section", TWO) == "1. Definitions"
