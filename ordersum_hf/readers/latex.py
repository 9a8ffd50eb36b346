"""LaTeX to HTML, from pylatexenc's parse. TeX is never run, and no file is included."""

import logging
import re
import unicodedata
from html import escape
from typing import Any

from ..text.blocks import Document
from .errors import damaged, needs_extra, notice_includes

try:
    from pylatexenc import latex2text, latexwalker, macrospec
except ImportError as error:
    raise needs_extra("markup", error) from None

from .converted import read_converted
from .formats import MAX_UNPACKED_BYTES
from .formulas import from_tex
from .latex_macros import expanded

logging.getLogger("pylatexenc").addHandler(logging.NullHandler())


def _each(names: str, arguments: str, form: str) -> dict[str, tuple[str, str]]:
    return dict.fromkeys(names.split(), (arguments, form))


_MORE_SYMBOLS = {
    **dict(zip("textbar textless textgreater textunderscore slash pounds euro S P".split(), "|<>_/£€§¶", strict=True)),
    **{name: name for name in ("TeX", "LaTeX", "BibTeX")},
}
# Each command's arguments, and its HTML with `{}` for the last of them. An unknown command leaves its arguments' text.
_COMMANDS = {
    **_each("part chapter", "*[{", "<h2>{}</h2>"),
    **_each("section frametitle", "*[{", "<h3>{}</h3>"),
    **_each("subsection", "*[{", "<h4>{}</h4>"),
    **_each("subsubsection", "*[{", "<h5>{}</h5>"),
    **_each("paragraph subparagraph", "*[{", "<h6>{}</h6>"),
    **_each("caption", "*[{", "<figcaption>{}</figcaption>"),
    **_each("textsuperscript", "{", "<sup>{}</sup>"),
    **_each("sout st xout cancel deleted DIFdel phantom hphantom", "[{", "<del>{}</del>"),
    **_each("added DIFadd url", "[{", "{}"),
    **_each("href", "{{", '<a href="">{}</a>'),
    **_each("colorbox scalebox foreignlanguage", "{{", "{}"),
    **_each("parbox", "[{{", "{}"),
    **_each("hyperref", "[{", '<a href="">{}</a>'),
    **_each("multicolumn multirow resizebox", "{{{", "{}"),
    **_each("\\ newline", "*[", "<br>"),
    **_each("par", "", "<p></p>"),
    **_each("item", "[", "<li>{} "),
    **_each("ref eqref autoref cref Cref pageref citet textcite citeauthor", "*[[{", "[ref]"),
    **_each("cite citep citealp parencite autocite footcite nocite", "*[[{", "\ufdd0"),
    **_each(
        """footnote thanks marginpar todo label index title subtitle author date affiliation address institute email
        keywords input include includegraphics bibliography bibliographystyle vspace hspace color pagestyle
        thispagestyle cline cmidrule usepackage linespread""",
        "*[{",
        "",
    ),
    **_each("setlength setcounter addtocounter fontsize markboth rule", "[{{", ""),
    **_each("addcontentsline definecolor", "{{{", ""),
    **_each("maketitle today", "", ""),
    **{name: ("", escape(symbol)) for name, symbol in _MORE_SYMBOLS.items()},
    **_each("enquote", "*{", "“{}”"),
    **_each("SI qty", "[{{", "{}"),
    **_each("si unit", "[{", "{}"),
    **_each("textcolor", "[{{", "{}"),
    **_each("replaced", "[{{", "{}"),
}
_ENVIRONMENTS = {
    **_each("abstract", "", "<h3>Abstract</h3><div>{}</div>"),
    **_each("acknowledgments acknowledgements acks", "", "<h3>Acknowledgements</h3><div>{}</div>"),
    **_each("itemize enumerate description", "[", "<ul>{}</ul>"),
    **_each("alltt Highlighting", "[", "<pre>{}</pre>"),
    **_each("thebibliography", "{", ""),
    **_each("tikzpicture picture keyword keywords IEEEkeywords algorithmic CCSXML", "", ""),
    **_each("tabular longtable", "[{", "<table><tr><td>{}</table>"),
    **_each("tabularx tabular*", "{[{", "<table><tr><td>{}</table>"),
    **_each("minipage subfigure multicols", "[{", "<div>{}</div>"),
    **_each("wrapfigure", "[{{", "<div>{}</div>"),
    **_each("frame theorem lemma proof definition figure figure* table table* algorithm", "[", "<div>{}</div>"),
}
_MATH = re.compile(r"(equation|align|alignat|gather|multline|eqnarray|displaymath|math)\*?")
_SYMBOLS = latex2text.LatexNodes2Text()
_HELD = re.compile("\ufdd1(\\d+)\ufdd1")
_VERBATIM = re.compile(
    r"\\begin\{(verbatim\*?|Verbatim|lstlisting|minted|comment)\}(?:\[.*?\])?(?:\{\w+\})?((?s:.*?))(?:\\end\{\1\}|\Z)"
    r"|\\(?:verb\*?|lstinline)([^\w\s{\[])(.*?)(?:\3|$)|\\(?:url|href)\{[^{}\n]*\}|\\.|(%.*(?:\n(?![ \t]*\n)[ \t]*)?)",
    re.MULTILINE,
)
_SKIP = re.compile(r"\\(?:[vh]skip|kern)\s*-?[\d.]+\s*[a-z]{2}")
_CONDITIONAL = re.compile(r"(\\newif\s*)?\\(if[a-zA-Z]*|else\b|fi\b)")
# A command such as `\ifthenelse` takes arguments, and no `\fi` ends it.
_OF_TEX = "if ifx iftrue iffalse ifnum ifdim ifodd ifcase ifcat ifdefined ifcsname ifmmode ifhmode ifvmode ifpdf"


