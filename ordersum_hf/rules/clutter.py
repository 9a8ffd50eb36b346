"""English sentences that can match a reference well and that a reader would still object to."""

import re
from collections.abc import Callable, Sequence

from ..text.words import words

_PLACE = r"(?:pictured|left|right|cent(?:re|er)|above|below|inset)"
_PICTURE = re.compile(
    rf"\( ?(?:(?:far|top|bottom|front|back|second|third) (?:from )?)?{_PLACE}(?: and {_PLACE})?"
    r"(?: ?[,)]| (?:with|in|at|on|during)\b)"
    rf"|, {_PLACE} ?[,.]|\bpictured\b|\b(?:file|stock) (?:photo|image|picture)|\bgetty images\b|\bscroll down for\b"
    r"|^\W*(?:photo(?:graph)?|image|picture|video|media)(?: (?:credit|caption|source|copyright|playback)\b| ?:)",
    re.IGNORECASE,
)
# These two count only on a page with pictures. Elsewhere, "Decision: ..." or "... celebrates" is ordinary text.
_LABEL = re.compile(
    r"(?!(?i:background|objectives?|aims?|purpose|methods?|results?|findings|conclusions?) ?:)"
    r"(?:[^\s:]+ ){0,4}[^\s:]+ ?: "
)
# Any document points above and below, so that is no sign of pictures.
_POINTER = re.compile(r"\b(?:above|below)\b", re.IGNORECASE)
_SCENE = re.compile(
    r"\b(?:celebrates|poses|looks (?:on|dejected)|reacts|gestures|applauds|kisses|smiles|shakes hands|waves to"
    r"|scores (?:an?|the|his|her) (?:\w+ )?(?:goal|try)|in action|(?:is|are) (?:seen|shown) (?:here|with|at|during))\b",
    re.IGNORECASE,
)
_FURNITURE = re.compile(
    r"^\W*(?:(?:published|(?:last )?updated|read(?: more)?|related|watch|see also|editor ?['’]s note) ?:"
    r"|(?:subscribe|sign up) (?:to|for) our\b|follow (?:@|us on\b)|copyright [©\d]|advertisement\W*$)"
    r"|\b(?:contributed to this (?:report|story|article)|all rights reserved|click here|for mailonline)\b"
    r"|\bdaily mail reporter\b|[$£] ?[\d.]+ ?, [\w-]+\.co(?:m|\.uk)\b",
    re.IGNORECASE,
)
_BYLINE = re.compile(
    r"(?:[Bb]y|BY|(?:Additional r|R)eporting by|Written by)(?: [A-Z][\w.'’-]*,?| and){2,}(?:[.;|].*)?|(?s:\W*© \d.*)"
)
# Each of the patterns above needs one of these words, and looking for those first is several times quicker.
_PICTURE_CUES = frozenset(
    "pictured left right centre center above below inset photo photos photograph photographs image images picture "
    "pictures video media scroll".split()
)
_SCENE_CUES = frozenset(
    "celebrates poses looks reacts gestures applauds kisses smiles shakes waves scores action seen shown".split()
)
_FURNITURE_CUES = frozenset(
    "published updated read related watch see editor subscribe sign follow copyright advertisement contributed "
    "reserved click mailonline reporter com uk".split()
)
_CUES = _PICTURE_CUES | _SCENE_CUES | _FURNITURE_CUES


def find_clutter(sentences: Sequence[str]) -> set[int]:
    """The places of captions, bylines and a web page's furniture."""

    cued = {index: cues for index, sentence in enumerate(sentences) if (cues := _CUES.intersection(words(sentence)))}

    def places(matches: Callable[[str], object], cues: frozenset[str] | None = None) -> set[int]:
        likely = range(len(sentences)) if cues is None else (index for index in cued if cued[index] & cues)
        return {index for index in likely if matches(sentences[index])}

    pictures = places(_PICTURE.search, _PICTURE_CUES)
    scenes = places(_SCENE.search, _SCENE_CUES)
    if any(_PICTURE.search(_POINTER.sub("", sentences[index])) for index in pictures) or len(scenes) > 1:
        labelled = places(_LABEL.match)
        is_dialogue = 2 * len(labelled) > len(sentences)
        pictures |= scenes if is_dialogue else scenes | labelled
    return pictures | places(_FURNITURE.search, _FURNITURE_CUES) | places(_BYLINE.fullmatch)
