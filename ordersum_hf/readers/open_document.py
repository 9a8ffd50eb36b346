"""Takes out of an OpenDocument text what is hidden, struck or deleted, and its comments."""

from math import prod
from typing import Any

from .errors import Unreadable, check_unpacked
from .hidden import WHITE, Colour, hex_colour, ink, is_illegible
from .marks import Cleaned, raised_mark, role_mark
from .packages import Package, attributes_of, etree, name_of

_NOT_THE_TEXT = frozenset(
    """annotation note table-of-content illustration-index table-index alphabetical-index bibliography script forms
    desc number ruby-text""".split()
)
_SHAPES = ("frame", "custom-shape", "rect", "ellipse")
_PROPERTIES = frozenset("display color background-color fill font-size text-position text-line-through-style".split())
_REPEATS = ("number-rows-repeated", "number-columns-repeated")
# Taking elements out one by one would copy the text between them each time.
_REMOVED = "removed"


def clean_open_document(data: bytes) -> Cleaned:
    package = Package(data, "odt")
    if package.tree("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise Unreadable("it has a password; save it without one")
    content, styles, meta = map(package.tree, ("content.xml", "styles.xml", "meta.xml"))
    if (text := content.find("{*}body/{*}text")) is None:
        raise ValueError("it has no text part")
    page = attributes_of(styles.find(".//{*}page-layout-properties"))
    has_picture = page.get("fill", "none") not in ("none", "solid")
    cleaner = _Cleaner([*styles.iterfind("{*}styles/{*}style"), *content.iter("{*}style")])
    cleaner.clean(text, {}, None if has_picture else hex_colour(page.get("background-color")) or WHITE, "", 1)
    etree.strip_elements(text, _REMOVED, with_tail=False)
    title, date, language = (meta.findtext(".//{*}" + name) for name in ("title", "creation-date", "language"))
    return Cleaned(package.repacked(), cleaner.hidden, (title, date, language))


class _Cleaner:
    def __init__(self, styles: list[Any]) -> None:
        self.styles = {(own.get("family"), own.get("name")): style for style in styles if (own := attributes_of(style))}
        self.resolved: dict[tuple[str, str | None], dict[str, str]] = {}
        self.hidden = self.size = 0

    def _style(self, family: str, name: str | None) -> dict[str, str]:
        """Its properties with those that it inherits, and under "role" its mark."""
        if (family, name) not in self.resolved:
            self.resolved[family, name] = {}  # A style may be its own parent.
            if name and (style := self.styles.get((family, name))) is not None:
                found = dict(self._style(family, attributes_of(style).get("parent-style-name")))
                for properties in style:
                    found |= {key: value for key, value in attributes_of(properties).items() if key in _PROPERTIES}
                self.resolved[family, name] = found | ({"role": role} if (role := role_mark(name)) else {})
        return self.resolved[family, name]

    def clean(self, element: Any, look: dict[str, str], behind: Colour | None, role: str, copies: int) -> None:
        """`copies` is how often its row and its cell are repeated."""
        name, attributes = name_of(element), attributes_of(element)
        copies *= prod(max(int(attributes[key]), 1) for key in _REPEATS if key in attributes)
        family = {"p": "paragraph", "h": "paragraph", "span": "text", "a": "text"}.get(name, name)
        own = self._style(family, attributes.get("style-name"))
        if family == "paragraph":
            look, role = own, own.get("role", "")
        elif family == "text":
            look = look | own
        if name in _SHAPES or own.get("fill", "none") != "none":
            behind = None
        behind = hex_colour(own.get("background-color")) or behind
        hides = _hides(look, behind)
        element.text = self._shown(element.text, look, hides, role)
        self.size += copies * len(element.text or "") + copies * sum(len(child.tail or "") for child in element)
        check_unpacked(self.size, "odt")
        for child in element:
            child.tail = self._shown(child.tail, look, hides, role)
            if name_of(child) in _NOT_THE_TEXT:
                child.tag = _REMOVED
            elif _is_withdrawn(child) or (hides and name_of(child) in _SHAPES):
                etree.strip_elements(child, "{*}change-info", with_tail=False)
                self.hidden += sum(map(ink, child.itertext()))
                child.tag = _REMOVED
            elif name_of(child) not in ("", "object"):
                self.clean(child, look, behind, role, copies)

    def _shown(self, text: str | None, look: dict[str, str], hides: bool, role: str) -> str | None:
        if hides:
            self.hidden += ink(text)
            return None
        if not text or text.isspace():
            return text
        position = look.get("text-position", "0")
        return role + (raised_mark(text) if position.startswith("super") or position[:1] in "123456789" else text)


def _hides(look: dict[str, str], behind: Colour | None) -> bool:
    size = look.get("font-size", "")
    points = float(size[:-2]) if size.endswith("pt") else None
    is_struck = look.get("text-line-through-style", "none") != "none"
    return look.get("display") == "none" or is_struck or is_illegible(points, hex_colour(look.get("color")), behind)


def _is_withdrawn(element: Any) -> bool:
    """Deleted text, a hidden section or row, or a field that hides itself or its paragraph."""
    if not (name := name_of(element)):
        return False
    own = attributes_of(element)
    if name in ("p", "h"):
        fields = element.iterfind("{*}hidden-paragraph")
        return any(attributes_of(field).get("is-hidden") == "true" for field in fields)
    return (
        name == "tracked-changes"
        or (name == "section" and own.get("display") == "none")
        or (name != "hidden-paragraph" and own.get("is-hidden") == "true")
        or own.get("visibility") == "collapse"
    )
