"""Opens a PDF with PDFium, within the limits, and gives the lines that its pages show."""

import ctypes
import io
import re
import threading
from contextlib import ExitStack, closing
from typing import Any, NamedTuple

import numpy as np

from ..text.notices import PROGRESS, notice
from ..text.sentences import MAX_CHARACTERS
from ..text.words import squeeze
from .errors import Unreadable, damaged, notice_hidden
from .formats import MAX_PAGES
from .pdf_lines import BAR, Page, sheets
from .pdf_page import address, ask, pdfium, raw, read_glyphs, read_objects, restore_flattened
from .pdf_sight import look
from .pdf_streams import check_streams

# PDFium crashes if two threads are in it at once, even for two files.
_LOCK = threading.Lock()
_DATE = re.compile(r"^(?:D:)?(\d{4})(\d\d)(\d\d).*")
# As PDFium saves them: each object on a line, with its keys in order.
_LAYERED = re.compile(rb"/AP<<[^<>]{0,99}/N (\d+) 0 R(?:(?!/AP<<|\r\nendobj).)*?(/OC \d+ 0 R )", re.DOTALL)
_OBJECT = re.compile(rb"\n(\d+) 0 obj\r\n<<")
_UNSHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_ICONS = (raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_FILEATTACHMENT, raw.FPDF_ANNOT_LINK)


class Contents(NamedTuple):
    pages: list[list[Page]]
    """For each page of the file, one for each direction of its text."""
    title: str
    date: str
    language: str


def read_contents(data: bytes) -> Contents:
    is_unicode, has_layers = check_streams(data)
    with _LOCK, damaged("a PDF"), np.errstate(all="ignore"), ExitStack() as stack:
        document = stack.enter_context(closing(_open(data)))
        if len(document) > MAX_PAGES:
            raise Unreadable(f"it has more than the limit of {MAX_PAGES:,} pages")
        if raw.FPDF_GetSecurityHandlerRevision(document) >= 0:
            is_unicode, has_layers = check_streams(_saved(document))
        if has_layers and (mended := _with_layered_appearances(_saved(document))):
            document = stack.enter_context(closing(_open(mended)))
        if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
            notice("The PDF is an XFA form, whose fields cannot be read; print it to a new PDF first.")
        elif document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
            # This draws the values that a form leaves to the viewer. Given no script engine, it runs no script.
            document.init_forms(raw.FPDF_FORMFILLINFO(version=2))
        pages, hidden, characters = [], 0, 0
        for number in range(1, len(document) + 1):
            own, count, unseen = _read_page(document, number, MAX_CHARACTERS - characters, is_unicode)
            pages.append(own)
            characters, hidden = characters + count, hidden + unseen
            if tell := PROGRESS.get():
                tell(number, len(document))
        title = _string(raw.FPDF_GetMetaText, document, b"Title")
        created = _DATE.sub(r"\1-\2-\3", _string(raw.FPDF_GetMetaText, document, b"CreationDate"))
        language = _string(raw.FPDFCatalog_GetLanguage, document)
    notice_hidden(hidden)
    return Contents(pages, title, created, language)


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise Unreadable("the PDF needs a password; save a copy without one") from None
        if error.err_code == raw.FPDF_ERR_SECURITY:
            raise Unreadable("the PDF is encrypted for a certificate or a plug-in; save a copy that is not") from None
        raise ValueError("it is damaged, has no pages or is a file of another kind") from None


def _saved(document: pdfium.PdfDocument) -> bytes:
    document.save(copy := io.BytesIO(), flags=raw.FPDF_REMOVE_SECURITY)
    return copy.getvalue()


def _with_layered_appearances(saved: bytes) -> bytes | None:
    """PDFium ignores an annotation's layer but heeds a form's, so each appearance is put in its annotation's."""
    layers = {found[1]: found[2] for found in _LAYERED.finditer(saved)}
    mended = _OBJECT.sub(lambda start: start[0] + layers.get(start[1], b""), saved)
    return mended.rpartition(b"startxref")[0] if layers else None  # Without its index, PDFium makes a new one.


def _string(function: Any, *arguments: Any) -> str:
    buffer = (ctypes.c_ushort * (function(*arguments, None, 0) // 2))()
    function(*arguments, buffer, ctypes.sizeof(buffer))
    return squeeze(bytes(buffer).decode("utf-16-le", "replace").replace("\0", ""))


def _read_page(document: pdfium.PdfDocument, number: int, room: int, is_unicode: bool) -> tuple[list[Page], int, int]:
    """Its lines, how many characters it has, and how many of them are hidden."""
    page = document[number - 1]
    frame, bars = page.get_bbox(), np.zeros((0, 4))
    page.set_rotation(0)  # The direction of the text decides which way is up.
    if raw.FPDFPage_GetAnnotCount(page):
        bars = _sort_annotations(page)
    if raw.FPDFPage_GetAnnotCount(page):
        # Drawing gives an appearance to those that have none. Flattening makes it a part of the page, once reopened.
        page.render(scale=1 / max(page.get_size()), may_draw_forms=True).close()
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        page.set_mediabox(*frame)
        page.set_cropbox(*frame)
        page.close()
        page = document[number - 1]
    with closing(page):
        restore_flattened(objects := read_objects(page))
        text = page.get_textpage()
        if (count := text.count_chars()) > room:
            raise Unreadable(f"it has more than the limit of {MAX_CHARACTERS:,} characters")
        glyphs = read_glyphs(text, objects, is_unicode)
        is_hidden, is_barred = look(page, text, objects, glyphs, bars)
    hidden = int((is_hidden & (glyphs.codes != BAR)).sum())
    if is_hidden.any():
        # The full stop after a redacted name gives nothing away, and without it two sentences would be one.
        is_stop = (glyphs.codes == ord(".")) & ~np.append(is_barred[1:], False)
        glyphs.codes[is_barred & ~is_stop] = BAR
        # PDFium shuffles hidden text in among what it overlaps, spaces and all.
        is_gone = is_hidden & ~is_barred
        glyphs.follows_space[np.convolve(is_gone, np.ones(5))[2:-2] > 0] = 0
        glyphs = glyphs[~is_gone]
    return sheets(glyphs, objects.boxes[objects.kinds == raw.FPDF_PAGEOBJ_PATH], frame, number), count, hidden


def _sort_annotations(page: pdfium.PdfPage) -> np.ndarray:
    """Remove those that are no part of what the page shows, and give the boxes that are marked for redaction."""
    bars = [np.zeros((0, 4))]
    for index in reversed(range(raw.FPDFPage_GetAnnotCount(page))):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind, flags = raw.FPDFAnnot_GetSubtype(annotation), raw.FPDFAnnot_GetFlags(annotation)
        if kind == raw.FPDF_ANNOT_REDACT:
            numbers = np.arange(raw.FPDFAnnot_CountAttachmentPoints(annotation))
            corners = ask(raw.FPDFAnnot_GetAttachmentPoints, address(annotation), numbers, out="(4,2)f4")
            if not len(corners):
                corners = ask(raw.FPDFAnnot_GetRect, np.array([address(annotation)]), out="(2,2)f4")
            bars.append(np.hstack([corners.min(1), corners.max(1)]))
        raw.FPDFPage_CloseAnnot(annotation)
        if kind in (*_ICONS, raw.FPDF_ANNOT_REDACT) or flags & _UNSHOWN:
            raw.FPDFPage_RemoveAnnot(page, index)
    return np.vstack(bars)
