"""Which of a page's characters a reader sees.

Dark text with nothing but light paint behind it is seen. The rest is put to the test: the page is drawn with it and
without it, and a character that changes nothing is hidden, whatever the cause.
"""

import ctypes
import math
from collections.abc import Iterator

import numpy as np

from .errors import Unreadable
from .pdf_page import Glyphs, Objects, address, ask, pdfium, raw

MAX_PIXELS = 250_000_000
# Differences in a colour's channel, of 255: the least that can be read, and one that needs no test.
_FAINT, _PLAIN = 20, 80
# In points: the smallest type that can be read on a page of usual size, and the widest line that hides nothing.
_SMALLEST, _HAIRLINE = 2, 1.6
_PIXELS_A_POINT, _LONGEST_SIDE = 2, 3000
_MOST_LAYERS = 8
# Where a character is looked at, along and across its line. A bar often leaves the tips of letters showing.
_ALONG, _ACROSS = (one.ravel() for one in np.meshgrid(np.linspace(0.1, 0.9, 9), np.linspace(0.25, 0.75, 4)))
_BLOCKS = [ord(block) for block in "█▉▊▇▓"]


def look(
    page: pdfium.PdfPage, text: pdfium.PdfTextPage, objects: Objects, glyphs: Glyphs, bars: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Whether each is hidden, and whether by a bar that shows where it was. `bars` are marked for redaction."""
    frame = np.array(page.get_bbox())
    centres = np.tile((glyphs.boxes[:, :2] + glyphs.boxes[:, 2:]) / 2, 2)
    is_out = ~_meets(centres, frame[None]) | ~(glyphs.sizes >= min(_SMALLEST, max(page.get_size()) / 400))
    is_out |= ~((glyphs.boxes[:, 2:] - glyphs.boxes[:, :2]).min(1) > 0.05) & _is_letter(glyphs)
    is_square = glyphs.codes == ord("■")  # One alone is a bullet.
    is_next = is_square & np.roll(is_square, 1) & (glyphs.follows_space == 0)
    is_block = np.isin(glyphs.codes, _BLOCKS) | is_next | np.roll(is_next, -1)
    is_barred = ~is_out & _meets(centres, np.vstack([bars, glyphs.boxes[is_block]]))
    is_hidden = is_out | is_barred
    tested = np.flatnonzero(_doubtful(objects)[glyphs.owners] & ~is_hidden)
    if len(tested):
        unseen, dark = _test(page, text, objects, glyphs[tested], frame, int((~is_hidden).sum()))
        is_hidden[tested], is_barred[tested] = unseen, unseen & dark
    if is_barred.any():  # A label on a bar takes its place.
        is_barred[is_barred] = ~_meets(glyphs.boxes[is_barred], centres[~is_hidden])
    return is_hidden, is_barred


def _is_letter(glyphs: Glyphs) -> np.ndarray:
    return np.char.isalnum(glyphs.codes.astype("<u4").view("<U1"))


def _pairs(boxes: np.ndarray, others: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The numbers of those that overlap, a strip of the page at a time."""
    order = np.argsort(boxes[:, 1])
    for start in range(0, len(boxes) if len(others) else 0, 128):
        strip = order[start : start + 128]
        left, bottom, right, top = boxes[strip].T[:, :, None]
        near = np.flatnonzero((others[:, 1] < top.max()) & (others[:, 3] > bottom.min()))
        other = others[near].T
        own, theirs = np.nonzero((left < other[2]) & (right > other[0]) & (bottom < other[3]) & (top > other[1]))
        yield strip[own], near[theirs]


def _meets(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    if len(others) == 1:
        left, bottom, right, top = others[0]
        return (boxes[:, 0] < right) & (boxes[:, 2] > left) & (boxes[:, 1] < top) & (boxes[:, 3] > bottom)
    found = np.zeros(len(boxes), bool)
    for own, _ in _pairs(boxes, others):
        found[own] = True
    return found


def _doubtful(objects: Objects) -> np.ndarray:
    """For each object, whether it is text that might be hidden. A form can hide its contents in ways not told."""
    handles, kinds, boxes, is_nested = objects
    colours = ask(raw.FPDFPageObj_GetFillColor, handles, out="u4").astype(int)
    is_solid = (colours[:, 3] == 255) & (ask(raw.FPDFPageObj_HasTransparency, handles) == 0) & ~is_nested
    texts, paths = (np.flatnonzero(kinds == kind) for kind in (raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_PATH))
    doubtful = np.zeros(len(handles), bool)
    doubtful[texts] = (
        ~is_solid[texts]
        | (colours[texts, :3].min(1) > 255 - _PLAIN)
        | (ask(raw.FPDFTextObj_GetTextRenderMode, handles[texts]) != raw.FPDF_TEXTRENDERMODE_FILL)
        # PDFium drops a clipping rectangle that cuts nothing off.
        | (ask(raw.FPDFClipPath_CountPaths, ask(raw.FPDFPageObj_GetClipPath, handles[texts])) >= 0)
        | _is_optional(handles[texts])
    )

    fills, strokes = ask(raw.FPDFPath_GetDrawMode, handles[paths], out="i4").T > 0
    a, b, c, d, _, _ = ask(raw.FPDFPageObj_GetMatrix, handles[paths], out="6f4").T
    widths = ask(raw.FPDFPageObj_GetStrokeWidth, handles[paths], out="f4") * np.maximum(np.hypot(a, b), np.hypot(c, d))
    is_pen = strokes & ((widths > _HAIRLINE) | is_nested[paths] | (ask(raw.FPDFPath_CountSegments, handles[paths]) > 9))
    is_cover, is_paint = kinds != raw.FPDF_PAGEOBJ_TEXT, np.zeros(len(handles), bool)
    is_cover[paths] = (fills | is_pen) & ((boxes[paths, 2:] - boxes[paths, :2]).min(1) > _HAIRLINE)
    is_paint[paths] = is_solid[paths] & ~is_pen
    covers = np.flatnonzero(is_cover)
    for own, theirs in _pairs(boxes[texts], boxes[covers]):
        text, cover = texts[own], covers[theirs]
        is_behind = is_paint[cover] & (cover < text) & (np.abs(colours[cover] - colours[text]).max(1) > _PLAIN)
        doubtful[text[~is_behind]] = True
    return doubtful


def _is_optional(handles: np.ndarray) -> np.ndarray:
    """Whether each object belongs to a layer."""
    counts, found = ask(raw.FPDFPageObj_CountMarks, handles), np.zeros(len(handles), bool)
    name, length = (ctypes.c_ushort * 3)(), ctypes.c_ulong()
    for depth in range(counts.max(initial=0)):
        marks = ask(raw.FPDFPageObj_GetMark, handles[counts > depth], depth)
        for mark in np.unique(marks):
            raw.FPDFPageObjMark_GetName(ctypes.cast(int(mark), raw.FPDF_PAGEOBJECTMARK), name, 6, length)
            if length.value == 6 and list(name) == [*b"OC\0"]:
                found[counts > depth] |= marks == mark
    return found


def _test(
    page: pdfium.PdfPage, text: pdfium.PdfTextPage, objects: Objects, glyphs: Glyphs, frame: np.ndarray, total: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each character: whether it is hidden, and whether the page is evenly dark there."""
    pictures = np.flatnonzero(objects.kinds == raw.FPDF_PAGEOBJ_IMAGE)
    pixels = ask(raw.FPDFImageObj_GetImagePixelSize, objects.handles[pictures], out="u4").astype(float).prod(1)
    if pixels.sum() > MAX_PIXELS:
        raise Unreadable(f"a page's pictures have more than the limit of {MAX_PIXELS:,} pixels")
    modes = ask(raw.FPDFTextObj_GetTextRenderMode, objects.handles)[glyphs.owners]
    is_invisible = modes == raw.FPDF_TEXTRENDERMODE_INVISIBLE
    boxes = ask(raw.FPDFText_GetCharBox, address(text.raw), glyphs.indices, out="f8")[:, [0, 2, 1, 3]]
    is_blank = is_invisible | ((boxes[:, 2:] - boxes[:, :2]).min(1) < 0.05)
    boxes[is_blank] = glyphs.boxes[is_blank]
    camera = _Camera(page, frame, boxes, np.abs(np.sin(np.radians(glyphs.angles))) > 0.7)

    texts = objects.handles[objects.kinds == raw.FPDF_PAGEOBJ_TEXT]
    ask(raw.FPDFPageObj_SetIsActive, texts, False)
    bare, unseen = camera.shoot(), np.ones(len(glyphs), bool)
    layers = _layers(objects, np.unique(glyphs.owners[~is_invisible]), text)
    for layer in range(layers.max() + 1):
        ask(raw.FPDFPageObj_SetIsActive, objects.handles[layers == layer], True)
        is_own = layers[glyphs.owners] == layer
        unseen[is_own] = np.abs(camera.shoot()[is_own] - bare[is_own]).max((1, 2)) < _FAINT
        ask(raw.FPDFPageObj_SetIsActive, objects.handles[layers == layer], False)
    # A font that is neither in the file nor on this computer draws nothing. Its colour has to tell.
    lacking = np.flatnonzero(is_blank & (modes == raw.FPDF_TEXTRENDERMODE_FILL))
    handles = objects.handles[glyphs.owners[lacking]]
    colours = ask(raw.FPDFPageObj_GetFillColor, handles, out="u4").astype(int)
    is_meant = (ask(raw.FPDFFont_GetIsEmbedded, ask(raw.FPDFTextObj_GetFont, handles)) == 0) & ~_is_optional(handles)
    contrasts = np.abs(bare[lacking] - colours[:, None, 2::-1]).max(2) * colours[:, 3:] / 255
    unseen[lacking] &= ~is_meant | (np.median(contrasts, axis=1) < _FAINT)
    if not unseen.any():
        return unseen, unseen

    shades = bare.max(2)
    is_even, is_dark = np.ptp(bare, axis=1).max(1) < _PLAIN / 2, np.quantile(shades, 0.9, axis=1) < _PLAIN
    # Letters that clip a picture or a gradient show in the paint that follows them.
    unseen &= is_even | (modes != raw.FPDF_TEXTRENDERMODE_CLIP)
    is_clear = unseen & (ask(raw.FPDFPageObj_GetFillColor, objects.handles[glyphs.owners], out="u4")[:, 3] == 0)
    if (is_clear & ~is_even).any():
        unseen[is_clear] = ~_is_traced(camera, objects, glyphs.owners[is_clear], is_clear, bare[is_clear])
    centres = np.tile((boxes[:, :2] + boxes[:, 2:]) / 2, 2)
    if (is_scanned := unseen & _meets(centres, objects.boxes[pictures])).any():
        area = (objects.boxes[pictures, 2:] - objects.boxes[pictures, :2]).prod(1).sum()
        seen = total - unseen.sum()
        if not (is_scanned.sum() > seen and (area > (frame[2:] - frame[:2]).prod() / 2 or not seen)):
            # Part of a page can be a scan too, but a photograph is none.
            is_print = (np.median(shades, axis=1) > 255 - _PLAIN) & (shades.min(1) < 255 - _PLAIN)
            is_scanned &= is_invisible & (_share(is_print, glyphs.owners) > 0.3)
        # What is painted over the scan shows when the scan is taken away from dark paper.
        ask(raw.FPDFPageObj_SetIsActive, objects.handles[: pictures[np.argmax(pixels)]], False)
        ask(raw.FPDFPageObj_SetIsActive, objects.handles[pictures[pixels > pixels.max() / 8]], False)
        is_painted = (np.abs(camera.shoot(0xFF7F017F) - [0x7F, 0x01, 0x7F]).max(2) > _FAINT).mean(1) > 0.7
        unseen &= ~is_scanned | is_dark | (is_even & is_painted)
    return _by_words(unseen, glyphs), is_dark


def _is_traced(camera: "_Camera", objects: Objects, owners: np.ndarray, at: np.ndarray, bare: np.ndarray) -> np.ndarray:
    """Whether other paint has the shapes of clear letters, which is how browsers write lettering in a gradient."""
    clear, paint = objects.handles[np.unique(owners)], objects.handles[objects.kinds != raw.FPDF_PAGEOBJ_TEXT]
    ask(raw.FPDFPageObj_SetFillColor, clear, 0, 0, 0, 255)
    ask(raw.FPDFPageObj_SetIsActive, clear, True)
    ask(raw.FPDFPageObj_SetIsActive, paint, False)
    shades = camera.shoot()[at].max(2)
    ask(raw.FPDFPageObj_SetIsActive, clear, False)
    ask(raw.FPDFPageObj_SetIsActive, paint, True)
    ground = bare[np.arange(len(bare)), shades.argmax(1)]
    is_marked = np.abs(bare - ground[:, None]).max(2) >= _FAINT
    is_ink, is_paper = shades < _PLAIN, shades == 255
    inked, spilt = ((is_marked & own).sum(1) / np.maximum(own.sum(1), 1) for own in (is_ink, is_paper))
    return _share(inked - spilt, owners) > 0.6


def _layers(objects: Objects, tested: np.ndarray, text: pdfium.PdfTextPage) -> np.ndarray:
    """When each object is drawn, or -1. Texts that overlap are drawn apart, or one would pass for the other."""
    layers, boxes = np.full(len(objects.handles), -1), objects.boxes[tested]
    layers[tested] = 0
    inset = np.minimum((boxes[:, 2:] - boxes[:, :2]) / 4, [1, 3])
    earlier: dict[int, set[int]] = {}
    for own, theirs in _pairs(boxes + np.hstack([inset, -inset]), boxes):
        # In a pile of texts, each is kept apart from only a few.
        is_kept = (own != theirs) & (np.pad(own, (0, 2 * _MOST_LAYERS), constant_values=-1)[2 * _MOST_LAYERS :] != own)
        for one, other in zip(tested[own[is_kept]].tolist(), tested[theirs[is_kept]].tolist(), strict=True):
            earlier.setdefault(max(one, other), set()).add(min(one, other))
    for one in sorted(earlier):
        layers[one] = min({*range(_MOST_LAYERS)} - {*layers[list(earlier[one])].tolist()}, default=_MOST_LAYERS)
    # PDFium gives a text that is printed twice to the first printing, though only the second may show.
    others = np.flatnonzero((objects.kinds == raw.FPDF_PAGEOBJ_TEXT) & (layers < 0))
    for own, theirs in _pairs(objects.boxes[others], boxes):
        is_twin = np.abs(objects.boxes[others[own]] - boxes[theirs]).max(1) < 2
        twins, once = np.unique(others[own[is_twin]], return_index=True)
        firsts = tested[theirs[is_twin][once]]
        is_mute = ask(raw.FPDFTextObj_GetText, objects.handles[twins], address(text.raw), None, 0) <= 2
        layers[twins[is_mute]] = layers[firsts[is_mute]]
    return layers


def _share(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each item, the mean of its group."""
    return np.bincount(groups, values)[groups] / np.bincount(groups)[groups]


def _by_words(unseen: np.ndarray, glyphs: Glyphs) -> np.ndarray:
    """A thin stroke can slip between the points that are looked at, and a name's first letter past its bar."""
    is_first = (glyphs.follows_space > 0) | np.append(True, np.diff(glyphs.indices) > 1)
    words, is_letter = np.cumsum(is_first), _is_letter(glyphs)
    hidden, shown = (np.bincount(words, is_letter & one)[words] for one in (unseen, ~unseen))
    is_lone = unseen & ~np.append(False, unseen[:-1]) & ~np.append(unseen[1:], False)
    is_missed = is_lone & (_share(~unseen, glyphs.owners) > 0.5) & ((shown > 2) | ~is_letter)
    return unseen & ~is_missed | is_letter & (hidden > shown) & (shown <= 2) & (glyphs.codes < 0x2E80)


class _Camera:
    """Draws the part of a page that holds some boxes, and gives the colours at points in each: (boxes, points, 3)."""

    def __init__(self, page: pdfium.PdfPage, frame: np.ndarray, boxes: np.ndarray, is_turned: np.ndarray) -> None:
        scale = min(_PIXELS_A_POINT * max(1, 800 / max(page.get_size())), _LONGEST_SIDE / max(page.get_size()))
        width, height = (math.ceil(side * scale) for side in page.get_size())
        left, bottom, right, top = boxes.T[:, :, None]
        x = left + (right - left) * np.where(is_turned[:, None], _ACROSS, _ALONG)
        y = bottom + (top - bottom) * np.where(is_turned[:, None], _ALONG, _ACROSS)
        x = ((x - frame[0]) / (frame[2] - frame[0]) * width).astype(int).clip(0, width - 1)
        y = ((frame[3] - y) / (frame[3] - frame[1]) * height).astype(int).clip(0, height - 1)
        self.page, self.place = page, (-int(x.min()), -int(y.min()), width, height)
        self.pixels = np.empty((np.ptp(y) + 1, np.ptp(x) + 1), "<u4")
        self.points = (y - y.min()) * self.pixels.shape[1] + x - x.min()

    def shoot(self, paper: int = 0xFFFFFFFF) -> np.ndarray:
        self.pixels.fill(paper)
        height, width = self.pixels.shape
        bitmap = raw.FPDFBitmap_CreateEx(width, height, raw.FPDFBitmap_BGRx, self.pixels.ctypes.data, 4 * width)
        raw.FPDF_RenderPageBitmap(bitmap, self.page, *self.place, 0, 0)
        raw.FPDFBitmap_Destroy(bitmap)
        return self.pixels.take(self.points)[..., None].view("u1")[..., :3].astype(np.int16)
