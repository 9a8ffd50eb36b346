"""What a page does not show is left out, with a notice, and what it shows stays."""

import random

import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth

from .pdf_by_hand import FONT, by_hand, drawn, form, noticed, shown, stream, texts
from .reading import sentence

OPEN, OTHER = "The gate was left unlocked.", "Orla Quenneby gave the guard away."
BOX, RECT = "55 595 200 16 re", "/Rect[55 595 255 611]"
TEXT = shown(OTHER)
STATES = "/ExtGState<</None<</ca 0/CA 0>>/Half<</ca 0.4>>/Multiply<</BM/Multiply>>>>"
PICTURE = "q 200 0 0 16 55 595 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID {}> EI Q "
GRADIENT = "/Shading<</S<</ShadingType 2/ColorSpace/DeviceGray/Coords[0 0 600 0]/Function<</FunctionType 2/Domain[0 1]/N 1/C0[0]/C1[0.3]>>>>>>"  # noqa: E501


def page(content, *more, resources="", **entries):
    return by_hand(shown(OPEN, y=700) + content, *more, resources=STATES + GRADIENT + resources, **entries)


def annotated(entries, *more, content=TEXT, **others):
    return page(content, *more, page=f"/Annots[<</Type/Annot{RECT}{entries}>>]", **others)


def layered(state, content, *more):
    catalog = f"/OCProperties<</OCGs[5 0 R]/D<</{state}[5 0 R]>>>>"
    resources = "/Properties<</L 5 0 R>>/XObject<</X 6 0 R>>"
    return page(content, "<</Type/OCG/Name(Layer)>>", *more, resources=resources, catalog=catalog)


def layered_notes(*notes, content="", page=""):
    """Each note is a layer, 5 for on and 6 for off, and an appearance, 7 for the text and 8 for a bar."""
    listed = "".join(f"<</Subtype/Stamp{RECT}/OC {layer} 0 R/AP<</N {look} 0 R>>>>" for layer, look in notes)
    more = ["<</Type/OCG/Name(Layer)>>"] * 2 + [form(own, box="55 595 255 611") for own in (TEXT, f"{BOX} f")]
    catalog = "/OCProperties<</OCGs[5 0 R 6 0 R]/D<</OFF[6 0 R]>>>>"
    return by_hand(shown(OPEN, y=700) + content, *more, page=f"/Annots[{listed}]{page}", catalog=catalog)


def field(entries=""):
    widget = f"<</Subtype/Widget/FT/Tx/T(a)/V({OTHER}){RECT}/DA(/F 10 Tf 0 g)/P 3 0 R{entries}>>"
    catalog = f"/AcroForm<</Fields[5 0 R]/NeedAppearances true/DR<<{FONT}>>>>"
    return page("", widget, page="/Annots[5 0 R]", catalog=catalog)


