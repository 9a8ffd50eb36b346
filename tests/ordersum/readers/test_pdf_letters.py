"""Letters come out as they are read, however they were printed."""

import random
import textwrap
import unicodedata
import zlib

import pytest
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth

from .pdf_by_hand import blocks, by_hand, drawn, noticed, shown, stream, texts
from .reading import pdf, sentence

ONE = "The committee will pay 1,100 pounds for a full, efficient pump."
PROSE = " ".join(sentence(random.Random(seed)) for seed in range(9))


def write(canvas, lines, x=60, y=700, step=12):
    for at, line in enumerate(lines):
        canvas.drawString(x, y - step * at, line)


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize("angle", [0, 90, 180, 270, 2, 30])
def test_turned_pages_and_turned_text(rotate, angle):
    lines = textwrap.wrap(PROSE, 60)
    content = "".join(shown(line, -150, 60 - 12 * at) for at, line in enumerate(lines))
    turn = complex(0, 1) ** (angle / 90)
    matrix = f"{turn.real:.5f} {turn.imag:.5f} {-turn.imag:.5f} {turn.real:.5f} 300 400 cm "
    assert texts(by_hand(matrix + content, page=f"/Rotate {rotate}")) == [PROSE]


def test_sentences_and_labels_across_a_page_are_read_but_stamps_are_not():
    def draw(canvas, own):
        write(canvas, textwrap.wrap(PROSE, 80))
        canvas.rotate(90)
        write(canvas, own, 100, -300)
        canvas.rotate(-45)
        canvas.drawString(300, 0, "Do not copy.")

    data = drawn(lambda canvas: draw(canvas, [ONE]), lambda canvas: draw(canvas, ["Depth in metres"]))
    assert [(block.text, block.place(0)) for block in blocks(data)] == [
        (PROSE, 1),
        (ONE, 1),
        (PROSE, 2),
        ("Depth in metres", 2),
    ]
    assert blocks(data)[-1].kind == "caption"


@pytest.mark.parametrize(
    "runs",
    [
        ["הספרייה תיפתח אחרי ", "1,400", " ימים."],
        ["המערכת ", "Windows 11 Pro", " הותקנה על ", "35%", " מהמחשבים ב-", "12.5.2026", "."],
        ["הספרייה (הישנה) נסגרה (ראו ", "Annex B", ") לתמיד."],
        ["افتتحت المكتبة في عام ", "2024", " بتكلفة ", "١٢٥٠", " حسب ", "UNESCO", "."],
    ],
)
@pytest.mark.parametrize("is_mirrored", [False, True])
@pytest.mark.parametrize("by_letter", [False, True])
def test_right_to_left(runs, is_mirrored, by_letter):
    """The runs read from the right and from the left in turn."""
    printed = "".join(reversed([run if at % 2 else run[::-1] for at, run in enumerate(runs)]))
    printed = printed.translate(str.maketrans("()", ")(")) if is_mirrored else printed
    pieces = [(60 + stringWidth(printed[:at], "DejaVu", 10), 700, one, 10, "DejaVu") for at, one in enumerate(printed)]
    assert texts(pdf([pieces[::-1] if by_letter else [(60, 700, printed, 10, "DejaVu")]])) == ["".join(runs)]


def test_joined_arabic_forms_and_hebrew_in_an_english_line():
    assert texts(pdf([[(60, 700, ".\ufee1\ufefc\ufeb4\ufedf\ufe8d", 10, "DejaVu")]])) == ["السلام."]
    line = "The sign on the door says {} in large letters."
    assert texts(pdf([[(60, 700, line.format("שלום לכם"[::-1]), 10, "DejaVu")]])) == [line.format("שלום לכם")]