def read_latex(text: str) -> Document:
    with damaged("LaTeX"):
        writer = _Writer()
        source = _without_false(_VERBATIM.sub(writer.hold, re.sub(r"\r\n?", "\n", text)))
        source = expanded(source, MAX_UNPACKED_BYTES["latex"], frozenset(_COMMANDS))
        body = source.partition("\\begin{document}")[2] or source
        body = _SKIP.sub(" ", body.partition("\\end{document}")[0])
        titled = re.search(r"\\title(?:\[[^\[\]]*\])?\s*(?=\{)", source)
        title = writer.html(source[titled.end() : titled.end() + 2000], 1) if titled else ""
        html = f"<h1>{title.replace('<br>', ' ')}</h1>{writer.html(body)}"
    notice_includes(len(re.findall(r"\\(?:input|include|subfile)\b", body)))
    html = _HELD.sub(lambda held: writer.held[int(held[1])], re.sub("(?<!\\s)\\s*\ufdd0", "", html))
    date = re.search(r"\\date\{([^{}]*)\}", source)
    return read_converted(html, None, date and date[1], None)


def _without_false(source: str) -> str:
    """What stands between `\\iffalse` and its `\\else` or `\\fi` is a comment."""
    pieces, start, depth, openers = [], 0, 0, set(_OF_TEX.split())
    for found in _CONDITIONAL.finditer(source):
        if found[1]:
            openers.add(found[2])
        elif not depth and found[2] == "iffalse":
            pieces.append(source[start : found.start()])
            depth = 1
        elif depth:
            depth += (found[2] in openers) - (found[2] == "fi" or (found[2] == "else" and depth == 1))
            start = found.end()
    if depth:
        raise ValueError("an \\iffalse has no \\fi")
    return "".join(pieces) + source[start:]


