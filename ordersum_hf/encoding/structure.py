"""What the readers know of each sentence, as numbers: its block's kind, its section and its place there."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from ..rules.outline import Role, sections_of
from ..text.blocks import Kind
from ..text.words import words

_KINDS = (Kind.ITEM, Kind.TURN, Kind.HEADING, Kind.CAPTION, Kind.ASIDE)
_COLUMNS = {kind.value: column for column, kind in enumerate(_KINDS)}
# The columns for the kind, the place in the document, the section's role and the place in the section.
_EDGES = list(accumulate([0, len(_KINDS), 6, len(Role) - 1, 8]))
NUM_STRUCTURE = _EDGES[-1]


def structure_features(sentences: Sequence[str], kinds: Sequence[str]) -> np.ndarray:
    """(sentences, NUM_STRUCTURE). Paragraphs are left out, so that a text's line breaks change no score."""
    count = len(kinds)
    features = np.zeros((count, NUM_STRUCTURE), dtype=np.float32)
    if not count:
        return features
    kind, document, role, section = (features[:, start:end] for start, end in pairwise(_EDGES))
    for index, own in enumerate(kinds):
        if own in _COLUMNS:
            kind[index, _COLUMNS[own]] = 1
    sections, places = sections_of(sentences, kinds), np.arange(count)
    document[:, :3] = np.array([places / count, np.exp(-places / 20), np.exp(-places[::-1] / 8)]).T
    document[:, 3:] = np.log(min(count, 1000)) / 2 - 2, list(kinds).count(Kind.TURN) / count, len(sections) > 2
    filled = [own for own in sections if own.body] if len(sections) > 1 else []
    for number, (heading, body, own_role) in enumerate(filled):
        rows, places = slice(body.start, body.stop), np.arange(len(body))
        if own_role:
            role[rows, own_role - 1] = 1
        section[rows, :4] = np.array(
            [places == 0, np.exp(-places / 4), np.exp(-places[::-1] / 3), places / len(body)]
        ).T
        section[rows, 4:7] = np.log(min(len(body), 100)) / 3, number == 0, number == len(filled) - 1
        if heading is not None and (named := set(words(sentences[heading]))):
            section[rows, 7] = [len(named.intersection(words(sentences[index]))) / len(named) for index in body]
    return features
