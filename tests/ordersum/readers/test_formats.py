"""The same report in every format, and what is particular to each."""

import gzip
import warnings
from datetime import datetime

import pytest

from ordersum_hf.readers.files import opened

from .reading import eligible, place_of, read, word_file
from .samples import docx, epub, jats, latex, mhtml, notebook, odt, pptx, rtf, run

ONE = "The café on the north pier closed on Monday after divers found cracks in two of its supports."
TWO = "Engineers expect the work to take nine weeks and to cover 300 m² of the deck in new timber."
ITEMS = ["Divers go first.", "They need calm water."]
ROWS = [["Item", "2023", "2024"], ["Timber", "", "40"]]
CODE = "pier stop\n  pier start"


def rows(row, cell):
    return "".join(row.format("".join(map(cell.format, own))) for own in ROWS)


HTML = (
    f"<h1>Closure</h1><p>{ONE}</p><h2>Repairs</h2><p>{TWO.replace('²', '<sup>2</sup>')}</p>"
    f"<ul><li>{ITEMS[0]}<ul><li>{ITEMS[1]}</li></ul></li></ul><table>{rows('<tr>{}</tr>', '<td>{}</td>')}</table>"
    f"<pre>{CODE}</pre>"
)
MARKDOWN = (
    f"# Closure\n\n{ONE}\n\n## Repairs\n\n{TWO}\n\n- {ITEMS[0]}\n  - {ITEMS[1]}\n\n"
    f"| Item | 2023 | 2024 |\n|--|--|--|\n| **Timber** | | 40 |\n\n```\n{CODE}\n```\n"
)


def in_word(document):
    document.add_heading("Closure", 1)
    document.add_paragraph(ONE)
    document.add_heading("Repairs", 2)
    before, after = TWO.split("²")
    paragraph = document.add_paragraph(before)
    paragraph.add_run("2").font.superscript = True
    paragraph.add_run(after)
    document.add_paragraph(ITEMS[0], "List Bullet")
    document.add_paragraph(ITEMS[1], "List Bullet 2")
    for cell, text in zip(document.add_table(2, 3)._cells, ROWS[0] + ROWS[1], strict=True):
        cell.text = text
    document.styles.add_style("Source Code", 1)
    for line in CODE.splitlines():
        document.add_paragraph(line, "Source Code")


def odt_item(text, inner=""):
    return f"<text:list><text:list-item><text:p>{text}</text:p>{inner}</text:list-item></text:list>"


ODT_POWER = '<text:span text:style-name="up">2</text:span>'
REPORTS = {
    "a.html": f"<html><body><article>{HTML}</article></body></html>",
    "a.mhtml": mhtml(f"<article>{HTML}</article>"),
    "a.epub": epub(*HTML.replace("<h2>", "\0<h2>").split("\0")),
    "a.md": MARKDOWN,
    "a.ipynb": notebook(("markdown", MARKDOWN.partition("```")[0]), ("raw", "It is raw."), ("code", CODE)),
    "a.docx": word_file(in_word),
    "a.odt": odt(
        f'<text:h text:outline-level="1">Closure</text:h><text:p>{ONE}</text:p>'
        f'<text:h text:outline-level="2">Repairs</text:h><text:p>{TWO.replace("²", ODT_POWER)}</text:p>'
        f"{odt_item(ITEMS[0], odt_item(ITEMS[1]))}<table:table>"
        f"{rows('<table:table-row>{}</table:table-row>', '<table:table-cell><text:p>{}</text:p></table:table-cell>')}"
        '</table:table><text:p text:style-name="Code">pier stop<text:line-break/><text:s text:c="2"/>pier '
        "start</text:p>",
        '<style:style style:name="up" style:family="text"><style:text-properties style:text-position="33% 58%"/>'
        '</style:style><style:style style:name="Code" style:family="paragraph"/>',
    ),
    "a.xml": jats(
        f"<sec><title>Closure</title><p>{ONE}</p><sec><label>1.1</label><title>Repairs</title>"
        f"<p>{TWO.replace('²', '<sup>2</sup>')}</p><list><list-item><p>{ITEMS[0]}</p><list><list-item><p>{ITEMS[1]}</p>"
        f"</list-item></list></list-item></list><table-wrap><table>{rows('<tr>{}</tr>', '<td>{}</td>')}</table>"
        f"</table-wrap><preformat>{CODE}</preformat></sec></sec>"
    ),
    "a.tex": latex(
        "\\section{Closure}\n"
        + ONE.replace("é", "\\'e")
        + "\n\n\\subsection*{Repairs}\n"
        + TWO.replace("²", "$^2$")
        + f"\n\\begin{{itemize}}\\item {ITEMS[0]}\\begin{{enumerate}}\\item "
        f"{ITEMS[1]}\\end{{enumerate}}\\end{{itemize}}"
        "\\begin{tabular}{l|rr}\\hline Item & 2023 & 2024 \\\\ \\hline \\textbf{Timber} & & 40 \\\\\\end{tabular}\n"
        f"\\begin{{verbatim}}\n{CODE}\n\\end{{verbatim}}"
    ),
    "a.rst": f"Closure\n=======\n\n{ONE}\n\nRepairs\n-------\n\n"
    + TWO.replace("²", "\\ :sup:`2`")
    + f"\n\n- {ITEMS[0]}\n\n  - {ITEMS[1]}\n\n====== ==== ====\nItem   2023 2024\n====== ==== ====\nTimber      40\n"
    "====== ==== ====\n\n.. code-block:: sh\n   :caption: Steps\n\n   pier stop\n     pier start\n",
}


