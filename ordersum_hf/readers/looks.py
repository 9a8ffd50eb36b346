"""Whether a browser shows an element's text, by its tag, its attributes and the CSS that applies to it."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2
from tinycss2.color4 import parse_color

from .hidden import BLACK, WHITE, Colour, is_illegible

_PROPERTIES = re.compile(
    r"display|visibility|opacity|color(-scheme)?|background(-color|-image|-clip)?|font(-size)?|text-(decoration(-line)?|indent)"
    r"|position|left|right|top|margin-left|(max-)?(height|width)|overflow(-y)?|clip(-path)?|transform"
    r"|animation(-name)?|vertical-align|padding-(top|bottom)|text-shadow|--.+"
)
_STRUCK_TAGS = ("del", "s", "strike")
_LENGTH = re.compile(r"(?<![^\s])(-?\d*\.?\d+)([a-z%]*)(?![^\s/])")
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 38, "mm": 3.8, "vw": 12, "vh": 8}
_USUAL_SIZE = 16.0
_OFF_THE_PAGE = -900
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)")
_VARIABLE_DEPTH, _LONGEST_VALUE = 8, 200
# Variables are looked for in this many elements that set some, and in the page's own two.
_NEAREST_SCOPES = 50
_CLIPPED = re.compile(r"rect\(([01](px)?[ ,]*){4}\)|inset\((50|100)%\)|circle\(0(px|%)?\)")


class Declaration(NamedTuple):
    name: str
    value: str
    is_important: bool


class Look(NamedTuple):
    """What an element passes on to those inside it."""

    is_gone: bool = False
    """Nothing inside can undo this."""
    is_invisible: bool = False
    size: float = _USUAL_SIZE
    root_size: float = _USUAL_SIZE
    colour: Colour | None = BLACK
    is_transparent: bool = False
    background: Colour | None = WHITE
    """None if it is a picture, or may be set by a style sheet that is not in the file."""
    variables: tuple[dict[str, str], ...] = ()
    """The custom properties that the elements around it set, from the nearest out."""

    @property
    def hides_text(self) -> bool:
        is_blank = self.is_gone or self.is_invisible or self.is_transparent
        return is_blank or is_illegible(self.size, self.colour, self.background)


def declarations(parsed: list[Any]) -> list[Declaration]:
    """Those that bear on whether text is seen."""
    found = []
    for one in parsed:
        if one.type == "declaration" and _PROPERTIES.fullmatch(one.lower_name):
            value = tinycss2.serialize(token for token in one.value if token.type != "comment")
            found.append(Declaration(one.lower_name, value.strip().lower()[:_LONGEST_VALUE], one.important))
    return found


@lru_cache(1000)
def _inline(css: str) -> list[Declaration]:
    return declarations(tinycss2.parse_blocks_contents(css))


def style_of(tag: str, attributes: Mapping[str, str], from_sheets: list[Declaration]) -> dict[str, str]:
    """The declarations that win. `from_sheets` is in order of rising precedence."""
    style = {}
    if attributes.get("hidden", "until-found") != "until-found" or _is_hidden_by_class(attributes.get("class", "")):
        style["display"] = "none"
    if (coloured := {"font": "color", "body": "text"}.get(tag, "")) in attributes:
        style["color"] = attributes[coloured]
    if tag == "a" and "href" in attributes:
        style["color"] = "blue"
    if "bgcolor" in attributes or "background" in attributes:
        style["background"] = "url()" if "background" in attributes else attributes["bgcolor"]
    own = _inline(attributes["style"]) if "style" in attributes else []
    for name, value, _ in sorted(from_sheets + own, key=lambda one: one.is_important):
        style[_SHORTHANDS.get(name, name)] = value
    return style


_SHORTHANDS = {
    "font": "font-size",
    "background-color": "background",
    "text-decoration-line": "text-decoration",
    "overflow-y": "overflow",
    "clip-path": "clip",
    "animation-name": "animation",
}


def _is_hidden_by_class(classes: str) -> bool:
    """A saved page often lacks the sheet that defines these. `hidden md:block` shows on a wide screen."""
    is_named = not {"hidden", "d-none", "is-hidden"}.isdisjoint(classes.split())
    return is_named and not re.search(r"\b(?:d-)?(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|table)", classes)


def look_of(tag: str, style: Mapping[str, str], outer: Look) -> Look:
    if not style and tag not in _STRUCK_TAGS:
        return outer
    if own := {name: value for name, value in style.items() if name.startswith("--")}:
        scopes = own, *outer.variables
        outer = outer._replace(variables=scopes[:_NEAREST_SCOPES] + scopes[_NEAREST_SCOPES:][-2:])
    style = {name: _resolved(value, outer.variables) for name, value in style.items() if name not in own}
    # A page that hides itself whole is waiting for a script to show it.
    is_page = tag in ("html", "body")
    look = outer._replace(is_gone=outer.is_gone or (not is_page and _is_gone(tag, style)))
    if not is_page and style.get("visibility", "inherit") != "inherit":
        look = look._replace(is_invisible=style["visibility"] in ("hidden", "collapse") and not _will_appear(style))
    if style.get("font-size", "inherit") != "inherit":
        sizes = [found for found in _LENGTH.finditer(style["font-size"]) if found[2] or not float(found[1])]
        size = _pixels(sizes[0][0], outer) if sizes else None
        look = look._replace(size=_USUAL_SIZE if size is None else size)
        look = look._replace(root_size=look.size) if tag == "html" else look
    if "dark" in style.get("color-scheme", ""):
        look = look._replace(colour=None, background=None)
    if style.get("color", "inherit") not in ("inherit", "currentcolor"):
        colour = _colour(style["color"])
        is_painted = "background-clip" in style or "text-shadow" in style
        look = look._replace(colour=colour and colour[:3], is_transparent=bool(colour and colour[3] < 0.05))
        look = look._replace(colour=None, is_transparent=False) if is_painted else look
    if style.get("background-image", "none") != "none" or style.get("position") in ("absolute", "fixed"):
        look = look._replace(background=None)
    elif style.get("background", "none") not in ("none", "transparent", "inherit", "initial"):
        colour = _colour(style["background"])
        look = look._replace(background=colour[:3] if colour and colour[3] == 1 else None)
    return look


def _resolved(value: str, variables: tuple[dict[str, str], ...]) -> str:
    """A variable that the file does not set, and that has no fallback, stays unknown."""

    def value_of(use: re.Match[str]) -> str:
        return next((own[use[1]] for own in variables if use[1] in own), (use[2] or "unknown").strip())

    for _ in range(_VARIABLE_DEPTH if "var(" in value else 0):
        value = _VARIABLE.sub(value_of, value)[:_LONGEST_VALUE]
    return value


def _is_gone(tag: str, style: Mapping[str, str]) -> bool:
    def at_most(limit: float, *names: str) -> bool:
        lengths = (_pixels(style[name], Look()) for name in names if name in style)
        return any(length is not None and length <= limit for length in lengths)

    # A box of no height with padding is how a picture keeps its shape.
    is_shut = style.get("overflow") in ("hidden", "clip") and not any(name.startswith("padding-") for name in style)
    is_placed = style.get("position") in ("absolute", "fixed", "relative")
    return (
        tag in _STRUCK_TAGS
        or "line-through" in style.get("text-decoration", "")
        or style.get("display") == "none"
        or (at_most(0.05, "opacity") and not _will_appear(style))
        or (is_shut and at_most(1, "height", "max-height", "width", "max-width"))
        or (is_placed and at_most(_OFF_THE_PAGE, "left", "right", "top"))
        or at_most(_OFF_THE_PAGE, "text-indent", "margin-left")
        or bool(_CLIPPED.fullmatch(style.get("clip", "")))
        or bool(re.search(r"scale[xy]?\(0\)", style.get("transform", "")))
    )


def _will_appear(style: Mapping[str, str]) -> bool:
    """Whether it is set up to fade or slide in."""
    return style.get("animation", "none") != "none" or "translate" in style.get("transform", "")


def _pixels(length: str, outer: Look) -> float | None:
    units = _PIXELS | {"em": outer.size, "%": outer.size / 100, "rem": outer.root_size}
    found = _LENGTH.fullmatch(length)
    return float(found[1]) * units.get(found[2], outer.size / 2) if found else None


@lru_cache(1000)
def _colour(text: str) -> Any:
    """Red, green, blue and opacity; or None."""
    colour = parse_color(text)
    if colour is None or isinstance(colour, str) or colour.space not in ("srgb", "hsl", "hwb"):
        return None
    return (*(part or 0.0 for part in colour.to("srgb").coordinates), colour.alpha)