class _Writer:
    def __init__(self) -> None:
        self.held: list[str] = []
        self.context = latexwalker.get_default_latex_context_db()
        commands = [macrospec.MacroSpec(name, own) for name, (own, _) in _COMMANDS.items()]
        environments = [macrospec.EnvironmentSpec(name, own) for name, (own, _) in _ENVIRONMENTS.items()]
        self.context.add_context_category("own", commands, environments, prepend=True)

    def hold(self, found: re.Match[str]) -> str:
        """Drop a comment, and put aside verbatim text, in which nothing is a command or a comment."""
        if found[5] or found[1] == "comment":
            return ""
        if not found[1] and not found[3]:
            return re.sub(r"(?<!\\)%", r"\\%", found[0])
        self.held.append(f"<pre>{escape(found[2])}</pre>" if found[1] else escape(found[4]))
        return f"\ufdd1{len(self.held) - 1}\ufdd1"

    def html(self, source: str, most: int | None = None) -> str:
        walker = latexwalker.LatexWalker(source, self.context, tolerant_parsing=True)
        return self._all(walker.get_latex_nodes(read_max_nodes=most)[0])

    def _all(self, nodes: list[Any], in_table: bool = False) -> str:
        breaks = {"&": "<td>", "\\\\": "<tr><td>"} if in_table else {}
        return "".join(breaks.get(node.latex_verbatim()[:2]) or self._one(node) for node in nodes if node)

    def _one(self, node: Any) -> str:
        if isinstance(node, latexwalker.LatexCharsNode):
            return re.sub(r"\n\s*\n", "<p></p>", escape(node.chars))
        if isinstance(node, latexwalker.LatexGroupNode):
            return _coloured(node.latex_verbatim()[1:30], self._all(node.nodelist))
        if isinstance(node, latexwalker.LatexMathNode):
            return _formula(node.nodelist, node.displaytype == "display")
        if isinstance(node, latexwalker.LatexEnvironmentNode):
            if _MATH.fullmatch(node.environmentname):
                return _formula(node.nodelist, True)
            form = _ENVIRONMENTS.get(node.environmentname, ("", "<div>{}</div>"))[1]
            return form and form.format(self._all(node.nodelist, "<table>" in form))
        if isinstance(node, latexwalker.LatexMacroNode):
            return self._command(node)
        return escape(_SYMBOLS.node_to_text(node)) if isinstance(node, latexwalker.LatexSpecialsNode) else ""

    def _command(self, node: Any) -> str:
        name, arguments = node.macroname, node.nodeargd.argnlist if node.nodeargd else []
        if name in _COMMANDS:
            form = _COMMANDS[name][1]
            if name in ("SI", "qty", "si", "unit") and arguments[-1]:  # `\kilo\gram` reads as its name
                unit = arguments[-1].latex_verbatim().replace("\\per\\", " per ")
                return self._all(arguments[1:-1]) + " " + escape(re.sub(r"[{}\\]", "", unit))
            if name == "replaced":
                return f"{self._all(arguments[1:2])}<del>{self._all(arguments[2:])}</del>"
            html = form.format(self._all(arguments[-1:])) if "{}" in form else form
            return _coloured(node.latex_verbatim()[:30], html)
        if not name.isalpha() or len(name) == 1 or not any(arguments):  # An accent or a symbol
            symbol = escape(unicodedata.normalize("NFC", _SYMBOLS.node_to_text(node)))
            # `\Pier{}` and `\Pier\ ` keep the space after a word that another file defines.
            is_word = len(name) > 1 and node.parsing_state.s.startswith(("{}", "\\ ", "'s"), node.pos + 1 + len(name))
            return symbol or (name if is_word and not re.match("[a-z]*(indent|skip|page|break|line)", name) else "")
        return self._all(arguments[-1:])


def _coloured(opening: str, html: str) -> str:
    return f'<font color="white">{html}</font>' if re.match(r"\s*\\(?:text)?color\{white\}", opening) else html


def _formula(nodes: list[Any], is_displayed: bool) -> str:
    tex = "".join(node.latex_verbatim() for node in nodes if node)
    text = escape(from_tex(re.sub(r"\\label\{[^{}]*\}|\\no(?:number|tag)|(?<!\\)&", "", tex)))
    return f" {text} " if is_displayed else text
