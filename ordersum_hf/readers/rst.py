"""reStructuredText to HTML, from docutils's parse. No file is included, and Sphinx's own markup gives its text."""

import re
from html import escape
from typing import Any

from ..text.blocks import Document
from .errors import check_unpacked, damaged, needs_extra, notice_includes

try:
    from docutils import frontend, nodes, utils
    from docutils.parsers.rst import Parser, languages, states
except ImportError as error:
    raise needs_extra("markup", error) from None

from .converted import read_converted
from .formats import MAX_BYTES
from .formulas import from_tex

_SETTINGS = {
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "trim_footnote_reference_space": True,
    "syntax_highlight": "none",
    "line_length_limit": MAX_BYTES["rst"],
}
_ENGLISH = languages.get_language("en")
_ROLE = re.compile(r"(?<![\w`]):([\w:+.-]{1,40}):`([^`]{1,300})`")
_DIRECTIVE = re.compile(r"(?m)^([ \t]*)\.\. +([\w:-]+) ?::(?!\S)(.*)((?:\n\1[ \t]+:[\w-]+:(?!\S).*)*)")
_CODE = re.compile(r"code(-block)?|sourcecode|doctest|test(code|output)|ipython|productionlist|plot|graphviz|mermaid")
_NO_TEXT = re.compile(r"toctree|index|autosummary|todo|highlight|(current)?module|testsetup|testcleanup|contents|raw")
_WITH_TEXT = re.compile(r"seealso|version(added|changed|removed)|deprecated")
_UNREAD = "system_message comment substitution_definition footnote footnote_reference citation decoration".split()
_TAGS = {
    **dict.fromkeys("paragraph line attribution rubric subtitle term field_name option_group".split(), "p"),
    **dict.fromkeys(("title", "caption", "legend"), "figcaption"),
    **dict.fromkeys(("literal_block", "doctest_block", "math_block"), "pre"),
    **dict.fromkeys(("definition", "field_body", "description"), "dd"),
    **{"list_item": "li", "table": "table", "thead": "thead", "row": "tr", "entry": "td", "tbody": "tbody"},
    **{"reference": "a", "superscript": "sup"},
}
# docutils takes quadratic time over a paragraph, and over a word, so a long one is parsed in pieces.
_PIECE = re.compile(r"(?s).{1,3000}(?:\Z|(?<=[.!?]\s))|.{1,3000}(?<=\s)|.{1,3000}")


def read_rst(text: str) -> Document:
    # docutils takes quadratic time over a run of blank lines too.
    text = re.sub(r"\n{4,}", "\n\n\n", "\n".join(line.rstrip() for line in text.splitlines()))
    notice_includes(len(re.findall(r"(?m)^[ \t]*\.\. +(?:literal)?include::", text)))
    with damaged("reStructuredText"):
        tree = _parsed(_ROLE.sub(_role, _DIRECTIVE.sub(_directive, text)))
        stated = _take_fields(tree)
        html = _Writer(tree).html(tree, 0)
    return read_converted(html, None, stated.get("date"), None)


def _parsed(text: str) -> Any:
    """The parser alone: docutils's other steps read docutils.conf, and several take quadratic time."""
    settings, inliner = frontend.get_default_settings(Parser), states.Inliner()
    vars(settings).update(_SETTINGS)
    parse = inliner.parse

    def in_pieces(text: str, *context: Any) -> tuple[list[Any], list[Any]]:
        return [node for piece in _PIECE.findall(text) for node in parse(piece, *context)[0]], []

    inliner.parse = in_pieces  # A subclass would not find the patterns of its base.
    Parser(inliner=inliner).parse(text, tree := utils.new_document("", settings))
    return tree


def _take_fields(tree: Any) -> dict[str, str]:
    """Those that open a document are about it, and no part of its text."""
    own = (node for node in tree.findall(nodes.Body) if node.parent.tagname in ("document", "section"))
    first = next((node for node in own if not isinstance(node, nodes.PreBibliographic)), None)
    if not isinstance(first, nodes.field_list):
        return {}
    fields = {name.astext().lower(): body.astext() for name, body in first}
    first[:] = [field for field in first if field[0].astext().lower() in ("abstract", "dedication")]
    return fields


class _Writer:
    def __init__(self, tree: Any) -> None:
        self.definitions = {name.lower(): node for name, node in tree.substitution_defs.items()}
        self.substitutes: dict[str, str] = {}
        self.added = 0

    def html(self, node: Any, level: int) -> str:
        name = node.tagname
        if name == "#text":
            return escape(node.astext())
        if name in _UNREAD:
            return ""
        if name == "substitution_reference" and node["refname"].lower() in self.definitions:
            return self._substitute(node["refname"].lower())
        inside = self._inside(node, level + (name == "section"))
        if name in ("math", "math_block"):
            inside = escape(from_tex(node.astext()))
        elif name in ("classifier", "option", "option_argument"):
            return f" {inside}"
        elif name == "citation_reference":
            return f"[{inside}]"
        elif isinstance(node, nodes.Admonition) and name != "admonition":
            inside = f"<figcaption>{name.title()}</figcaption>{inside}"
        tag = _TAGS.get(name, "span" if isinstance(node, nodes.Inline | nodes.TextElement) else "div")
        if name == "title" and node.parent.tagname == "section":
            tag = f"h{min(level, 6)}"
        spans = f"colspan={node.get('morecols', 0) + 1} rowspan={node.get('morerows', 0) + 1}"
        attributes = {"a": 'href=""', "td": spans}.get(tag, "")
        return inside if name in ("tgroup", "colspec") else f"<{tag} {attributes}>{inside}</{tag}>"

    def _inside(self, node: Any, level: int) -> str:
        return "".join(self.html(child, level) for child in node)

    def _substitute(self, name: str) -> str:
        """One may hold many of another, and so on, or itself."""
        if name not in self.substitutes:
            self.substitutes[name] = ""
            self.substitutes[name] = self._inside(self.definitions[name], 0)
        self.added += len(self.substitutes[name])
        check_unpacked(self.added, "rst")
        return self.substitutes[name]


def _role(found: re.Match[str]) -> str:
    """`:func:`~a.b`` shows "b", and `:ref:`the guide <guide>`` shows "the guide"."""
    if found[1].lower() in _ENGLISH.roles:
        return found[0]
    shown = re.sub(r"(?<=\S)\s+<[^<>]*>$", "", found[2]).lstrip("!")
    return f"``{shown.rpartition('.')[2].lstrip('~') if shown.startswith('~') else shown}``"


def _directive(found: re.Match[str]) -> str:
    """docutils would drop a directive that it does not know, with all that is in it."""
    indent, name, argument = found[1], found[2].lower(), found[3].strip()
    if _CODE.fullmatch(name):
        return f"{indent}.. code::\n"
    if _NO_TEXT.fullmatch(name):
        return f"{indent}.. left out"
    if name in _ENGLISH.directives:
        return found[0]
    if _WITH_TEXT.fullmatch(name):
        rest = argument if name == "seealso" else argument.partition(" ")[2]
        return f"{indent}.. container::\n" + f"\n{indent}   {rest}" * bool(rest)
    return f"{indent}.. container::\n"