def document(folder, name, content):
    (path := folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return opened(path)


@pytest.mark.parametrize("name", REPORTS)
def test_the_same_report(tmp_path, name):
    found = read(tmp_path, name, REPORTS[name])
    assert found.sentences == ["Closure", ONE, "Repairs", TWO, *ITEMS]
    assert found.kinds == ["heading", "prose", "heading", "prose", "item", "item"]
    assert [place_of(found, "section", text) for text in (ONE, TWO)] == ["Closure", "Repairs"]
    blocks = document(tmp_path, name, REPORTS[name]).content
    table = [block for block in blocks if block.kind == "table"]
    assert [[cell.strip() for cell in row.text.strip("| ").split("|")] for row in table] == ROWS
    assert [row.is_header for row in table] == [True, False]
    assert [block.text.strip("`\n") for block in blocks if block.kind == "code"] == [CODE]
    assert [block.depth for block in blocks if block.kind == "item"] == [0, 1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.rst", "a.tex", "a.html", "a.log", "a"])
def test_a_byte_order_mark_is_believed(tmp_path, name, encoding):
    text = "\ufeff" * (encoding != "utf-8-sig") + f"{ONE}\r\n\r\n{TWO}\r\n"
    assert read(tmp_path, name, text.encode(encoding)).sentences == [ONE, TWO]


def test_a_page_s_charset_is_taken_as_browsers_take_it(tmp_path):
    page = '<meta charset="iso-8859-1"><p>It’s €4 at the café.</p>'
    for encoding in ("cp1252", "utf-8-sig"):
        assert read(tmp_path, "a.html", page.encode(encoding)).sentences == ["It’s €4 at the café."]
    assert read(tmp_path, "a.html", page.replace("iso-8859-1", "utf-16")).sentences == ["It’s €4 at the café."]
    with pytest.warns(UserWarning, match="3 characters are not valid in the charset utf-8"):
        read(tmp_path, "a.html", page.replace("charset", "name").encode("cp1252"))


def test_a_page_is_not_unpacked_unless_its_name_says_so(tmp_path):
    with pytest.raises(ValueError, match="NUL"), warnings.catch_warnings(action="ignore"):
        read(tmp_path, "a.html", gzip.compress(HTML.encode()))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_mail_that_an_editor_saved(tmp_path, encoding):
    assert read(tmp_path, "a.eml", f"Subject: Pier\n\n{ONE}".encode(encoding)).sentences == [ONE]


@pytest.mark.parametrize("suffix", [".adoc", ".ODP", ".yaml", ".py", ".png", ".doc", ".ass.gz"])
def test_a_format_that_is_not_read_is_refused_by_name(tmp_path, suffix):
    with pytest.raises(ValueError, match=f"{suffix.lower().removesuffix('.gz')} files cannot be read"):
        read(tmp_path, f"a{suffix}", ONE)


def test_other_xml_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"JATS.*<rss>"):
        read(tmp_path, "a.xml", f"<rss><p>{ONE}</p></rss>")


def test_rtf(tmp_path):
    body = (
        r"{\header It is a header.\par}\pard\s1 Closure\par\pard It is 10{\super 7} m\super 3\nosupersub  of caf\'e9 "
        r"\u8364\'80 \{5\}.{\super\chftn{\footnote It is a note.}}{\pict\bin3 }{\}\par\pard\s2 It is a \u1103?.\par"
    )
    found = read(tmp_path, "a.rtf", rtf(body))
    assert found.sentences == ["Closure", "It is 10⁷ m³ of café € {5}.", "It is a я."]
    assert found.kinds == ["heading", "prose", "caption"]


def test_signs_that_office_files_do_not_store_as_letters(tmp_path):
    ruby = f"<w:r><w:ruby><w:rt>{run('かん')}</w:rt><w:rubyBase>{run('漢')}</w:rubyBase></w:ruby></w:r>"
    micro = '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>'
    word = docx(f"<w:p>{run('It is 4')}<w:r><w:noBreakHyphen/></w:r>{run('5 ')}{micro}{run('m of ')}{ruby}</w:p>")
    ruby = "<text:ruby><text:ruby-base>漢</text:ruby-base><text:ruby-text>かん</text:ruby-text></text:ruby>"
    files = {
        "a.docx": word,
        "a.odt": odt(f"<text:p>It is 4-5 μm of {ruby}</text:p>"),
        "a.rtf": rtf(r"It is 4\_5 \u956?m of \u28450?"),
    }
    for name, content in files.items():
        assert read(tmp_path, name, content).sentences[0].replace("\u2011", "-") == "It is 4-5 μm of 漢", name


def test_slides_have_their_notes_and_numbers(tmp_path):
    def build(add):
        add("Closure", ONE).notes_slide.notes_text_frame.text = ITEMS[0]
        add("Old plan", "It is gone.").element.set("show", "0")
        add("Repairs", TWO)

    with pytest.warns(UserWarning, match="hidden"):
        found = read(tmp_path, "a.pptx", pptx(build))
    assert found.sentences == ["Closure", ONE, ITEMS[0], "Repairs", TWO]
    assert found.places == {"section": ["Closure"] * 3 + ["Repairs"] * 2, "page": [1, 1, 1, 3, 3]}


MATHML = (
    "<mi>v</mi><mo>=</mo><mfrac><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><msup><mi>r</mi><mn>2</mn></msup></mfrac>"
)
TEX = r"v=\frac{a+b}{r^2}"
OMML = (
    "<m:oMath><m:r><m:t>v=</m:t></m:r><m:f><m:num><m:r><m:t>a+b</m:t></m:r></m:num><m:den><m:sSup><m:e><m:r><m:t>r"
    "</m:t></m:r></m:e><m:sup><m:r><m:t>2</m:t></m:r></m:sup></m:sSup></m:den></m:f></m:oMath>"
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", f"<p>So <math><semantics>{MATHML}<annotation>{TEX}</annotation></semantics></math> holds.</p>"),
        (
            "a.html",
            f'<p>So <span class="katex-mathml"><math>{MATHML}</math></span><span '
            f'class="katex-html">v=a+br2</span> holds.</p>',
        ),
        (
            "a.html",
            f'<p>So <span class="mwe-math-mathml-a11y" style="display:none"><math>{MATHML}</math></span> holds.</p>',
        ),
        ("a.docx", docx(f"<w:p>{run('So ')}{OMML}{run(' holds.')}</w:p>")),
        ("a.xml", jats(f"<p>So <inline-formula><tex-math>{TEX}</tex-math></inline-formula> holds.</p>")),
        ("a.tex", f"So ${TEX}$ holds."),
        ("a.rst", f"So :math:`{TEX}` holds."),
    ],
    ids=lambda value: str(value)[:6],
)
def test_a_formula_is_one_line_in_its_sentence(tmp_path, name, content):
    assert read(tmp_path, name, content).sentences == ["So v=(a+b)/r² holds."]


