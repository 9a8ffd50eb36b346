"""A PDF's pages as boxes of lines with their positions and fonts, by pdfminer.six."""

import io
import logging
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any, NamedTuple

from ..text.sentences import MAX_CHARACTERS
from ..text.words import squeeze
from .errors import Unreadable, check_unpacked, damaged, needs_extra
from .formats import MAX_PAGES, MAX_UNPACKED_BYTES
from .notes import raised

try:
    from pdfminer import layout
    from pdfminer.converter import PDFPageAggregator
    from pdfminer.pdfdocument import PDFDocument, PDFPasswordIncorrect
    from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
    from pdfminer.pdfpage import PDFPage
    from pdfminer.pdfparser import PDFParser
    from pdfminer.pdftypes import LITERALS_FLATE_DECODE, PDFStream
except ImportError as error:
    raise needs_extra("pdf", error) from None

# Without a handler, Python prints the library's remarks on every odd font and colour.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st", "\0": ""})
_BOLD = re.compile(r"bold|black|heavy|demi|-medi|cmbx|\.b$", re.IGNORECASE)
_FIXED = re.compile(r"mono(?!type)|courier|consol|menlo|cmtt|sftt|nimbusmon|typewriter", re.IGNORECASE)
_UNMAPPED = re.compile(r"\(cid:\d+\)")
# TeX sets an accent as a character of its own, before its letter.
_ACCENTS = {"´": "\u0301", "¨": "\u0308", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c"}


@dataclass(slots=True)
class Line:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool
    is_fixed: bool
    """In a font of fixed width."""
    page: int
    cells: int = 1
    """How many pieces, far apart, it is made of."""


class Page(NamedTuple):
    width: float
    height: float
    boxes: list[list[Line]]


class _Parser(PDFParser):
    """Counts what its streams unpack to. pdfminer has no limit, and a kilobyte can unpack to gigabytes."""

    unpacked = 0

    def push(self, *entries: Any) -> None:
        super().push(*((at, _Stream(self, one) if isinstance(one, PDFStream) else one) for at, one in entries))


class _Stream(PDFStream):
    def __init__(self, parser: _Parser, stream: Any) -> None:
        super().__init__(stream.attrs, stream.rawdata, stream.decipher)
        self.parser = parser

    def decode(self) -> None:
        """Undo one filter at a time, looking at the size of each deflated stream before it is unpacked."""
        data, filters = self.rawdata or b"", self.get_filters()
        if self.decipher:
            data = self.decipher(self.objid, self.genno, data, self.attrs)  # type: ignore[arg-type]
        for name, parameters in filters:
            if name in LITERALS_FLATE_DECODE:
                check_unpacked(self.parser.unpacked + _inflated_size(data), "pdf")
            data = PDFStream({"Filter": name, "DecodeParms": parameters}, data).get_data()
        self.parser.unpacked += len(data)
        check_unpacked(self.parser.unpacked, "pdf")
        self.data, self.rawdata = data, None


def _inflated_size(data: bytes) -> int:
    size, inflater = 0, zlib.decompressobj()
    try:
        while data and size <= MAX_UNPACKED_BYTES["pdf"]:
            size += len(inflater.decompress(data, 1 << 24))
            data = inflater.unconsumed_tail
    except zlib.error:
        pass  # pdfminer recovers what it can of a damaged stream.
    return size


class _Device(PDFPageAggregator):
    """Gathers text alone, and stops at the limit."""

    characters = 0

    def render_char(self, *args: Any) -> float:
        self.characters += 1
        if self.characters > MAX_CHARACTERS:
            raise Unreadable(f"it has more than the limit of {MAX_CHARACTERS:,} characters")
        return super().render_char(*args)

    def paint_path(self, *args: Any) -> None:
        pass

    def render_image(self, *args: Any) -> None:
        pass


def read_pages(data: bytes) -> list[Page]:
    with damaged("a PDF"):
        try:
            document = PDFDocument(_Parser(io.BytesIO(data)))
        except PDFPasswordIncorrect:
            raise Unreadable("the PDF needs a password; save a copy without one") from None
        pages = list(islice(PDFPage.create_pages(document), MAX_PAGES + 1))
        if len(pages) > MAX_PAGES:
            raise Unreadable(f"it has more than the limit of {MAX_PAGES:,} pages")
        if not pages:
            raise ValueError("it has no pages")
        resources = PDFResourceManager()
        # pdfminer's own reading order is slow, and mixes up columns.
        device = _Device(resources, laparams=layout.LAParams(boxes_flow=None, all_texts=True))
        interpreter, read = PDFPageInterpreter(resources, device), []
        for number, page in enumerate(pages, start=1):
            interpreter.process_page(page)
            result = device.get_result()
            read.append(Page(result.width, result.height, list(_boxes(result, number))))
    return read


def _boxes(container: Any, page: int) -> Iterator[list[Line]]:
    for item in container:
        if isinstance(item, layout.LTFigure):
            yield from _boxes(item, page)
        elif isinstance(item, layout.LTTextBox) and (lines := [line for one in item if (line := _line(one, page))]):
            yield lines


def _line(line: Any, page: int) -> Line | None:
    """None for a line that is blank, or turned as stamps and watermarks are."""
    letters = [item for item in line if isinstance(item, layout.LTChar) and item.get_text().strip()]
    if not letters or abs(letters[0].matrix[1]) > 0.1 * abs(letters[0].matrix[0]):
        return None
    sizes = Counter(round(letter.size, 1) for letter in letters)
    # Neither small capitals nor one large initial set a line's size.
    size = max(size for size, count in sizes.items() if count >= min(max(sizes.values()), 3 + len(letters) // 40))
    usual = next(letter for letter in letters if round(letter.size, 1) == size)

    def is_raised(item: Any) -> bool:
        return isinstance(item, layout.LTChar) and item.size < 0.85 * size and item.y0 > usual.y0 + 0.2 * size

    text = ""
    for is_above, items in groupby(line, is_raised):
        piece = "".join(item.get_text() for item in items)
        text += raised(text, piece) + " " * (piece[-1:] == " " or not text) if is_above else piece
    text = re.sub("([´¨ˆ˜ˇ])([a-zA-Zı])", lambda pair: pair[2].replace("ı", "i") + _ACCENTS[pair[1]], text)
    text = squeeze(_UNMAPPED.sub("\ufffd", text).translate(_LIGATURES))
    fonts = {str(letter.fontname) for letter in letters}
    is_bold, is_fixed = (all(map(style.search, fonts)) for style in (_BOLD, _FIXED))
    return Line(text, letters[0].x0, line.x1, usual.y0, size, is_bold, is_fixed, page) if text else None