def test_columns_that_are_read_from_the_right():
    rng = random.Random(0)
    text = " ".join(rng.choices("הספרייה העירונית תיפתח מחדש בתחילת החודש הבא אחרי שיפוץ".split(), k=60)) + "."
    lines = textwrap.wrap(text, 40)

    def draw(canvas):
        canvas.setFont("DejaVu", 10)
        for at, line in enumerate(lines):
            canvas.drawRightString(540 - 260 * (at // 6), 700 - 15 * (at % 6), line[::-1])

    assert texts(drawn(draw)) == [text]


@pytest.mark.parametrize(("x", "every", "step"), [(50, 1, 24), (50, 5, 12), (560, 1, 12), (54, 1, 12)])
@pytest.mark.parametrize("is_apart", [False, True])
def test_line_numbers(x, every, step, is_apart):
    text = f"{PROSE} 48 {PROSE}"
    lines = textwrap.wrap(text, 75)

    def draw(canvas, start, end):
        for at, line in enumerate(lines[start:end]):
            if (start + at + 1) % every == 0:
                canvas.setFont("Helvetica", 6 if x == 54 else 10)
                canvas.drawRightString(x, 700 - step * at, str(start + at + 1))
            canvas.setFont("Helvetica", 10)
            write(canvas, [] if is_apart else [line], y=700 - step * at)
        write(canvas, lines[start:end] if is_apart else [], step=step)

    assert texts(drawn(lambda canvas: draw(canvas, 0, 14), lambda canvas: draw(canvas, 14, None))) == [text]


@pytest.mark.parametrize("shifts", [[(0, 0)], [(0.3, 0)], [(0.25, 0), (0, 0.25), (0.25, 0.25)], [(1, -1)]])
@pytest.mark.parametrize("unit", ["paragraph", "word", "letter"])
def test_overprinting(shifts, unit):
    lines = [ONE, *textwrap.wrap(PROSE, 66)]
    first = [(60, 700 - 12 * at, line) for at, line in enumerate(lines)]
    starts = [at for at in range(len(ONE)) if unit == "letter" or ONE[at - 1] in " ."]
    cut = [
        (60 + stringWidth(ONE[:at], "Helvetica", 10), 700, ONE[at:end])
        for at, end in zip(starts, [*starts[1:], None], strict=True)
    ]
    again = [(x + dx, y + dy, text) for dx, dy in shifts for x, y, text in (first if unit == "paragraph" else cut)]
    assert " ".join(texts(pdf([first + again]))) == f"{ONE} {PROSE}"


@pytest.mark.parametrize(("opening", "space"), [("Behind", ""), ("“When", ""), ("After", ""), ("A pier", " ")])
@pytest.mark.parametrize("depth", [1, 2, 3])
@pytest.mark.parametrize("is_last", [False, True])
def test_drop_capitals(opening, space, depth, is_last):
    text = f"{opening} {PROSE.lower()}"
    count, size = 1 + (opening[0] == "“"), max(24, 16 * depth)
    initial = [(60, 700 - 12 * (depth - 1), text[:count], size)]
    indent = stringWidth(text[:count], "Helvetica", size) + 2 * (depth > 1) + 3 * len(space)
    lines = [
        (60 + indent * (at < depth), 700 - 12 * at, line)
        for at, line in enumerate(textwrap.wrap(text[count:].strip(), 80))
    ]
    assert texts(pdf([lines + initial if is_last else initial + lines])) == [text]


@pytest.mark.parametrize(
    ("printed", "spacing", "read"),
    [
        ("A B S T R A C T", 0, "ABSTRACT"),
        ("M A I N  R E S U L T S", 0, "MAIN RESULTS"),
        ("ANNUAL REVIEW OF 2025", 1.5, "ANNUAL REVIEW OF 2025"),
        ("Annual review of 2025", 4, "Annual review of 2025"),
        ("MAIN RESULTS", 9, "MAIN RESULTS"),
        ("It is n i c h t so", 0, "It is nicht so"),
        ("Plans A B C D E and F", 0, "Plans A B C D E and F"),
        ("I am a x = y + z", 0, "I am a x = y + z"),
    ],
)
def test_spaced_letters(printed, spacing, read):
    heading, _ = blocks(by_hand(shown(printed, y=640, state=f"{spacing} Tc", size=14) + shown(ONE)))
    assert (heading.text, heading.kind) == (read, "heading")


@pytest.mark.parametrize("is_packed", [False, True])
def test_a_font_whose_codes_are_unicode(is_packed):
    text = "Причал закрыт — it is “shut”."
    table = b"1 begincodespacerange <0000> <FFFF> endcodespacerange 1 beginbfrange <0000> <FFFF> <0000> endbfrange"
    inner = "/Subtype/CIDFontType2/BaseFont/A/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>/DW 500"
    font = f"<</Type/Font/Subtype/Type0/BaseFont/A/Encoding/Identity-H/DescendantFonts[<<{inner}>>]/ToUnicode 7 0 R>>"
    content = stream(
        f"BT /U 10 Tf 60 600 Td <{text.encode('utf-16-be').hex()}> Tj ET",
        "/Subtype/Form/BBox[0 0 600 800]/Resources<</Font<</U 6 0 R>>>>",
    )
    table = stream(zlib.compress(table), "/Filter/FlateDecode") if is_packed else stream(table)
    assert texts(by_hand("/X Do", content, font, table, resources="/XObject<</X 5 0 R>>")) == [text]


def test_fonts_that_the_file_leaves_to_the_computer():
    registerFont(UnicodeCIDFont("STSong-Light"))

    def draw(canvas):
        canvas.rect(50, 590, 300, 30, fill=1)
        canvas.setFont("STSong-Light", 12)
        canvas.drawString(200, 600, "潜水员")
        canvas.setFillColor("white")
        canvas.drawString(60, 600, "北码头星期一关闭。")
        canvas.drawString(60, 500, "市议会")

    text, (message,) = noticed(drawn(draw))
    assert (text, message[:12]) == ("北码头星期一关闭。", "6 characters")


def test_japanese_that_runs_down_the_page():
    registerFont(UnicodeCIDFont("HeiseiMin-W3"))
    lines = ["北の桟橋は月曜日に閉鎖され", "ました。修理は冬に始まる。"]
    page = [(400 - 15 * x, 600 - 12 * y, one, 12, "HeiseiMin-W3") for x in (0, 1) for y, one in enumerate(lines[x])]
    assert texts(pdf([page])) == ["".join(lines)]


def test_a_raised_number_before_a_sentence_leaves_its_space():
    data = by_hand("BT /F 10 Tf 60 600 Td (It is shut. ) Tj /F 6 Tf 4 Ts (2) Tj /F 10 Tf 0 Ts (It opens in May.) Tj ET")
    assert texts(data) == ["It is shut. It opens in May."]


@pytest.mark.parametrize("is_before", [False, True])
def test_accents_that_are_printed_apart(is_before):
    text = "Hélène Françon of Ålvik saw Škoda, Erdős, Peña and a naïve Gdańsk `guide'."
    signs = dict(zip("\u0301\u0300\u0327\u030a\u030c\u030b\u0303\u0308", "´`¸˚ˇ˝˜¨", strict=True))
    page, x = [], 60
    for letter in text:
        base, *marks = unicodedata.normalize("NFD", letter)
        base = base.replace("i", "ı") if marks else base
        width = stringWidth(base, "DejaVu", 10)
        own = [(x + (width - 5) / 2, 700 + 2 * base.isupper(), signs[mark], 10, "DejaVu") for mark in marks]
        own.insert(len(own) * is_before, (x, 700, base, 10, "DejaVu"))
        page, x = page + own, x + width
    assert texts(pdf([page])) == [text]