@pytest.mark.parametrize(
    ("source", "seen"),
    [
        ("10<sup>-3</sup> and 2<sup>n</sup> and x<sup>k+1</sup>", "10⁻³ and 2^n and x^(k+1)"),
        ("the 1<sup>st</sup> H<sub>2</sub>O", "the 1st H2O"),
        ('4 m<sup><a href="#n">2</a></sup> of pier<sup>3</sup>', "4 m of pier"),
        ('10<span style="vertical-align:super">7</span> <o:place>in Hull</o:place>', "10⁷ in Hull"),
    ],
)
def test_superscripts(tmp_path, source, seen):
    assert read(tmp_path, "a.html", f"<p>{ONE}</p><p>It is {source}.</p>").sentences == [ONE, f"It is {seen}."]


@pytest.mark.parametrize("name", ["navbox", "infobox"])
def test_a_table_is_read_whatever_its_box(tmp_path, name):
    page = f'<p>{ONE}</p><table class="{name}">{rows("<tr>{}</tr>", "<td>{}</td>")}</table><p>{TWO}</p>'
    for suffix, content in {"html": f"<article>{page}</article>", "epub": epub(page)}.items():
        blocks = document(tmp_path, f"a.{suffix}", content).content
        assert [block.text for block in blocks if block.kind == "table"] == [" | ".join(row) for row in ROWS]


