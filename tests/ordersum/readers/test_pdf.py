import io
import random
import textwrap
import zlib

import pypdf
import pytest

from ordersum_hf.text.wrapping import LineJoiner

from .reading import eligible, pdf, place_of, read, sentence

ONE = "The harbour authority closed the north pier on Monday."


def column(lines, x=60, top=700, step=12, size=10):
    return [(x, top - step * number, line, size) for number, line in enumerate(lines)]


@pytest.mark.parametrize("columns", [1, 2, 3])
@pytest.mark.parametrize("step", [12, 22])
def test_no_prose_is_lost_across_lines_columns_and_pages(tmp_path, columns, step):
    rng = random.Random(columns)
    paragraphs = [[sentence(rng) for _ in range(rng.randint(2, 7))] for _ in range(25)]
    lines = [line for own in paragraphs for line in [*textwrap.wrap(" ".join(own), 96 // columns), ""]]
    per_page, pages = 14 * columns, []
    for start in range(0, len(lines), per_page):
        own, number = lines[start : start + per_page], len(pages) + 1
        page = [(60, 765, f"Harbour Review, volume 4, page {number}"), (290, 30, str(number))]
        page += [(60, 90, f"{number} The date of this survey is not certain.", 7)]
        body = [
            item for at in range(columns) for item in column(own[14 * at :][:14], 60 + 510 // columns * at, step=step)
        ]
        pages.append(page + sorted(body, key=lambda item: item[0], reverse=True))
    found = read(tmp_path, "a.pdf", pdf(pages))
    assert found.sentences == [text for own in paragraphs for text in own]
    assert found.places["page"] == sorted(found.places["page"])
    assert set(found.places["page"]) >= set(range(1, len(pages)))
    assert [end - start for start, end in found.spans] == list(map(len, found.sentences))


def test_kinds_sections_and_pages(tmp_path):
    first = [
        (60, 740, "Piers in winter", 18),
        (60, 715, "Abstract—The north pier is unsafe.", 9),
        (60, 690, "1 Survey", 10, "Helvetica-Bold"),
        *column([ONE, "Divers had found deep cracks in two supports near the"], top=676),
        (60, 500, "Figure 1: The pier is seen from the sea."),
        *((60 + 150 * cell, 470 - 12 * row, f"{row}{cell}.5") for row in range(3) for cell in range(3)),
    ]
    second = [
        *column(["Customs House. Ferries will leave from the fish market", "until all the repairs are finished."]),
        (60, 660, "close(pier); // It is code.", 10, "Courier"),
        (60, 630, "• The deck is sound"),
        (60, 600, "References", 14),
        (60, 580, "Orde, M. (2018). Piers of the north. Harbour Press."),
    ]
    found = read(tmp_path, "a.pdf", pdf([first, second]))
    crossing = "Divers had found deep cracks in two supports near the Customs House."
    after = "Ferries will leave from the fish market until all the repairs are finished."
    assert eligible(found) == ["The north pier is unsafe.", ONE, crossing, after, "The deck is sound"]
    assert [(place_of(found, "section", text), place_of(found, "page", text)) for text in (crossing, after)] == [
        ("1 Survey", 1),
        ("1 Survey", 2),
    ]
    assert set(found.sentences) - set(eligible(found)) == {
        "Piers in winter",
        "Abstract",
        "1 Survey",
        "Figure 1: The pier is seen from the sea.",
    }


@pytest.mark.parametrize(("top", "foot"), [(770, 30), (720, 630)])
def test_headers_that_alternate_or_stand_close_to_the_text(tmp_path, top, foot):
    expected = [sentence(random.Random(seed)) for seed in range(5)]
    lines = textwrap.wrap(" ".join(expected), 36)
    pages = [
        [
            (60, top, ["Harbour Review", f"Chapter {'xyz'[n]}"][n % 2]),
            *column(lines[3 * n :][:3]),
            (60, foot, f"Page {n + 1}"),
        ]
        for n in range(3)
    ]
    assert len(lines) in (7, 8, 9)
    assert read(tmp_path, "a.pdf", pdf(pages)).sentences == expected


def test_numbered_headings_at_the_top_of_each_page_are_not_running_headers(tmp_path):
    pages = [[(60, 740, f"Chapter {n}", 16), (60, 700, f"Pier {n} closed on Monday.")] for n in (1, 2)]
    assert read(tmp_path, "a.pdf", pdf(pages)).places["section"] == ["Chapter 1"] * 2 + ["Chapter 2"] * 2


def test_ligatures_and_raised_marks(tmp_path):
    from matplotlib import get_data_path
    from reportlab.pdfbase import pdfmetrics, ttfonts

    pdfmetrics.registerFont(ttfonts.TTFont("DejaVu", f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf"))
    page, x = [], 60
    for text, size in [("The ﬁrst ﬂoor is shut.", 10), ("12", 6), (" It has 30 m", 10), ("2", 6), (" of oﬃces.", 10)]:
        page.append((x, 700 + (size < 10) * 4, text, size, "DejaVu"))
        x += pdfmetrics.stringWidth(text, "DejaVu", size)
    assert read(tmp_path, "a.pdf", pdf([page])).sentences == ["The first floor is shut.", "It has 30 m² of offices."]


@pytest.mark.parametrize(
    ("line", "following", "joined"),
    [
        ("the recon-", "struction", "the reconstruction"),
        ("a sea-", "wall", "a sea-wall"),
        ("a well-", "known", "a well-known"),
        ("much long-", "er", "much longer"),
        ("the high-", "lights", "the highlights"),
        ("non-", "European", "non-European"),
        ("in 1990–", "95", "in 1990–95"),
        ("pre-", "and post-war", "pre- and post-war"),
        ("soft\xad", "ly", "softly"),
        ("北码", "头", "北码头"),
        ("a dash -", "here", "a dash - here"),
    ],
)
def test_hyphens(line, following, joined):
    assert (
        LineJoiner(["The sea-wall and its highlights", line, following]).ending(line, following) + following == joined
    )


def rewritten(change):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf([column([ONE])])))
    change(writer)
    writer.write(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-128", "AES-256"])
def test_encryption(tmp_path, algorithm):
    free, locked = (
        rewritten(
            lambda writer, user=user: writer.encrypt(
                user, "owner", algorithm=algorithm, permissions_flag=pypdf.constants.UserAccessPermissions.all() & ~16
            )
        )
        for user in ("", "secret")
    )
    assert read(tmp_path, "a.pdf", free).sentences == [ONE]
    with pytest.raises(ValueError, match="needs a password"):
        read(tmp_path, "a.pdf", locked)


def test_pages_without_text_are_named(tmp_path):
    with pytest.warns(UserWarning, match=r"may be scans: \[2\]"):
        assert read(tmp_path, "a.pdf", pdf([column([ONE]), []])).sentences == [ONE]


@pytest.mark.parametrize("times", [1, 2])
def test_a_stream_that_unpacks_past_the_limit(tmp_path, monkeypatch, times):
    from ordersum_hf.readers.formats import MAX_UNPACKED_BYTES

    def swell(writer):
        stream = writer.pages[0]["/Contents"].get_object()
        stream._data = b" " * 2_000_000
        for _ in range(times):
            stream._data = zlib.compress(stream._data)
        stream[pypdf.generic.NameObject("/Filter")] = pypdf.generic.ArrayObject(
            [pypdf.generic.NameObject("/FlateDecode")] * times
        )

    data = rewritten(swell)
    monkeypatch.setitem(MAX_UNPACKED_BYTES, "pdf", 1_000_000)
    monkeypatch.setattr(
        zlib,
        "decompress",
        lambda data, unpack=zlib.decompress: pytest.fail("unpacked") if len(unpack(data)) > 1_000_000 else unpack(data),
    )
    with pytest.raises(ValueError, match="unpacks to more than"):
        read(tmp_path, "a.pdf", data)
