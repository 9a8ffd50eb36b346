"""The levels of a PDF's headings."""

import random
import textwrap
from pathlib import Path

import pypdfium2
import pytest

from .pdf_by_hand import blocks
from .reading import pdf, sentence

BOLD, ITALIC = "Helvetica-Bold", "Helvetica-Oblique"
PAPER = Path(__file__).parents[4] / "shared" / "inputs" / "real" / "paper_creativity.pdf"
# Each heading with its size, its font and the level that it should get.
OUTLINES = {
    "sizes": [
        ("Harbour report", 22, BOLD, 1),
        ("Piers", 16, BOLD, 2),
        ("North pier", 13, BOLD, 3),
        ("South pier", 13, BOLD, 3),
        ("Ferries", 16, BOLD, 2),
        ("Fares", 13, BOLD, 3),
    ],
    "numbers in one type": [
        ("1 Piers", 12, BOLD, 1),
        ("1.1 North pier", 12, BOLD, 2),
        ("1.1.1 Supports", 12, BOLD, 3),
        ("1.2 South pier", 12, BOLD, 2),
        ("2 Ferries", 12, BOLD, 1),
        ("Outlook", 12, BOLD, 1),
    ],
    "capitals, bold and italics in one size": [
        ("THE PIERS", 10, BOLD, 1),
        ("North pier", 10, BOLD, 2),
        ("Supports", 10, ITALIC, 3),
        ("FAQ", 10, BOLD, 2),
        ("THE FERRIES", 10, BOLD, 1),
    ],
    "an author, a lone large line and small references": [
        ("Harbour report", 22, BOLD, 1),
        ("Ann Orde", 16, BOLD, 2),
        ("Bob Hale", 16, BOLD, 2),
        ("Piers", 12, BOLD, 2),
        ("Costs in pounds", 14, BOLD, 2),
        ("Ferries", 12, BOLD, 2),
        ("Fares", 12, BOLD, 2),
        ("References", 9, BOLD, 2),
        ("Thanks", 9, BOLD, 2),
    ],
}


@pytest.mark.parametrize("name", OUTLINES)
def test_levels(name):
    rng, pages = random.Random(0), [[], [], []]
    for number, (text, size, font, _) in enumerate(OUTLINES[name]):
        top, prose = 640 - 170 * (number % 3), " ".join(sentence(rng) for _ in range(4))
        lines = [(60, top - 30 - 12 * at, line) for at, line in enumerate(textwrap.wrap(prose, 90))]
        pages[number // 3] += [(60, top, text, size, font), *lines]
    found = [(block.text, block.level) for block in blocks(pdf(filter(None, pages))) if block.level]
    assert found == [(text, level) for text, _, _, level in OUTLINES[name] if text != "References"]


@pytest.mark.skipif(not PAPER.is_file(), reason="the real documents are not distributed")
def test_a_paper_s_levels_are_those_of_its_bookmarks():
    marked = [
        (mark.get_title().lower().partition(" ")[2], mark.level) for mark in pypdfium2.PdfDocument(PAPER).get_toc()
    ]
    found = {block.text.lower().partition(". ")[2]: block.level for block in blocks(PAPER.read_bytes()) if block.level}
    shared = [(found[title], level) for title, level in marked if title and title in found]
    assert len(shared) == 18
    assert [own - 2 for own, _ in shared] == [level for _, level in shared]  # The title is above them all.