HIDDEN = {
    "white": page(shown(OTHER, state="1 g")),
    "nearly white": page(shown(OTHER, state="0.97 0.98 0.97 rg")),
    "white in CMYK": page(shown(OTHER, state="0 0 0 0 k")),
    "the colour of its ground": page(f"0.2 0.4 0.8 rg {BOX} f {TEXT}"),
    "black on a black bar": page(f"{BOX} f {TEXT}"),
    "black on a black picture": page(PICTURE.format("00") + TEXT),
    "white over other text": page(shown(OTHER, 61, 700, "1 g")),
    "white in the corner of a round fill": page(f"0 0 m 600 0 l 600 800 l f {shown(OTHER, state='1 g')}"),
    "off the page": page(shown(OTHER, x=620)),
    "off the crop box": page(TEXT, page="/CropBox[0 650 600 800]"),
    "clipped": page(f"q 0 0 50 50 re W n {TEXT} Q"),
    "clipped by a triangle": page(f"q 0 0 m 600 0 l 600 800 l W n {TEXT} Q"),
    "outside its form": page("/X Do", form(TEXT, box="0 0 50 50"), resources="/XObject<</X 5 0 R>>"),
    "under a black bar": page(f"{TEXT} {BOX} f"),
    "under a tight bar": page(f"{TEXT} 60 599.5 170 6.5 re f"),
    "under a white box": page(f"{TEXT} 1 g {BOX} f"),
    "under a thick line": page(f"{TEXT} 12 w 55 603 m 255 603 l S"),
    "under a picture": page(TEXT + PICTURE.format("80")),
    "under a gradient": page(f"{TEXT} {BOX} W n /S sh"),
    "under a form": page(f"{TEXT} /X Do", form(f"{BOX} f"), resources="/XObject<</X 5 0 R>>"),
    "under a bar on a turned page": page(f"{TEXT} {BOX} f", page="/Rotate 90/CropBox[20 300 500 790]"),
    "marked for redaction": annotated("/Subtype/Redact"),
    "marked for redaction by its corners": annotated("/Subtype/Redact/QuadPoints[55 611 255 611 55 595 255 595]"),
    "under a square": annotated("/Subtype/Square/IC[0 0 0]/C[0 0 0]"),
    "under a black highlight": annotated("/Subtype/Highlight/C[0 0 0]/QuadPoints[55 611 255 611 55 595 255 595]"),
    "under a stamp": annotated("/Subtype/Stamp/AP<</N 5 0 R>>", form("0 0 9 9 re f", box="0 0 9 9")),
    "invisible": page(shown(OTHER, state="3 Tr")),
    "only a clip": page(shown(OTHER, state="7 Tr")),
    "invisible over a photograph": page(PICTURE.format("80") + shown(OTHER, state="3 Tr")),
    "transparent": page(shown(OTHER, state="/None gs")),
    "tiny": page(shown(OTHER, size=1)),
    "of no size": page(shown(OTHER, size=0)),
    "of no width": page(shown(OTHER, state="0 Tz")),
    "scaled to nothing": page(f"0.001 0 0 0.001 60 600 cm {TEXT}"),
    "in a layer that is off": layered("OFF", f"/OC /L BDC {TEXT} EMC"),
    "typed in a layer that is off": layered_notes((6, 7)),
    "under a stamp in a layer that is on": layered_notes((5, 8), content=TEXT),
    "in a form that is off": layered("OFF", "/X Do", form(TEXT, "/OC 5 0 R")),
}
SHOWN = {
    "white on a dark fill": page(f"0 0 0.5 rg {BOX} f {shown(OTHER, state='1 g')}"),
    "white on a dark picture": page(PICTURE.format("20") + shown(OTHER, state="1 g")),
    "white on a gradient": page(f"q {BOX} W n /S sh Q {shown(OTHER, state='1 g')}"),
    "light grey": page(shown(OTHER, state="0.8 g")),
    "yellow": page(shown(OTHER, state="1 1 0 rg")),
    "small and grey": page(shown(OTHER, state="0.7 g", size=4)),
    "in outline": page(shown(OTHER, state="1 g 1 Tr 0.3 w")),
    "a clip for a gradient": page(f"BT /F 10 Tf 7 Tr 60 600 Td ({OTHER}) Tj ET /S sh"),
    "on yellow": page(f"q 1 1 0 rg {BOX} f Q {TEXT}"),
    "under clear yellow": page(f"{TEXT} /Half gs 1 1 0 rg {BOX} f"),
    "under multiplied yellow": page(f"{TEXT} /Multiply gs 1 1 0 rg {BOX} f"),
    "highlighted": annotated("/Subtype/Highlight/C[1 1 0]/QuadPoints[55 611 255 611 55 595 255 595]"),
    "in a frame": page(f"{TEXT} 3 w 50 590 220 26 re S"),
    "underlined": page(f"{TEXT} 60 598 170 0.8 re f"),
    "under a note's icon": annotated("/Subtype/Text/Contents(A comment.)"),
    "under a hidden square": annotated("/Subtype/Square/IC[0 0 0]/F 2"),
    "under a bar that is off": layered("OFF", f"{TEXT} /OC /L BDC {BOX} f EMC"),
    "typed in a layer that is on": layered_notes(*[(6, 8)] * 4, (5, 7), page="/Rotate 90/CropBox[20 300 500 790]"),
    "under a stamp in a layer that is off": layered_notes((6, 8), content=TEXT),
    "in a layer that is on": layered("ON", f"/OC /L BDC {TEXT} EMC"),
    "in a form": page("2 0 0 2 0 0 cm /X Do", form(TEXT, "/Matrix[.5 0 0 .5 9 0]"), resources="/XObject<</X 5 0 R>>"),
    "printed again over a box": page(f"{TEXT} q 1 g {BOX} f Q {TEXT}"),
    "over its own white shadow": page(shown(OTHER, 60.3, 600, "1 g") + TEXT),
    "typed on the page": annotated("/Subtype/FreeText/AP<</N 5 0 R>>", form(TEXT, box="55 595 255 611"), content=""),
    "typed with no appearance": annotated(f"/Subtype/FreeText/DA(/F 10 Tf 0 g)/Contents({OTHER})", content=""),
    "the value of a field": field(),
}