def test_cells_that_span_keep_the_others_in_their_columns(tmp_path):
    table = (
        '<thead><tr><td rowspan="2">Item</td><td colspan="2">Cost</td><td>Note</td></tr><tr><td>2023</td><td>2024</td>'
        '<td>Who</td></tr></thead><tr><th><a href="a">Timber</a></th><td><p>30</p><p>net</p></td><td>40</td>'
        "<td>Ann</td></tr>"
    )
    blocks = document(tmp_path, "a.epub", epub(f"<table>{table}</table>")).content
    assert [(block.text, block.is_header) for block in blocks] == [
        ("Item | Cost |  | Note", True),
        ("| 2023 | 2024 | Who", True),
        ("Timber | 30 net | 40 | Ann", False),
    ]


def test_an_html_table_in_markdown_has_rows(tmp_path):
    blocks = document(
        tmp_path, "a.md", "<table>\n<tr>\n<th>a</th>\n<th>B</th>\n</tr>\n<tr><td>1</td><td>2</td></tr></table>"
    ).content
    assert [(" ".join(block.text.split()), block.is_header) for block in blocks] == [("a | B", True), ("1 | 2", False)]


@pytest.mark.parametrize("opening", ['!!! note "Mind"\n', "??? tip\n\n", '=== "Linux"\n\n'])
def test_the_text_of_an_admonition_is_prose(tmp_path, opening):
    text = f"It starts.\n\n{opening}    {ONE}\n\n    {TWO}\n\nIt ends."
    found = read(tmp_path, "a.md", text)
    assert (
        eligible(found)
        == found.sentences
        == [text[a:b] for a, b in found.spans]
        == ["It starts.", ONE, TWO, "It ends."]
    )


def test_latex_s_own_commands_citations_and_marks(tmp_path):
    preamble = r"\newcommand{\pier}{North Pier\xspace}\def\sum#1{#1 pounds}\newcommand\by[2][Ann]{#2 by \emph{#1}}"
    body = (
        r"The \pier costs \sum{40}~\cite[p.~2]{a}\footnote{A note.}, as ``\by{said}'' --- 5\% \& \verb|a%b| "
        "\\unknown{more}.\\label{a}\n\\maketitle\n\n{\\bf It} is \\href{http://example.org/a%20b}{online}\\n"
        "oindent\n\nSo it is."
    )
    assert read(tmp_path, "a.tex", latex("%\n" + body, preamble).replace(b"\n", b"\r")).sentences == [
        "The North Pier costs 40 pounds, as “said by Ann” — 5% & a%b more.",
        "It is online",
        "So it is.",
    ]


@pytest.mark.parametrize(
    "fault", ["}", r"\end{quote}", r"\begin{quote}", "{", r"\iffalse \iffree{a}{b} \fi", r"\]", r"\noindent{}"]
)
def test_latex_goes_on_after_a_fault(tmp_path, fault):
    body = f"It starts.\n\n{fault}\n\nSo \\Hull{{}} is shut."
    assert read(tmp_path, "a.tex", latex(body)).sentences == ["It starts.", "So Hull is shut."]


