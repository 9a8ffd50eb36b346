"""A page's characters to lines of text, cut at wide spaces, with their positions and fonts."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..text.words import squeeze
from .notes import raised
from .pdf_letters import accents, in_logical_order, unspaced
from .pdf_page import RIGHT_TO_LEFT, TYPED, Glyphs, as_text, mapped

# Stands for each character under a bar.
BAR = ord("█")
# In font sizes: the least gap that is a space, and that which may part two cells or columns.
SPACE, _WIDE = 0.105, 0.8
_LIGATURES = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")
_ARABIC_LIGATURES = {unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB50, 0xFEFD)}
_LEADER = re.compile(b"\x01{7,}")


@dataclass(slots=True)
class Line:
    text: str
    left: float
    """Where it starts. A page that is read from the right is held as its mirror image."""
    right: float
    baseline: float
    size: float
    is_bold: bool
    is_fixed: bool
    """In a font of fixed width."""
    is_italic: bool
    page: int
    cells: int = 1
    """How many pieces, far apart, it is made of."""
    is_row: bool = False
    """Whether it is a whole row of a table."""
    is_header: bool = False


class Page(NamedTuple):
    """The text of a page that runs in one direction, turned upright."""

    width: float
    height: float
    lines: list[Line]
    shapes: np.ndarray
    """The boxes of its rules and fills."""
    angle: float


def sheets(glyphs: Glyphs, shapes: np.ndarray, frame: tuple[float, ...], number: int) -> list[Page]:
    """One for each direction, that of the most text first."""
    if not len(glyphs):
        return []
    square = np.round(glyphs.angles / 90) * 90
    angles = np.where(np.abs(glyphs.angles - square) < 6, square, np.round(glyphs.angles / 3) * 3) % 360
    # Chinese and Japanese may run downwards in upright characters.
    steps = np.diff(glyphs.origins, axis=0) / glyphs.sizes[1:, None]
    is_below = (np.abs(steps[:, 0]) < 0.3) & (np.abs(steps[:, 1] + 1) < 0.3) & (glyphs.codes[1:] > 0x2E7F)
    if 2 * is_below.sum() > len(is_below):
        is_down = (np.append(is_below, False) | np.append(False, is_below)) & (angles == 0)
        angles[is_down] = 270
        glyphs.origins[is_down, 1] = glyphs.boxes[is_down, 3]
    found, counts = np.unique(angles, return_counts=True)
    main, *others = [
        _sheet(glyphs[angles == angle] if len(found) > 1 else glyphs, shapes, np.array(frame), number, angle)
        for angle in found[np.argsort(-counts, kind="stable")]
    ]
    return [main, *(other for other in others if not _move_headers(other, main))]


def _move_headers(sheet: Page, main: Page) -> bool:
    """Short lines that stand on end in a row are the headers of narrow columns. Lay them flat among the rest."""
    lines, turn = sorted(sheet.lines, key=lambda line: line.baseline), (sheet.angle - main.angle) % 360
    if turn not in (90, 270) or len(lines) < 2 or any(len(line.text) > 30 or line.text[-1] == "." for line in lines):
        return False
    if any(
        other.baseline - one.baseline < 1.6 * one.size or other.left > one.right or one.left > other.right
        for one, other in itertools.pairwise(lines)
    ):
        return False
    foot = min(line.left if turn == 90 else sheet.width - line.right for line in lines)
    for line in lines:
        left = sheet.height - line.baseline - 0.8 * line.size if turn == 90 else line.baseline
        main.lines.append(replace(line, left=left, right=left + 0.8 * line.size, baseline=foot + 2))
    return True


def _sheet(glyphs: Glyphs, shapes: np.ndarray, frame: np.ndarray, number: int, angle: float) -> Page:
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    turn = np.array([[cos, -sin], [sin, cos]])
    if angle:
        glyphs.origins, frame, shapes = glyphs.origins @ turn, mapped(frame[None], turn)[0], mapped(shapes, turn)
        glyphs.boxes = mapped(glyphs.boxes, turn)
        if angle % 90:  # The box around a slanted letter is too wide, but has the right middle.
            glyphs.boxes[:, 2] += glyphs.boxes[:, 0] - glyphs.origins[:, 0]
            glyphs.boxes[:, 0] = glyphs.origins[:, 0]
    corner, (width, height) = frame[:2], (frame[2:] - frame[:2]).tolist()
    glyphs.origins, glyphs.boxes = glyphs.origins - corner, glyphs.boxes - np.tile(corner, 2)
    shapes = shapes - np.tile(corner, 2)
    glyphs = _printed_once(glyphs)
    if leaders := list(_LEADER.finditer((glyphs.codes == ord(".")).tobytes())):
        glyphs = glyphs[np.delete(np.arange(len(glyphs)), [at for dots in leaders for at in range(*dots.span())])]
    if not len(glyphs):
        return Page(width, height, [], shapes, angle)
    letters = as_text(glyphs.codes)
    backward = len(RIGHT_TO_LEFT.findall(letters))
    is_mirrored = backward > 0 and backward > 0.4 * sum(map(str.isalpha, letters))
    lines = list(_lines(glyphs, letters, shapes, number, is_mirrored if backward else None))
    if is_mirrored:
        shapes = shapes[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [width, 0, width, 0]
        for line in lines:
            line.left, line.right = width - line.right, width - line.left
    return Page(width, height, lines, shapes, angle)


def _printed_once(glyphs: Glyphs) -> Glyphs:
    """Without the second printings that make bold or a shadow. The letters of a ligature also share one place."""
    x, y = glyphs.origins.T
    upward = np.lexsort((y, glyphs.codes))
    levels = np.empty(len(glyphs), int)
    levels[upward] = np.cumsum(np.diff(y[upward], prepend=-np.inf) > 0.2 * glyphs.sizes[upward])
    order = np.lexsort((x, levels, glyphs.codes))
    one, other = order[:-1], order[1:]
    gaps, widths = x[other] - x[one], glyphs.boxes[one, 2] - glyphs.boxes[one, 0]
    is_twin = (glyphs.codes[one] == glyphs.codes[other]) & (levels[one] == levels[other])
    shifts = np.maximum(gaps, np.abs(glyphs.boxes[other, 2] - glyphs.boxes[one, 2]))
    is_twin &= shifts < np.minimum(0.2 * glyphs.sizes[one], 0.5 * widths)
    if not is_twin.any():
        return glyphs
    groups = np.cumsum(np.append(0, ~is_twin))
    firsts = np.minimum.reduceat(order, np.flatnonzero(np.append(True, ~is_twin)))[groups]
    is_kept = (x[order] == x[firsts]) & (glyphs.owners[order] == glyphs.owners[firsts]) & (order - firsts < 3)
    return glyphs[np.sort(order[is_kept])]


def _lines(glyphs: Glyphs, text: str, shapes: np.ndarray, number: int, is_mirrored: bool | None) -> Iterator[Line]:
    """`is_mirrored` is None for a page with no right-to-left letters."""
    letters = np.array(list(text), object)
    if marks := accents(text, glyphs):
        for mark, (base, accent) in marks.items():
            letters[base] = unicodedata.normalize("NFC", letters[base].replace("ı", "i") + accent)
            if glyphs.codes[base] >= 0x590:
                pair = glyphs.boxes[[mark, base]]
                glyphs.boxes[base, [0, 2]] = pair[:, 0].min(), pair[:, 2].max()
            elif base == mark + 1:
                glyphs.follows_space[base] = glyphs.follows_space[mark]
        kept = np.delete(np.arange(len(glyphs)), list(marks))
        glyphs, letters = glyphs[kept], letters[kept]
    if is_mirrored is not None:
        glyphs, letters = _as_printed(glyphs, letters)

    left, right, baselines, sizes = glyphs.boxes[:, 0], glyphs.boxes[:, 2], glyphs.origins[:, 1], glyphs.sizes
    gaps, is_spaced, is_cut = _gaps(glyphs)
    is_cut[is_spaced] |= _is_ruled(right[:-1][is_spaced], left[1:][is_spaced], baselines[1:][is_spaced], shapes)
    starts = np.append(0, np.flatnonzero(is_cut) + 1)
    spaced = letters.copy()
    spaced[1:][is_spaced] = " " + letters[1:][is_spaced]
    pieces, spaces, sizes = spaced.tolist(), is_spaced.tobytes(), sizes.round(1)
    faces = glyphs.is_bold, glyphs.is_fixed, glyphs.is_italic
    least = (np.minimum.reduceat(one, starts).tolist() for one in (left, sizes, *faces))
    most = (np.maximum.reduceat(one, starts).tolist() for one in (right, sizes))
    for (start, end), first, smallest, is_bold, is_fixed, is_italic, last, size in zip(
        itertools.pairwise([*starts.tolist(), len(pieces)]), *least, *most, strict=True
    ):
        own, usual = pieces[start:end], start
        count = spaces.count(1, start, end - 1)
        if count > 2 and (count > 0.3 * len(own) or spaces.find(b"\1" * 5, start, end - 1) >= 0):
            own = unspaced(own, gaps[start : end - 1].tolist())
        if smallest < size:
            size = _usual_size(sizes[start:end].tolist())
            usual += int(np.argmax(sizes[start:end] == size))
            is_raised = (sizes[start:end] < 0.85 * size) & (baselines[start:end] > baselines[usual] + 0.15 * size)
            own = _with_raised(own, is_raised.tolist())
        text = "".join(own if is_mirrored is None else in_logical_order(own, is_mirrored))
        if not text.isascii():
            text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
            text = _LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        if (text := squeeze(text)).lstrip(".") or text == ".":  # More dots lead the eye to the next cell.
            yield Line(text, first, last, float(baselines[usual]), size, is_bold, is_fixed, is_italic, number)


def _gaps(glyphs: Glyphs) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """After each character but the last: the gap in font sizes, whether it is a space, and whether a piece ends."""
    left, right, rises, sizes = glyphs.boxes[:, 0], glyphs.boxes[:, 2], np.diff(glyphs.origins[:, 1]), glyphs.sizes
    larger, smaller = np.maximum(sizes[1:], sizes[:-1]), np.minimum(sizes[1:], sizes[:-1])
    gaps = (left[1:] - right[:-1]) / larger
    is_spaced = (glyphs.follows_space[1:] > 0) & (gaps > -0.2) | (gaps > SPACE)
    # The two levels of a fraction are far apart for their size, but not for that of the text before them.
    recent = np.maximum.reduce([np.roll(sizes, back) for back in range(5)])[:-1]
    is_small = larger < 0.85 * recent
    is_cut = np.abs(rises) > np.where(is_small, np.minimum(0.8 * recent, 1.15 * larger), 0.65 * larger)
    is_cut |= right[1:] < left[:-1] - np.where(is_small, 2.5, 0.5) * larger
    is_spaced |= is_small & (rises < -0.9 * larger)
    is_cut |= (sizes[:-1] > 1.7 * sizes[1:]) & (rises > 0.65 * smaller)  # After a drop capital

    # Where the file has spaces of its own, any other gap is between spaced letters, inside a ligature or between cells.
    is_typed, rows = (glyphs.follows_space[1:] == TYPED) & ~is_cut, np.cumsum(is_cut)
    is_other = is_spaced & ~is_typed & ~is_cut
    is_inner, words = ~is_typed & ~is_cut, np.cumsum(is_typed | is_cut)
    is_uneven = is_inner & ((gaps < 0.04) | (gaps > 0.45))
    is_even = is_other & (np.bincount(words, is_uneven) == 0)[words]
    is_spaced &= ~(is_even & (np.bincount(rows, is_typed) > 0)[rows])
    is_complex = (glyphs.codes >= 0x590) & (glyphs.codes < 0x1100)
    is_spaced &= ~(is_other & (is_complex[1:] | is_complex[:-1]) & (gaps < 0.19))
    is_tight = np.pad(np.abs(gaps) < SPACE, 1)
    if is_typed.sum() > (is_other & ~is_even).sum():
        is_cut |= is_spaced & is_other & ~is_even & (gaps > 0.35) & (is_tight[:-2] | is_tight[2:])
    is_cut |= gaps > np.where(glyphs.is_fixed[1:], 1.3, np.maximum(0.5, _WIDE * smaller / larger))
    return gaps, is_spaced, is_cut


def _as_printed(glyphs: Glyphs, letters: np.ndarray) -> tuple[Glyphs, np.ndarray]:
    """Each line from left to right. PDFium turns words round, but misplaces the numbers and Latin among them."""
    rows = np.cumsum(np.abs(np.diff(glyphs.origins[:, 1], prepend=np.inf)) > 0.65 * glyphs.sizes)
    is_backward = np.isin(rows, rows[[bool(RIGHT_TO_LEFT.match(letter)) for letter in letters]])
    # The letters of a ligature share a box. PDFium turns them round, unless Unicode has the ligature.
    for run in re.finditer(b"\1+", ((glyphs.boxes[1:] == glyphs.boxes[:-1]).all(1) & is_backward[1:]).tobytes()):
        own = letters[run.start() : run.end() + 1]
        if (word := "".join(own)) in _ARABIC_LIGATURES and word[::-1] not in _ARABIC_LIGATURES:
            own[:] = own[::-1].copy()
    order = np.lexsort((np.where(is_backward, glyphs.boxes[:, 0] + glyphs.boxes[:, 2], 0), rows))
    return glyphs[order], letters[order]


def _is_ruled(starts: np.ndarray, ends: np.ndarray, baselines: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """Whether an upright rule stands in each gap."""
    found = np.zeros(len(starts), bool)
    rules = shapes[(shapes[:, 2] - shapes[:, 0] < 3) & (shapes[:, 3] - shapes[:, 1] > 8)][:2000]
    for x in np.unique((rules[:, 0] + rules[:, 2]).round()) / 2:
        own = rules[np.abs(rules[:, 0] + rules[:, 2] - 2 * x) <= 0.5]
        near = np.flatnonzero((starts < x) & (x < ends))
        found[near] |= ((own[:, 1] < baselines[near, None]) & (baselines[near, None] + 4 < own[:, 3])).any(1)
    return found


def _usual_size(sizes: list[float]) -> float:
    """Neither small capitals nor one large initial set a line's size."""
    counts = Counter(sizes)
    return max(size for size, count in counts.items() if count >= min(max(counts.values()), 3 + len(sizes) // 40))


def _with_raised(letters: list[str], is_raised: list[bool]) -> list[str]:
    found: list[str] = []
    for is_above, pairs in itertools.groupby(zip(is_raised, letters, strict=True), lambda pair: pair[0]):
        own = [letter for _, letter in pairs]
        if is_above:
            found.append(" " * own[0].startswith(" "))
            own = [raised("".join(found[-8:]), "".join(own).lstrip()) + " " * (len(found) == 1)]
        found += own
    return found