@pytest.mark.parametrize("name", HIDDEN)
def test_hidden_text_is_left_out_and_counted(name):
    text, notices = noticed(HIDDEN[name])
    assert text == OPEN
    (message,) = notices
    assert "hidden" in message
    assert message.startswith("29 characters")


@pytest.mark.parametrize("name", SHOWN)
def test_text_that_shows_stays(name):
    assert noticed(SHOWN[name]) == (f"{OPEN} {OTHER}", [])


def in_a_mask(copy=""):
    """A gradient that shows through lettering, which stands in a form inside the mask, as Chrome writes it."""
    mask = stream("/X Do", "/Subtype/Form/BBox[0 0 600 800]/Group<</S/Transparency>>/Resources<</XObject<</X 6 0 R>>>>")
    states = "/ExtGState<</None<</ca 0>>/M<</SMask<</S/Alpha/G 5 0 R>>>>>>"
    content = f"{shown(OPEN, y=700)} q /M gs /S sh Q {copy}"
    return by_hand(content, mask, form(shown(OTHER, size=24)), resources=states + GRADIENT)


@pytest.mark.parametrize(
    ("copy", "is_read"), [("", False), (OTHER, True), ("Pay the winner in gold, and at once.", False)]
)
def test_lettering_in_a_gradient(copy, is_read):
    text, notices = noticed(in_a_mask(shown(copy, state="/None gs", size=24)))
    assert text == (f"{OPEN} {OTHER}" if is_read else OPEN)
    assert "drawn as a mask" in notices[0]
    assert len(notices) == 1 + (bool(copy) and not is_read)


@pytest.mark.parametrize("flags", [2, 32], ids=["hidden", "only printed"])
def test_fields_that_do_not_show(flags):
    assert noticed(field(f"/F {flags}"))[0] == OPEN


def test_text_that_is_typed_over_a_covered_one():
    new = "The guard was never named at all."
    assert noticed(page(f"{TEXT} q 1 g {BOX} f Q {shown(new)}"))[0] == f"{OPEN} {new}"


def test_a_bar_of_block_characters():
    def draw(canvas):
        canvas.drawString(60, 700, "It was Orla who told.")
        canvas.setFont("DejaVu", 10)
        canvas.drawString(60 + stringWidth("It was ", "Helvetica", 10), 700, "███")

    assert "rla" not in noticed(drawn(draw))[0]


@pytest.mark.parametrize("seed", range(12))
def test_a_bar_takes_its_words_and_no_others(seed):
    rng = random.Random(seed)
    font, size = rng.choice(["Helvetica", "Times-Roman", "Times-Italic", "Courier"]), rng.choice([7, 9, 10, 12])
    words = f"{sentence(rng)[:-1]} {sentence(rng).lower()}".split()[:8]
    start = rng.randint(1, 4)
    end, slack = start + rng.randint(1, 3), rng.uniform(-0.3, 1)

    def draw(canvas):
        canvas.setFont(font, size)
        canvas.drawString(30, 500, " ".join(words))
        left = 30 + stringWidth(" ".join([*words[:start], ""]), font, size) - slack
        right = 30 + stringWidth(" ".join(words[:end]), font, size) + slack
        canvas.rect(left, 500 - 0.2 * size, right - left, size, stroke=0, fill=1)

    assert noticed(drawn(draw))[0] == " ".join([*words[:start], "[…]", *words[end:]])


