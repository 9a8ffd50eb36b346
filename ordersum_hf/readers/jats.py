"""A journal article in JATS, by giving its elements their names in HTML."""

import re
from collections.abc import Iterator
from html import escape, unescape
from typing import Any

from ..text.blocks import Document
from .converted import read_converted
from .errors import Unreadable, damaged
from .formulas import from_mathml, from_tex
from .packages import attributes_of, name_of, parse_xml

_TAGS = {
    **{name: name for name in "p table thead tbody tr td th sup".split()},
    **dict.fromkeys("sec abstract app ack boxed-text disp-quote statement table-wrap fig verse-line".split(), "div"),
    **dict.fromkeys(("list", "def-list"), "ul"),
    **dict.fromkeys(("list-item", "def-item"), "li"),
    **dict.fromkeys(("preformat", "code"), "pre"),
    **dict.fromkeys(("caption", "table-wrap-foot"), "figcaption"),
    "ext-link": 'a href=""',
    "xref": 'a href=""',
    "strike": "del",
    "break": "br",
}
_LEFT_OUT = frozenset("label fn fn-group ref-list object-id alt-text long-desc sec-meta permissions media".split())
_FLOATS = ("fig", "fig-group", "table-wrap", "supplementary-material")
_UNTITLED = {"abstract": "Abstract", "ack": "Acknowledgements"}
# What is left of "(<xref>1</xref>, <xref>2</xref>)" once the numbers are gone.
_CITED = "\ufdd0"
_CITATIONS = re.compile(rf"(?<!\s)\s*(?:[\[(]{_CITED}[\s,;–{_CITED}-]*[\])]|{_CITED}(?:[\s,;–-]*{_CITED})*)")


def read_jats(data: bytes) -> Document:
    with damaged("XML"):
        root = parse_xml(data)
    articles = [root] if name_of(root) == "article" else root.findall("{*}article")
    if len(articles) != 1 or (meta := articles[0].find("{*}front/{*}article-meta")) is None:
        raise Unreadable(f"of XML, only one JATS article can be read, and this is <{name_of(root)}> of another kind")
    (article,) = articles
    titles = meta.findall("{*}title-group/{*}article-title")[:1]
    parts = meta.findall("{*}abstract") + [one for one in article if name_of(one) in ("body", "back", "floats-group")]
    html = "".join([*(f"<h1>{_inside(title, 1)}</h1>" for title in titles), *(_html(part, 1) for part in parts)])
    dates = meta.iter("{*}pub-date")
    days = ("-".join(date.findtext("{*}" + name, "") for name in ("year", "month", "day")) for date in dates)
    day = next((day for day in days if "--" not in day and not day.endswith("-")), None)
    return read_converted(_CITATIONS.sub("", html), None, day, attributes_of(article).get("lang"))


def _html(element: Any, level: int) -> str:
    name = name_of(element)
    if not name:  # An entity. Only those that HTML names are known, as the file's DTD is never read.
        return escape(unescape(element.text)) if unescape(element.text) != element.text else ""
    if name in _LEFT_OUT or (name == "xref" and element.get("ref-type") in ("fn", "table-fn")):
        return ""
    if name == "xref" and element.get("ref-type") == "bibr" and not any(map(str.isalpha, "".join(element.itertext()))):
        return _CITED
    if name in ("inline-formula", "disp-formula", "math") and (formula := next(_formulas(element), None)):
        return f" {escape(formula)} " if name == "disp-formula" else escape(formula)
    if name == "title":
        tag = f"h{min(level, 6)}" if name_of(element.getparent()) in ("sec", "app", *_UNTITLED) else "figcaption"
        return f"<{tag}>{_inside(element, level)}</{tag}>"
    inside = _inside(element, level + (name in ("sec", "app", *_UNTITLED)))
    if name in _UNTITLED and element.find("{*}title") is None:
        inside = f"<h2>{_UNTITLED[name]}</h2>{inside}"
    if name == "sup" and _CITED in inside:
        return _CITED
    if name not in _TAGS:
        return inside + " " * (name == "term")
    spans = "".join(f' {key}="{escape(element.get(key))}"' for key in ("colspan", "rowspan") if element.get(key))
    return f"<{_TAGS[name]}{spans}>{inside}</{_TAGS[name].split()[0]}>"


def _inside(element: Any, level: int) -> str:
    """A figure or table that is anchored in a sentence comes after it."""
    pieces, floats = [escape(element.text or "")], list[str]()
    for child in element:
        is_anchored = name_of(element) == "p" and name_of(child) in _FLOATS
        (floats if is_anchored else pieces).append(_html(child, level))
        pieces.append(escape(child.tail or ""))
    return "".join(pieces + floats)


def _formulas(element: Any) -> Iterator[str]:
    yield from map(from_mathml, element.iter("{*}math"))
    for tex in element.iter("{*}tex-math"):
        body = (tex.text or "").rpartition("\\begin{document}")[2].partition("\\end{document}")[0]
        yield from_tex(body.strip().strip("$"))