def test_latex_s_amounts_keep_their_units(tmp_path):
    body = r"It is \pounds 4 for \qty{3}{\kilo\gram} at \SI{5}{\metre\per\second}, or $n \log n + m_i c \cdot 10^{-3}$."
    expected = "It is £4 for 3 kilogram at 5 metre per second, or n log n+m_i c·10⁻³."
    assert read(tmp_path, "a.tex", body).sentences == [expected]


def test_sphinx_s_markup_gives_its_text(tmp_path):
    text = (
        "Call :func:`~pier.close` as :ref:`the guide <guide>` and `the list`_ say [1]_.\n\n.. [1] A note.\n\n"
        ".. toctree::\n   :maxdepth: 2\n\n   guide\n\n.. py:function:: close(pier)\n   :async:\n\n   It shuts "
        "the pier.\n\n"
        ".. versionadded:: 2.0 It is new\n   this year.\n\n.. warning:: It is slow.\n"
    )
    found = eligible(read(tmp_path, "a.rst", text))
    assert found == [
        "Call close as the guide and the list say.",
        "It shuts the pier.",
        "It is new this year.",
        "It is slow.",
    ]


def test_an_article_s_citations_and_floats_leave_its_sentences_whole(tmp_path):
    cited = '<xref ref-type="bibr">{}</xref>'.format
    body = (
        f"<p>Piers rot [{cited(1)}, {cited(2)}] in <fig><label>Fig 1</label><caption><p>A pier.</p></caption></fig>"
        f"ten&nbsp;years<sup>{cited(3)}</sup>, as {cited('Orde (2018)')} found.</p>"
    )
    found = read(tmp_path, "a.nxml", jats(body, '<!DOCTYPE article SYSTEM "a.dtd">'))
    assert found.sentences == ["Piers rot in ten years, as Orde (2018) found.", "A pier."]


def with_properties(document):
    document.add_paragraph(ONE)
    own = document.core_properties
    own.title, own.created, own.language = "Piers", datetime(2024, 5, 9), "en-GB"


STATING = {
    "a.html": '<html lang="en-GB"><head><title> Piers</title><meta property="article:published_time" '
    f'content="2024-05-09T10:00:00Z"></head><body><p>{ONE}</p></body></html>',
    "a.md": f'---\ntitle: "Piers"\ndate: 2024-05-09\nlang: en_GB\n---\n# Closure\n\n{ONE}',
    "a.docx": word_file(with_properties),
    "a.epub": epub(f"<p>{ONE}</p>"),
    "a.odt": odt(
        f"<text:p>{ONE}</text:p>",
        **{
            "meta.xml": "<a><title>Piers</title><creation-date>2024-05-09T10:00</creation-date>"
            "<language>en-GB</language></a>"
        },
    ),
    "a.eml": f"Subject: =?utf-8?q?Piers?=\nDate: Thu, 9 May 2024 23:00 -0500\nContent-Language: en-GB\n\n{ONE}",
    "a.xml": jats(
        f"<p>{ONE}</p>",
        meta="<title-group><article-title>Piers</article-title></title-group>"
        "<pub-date><day>9</day><month>5</month><year>2024</year></pub-date>",
    ).replace(b"<article ", b'<article xml:lang="en-GB" '),
}


@pytest.mark.parametrize("name", STATING)
def test_what_a_file_states_of_itself(tmp_path, name):
    found = document(tmp_path, name, STATING[name])
    assert (found.title, found.date, found.language) == ("Piers", "2024-05-09", "en-GB")


def test_what_is_not_stated_is_not_guessed(tmp_path):
    found = document(tmp_path, "a.md", f"---\ndate: soon\nlang: plain English\n---\n# One\n\n{ONE}\n\n# Two\n\n{TWO}")
    assert (found.title, found.date, found.language) == (None, None, None)
    stated = r"{\info{\title Caf\'e9 \u1103?}{\creatim\yr2024\mo5\dy9}}"
    found = document(tmp_path, "a.rtf", rtf(stated + "It is shut."))
    assert (found.title, found.date, found.language) == ("Café я", "2024-05-09", None)