def test_a_bar_keeps_the_end_of_its_sentence_and_a_whole_sentence_leaves_no_mark():
    lines = ["The complaint was made by", "Orla Quenneby.", "It was upheld.", "The guard slept.", "Locks were fitted."]
    content = "".join(shown(line, y=700 - 12 * at) for at, line in enumerate(lines))
    text, _ = noticed(by_hand(f"{content} 58 686 100 10 re 58 662 100 10 re f"))
    assert text == "The complaint was made by […]. It was upheld. Locks were fitted."


def scan(state="3 Tr", is_under=False, burnt=False, bar=None, size=(600, 800), typed=()):
    picture = Image.new("L", (2 * size[0], 2 * size[1]), 245)
    pen = ImageDraw.Draw(picture)
    for y, line in ((700, OPEN), (600, OTHER)):
        pen.text((120, 2 * (800 - y)), line, 20, ImageFont.load_default(21), "ls")
    if burnt:
        pen.rectangle((110, 378, 510, 410), 0)
    image = stream(picture.tobytes(), f"/Subtype/Image/Width {picture.width}/Height {picture.height}")
    image = image.replace(b"<<", b"<</ColorSpace/DeviceGray/BitsPerComponent 8", 1)
    parts = [f"q {size[0]} 0 0 {size[1]} 0 {800 - size[1]} cm /I Do Q ", shown(OPEN, y=700, state=state)]
    parts[1] += shown(OTHER, state=state)
    content = "".join(parts[:: -1 if is_under else 1]) + (f"q {bar} g {BOX} f Q " if bar is not None else "")
    content += "".join(shown(line, y=300 - 12 * at) for at, line in enumerate(typed))
    return by_hand(content, image, resources=f"/XObject<</I 5 0 R>>{STATES}")


@pytest.mark.parametrize(
    "options",
    [{}, {"state": "/None gs"}, {"state": "", "is_under": True}, {"size": (300, 250)}, {"typed": ["Filed in May."]}],
    ids=str,
)
def test_the_text_layer_of_a_scan_stays(options):
    assert noticed(scan(**options)) == (" ".join([OPEN, OTHER, *options.get("typed", [])]), [])


def test_the_lines_of_a_scan_differ_in_size_and_are_one_paragraph():
    lines = ["The harbour was shut by the", "Port Authority after the", "Monday storm."]
    layer = "".join(shown(line, y=600 - 12 * at, state="3 Tr", size=9 + at % 2) for at, line in enumerate(lines))
    assert texts(by_hand(PICTURE.format("F0").replace("200 0 0 16 55 595", "600 0 0 800 0 0") + layer)) == [
        " ".join(lines)
    ]


def test_a_scan_in_part_of_a_typed_page():
    typed = [sentence(random.Random(seed)) for seed in range(4)]
    assert noticed(scan(size=(300, 250), typed=typed)) == (" ".join([OPEN, OTHER, *typed]), [])


@pytest.mark.parametrize("options", [{"burnt": True}, {"bar": 0}, {"bar": 1}], ids=str)
def test_a_redacted_scan(options):
    text, notices = noticed(scan(**options))
    assert (text, len(notices)) == (OPEN, 1)


def test_invisible_text_on_a_page_with_a_picture_for_its_ground():
    ground = ImageReader(Image.linear_gradient("L").point(lambda shade: 200 + shade // 5))

    def draw(canvas):
        canvas.drawImage(ground, 0, 0, 600, 800)
        canvas.drawString(60, 700, f"{OPEN} {OPEN}")
        canvas.drawString(60, 600, OTHER, mode=3)

    assert noticed(drawn(draw))[0] == f"{OPEN} {OPEN}"


def test_a_page_of_hidden_text_alone_is_refused():
    with pytest.raises(ValueError, match="no text"):
        noticed(by_hand(shown(OTHER, state="1 g")))
