"""What PDFium knows of one page, as arrays: its objects in the order of painting, and its characters."""

import ctypes
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from .errors import needs_extra

try:
    import pypdfium2 as pdfium
    from pypdfium2 import raw
except ImportError as error:
    raise needs_extra("pdf", error) from None

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi|cmbx|sfbx|\.b$", re.IGNORECASE)
_FIXED = re.compile(r"mono(?!type)|courier|consol|menlo|cmtt|sftt|nimbusmon|typewriter", re.IGNORECASE)
_ITALIC = re.compile(r"ital|obli|cm(?:bx)?ti|sfti|[-.]it?$", re.IGNORECASE)
_SPACES = [code for code in range(0x3001) if chr(code).isspace()]
GUESSED, TYPED = 1, 2
_HYPHEN_AT_THE_END = 2
_FAR_OFF = raw.FS_MATRIX(1, 0, 0, 1, -1e5, -1e5)
# TeX's bitmap fonts name no characters. These are the codes in which its text encodings differ from Latin-1.
_TEX = {
    start + at: ord(letter)
    for start, letters in {
        11: "ﬀﬁﬂﬃﬄ“”„«»–—",
        25: "ıȷﬀﬁﬂﬃﬄ",
        128: "ĂĄĆČĎĚĘĞĹĽŁŃŇŊŐŔŘŚŠŞŤŢŰŮŸŹŽŻĲİđ§ăąćčďěęğĺľłńňŋőŕřśšşťţűůÿźžżĳ¡¿£",
        215: "Œ",
        247: "œ",
        255: "ß",
    }.items()
    for at, letter in enumerate(letters)
}


class Objects(NamedTuple):
    """Those inside forms are listed in their form's place."""

    handles: np.ndarray
    kinds: np.ndarray
    boxes: np.ndarray
    """(objects, 4): left, bottom, right and top on the page, like every box here."""
    is_nested: np.ndarray


@dataclass
class Glyphs:
    """The characters that are not spaces."""

    codes: np.ndarray
    indices: np.ndarray
    """Their numbers in PDFium's text page."""
    owners: np.ndarray
    """The numbers of their objects."""
    origins: np.ndarray
    boxes: np.ndarray
    sizes: np.ndarray
    angles: np.ndarray
    """In degrees, against the clock."""
    is_bold: np.ndarray
    is_fixed: np.ndarray
    is_italic: np.ndarray
    follows_space: np.ndarray
    """TYPED after a space of the file's own, GUESSED after one of PDFium's, and otherwise 0."""

    def __getitem__(self, which: Any) -> "Glyphs":
        return Glyphs(*(getattr(self, field.name)[which] for field in fields(self)))

    def __len__(self) -> int:
        return len(self.codes)


def ask(function: Any, *arguments: Any, out: Any = None) -> np.ndarray:
    """Call a function of PDFium for each item of the arrays among its arguments.

    Gives its results, or with `out`, a NumPy type, what it writes through its remaining pointers, a row for each call.
    A call through pypdfium2's own types takes three times as long, and each character needs one or two.
    """
    count = next(len(one) for one in arguments if isinstance(one, np.ndarray))
    columns: list[Any] = [one.tolist() if isinstance(one, np.ndarray) else repeat(one) for one in arguments]
    if out is None:
        kind = np.uint64 if hasattr(function.restype, "contents") else np.int64
        return np.array([result or 0 for result in map(_by_address(function), *columns)], kind)
    written = np.zeros((len(function.argtypes) - len(arguments), count), out)
    for row in written:
        columns.append(range(row.ctypes.data, row.ctypes.data + row.nbytes, np.dtype(out).itemsize))
    list(map(_by_address(function), *columns))
    return written[0] if len(written) == 1 else written.T


def _by_address(function: Any) -> Any:
    return _prototype(function.restype, *function.argtypes)(address(function))


@cache
def _prototype(*types: Any) -> Any:
    return ctypes.PYFUNCTYPE(*(ctypes.c_void_p if hasattr(one, "contents") else one for one in types))


