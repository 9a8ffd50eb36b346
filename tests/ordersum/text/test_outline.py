"""Sections' roles, a text's own lead, and the features that the head reads them as."""

import numpy as np
import pytest

from ordersum_hf.encoding.structure import NUM_STRUCTURE, structure_features
from ordersum_hf.rules.outline import find_lead, sections_of
from ordersum_hf.text.sources import read_source

BODY = "Divers went down twice. Cracks were counted by hand. Nobody was hurt."
PAPER = f"1. Introduction\n\n{BODY}\n\n2. MATERIALS AND METHODS\n\n{BODY}\n\nDiving\n\n{BODY}\n\nResults\n\n{BODY}"


def read(text):
    source = read_source(text, "en", "sentences")
    return source.sentences, source.kinds


def lead_of(text):
    sentences, kinds = read(text)
    lead = find_lead(sentences, kinds)
    return [sentences[place] for place in lead.places], lead.is_abstract


def test_a_subsection_has_its_section_s_role():
    assert [own.role.name for own in sections_of(*read(PAPER))] == ["INTRODUCTION", "METHODS", "METHODS", "RESULTS"]


@pytest.mark.parametrize("heading", ["Abstract", "ABSTRACT", "Executive summary", "## Summary", "Zusammenfassung"])
def test_an_abstract_under_its_heading(heading):
    found = lead_of(f"Old piers\n\n{heading}\n\nPiers crack. We say why.\n\n{PAPER}")
    assert found == (["Piers crack.", "We say why."], True)


def test_an_abstract_behind_a_label():
    found = lead_of(f"The office gives notice.\n\nSUMMARY: Piers crack. We say why.\n\n{PAPER}")
    assert found == (["SUMMARY: Piers crack.", "We say why."], True)


def test_a_structured_abstract_ends_where_the_paper_starts():
    parts = (
        "Abstract\n\nBackground\n\nPiers crack often.\n\nMethods\n\nWe dived twice.\n\nConclusions\n\nMend them now."
    )
    assert lead_of(f"{parts}\n\n{PAPER}") == (["Piers crack often.", "We dived twice.", "Mend them now."], True)


@pytest.mark.parametrize("title", ["", "North pier\n\n"])
def test_what_stands_before_the_first_section(title):
    assert lead_of(f"{title}The north pier is a landing.\n\n{PAPER}") == (["The north pier is a landing."], False)


@pytest.mark.parametrize(
    "text",
    [
        PAPER,
        f"History\n\nThe pier was built in 1901.\n\n{PAPER}",
        BODY,
        f"{PAPER}\n\n" * 3 + "Summary\n\nDone now.",
        "",
    ],
)
def test_no_lead(text):
    assert lead_of(text)[0] == []


def test_features_tell_kinds_roles_and_places_apart_and_stay_small():
    sentences, kinds = read(PAPER)
    features = structure_features(sentences, kinds)
    assert features.shape == (16, NUM_STRUCTURE)
    assert len(np.unique(features[:, 8:], axis=0)) == 1 + 3 * 3  # The headings, and three places in three roles.
    assert abs(structure_features(sentences * 500, kinds * 500)).max() < 2
    assert structure_features([], []).shape == (0, NUM_STRUCTURE)


def test_a_notice_s_summary_ends_at_its_next_field():
    notice = f"The office gives notice.\n\nSUMMARY: Piers crack. We say why.\n\nDATES: Write to us by May.\n\n{PAPER}"
    assert lead_of(notice) == (["SUMMARY: Piers crack.", "We say why."], True)
