"""Identifies a text's language, and checks codes, because `sentencex` accepts any string without a word."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

# The sample is in pieces from all over the text, since its opening may be an abstract or a notice in English.
_PIECES, _PIECE_CHARACTERS = 4, 60
# A few words fit many languages, so another must be this many times as likely as English.
_ODDS = 10

# ISO 639-1, then the three-letter codes of large Wikipedias that have no two-letter one.
_CODES = frozenset(
    """aa ab ae af ak am an ar as av ay az ba be bg bh bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz ee
    el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is it
    iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my
    na nb nd ne ng nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg sh si sk sl sm
    sn so sq sr ss st su sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh
    zu arz ast azb ceb ckb fil gsw lmo mai min nds new pnb scn sco war wuu yue""".split()
)


def splitter_language(language: str) -> str:
    """The bare code of a language tag.

    >>> splitter_language("pt-BR")
    'pt'
    """
    code = re.split("[-_]", str(language).lower())[0]
    if code not in _CODES:
        raise ValueError(f"language={language!r} is not a known language code. Give an ISO 639-1 code such as 'de'.")
    return code


def chosen_language(asked: str | None, stored: str) -> str | None:
    """A call's language, or else a checkpoint's. None leaves it to each document, since English is only the default."""
    return asked or (None if splitter_language(stored) == "en" else stored)


def language_of(texts: Iterable[str], chosen: str | None = None) -> str:
    """The code of the language that one document's passages are in, unless one was chosen.

    >>> language_of(["Die Brücke wurde am 3. Oktober eröffnet."]), language_of(["OK."])
    ('de', 'en')
    """
    if chosen is not None:
        return splitter_language(chosen)
    text = " ".join(texts)
    if len(text) > _PIECES * _PIECE_CHARACTERS:
        starts = ((2 * piece + 1) * len(text) // (2 * _PIECES) - _PIECE_CHARACTERS // 2 for piece in range(_PIECES))
        text = " ".join(text[start : start + _PIECE_CHARACTERS] for start in starts)
    ranked = _identifier().rank(text)
    best, likelihood = ranked[0]
    return best if likelihood > _ODDS * dict(ranked)["en"] else "en"


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # With `language` given, it is never loaded.

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # Those with longer codes are mostly near kin of a larger language, and are taken for it by mistake.
    identifier.set_languages([code for code in identifier.labels if len(code) == 2])
    return identifier
