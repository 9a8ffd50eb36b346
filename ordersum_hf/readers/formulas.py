"""A formula as one line of text."""

import re
from html import unescape
from itertools import pairwise
from typing import Any

from .notes import RAISED

_SIMPLE = re.compile(r"[\w.′∞*+−-]|[\d.]+|[^\W\d]+|\([^()]*\)")
# The library would expand these, without a limit.
_DEFINITION = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def\b|let\b|Declare)")
_RUNS_ON = re.compile(r"(?:[a-z]{2}|_\w)\|\w.*|.?\w\|[a-z]{3,}")
_UNSHOWN = ("annotation", "annotation-xml", "mphantom")
# Function application, and the other invisible operators.
_INVISIBLE = {0x2061: " ", **dict.fromkeys(range(0x2062, 0x2065))}


def from_mathml(element: Any) -> str:
    """
    >>> from xml.etree.ElementTree import fromstring
    >>> from_mathml(fromstring("<mfrac><mrow>a+b</mrow><msup><mi>r</mi><mn>2</mn></msup></mfrac>"))
    '(a+b)/r²'
    """
    if not isinstance(element.tag, str):  # An entity that the parser left as it was
        return unescape(element.text)
    tag = element.tag.rpartition("}")[2].rpartition(":")[2]
    if tag in _UNSHOWN:
        return ""
    parts = [from_mathml(child) + (child.tail or "").strip() for child in element]
    match tag, parts:
        case "mfrac", [above, below]:
            return f"{_grouped(above)}/{_grouped(below)}"
        case "msqrt", _:
            return "√" + _grouped("".join(parts))
        case "mroot", [base, degree]:
            return f"{_grouped(base)}^(1/{degree})"
        case "msup", [base, above]:
            return base + _above(above)
        case "msub" | "munder", [base, below]:
            return f"{base}_{_grouped(below)}"
        case "msubsup" | "munderover", [base, below, above]:
            return f"{base}_{_grouped(below)}{_above(above)} "
        case "mfenced", _:
            return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
        case "mtable" | "mtr", _:
            return ("; " if tag == "mtable" else " ").join(parts)
        case "mspace", _:
            return " "
    own = (element.text or "").replace("\xa0", " ")
    return (own if tag == "mtext" else own.strip()).translate(_INVISIBLE) + _joined(parts)


def from_tex(tex: str) -> str:
    r"""TeX that cannot be understood stays as it was written.

    >>> from_tex(r"\alpha = \sqrt{2h} + x^{n+1}")
    'α=√(2h)+x^(n+1)'
    """
    try:
        from latex2mathml.converter import convert_to_element

        if _DEFINITION.search(tex):
            return tex.strip()
        for element in (formula := convert_to_element(tex)).iter():
            element.text = unescape(element.text or "")
        return from_mathml(formula).strip()
    except Exception:
        return tex.strip()


def _joined(parts: list[str]) -> str:
    """A space keeps a name such as "log", or a subscript, from running into the letter beside it."""
    pairs = pairwise(["", *parts])
    return "".join(" " * bool(_RUNS_ON.fullmatch(f"{before[-2:]}|{part}")) + part for before, part in pairs)


def _grouped(text: str) -> str:
    return text if _SIMPLE.fullmatch(text) else f"({text})"


def _above(text: str) -> str:
    return text.translate(RAISED) if re.fullmatch(r"[\d+−′-]+", text) else "^" + _grouped(text)
