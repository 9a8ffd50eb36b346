"""A PDF's lines to blocks: paragraphs across lines, columns and pages, and what kind each is."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ..text.blocks import LOWEST, Block, Document, Kind
from ..text.layout import BULLETS, ENDS_SENTENCE, ITEM, SPEAKER, is_item, leads_on
from ..text.notices import notice
from ..text.sections import is_caption, organize
from ..text.wrapping import LineJoiner
from .errors import Unreadable
from .pdf_boxes import boxed
from .pdf_file import read_contents
from .pdf_headings import set_levels
from .pdf_layout import body_size, in_reading_order, without_furniture
from .pdf_lines import Line, Page
from .pdf_tables import joined
from .stated import document_of

_ABSTRACT = re.compile(r"(abstract|summary|zusammenfassung|résumé|resumen)(?: ?[—–:.] ?|$)", re.IGNORECASE)
# A bullet from a symbol font often comes out as a full stop, or as no character at all.
_BULLET = re.compile(rf"[{BULLETS}] ?|[.\ufffd] ")
_BARS = re.compile(r"█(?:[█. ]*█)?(\.?)( ?)")
_NOTE = re.compile(r"\d{1,3}\.? ?\D|[*†‡§¹²³⁴-⁹]")
# Fonts that differ by less are the same.
_POINTS = 0.7
_LONGEST_HEADING = 25
_LOOK_BACK = 30


class _Paragraph(NamedTuple):
    kind: Kind
    lines: list[Line]


def read_pdf(data: bytes) -> Document:
    contents = read_contents(data)
    pages = [[sheet for sheet in sheets if _is_legible(sheet)] for sheets in contents.pages]
    empty = [number for number, sheets in enumerate(pages, start=1) if not sheets]
    if len(empty) == len(pages):
        raise Unreadable("the PDF holds no text that can be read; a scan needs OCR first")
    if empty:
        notice(f"These PDF pages hold no text that can be read, and may be scans: {empty}.")
    laid_out = boxed([sheet for sheets in pages for sheet in sheets])
    body = body_size(laid_out)
    ordered = [list(in_reading_order(page.boxes)) for page in without_furniture(laid_out, body)]
    is_across = [number > 0 or sheet.angle % 90 > 0 for sheets in pages for number, sheet in enumerate(sheets)]
    lines = [line for own, across in zip(ordered, is_across, strict=True) if not across for line in own]
    _unmark_continued_tables(lines)
    paragraphs = _continued(_with_kinds(lines, body))
    paragraphs += _across(list(itertools.compress(ordered, is_across)), body)
    paragraphs.sort(key=lambda paragraph: paragraph.lines[0].page)
    joiner = LineJoiner(line.text for own in ordered for line in own)
    begun = [(block, one.lines[0]) for one in paragraphs for block in _blocks(one, joiner)]
    blocks = organize([block for block, _ in begun], guess_headings=True)
    set_levels([(block, line) for block, line in begun if block.level], body)
    return replace(document_of(blocks, contents.title, contents.date, contents.language), place="page")


def _is_legible(page: Page) -> bool:
    text = "".join(line.text for line in page.lines)
    return 2 * text.count("\ufffd") < len(text)


def _unmark_continued_tables(lines: list[Line]) -> None:
    """The first row on a new page is a header only if it is bold, or the same as the last."""
    header = ""
    for last, line in itertools.pairwise(lines[:1] + lines):
        if line.is_header and last.is_row and last.page < line.page and last.cells == line.cells:
            line.is_header = line.is_bold or line.text == header
        header = line.text if line.is_header else header


def _across(sheets: list[list[Line]], body: float) -> Iterator[_Paragraph]:
    """Text that runs across the rest of its page. What repeats in one place is a stamp, and a few words are a label."""
    marks = [tuple((line.text, round(line.baseline / 8)) for line in lines) for lines in sheets]
    counts = Counter(marks)
    for lines, mark in zip(sheets, marks, strict=True):
        is_text = any(line.is_row or ENDS_SENTENCE.match(line.text) for line in lines)
        is_text |= sum(len(line.text) for line in lines) > 100
        for kind, own in _with_kinds(lines, body):
            yield _Paragraph(Kind.FURNITURE if counts[mark] > 1 else kind if is_text else Kind.CAPTION, own)


def _is_caseless(line: Line) -> bool:
    return line.text[0].isalpha() and line.text[0].lower() == line.text[0].upper()


def _runs(lines: list[Line]) -> Iterator[list[Line]]:
    """Lines in one font, each right below the last."""
    steps = Counter(
        round((one.baseline - other.baseline) / one.size, 1)
        for one, other in itertools.pairwise(lines)
        if one.size
        and one.size == other.size
        and (other.text[0].islower() or (_is_caseless(other) and not ENDS_SENTENCE.match(one.text)))
        and 0 < one.baseline - other.baseline < 3 * one.size
    )
    leading = steps.most_common(1)[0][0] if steps else 1.2
    run: list[Line] = []
    for line in lines:
        if run:
            last = run[-1]
            goes_on = line.text[0].islower() and not ENDS_SENTENCE.match(last.text)
            step = (last.baseline - line.baseline) / (last.size or 1)
            usual = min(leading + 0.25, 1.9 if last.is_bold else 3)  # Headings, in double spacing
            is_below = last.page == line.page and 0 < step < (3 if goes_on else usual) and line.left < last.right
            has_its_face = (last.is_bold, last.is_fixed) == (line.is_bold, line.is_fixed)
            is_alike = abs(last.size - line.size) < _POINTS and (has_its_face or goes_on or leads_on(last.text))
            if not (is_below and is_alike and (last.cells > 2) == (line.cells > 2)) or last.is_row or line.is_row:
                yield run
                run = []
        run.append(line)
    if run:
        yield run


def _paragraphs(run: list[Line]) -> Iterator[list[Line]]:
    left, right = min(line.left for line in run), max(line.right for line in run)
    paragraph = run[:1]
    for last, line in itertools.pairwise(run):
        word = (line.right - line.left) * (1 + len(line.text.split()[0])) / len(line.text)
        is_short = last.right + word < right - 0.12 * (right - left)
        has_ended = bool(ENDS_SENTENCE.match(last.text)) or last.text.endswith((":", ";"))
        if is_short and not has_ended and _is_caseless(line):
            is_short = last.right < (left + right) / 2
        is_indented = line.left > last.left + 0.6 * line.size and not is_item(paragraph[0].text)
        is_listed = is_item(line.text) and (has_ended or is_short or ITEM.match(paragraph[0].text))
        is_centred = abs(last.left - left - (right - last.right)) < last.size < last.left - left and not has_ended
        stops_short = is_short and not is_centred and last.text[-1] not in "-–/" and not leads_on(last.text)
        opens = stops_short or (has_ended and (is_indented or SPEAKER.match(line.text)))
        if is_listed or _BULLET.match(line.text) or line.cells > 2 or (opens and not line.text[0].islower()):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    yield paragraph


def _with_kinds(ordered: list[Line], body: float) -> Iterator[_Paragraph]:
    of_body = defaultdict(list)
    for line in (line for line in ordered if line.size > body - _POINTS and len(line.text) > 20):
        of_body[line.page].append(line)
    # A typewritten document is not code.
    has_code_font = sum(len(line.text) * (1 - 2 * line.is_fixed) for line in ordered) > 0
    last = _Paragraph(Kind.FURNITURE, [])
    in_abstract = False
    for lines in (paragraph for run in _runs(ordered) for paragraph in _paragraphs(run)):
        first, text = lines[0], " ".join(line.text for line in lines)
        is_code = has_code_font and all(line.is_fixed for line in lines)
        kind = Kind.TABLE if first.is_row else Kind.CODE if is_code else _kind(lines, text, body)
        in_abstract = bool(_ABSTRACT.match(text)) or (
            in_abstract
            and (last.kind == Kind.HEADING or len(last.lines[0].text) < 20 or last.lines[-1].size == first.size)
        )
        if first.size <= body - _POINTS and kind in (Kind.PROSE, Kind.ITEM) and not in_abstract:
            beside = [line for line in of_body[first.page] if line.left < first.right and first.left < line.right]
            is_at_foot = bool(beside) and all(line.baseline > first.baseline for line in beside)
            if is_at_foot and (_NOTE.match(text) or text[0].islower() or last.kind == Kind.REFERENCE):
                kind = Kind.REFERENCE
            # Small print is an aside, but an abstract may be small and have no title, and a whole page may be small.
            elif of_body[first.page] and (is_at_foot or len(text.split()) < 60):
                kind = Kind.ASIDE
        yield (last := _Paragraph(kind, lines))


def _kind(lines: list[Line], text: str, body: float) -> Kind:
    first, count = lines[0], len(text.split())
    has_ended = ENDS_SENTENCE.match(text) and text[-1] not in "?!"
    if is_caption(text):
        return Kind.CAPTION
    if not has_ended and (first.cells > 2 or 2 * sum(map(str.isalpha, text)) < len(text.replace(" ", ""))):
        return Kind.TABLE
    stands_out = first.size > body + _POINTS or all(line.is_bold for line in lines) or (text.isupper() and count < 9)
    if stands_out and not has_ended and count <= _LONGEST_HEADING and len(text) > 2 and not text[0].islower():
        return Kind.HEADING
    return Kind.ITEM if is_item(text) or _BULLET.match(text) else Kind.PROSE


def _continued(paragraphs: Iterator[_Paragraph]) -> list[_Paragraph]:
    """Join each paragraph that stops inside a sentence with its rest, past any notes, tables and captions."""
    whole: list[_Paragraph] = []
    for paragraph in paragraphs:
        earlier = _carried_on(whole[-_LOOK_BACK:], paragraph) if paragraph.kind == Kind.PROSE else None
        if earlier is None:
            whole.append(paragraph)
        else:
            earlier.lines.extend(paragraph.lines)
    return whole


def _carried_on(earlier: list[_Paragraph], paragraph: _Paragraph) -> _Paragraph | None:
    first = paragraph.lines[0]
    is_lower = first.text[0].islower()
    for other in reversed(earlier):
        last = other.lines[-1]
        is_full = last.right - last.left > 0.7 * max(line.right - line.left for line in [*other.lines[-5:], first])
        if other.kind == Kind.HEADING and not is_lower and last.page == first.page:
            return None
        if other.kind in (Kind.PROSE, Kind.ITEM) and abs(last.size - first.size) < _POINTS:
            has_turned = last.page != first.page or first.baseline > last.baseline
            if ENDS_SENTENCE.match(last.text) or last.text.endswith(":"):
                # "… et al." and "… the U.S." can end a page. The splitter judges those.
                return other if has_turned and is_full and is_lower and len(first.text) > 20 else None
            if is_lower or (has_turned and is_full):
                return other
            if len(other.lines) > 1 or not has_turned:
                return None
    return None


def _blocks(paragraph: _Paragraph, joiner: LineJoiner) -> Iterator[Block]:
    lines = paragraph.lines
    pieces = joined(lines, joiner)
    offsets = itertools.accumulate(map(len, pieces), initial=0)
    places = list(zip(offsets, (line.page for line in lines), strict=False))
    if "█" in (text := "".join(pieces)):
        turns = [next(own) for _, own in itertools.groupby(places, lambda place: place[1])]
        text, places = _with_gaps(text), [(len(_with_gaps(text[:offset])), page) for offset, page in turns]
    level = LOWEST * (paragraph.kind == Kind.HEADING)
    block = Block(paragraph.kind, text, level=level, places=places, is_header=lines[0].is_header)
    if title := _ABSTRACT.match(block.text):
        yield Block(Kind.HEADING, title[1], level=LOWEST, places=places[:1])
    start = opening.end() if (opening := title or _BULLET.match(block.text)) else 0
    if start < len(block.text):
        yield block.part(start, len(block.text))


def _with_gaps(text: str) -> str:
    """A bar inside a sentence shows as a gap, lest the sentence say something else. Whole sentences just go."""

    def gap(bar: re.Match[str]) -> str:
        before, after = text[max(0, bar.start() - 40) : bar.start()], text[bar.end() : bar.end() + 1]
        opens = not before.strip() or ENDS_SENTENCE.match(before)
        return "" if opens and (bar[1] or not after or after.isupper()) else f"[…]{bar[1]}{bar[2]}"

    return _BARS.sub(gap, text).rstrip()
