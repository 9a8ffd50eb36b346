"""Takes out of a Word file the text that Word does not show, or shows as deleted."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ..text.notices import notice
from .hidden import BLACK, WHITE, Colour, hex_colour, ink, is_illegible
from .marks import Cleaned, raised_mark, role_mark
from .packages import Package, attributes_of, name_of

_OFF = ("0", "false", "off", "none")
_HIDING = ("vanish", "strike", "dstrike")
_DELETED = ("del", "moveFrom")
_PROPERTIES = (*_HIDING, *_DELETED, "pStyle", "rStyle", "sz", "color", "highlight", "shd", "vertAlign")
_OF_FIELDS = ("rPr", "fldChar", "instrText")
# Where the Symbol font has other signs than Latin-1.
_SYMBOL = str.maketrans(
    "abgdezhqiklmnxoprstufcywDGQLXPSFYW-£³´¸¹»¥¬®¢·", "αβγδεζηθικλμνξοπρστυφχψωΔΓΘΛΞΠΣΦΨΩ−≤≥×÷≠≈∞←→′•"
)
Properties = dict[str, dict[str, str]]


def clean_word(data: bytes) -> Cleaned:
    package = Package(data, "docx")
    main = package.find("", "officeDocument", "word/document.xml")
    body = package.tree(main)
    styles = _Styles(package.tree(package.find(main, "styles", "word/styles.xml")))
    page = hex_colour(attributes_of(body.find("{*}background")).get("color")) or WHITE
    has_backdrop = any(shape.get("behindDoc") in ("1", "true") for shape in body.iter("{*}anchor"))
    _spell_out(body)
    hidden = _clean(body, styles, _Around(None if has_backdrop else page, {}))
    for paragraph in list(body.iter("{*}p")):
        _join_if_unended(paragraph)
    if body.find(".//{*}altChunk") is not None:
        notice("The file holds another document, which is not read. Save it again in Word to merge the two.")
    return Cleaned(package.repacked(), hidden, package.core_properties())


def _spell_out(body: Any) -> None:
    """As plain runs, what the converter would drop: symbols, hyphens that do not break, and words below a reading."""
    for element in list(body.iter("{*}sym", "{*}noBreakHyphen")):
        own = attributes_of(element)
        code = int(own.get("char", "2D"), 16)
        is_symbol = own.get("font") == "Symbol"
        # Any other font of symbols has pictures, for which there are no letters.
        element.text = chr(code % 0x100).translate(_SYMBOL) if is_symbol else chr(code) * (code < 0xF000)
        element.tag = element.tag.removesuffix(name_of(element)) + "t"
    for base in list(body.iter("{*}rubyBase")):
        run = base.getparent().getparent()
        for inner in reversed(base):
            run.addnext(inner)
        run.remove(base.getparent())


def _properties(*holders: Any) -> Properties:
    found = (one for holder in holders if holder is not None for one in holder)
    return {name: attributes_of(one) for one in found if (name := name_of(one)) in _PROPERTIES}


def _value(holder: Any, name: str) -> str | None:
    return attributes_of(holder.find("{*}" + name)).get("val")


def _is_on(properties: Properties, names: Iterable[str]) -> bool:
    return any(name in properties and properties[name].get("val") not in _OFF for name in names)


class _Styles:
    def __init__(self, tree: Any) -> None:
        self.by_id = {attributes_of(style).get("styleId"): style for style in tree.iter("{*}style")}
        self.defaults = _properties(tree.find("{*}docDefaults/{*}rPrDefault/{*}rPr"))
        kinds = {(own.get("type"), own.get("default")): own.get("styleId") for own in map(attributes_of, tree)}
        self.usual = kinds.get(("paragraph", "1"))
        self.resolved: dict[tuple[str | None, str], Properties] = {}
        self.shading = {key for key, style in self.by_id.items() if style.find(".//{*}shd") is not None}
        self.roles = {key: role_mark(_value(style, "name") or "") for key, style in self.by_id.items()}

    def of(self, key: str | None, holder: str) -> Properties:
        """The `rPr` or `pPr` of a style, with what it inherits."""
        if (key, holder) not in self.resolved:
            self.resolved[key, holder] = {}  # A style may be based on itself.
            if key and (style := self.by_id.get(key)) is not None:
                inherited = self.of(_value(style, "basedOn"), holder)
                self.resolved[key, holder] = inherited | _properties(style.find("{*}" + holder))
        return self.resolved[key, holder]

    def shades(self, table: Any) -> bool:
        return table.find("{*}tblPr//{*}shd") is not None or _value(table, "tblPr/{*}tblStyle") in self.shading


class _Around(NamedTuple):
    """What an element passes on to those inside it."""

    behind: Colour | None
    look: Properties
    role: str = ""
    is_deleted: bool = False
    in_formula: bool = False


def _clean(element: Any, styles: _Styles, around: _Around) -> int:
    """Returns how many characters it took out."""
    match name := name_of(element):
        case "tblPr" | "pPr" | "rPr":
            return 0
        case _ if name in _DELETED or (name == "tr" and element.find("{*}trPr/{*}del") is not None):
            around = around._replace(is_deleted=True)
        case "oMath":
            around = around._replace(in_formula=True)
        case _ if name == "txbxContent" or (name == "tbl" and styles.shades(element)):
            around = around._replace(behind=None)
        case "tc" if "shd" in (cell := _properties(element.find("{*}tcPr"))):
            around = around._replace(behind=_shaded(cell, None))
        case "p":
            own = _properties(element.find("{*}pPr"))
            key = own.get("pStyle", {}).get("val", styles.usual)
            behind, look = _shaded(styles.of(key, "pPr") | own, around.behind), styles.defaults | styles.of(key, "rPr")
            around = around._replace(behind=behind, look=look, role=styles.roles.get(key, ""))
        case "r":
            direct = _properties(*element.findall("{*}rPr"))
            look = around.look | styles.of(direct.get("rStyle", {}).get("val"), "rPr") | direct
            if around.is_deleted or _hides(look, around.behind):
                hidden = sum(ink(text.text) for text in element.iter("{*}t", "{*}delText"))
                element[:] = [child for child in element if name_of(child) in _OF_FIELDS]
                return hidden
            is_raised = look.get("vertAlign", {}).get("val") == "superscript"
            for text in element.iterchildren("{*}t"):
                if text.text and not around.in_formula:
                    text.text = around.role + (raised_mark(text.text) if is_raised else text.text)
    # A fallback is a second copy of a text box.
    return sum(_clean(child, styles, around) for child in element) * (name != "Fallback")


def _hides(look: Properties, behind: Colour | None) -> bool:
    size, colour = (look.get(name, {}).get("val", "") for name in ("sz", "color"))
    points = int(size) / 2 if size.isdecimal() else None
    # The automatic colour turns white on dark shading, but stays black below a highlighter.
    drawn = hex_colour(colour) or (BLACK if _is_on(look, ["highlight"]) else None)
    return _is_on(look, _HIDING) or is_illegible(points, drawn, _shaded(look, behind))


def _shaded(properties: Properties, behind: Colour | None) -> Colour | None:
    if _is_on(properties, ["highlight"]):
        return {"black": BLACK, "white": WHITE}.get(properties["highlight"].get("val", ""))
    shade = properties.get("shd", {})
    if shade.get("val", "clear") not in ("clear", "nil"):  # A pattern
        return None
    return hex_colour(shade.get("fill")) or behind


def _join_if_unended(paragraph: Any) -> None:
    """A paragraph whose end was deleted runs on into the next, and takes that one's settings."""
    settings = paragraph.find("{*}pPr")
    while settings is not None and _is_on(_properties(settings.find("{*}rPr")), _DELETED):
        if (following := paragraph.getnext()) is None or name_of(following) != "p":
            return
        paragraph.remove(settings)
        if (settings := following.find("{*}pPr")) is not None:
            paragraph.insert(0, settings)
        paragraph.extend(list(following))
        paragraph.getparent().remove(following)
