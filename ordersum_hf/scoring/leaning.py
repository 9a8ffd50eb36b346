"""English sentences that cannot be understood without the one before them, and those that make a poor opening."""

import re
from collections import Counter
from collections.abc import Sequence

from ..text.blocks import Kind
from .scraps import spoken

_POINTS_BACK = (
    r"(?:he|she|they|his|her|their|these|those|such"
    # A text may speak of itself, or of the present.
    r"|this(?! (?:paper|article|study|report|document|post|week|month|year)\b))"
)
_IN_SPEECH = rf"{_POINTS_BACK}|but|however|instead|therefore|thus|in response"
# People open what they say with these out of habit, so they count only in writing.
_IN_WRITING = (
    r"its|that|and|or|so(?! far| many)|yet|also|then|meanwhile|moreover|furthermore|additionally|hence|consequently"
    r"|accordingly|nevertheless|nonetheless|similarly|likewise|conversely|otherwise|afterwards|thereafter"
    r"|(?:in addition|as a result|in contrast|by contrast)(?! to| of| with)|in turn|in other words"
    r"|for (?:example|instance)|on the other hand|(?:on top of|because of|as well as) th(?:is|at)"
    r"|(?:second|third)(?:ly|(?= ?,))"
    r"|it(?! ?(?:is|was|['’]s|has been|seems|(?:may|can|should|would) be) (?:\w+ ){1,3}(?:that|to|whether|how|if)\b)"
    r"|the (?:\d+[ -]year[ -]old|pair|couple|duo|move|discovery|incident|decision|news|announcement|latter)"
    r"|(?:when|while|after|before|although|though|because|since|as|once|if|despite|during|following|in|for|with|at"
    rf"|on|of|both|all|(?:each|one|some|many|most|none) of) {_POINTS_BACK}"
    r"|(?:in|on|by|at|after|last|later|earlier) (?:\w+ ){0,2}\w+ ?,? (?:he|she|they)"
)
_SPOKEN = re.compile(rf"\W*(?:(?:and|so|um|uh|yeah|well|okay) ?,? )*(?:{_IN_SPEECH})\b(?!-)")
_WRITTEN = re.compile(rf"\W*(?:{_IN_SPEECH}|{_IN_WRITING})\b(?!-)")
_UNNAMED_SPEAKER = re.compile(
    r"""[,?!'"”’] (?:he|she) (?:said|says|added|adds|wrote|explained|told \w+(?: \w+)?)\W*$"""
)
_POOR_OPENING = re.compile(
    r"""["“‘'`(\[]|\W*(?:and|because|another|other|finally|lastly)\b|(?:\S+ ){1,5}(?:also|however|too ?,)\W"""
)
# "The women were held": which women? Only capitals tell this from a name.
_KNOWN_ALREADY = re.compile(r"The (?:former\b|[a-z]+ (?:is|are|was|were|has|have|had|will|[a-z]+ed)\b)")
# "This License", "This proposed Rule": a name for the text itself, if it keeps coming back.
_OWN_NAME = re.compile(r"This ((?:[a-z]+ed )?[A-Z]\w+)")
_NAMED_OFTEN = 3
_OPENING, _ENDING = 80, 40


def find_dependent(sentences: Sequence[str], kinds: Sequence[str]) -> tuple[set[int], set[int]]:
    """The places of the sentences that lean on the one before, and of all that should not open a summary."""
    leaning, dependent = set(), set()
    for index in range(1, len(sentences)):
        text = spoken(sentences[index], kinds[index])
        opening = " ".join(text[:_OPENING].lower().split())
        pattern = _SPOKEN if kinds[index] == Kind.TURN else _WRITTEN
        if pattern.match(opening) or _UNNAMED_SPEAKER.search(text[-_ENDING:]):
            leaning.add(index)
        elif _POOR_OPENING.match(opening) or _KNOWN_ALREADY.match(text) or text.endswith("?"):
            dependent.add(index)
    leaning -= _naming_the_text(sentences, leaning)
    return leaning, dependent | leaning


def _naming_the_text(sentences: Sequence[str], places: set[int]) -> set[int]:
    names = {place: match[1] for place in places if (match := _OWN_NAME.match(sentences[place]))}
    used = Counter(
        name
        for sentence in (sentences if names else ())
        for name in re.findall(r"[Tt]his ((?:[a-z]+ed )?\w+)", sentence)
    )
    return {place for place, name in names.items() if used[name] >= _NAMED_OFTEN}
