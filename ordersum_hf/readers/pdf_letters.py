"""From letters as they are printed to letters as they are read: accents, spaced words and right-to-left text."""

import re
import statistics
import unicodedata

import numpy as np

from .pdf_page import RIGHT_TO_LEFT, Glyphs

# TeX sets an accent as a character of its own, over or under its letter.
_SPACING = "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛"
_JOINING = "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
_COMBINING = dict(zip(_SPACING, _JOINING, strict=True))
_MARK = re.compile(f"[{re.escape(_SPACING)}\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670]")
_NEAR = 200
# Over a line's classes: R for a right-to-left letter, L for another, 0 for a digit, and signs as they are.
_NUMBER = r"[$€£#]?0+(?:[.,:/-]0+)*[%°]?"
_FORWARD = re.compile(rf"(?:{_NUMBER}[ -]?)?L(?:[^R]*[L0])?[%+#]*|{_NUMBER}")
_BACKWARD_RUN = re.compile(r"R(?:[^L]*R)?")
_BRACKET = re.compile(r"(^| ?)([()\[\]{}«»])($| ?)")
_OPENING, _CLOSING = "([{«", ")]}»"


def accents(text: str, glyphs: Glyphs) -> dict[int, tuple[int, str]]:
    """For the number of each mark that stands on a letter: that letter's number, and the combining character."""
    found = {}
    for mark in _MARK.finditer(text):
        at = mark.start()
        start = max(0, at - _NEAR)
        left, _, right, _ = glyphs.boxes[start : at + _NEAR].T
        middle = (left[at - start] + right[at - start]) / 2
        is_level = np.abs(glyphs.origins[start : at + _NEAR, 1] - glyphs.origins[at, 1]) < 0.6 * glyphs.sizes[at]
        under = np.flatnonzero(is_level & (left < middle) & (middle < right)).tolist()
        bases = [start + one for one in under if unicodedata.category(text[start + one]) in ("Lu", "Ll", "Lo")]
        if not bases and mark[0] not in _COMBINING:  # In a ligature, each character has a share of the width.
            near = range(max(0, at - 3), min(len(text), at + 4))
            bases = [one for one in near if glyphs.owners[one] == glyphs.owners[at] and text[one].isalpha()]
        if bases:
            found[at] = min(bases, key=lambda base: abs(base - at)), _COMBINING.get(mark[0], mark[0])
    return found


def unspaced(letters: list[str], gaps: list[float]) -> list[str]:
    """Close up s p a c e d words. A letter comes with the space before it, and `gaps` are those after the first."""
    shape = "".join(" " if letter[0] == " " else "x" for letter in letters[1:])
    is_whole = sorted(gaps)[len(gaps) // 10] > 0.04
    spans = [(0, len(shape))] if is_whole else [run.span() for run in re.finditer(" {5,}", f" {shape} ")]
    letters = letters.copy()
    for start, end in spans:
        end -= 0 if is_whole else 2
        word = "".join(letters[start : end + 1]).replace(" ", "")
        is_word = sum(map(str.isalpha, word)) > max(2, 0.55 * len(word) if is_whole else len(word) - 2)
        if is_word and list(word) != sorted(word):  # "a b c d" and "x = y + z" are meant as they stand.
            usual = statistics.median(gaps[start:end])
            for at in range(start, end):
                if gaps[at] < usual + 0.14:
                    letters[at + 1] = letters[at + 1].lstrip()
    return letters


def in_logical_order(letters: list[str], is_backward: bool) -> list[str]:
    """Undo the bidirectional layout of a line, given from left to right, on a page that is mostly one or the other."""
    letters = [part for letter in letters for part in ((" ", letter[1:]) if letter[:1] == " " else (letter,)) if part]
    classes = "".join(map(_class, letters))
    # A sentence that ends in Latin letters has its full stop on the left.
    if "R" not in classes and not (is_backward and re.match(r"[.,:!?][L0]", classes)):
        return letters
    # A line of mostly Latin letters is read from the right if its page is, and it can start or end that way.
    can_be_whole = is_backward and (classes[-1] == "R" or classes[0] in ".,:!?")
    is_whole = can_be_whole or classes.count("R") > classes.count("L")
    for start, end in [(0, len(letters))] if is_whole else [run.span() for run in _BACKWARD_RUN.finditer(classes)]:
        for run in _FORWARD.finditer(classes, start, end):
            last = run.end() + (run[0].count("(") > run[0].count(")") and classes[run.end() : run.end() + 1] == ")")
            letters[run.start() : last] = letters[run.start() : last][::-1]
        letters[start:end] = letters[start:end][::-1]
    return [_with_brackets("".join(letters))]


def _with_brackets(text: str) -> str:
    """Files disagree on whether a bracket is named for its shape or its job. Its neighbours or partner tell."""
    is_open = False

    def mend(found: re.Match[str]) -> str:
        nonlocal is_open
        before, bracket, after = found.groups()
        is_first = bool(before) or text[found.start() - 1 : found.start()] in ("", " ")
        is_last = bool(after) or not text[found.end() : found.end() + 1].isalnum()
        is_open = is_first if is_first != is_last else not is_open
        kind = (_OPENING + _CLOSING).index(bracket) % len(_OPENING)
        return before + _OPENING[kind] if is_open else _CLOSING[kind] + after

    return _BRACKET.sub(mend, text)


def _class(letter: str) -> str:
    first = letter[0]
    if first.isdigit():
        return "0"
    if first.isalpha():
        return "R" if RIGHT_TO_LEFT.match(first) else "L"
    return {"٫": ".", "٬": ",", "٪": "%"}.get(first, first)