def address(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


def read_objects(page: pdfium.PdfPage) -> Objects:
    handles = ask(raw.FPDFPage_GetObject, address(page.raw), np.arange(raw.FPDFPage_CountObjects(page)))
    return Objects(*map(np.concatenate, zip(*_stretches(handles, None), strict=True)))


def restore_flattened(objects: Objects) -> None:
    """PDFium passes over text that has no width.

    Type of no size gets one, far off the page, so that it is counted. A letter in a font that neither the file nor this
    computer has is measured with an outline, so that it is read.
    """
    is_flat = (objects.kinds == raw.FPDF_PAGEOBJ_TEXT) & (objects.boxes[:, 2] - objects.boxes[:, 0] < 0.01)
    handles = objects.handles[is_flat]
    along = np.abs(ask(raw.FPDFPageObj_GetMatrix, handles, out="6f4")[:, :2]).sum(1)
    has_size = np.abs(ask(raw.FPDFTextObj_GetFontSize, handles, out="f4")) * along >= 0.1
    is_lacking = has_size & (ask(raw.FPDFFont_GetIsEmbedded, ask(raw.FPDFTextObj_GetFont, handles)) == 0)
    lacking, handles = handles[is_lacking], handles[~has_size]
    modes = ask(raw.FPDFTextObj_GetTextRenderMode, lacking)
    ask(raw.FPDFTextObj_SetTextRenderMode, lacking, raw.FPDF_TEXTRENDERMODE_STROKE)
    ask(raw.FPDFPageObj_Transform, lacking, 1, 0, 0, 1, 0, 0)
    ask(raw.FPDFTextObj_SetTextRenderMode, lacking, modes)
    ask(raw.FPDFTextObj_SetFontSize, handles, 0.5)
    ask(raw.FPDFPageObj_SetMatrix, handles, ctypes.addressof(_FAR_OFF))


def mapped(boxes: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """The upright box around each, once it is turned or scaled."""
    corners = boxes[:, [[0, 1], [0, 3], [2, 1], [2, 3]]] @ matrix
    return np.hstack([corners.min(1), corners.max(1)])


def _stretches(handles: np.ndarray, matrix: np.ndarray | None) -> Iterator[Objects]:
    kinds, boxes = ask(raw.FPDFPageObj_GetType, handles), ask(raw.FPDFPageObj_GetBounds, handles, out="f4")
    if matrix is not None:
        boxes = mapped(boxes, matrix[:2, :2]) + np.tile(matrix[2, :2], 2)
    start = 0
    for end in [*np.flatnonzero(kinds == raw.FPDF_PAGEOBJ_FORM), len(handles)]:
        yield Objects(handles[start:end], kinds[start:end], boxes[start:end], np.full(end - start, matrix is not None))
        if len(form := handles[end : (start := end + 1)]):
            own = np.column_stack([ask(raw.FPDFPageObj_GetMatrix, form, out="6f4").reshape(3, 2), [0, 0, 1]])
            numbers = np.arange(ask(raw.FPDFFormObj_CountObjects, form)[0])
            inner = ask(raw.FPDFFormObj_GetObject, int(form[0]), numbers)
            yield from _stretches(inner, own if matrix is None else own @ matrix)


def read_glyphs(text: pdfium.PdfTextPage, objects: Objects, is_unicode: bool) -> Glyphs:
    """With `is_unicode`, a code for which PDFium finds no character is that character's own."""
    handle = address(text.raw)
    codes = _codes(text)
    is_space = np.isin(codes, _SPACES)
    controls = np.flatnonzero(is_space & (codes < 32) & ~np.isin(codes, (10, 13)))
    is_space[controls] = ask(raw.FPDFText_HasUnicodeMapError, handle, controls) != 1
    indices = np.flatnonzero(~is_space)
    # PDFium mixes the characters of several objects only in a line that it turns round.
    is_mixed = bool(RIGHT_TO_LEFT.search(as_text(codes)))
    owners = _owners(handle, indices, 1 if is_mixed else 8)
    indices, owners = indices[owners > 0], owners[owners > 0]
    owners, firsts, own = np.unique(owners, return_index=True, return_inverse=True)
    by_handle = np.argsort(objects.handles)
    numbers = by_handle[np.searchsorted(objects.handles, owners, sorter=by_handle)]

    a, b, c, d, _, _ = ask(raw.FPDFText_GetMatrix, handle, indices[firsts], out="6f4").T.astype(float)
    points = ask(raw.FPDFTextObj_GetFontSize, owners, out="f4")
    sizes = np.abs(points * (a * d - b * c)) / np.maximum(np.hypot(a, b), 1e-9)
    angles = np.degrees(np.arctan2(b * points, a * points))
    fonts, font = np.unique(ask(raw.FPDFTextObj_GetFont, owners), return_inverse=True)
    names = [_name(int(one)) for one in fonts]
    faces = np.array([[bool(one.search(name)) for name in names] for one in (_BOLD, _FIXED, _ITALIC)], bool)
    faces[2] |= ask(raw.FPDFFont_GetItalicAngle, fonts, out="i4") != 0
    font, sizes = font[own], sizes[own]
    if (is_scanned := (ask(raw.FPDFTextObj_GetTextRenderMode, owners) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)[own]).any():
        # OCR guesses a size for each line, and each guess would start a paragraph.
        usual = np.median(sizes[is_scanned])
        sizes[is_scanned & (np.abs(sizes - usual) < 0.25 * usual)] = usual

    boxes = ask(raw.FPDFText_GetLooseCharBox, handle, indices, out="4f4")[:, [0, 3, 2, 1]].astype(float)
    spaces, kinds = np.flatnonzero(is_space & (codes >= 32)), np.zeros(len(codes) + 1, np.int8)
    kinds[spaces + 1] = np.where(ask(raw.FPDFText_IsGenerated, handle, spaces), GUESSED, TYPED)
    if is_mixed:  # There it forgets which are its own, but those have no object.
        kinds[spaces[ask(raw.FPDFText_GetTextObject, handle, spaces) == 0] + 1] = GUESSED
    follows_space, codes = np.maximum(kinds[indices], kinds[indices - 1] * (kinds[indices] > 0)), codes[indices]
    _, samples, sample = np.unique(font << 32 | codes, return_index=True, return_inverse=True)
    is_unmapped = ask(raw.FPDFText_HasUnicodeMapError, handle, indices[samples])[sample] == 1
    codes[codes == _HYPHEN_AT_THE_END] = ord("-")
    for number in (number for number, name in enumerate(names) if not name):
        # A font of drawings (Type 3) has a scale of its own, and its codes are mostly those of ASCII.
        is_own = font == number
        width = np.median((boxes[is_own, 2:] - boxes[is_own, :2]).min(1) / np.maximum(sizes[is_own], 1e-9))
        sizes[is_own] *= 1 if 0.1 < width < 1.5 else 2 * width
        codes[is_own & is_unmapped] = [_TEX.get(code, code) for code in codes[is_own & is_unmapped].tolist()]
        is_unmapped &= ~is_own
    codes[is_unmapped & (not is_unicode) | (codes < 32) | (codes > 0x10FFFF)] = 0xFFFD
    origins = np.column_stack([boxes[:, 0], ask(raw.FPDFText_GetCharOrigin, handle, indices[firsts], out="f8")[own, 1]])
    # Only an object that runs level has one baseline. Chinese and Japanese may run down.
    is_odd = (angles[own] != 0) | (codes > 0x2E7F)
    origins[is_odd] = ask(raw.FPDFText_GetCharOrigin, handle, indices[is_odd], out="f8")
    is_bold, is_fixed, is_italic = faces[:, font]
    glyphs = Glyphs(
        codes, indices, numbers[own], origins, boxes, sizes, angles[own], is_bold, is_fixed, is_italic, follows_space
    )
    # An object has no characters if it is a lone space, or a further part of a ligature that the file spells out.
    is_mute = objects.kinds == raw.FPDF_PAGEOBJ_TEXT
    is_mute[numbers] = False
    is_blank = is_mute & (objects.boxes[:, 2:] - objects.boxes[:, :2] < 0.01).any(1)
    follows_space[firsts[np.roll(is_blank, 1)[numbers]]] = TYPED
    if codes.max(initial=0) >= 0x590:
        _widen(glyphs, objects.boxes, np.flatnonzero(is_mute & ~is_blank))
    if is_mixed and len(glyphs):
        typed = ask(raw.FPDFText_GetCharOrigin, handle, spaces[kinds[spaces + 1] == TYPED], out="f8")
        _place_spaces(glyphs, np.vstack([typed, objects.boxes[is_blank, :2]]))
    return glyphs


def _widen(glyphs: Glyphs, boxes: np.ndarray, parts: np.ndarray) -> None:
    """Stretch the last letter of each ligature over its further parts."""
    order = np.lexsort((glyphs.boxes[:, 2], glyphs.owners))
    lasts = order[np.searchsorted(glyphs.owners[order], parts) - 1]
    is_near = np.abs(boxes[parts] - glyphs.boxes[lasts]).max(1) < 2 * glyphs.sizes[lasts]
    is_near &= (glyphs.codes[lasts] >= 0x590) & (glyphs.angles[lasts] == 0)
    np.maximum.at(glyphs.boxes[:, 2], lasts[is_near], boxes[parts[is_near], 2])


def _place_spaces(glyphs: Glyphs, spaces: np.ndarray) -> None:
    """Give each space to the letter on its right, since PDFium's order is not that of the page."""
    angle = np.radians(np.median(glyphs.angles))
    along = np.vstack([(glyphs.boxes[:, :2] + glyphs.boxes[:, 2:]) / 2, spaces]) @ [np.cos(angle), np.sin(angle)]
    levels = (np.vstack([glyphs.origins, spaces]) @ [-np.sin(angle), np.cos(angle)] + 0.013).round()
    order = np.lexsort((along, levels))
    is_mark = [unicodedata.combining(letter) > 0 for letter in as_text(glyphs.codes)] + [False] * len(spaces)
    order = order[~np.array(is_mark)[order]]
    glyphs.follows_space[:] = 0
    glyphs.follows_space[order[1:][(order[:-1] >= len(glyphs)) & (order[1:] < len(glyphs))]] = TYPED


def as_text(codes: np.ndarray) -> str:
    return codes.clip(0, 0x10FFFF).astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")


def _codes(text: pdfium.PdfTextPage) -> np.ndarray:
    """All at once, unless PDFium's text leaves out a character that it counts."""
    count = text.count_chars()
    units = np.zeros(2 * count + 1, np.uint16)
    written = _by_address(raw.FPDFText_GetText)(address(text.raw), 0, count, units.ctypes.data) - 1
    codes = units[:count].astype(np.int64)
    unsure = np.flatnonzero(codes >= 0xFFFE) if written == count and not (codes >> 11 == 27).any() else np.arange(count)
    codes[unsure] = ask(raw.FPDFText_GetUnicode, address(text.raw), unsure)
    return codes


def _owners(text: int, indices: np.ndarray, stride: int) -> np.ndarray:
    """Each character's object. Those between two of one object are its own too."""
    ends = np.append(indices[::stride], indices[-1:])
    sampled = ask(raw.FPDFText_GetTextObject, text, ends)
    owners = np.repeat(sampled[:-1], stride)[: len(indices)]
    is_unsure = np.repeat(sampled[:-1] != sampled[1:], stride)[: len(indices)]
    is_unsure[::stride] = False
    owners[is_unsure] = ask(raw.FPDFText_GetTextObject, text, indices[is_unsure])
    return owners


def _name(font: int) -> str:
    name = ctypes.create_string_buffer(256)
    _by_address(raw.FPDFFont_GetBaseFontName)(font, name, len(name))
    return name.value.decode("latin-1")
