"""Checks language codes, because `sentencex` accepts any string without a word."""

import re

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
