"""Takes out of a PowerPoint file the slides, shapes and words that are not shown, and numbers the rest."""

from typing import Any

from .hidden import Colour, hex_colour, ink, is_illegible
from .marks import Cleaned, mark, raised_mark
from .packages import Package, attributes_of, name_of

_YES, _NO = ("1", "true"), ("0", "false")
_SHAPES = ("{*}sp", "{*}grpSp", "{*}graphicFrame")
_RUNNING = ("dt", "ftr", "hdr", "sldNum")
_PAINTED = ("{*}pic", "{*}blipFill", "{*}gradFill", "{*}pattFill", "{*}fillRef", "{*}tbl", "{*}spPr/{*}solidFill")
_BACKGROUNDS = ("{*}bgRef", "{*}bgPr/{*}solidFill")


def clean_slides(data: bytes) -> Cleaned:
    package = Package(data, "pptx")
    main = package.find("", "officeDocument", "ppt/presentation.xml")
    presentation, parts, hidden = package.tree(main), package.related(main), 0
    size = attributes_of(presentation.find("{*}sldSz"))
    seen = set()
    for number, entry in enumerate(presentation.findall("{*}sldIdLst/{*}sldId"), start=1):
        _, name = parts[next(value for key, value in entry.items() if key.endswith("}id"))]
        if name not in package.names or name in seen:
            raise ValueError(f"its slide {number} is missing")
        seen.add(name)
        slide, notes = package.tree(name), package.tree(package.find(name, "notesSlide"))
        if slide.get("show") in _NO:
            hidden += _empty(slide) + _empty(notes)
        hidden += _clean_shapes(slide, size) + _clean_shapes(notes, {})
        hidden += _clean_runs(slide, number, _Palette(package, name)) + _clean_runs(notes, number, None)
    return Cleaned(package.repacked(), hidden, package.core_properties())


def _empty(element: Any) -> int:
    """Returns how much text it had."""
    count = sum(ink(text.text) for text in element.iter("{*}t"))
    for shape in list(element.iter(*_SHAPES)):
        shape.getparent().remove(shape)
    for text in element.iter("{*}t"):
        text.text = None
    return count


def _clean_shapes(slide: Any, size: dict[str, str]) -> int:
    hidden = 0
    for shape in list(slide.iter(*_SHAPES)):
        if shape.getparent() is None:
            continue
        if attributes_of(shape.find("*/{*}nvPr/{*}ph")).get("type") in _RUNNING:
            _empty(shape)
        elif attributes_of(shape.find("*/{*}cNvPr")).get("hidden") in _YES or _is_off_the_slide(shape, size):
            hidden += _empty(shape)
    return hidden


def _is_off_the_slide(shape: Any, size: dict[str, str]) -> bool:
    """A group has coordinates of its own for the shapes inside it."""
    frame = next((one for path in ("{*}xfrm", "*/{*}xfrm") for one in shape.iterfind(path)), None)
    if not size or frame is None or name_of(shape.getparent()) != "spTree":
        return False
    box = attributes_of(frame.find("{*}off")) | attributes_of(frame.find("{*}ext"))
    edges = ((int(box.get(axis, 0)), int(box.get(f"c{axis}", 0)), int(size[f"c{axis}"])) for axis in "xy")
    return any(start >= limit or start + length < 0 for start, length, limit in edges)


class _Palette:
    """A slide's colours. What is behind its text is known only where neither it nor its layout paints any shape."""

    def __init__(self, package: Package, slide: str) -> None:
        layout = package.find(slide, "slideLayout")
        master = package.find(layout, "slideMaster")
        layers = [package.tree(name) for name in (slide, layout, master)]
        maps = (layer.find(".//{*}" + name) for layer in layers for name in ("overrideClrMapping", "clrMap"))
        self.names = next((attributes_of(found) for found in maps if found is not None), {})
        theme = package.tree(package.find(master, "theme"))
        self.scheme = {name_of(one): one for one in theme.iterfind(".//{*}clrScheme/*")}
        is_painted = any(layer.find(f".//{path}") is not None for layer in layers for path in _PAINTED)
        fills = (fill for layer in layers for path in _BACKGROUNDS for fill in layer.iterfind(f".//{path}"))
        self.behind = None if is_painted else self.colour(next(fills, None))

    def colour(self, fill: Any) -> Colour | None:
        if fill is None or len(fill) != 1 or len(fill[0]):  # A colour with children is shaded or tinted.
            return None
        value = fill[0].get("lastClr") or fill[0].get("val")
        if name_of(fill[0]) == "schemeClr" and name_of(fill.getparent()) != "clrScheme":
            return self.colour(self.scheme.get(self.names.get(value, value)))
        return hex_colour(value)


def _clean_runs(slide: Any, number: int, palette: _Palette | None) -> int:
    hidden = 0
    for run in slide.iter("{*}r", "{*}fld"):
        if (text := run.find("{*}t")) is None or not ink(text.text):
            continue
        own = attributes_of(run.find("{*}rPr"))
        if _hides(run, own, palette):
            hidden, text.text = hidden + ink(text.text), None
        elif name_of(run.getparent()) == "p":  # Otherwise it is part of a formula.
            is_raised = own.get("baseline", "0")[:1] in "123456789"
            text.text = mark(str(number)) + (raised_mark(text.text) if is_raised else text.text)
    return hidden


def _hides(run: Any, own: dict[str, str], palette: _Palette | None) -> bool:
    points = int(own["sz"]) / 100 if "sz" in own else None
    colour = palette.colour(run.find("{*}rPr/{*}solidFill")) if palette else None
    is_clear = attributes_of(run.find("{*}rPr/{*}solidFill/*/{*}alpha")).get("val") == "0"
    is_unfilled = run.find("{*}rPr/{*}noFill") is not None and run.find("{*}rPr/{*}ln/{*}solidFill") is None
    behind = palette.behind if palette and run.find("{*}rPr/{*}highlight") is None else None
    is_struck = own.get("strike", "noStrike") != "noStrike"
    return is_struck or is_clear or is_unfilled or is_illegible(points, colour, behind)
