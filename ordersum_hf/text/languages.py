"""Identifies a text's language, and checks codes, because `sentencex` accepts any string without a word."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

# The sample is in pieces from all over the text, since its opening may be an abstract or a notice in English.
_PIECES, _PIECE_CHARACTERS = 4, 60
# A few words fit many languages, so another must be this many times as likely as English.
_ODDS = 10


@cache
def splitter_language(language: str) -> str:
    """The bare code of a language tag.

    >>> splitter_language("pt-BR")
    'pt'
    >>> splitter_language("deu")
    'de'
    """
    if language == "en":
        return language
    import langcodes  # Slow to import, and English is every checkpoint's default.

    code = re.split("[-_]", str(language).lower())[0]
    if not langcodes.tag_is_valid(code):
        raise ValueError(f"language={language!r} is not a known language code. Give an ISO 639-1 code such as 'de'.")
    return code if len(code) == 2 else langcodes.standardize_tag(code)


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
    ranked = dict(identifier().rank(text))
    # Those with longer codes are mostly near kin of a larger language, and are taken for it by mistake.
    best = next(code for code in ranked if len(code) == 2)
    return best if ranked[best] > _ODDS * ranked["en"] else "en"


@cache
def identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # With `language` given, it is never loaded.

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
