"""What a file hides, strikes or has deleted is left out and counted. What only looks like that stays."""

import warnings

import pytest
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR

from .reading import eligible, read
from .samples import docx, epub, jats, latex, mhtml, notebook, odt, pptx, rtf, run

BEFORE, AFTER = "The harbour authority closed the north pier ", "on Monday after divers found cracks."
WITHOUT, WITH = BEFORE + AFTER, f"{BEFORE}at once {AFTER}"


def check(folder, name, content, is_hidden):
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        assert eligible(read(folder, name, content)) == [WITHOUT if is_hidden else WITH]
    told = [str(warning.message).partition(": ")[2] for warning in caught if warning.category is UserWarning]
    assert told == ["6 characters of hidden, deleted or struck text were left out."] * is_hidden


def both(hidden, shown):
    return [*((form, True) for form in hidden), *((form, False) for form in shown)]


def styled(*styles):
    return [f'<span style="{style}">{{}}</span>' for style in styles]


INLINE = both(
    [
        *(f"<{tag}>{{}}</{tag}>" for tag in ("del", "s", "strike")),
        *("<span hidden>{}</span>", '<span class="a hidden">{}</span>', '<font color="#FFFFFF">{}</font>'),
        *styled("DISPLAY : None !important", "display:/**/none", "visibility:hidden", "opacity:0", "font-size:0"),
        *styled("font: 0/0 a", "font-size:1px", "font-size:.01em", "color:transparent", "color:rgb(254,255,255)"),
        *styled("color:#000;background:black", "position:absolute;left:-9999px", "max-height:0;overflow:hidden"),
        *styled(
            "text-decoration:line-through",
            "clip:rect(0,0,0,0)",
            "background-color:#000",
            "color:rgb(255 255 255)",
            "color:hsl(0 0% 100%)",
        ),
        '<span style="display:none"><b style="display:inline">{}</b></span>',
        '<span style="font-size:0"><b style="font-size:2em">{}</b></span>',
    ],
    [
        *("<ins>{}</ins>", '<span aria-hidden="true">{}</span>', '<span class="hidden md:inline">{}</span>'),
        *styled("font-size:0.9em", "opacity:0.5", "color:white;background:navy", "display:none;display:inline"),
        *styled("color:#fff;background:url(a.png)", "opacity:0;animation:fade 1s", "font:700 1rem/0 serif"),
        '<span style="font-size:0"><b style="font-size:14px">{}</b></span>',
        '<span style="visibility:hidden"><b style="visibility:visible">{}</b></span>',
    ],
)


@pytest.mark.parametrize(("form", "is_hidden"), INLINE)
def test_tags_and_styles(tmp_path, form, is_hidden):
    text = BEFORE + form.format("at once ") + AFTER
    check(tmp_path, "a.html", f"<p>{text}</p>", is_hidden)
    check(tmp_path, "a.md", text, is_hidden)
    alternatives = f"--b\n\n{WITH}\n--b\nContent-Type: text/html\n\n<p>{text}</p>\n--b--"
    check(tmp_path, "a.eml", f"Content-Type: multipart/alternative; boundary=b\n\n{alternatives}", is_hidden)


@pytest.mark.parametrize(
    ("sheet", "is_hidden"),
    both(
        [
            *(".x {display:none}", "h9, p > #y {font-size:0}", "@media screen {[class=x] {opacity:0}}"),
            *("#y {display:none} .x {display:inline}", ".x {display:none !important} #y {display:inline}"),
        ],
        [
            *("@media print {.x {display:none}}", ".x::before, .x:hover, li .x {display:none}"),
            ".x {display:none} @media (min-width: 600px) {.x {display:inline}}",
            *("@media (max-width: 600px) {.x {display:none}}", "body {display:none}"),
            "body {background:#111; color:#fff}",
        ],
    ),
)
def test_style_sheets(tmp_path, sheet, is_hidden):
    body = f'<p>{BEFORE}<span class="x" id="y">at once </span>{AFTER}</p>'
    check(tmp_path, "a.html", f"<html><head><style>{sheet}</style></head><body>{body}</body></html>", is_hidden)
    check(tmp_path, "a.mhtml", mhtml(body, sheet), is_hidden)
    check(tmp_path, "a.epub", epub(body, sheet=sheet), is_hidden)


def test_white_text_stays_where_the_background_is_not_known(tmp_path):
    check(tmp_path, "a.html", f'<link rel="stylesheet" href="a.css"><p style="color:white">{WITH}</p>', False)


@pytest.mark.parametrize(
    "text",
    [
        *(BEFORE + form + AFTER for form in ("~~at *once*~~ ", "{--at once --}", "%%at once%% ", "~~at\nonce~~ ")),
        f"<div hidden>\n\nat\n\n```\nonce\n```\n\n</div>\n\n{WITHOUT}",
        f"| a | b |\n|---|---|\n| ~~at once~~ | c |\n\n{WITHOUT}",
        f"<s>at once\n\n{WITHOUT}",
    ],
)
def test_markdown(tmp_path, text):
    check(tmp_path, "a.md", text, True)
    check(tmp_path, "a.ipynb", notebook(("markdown", text)), True)


def test_a_notebook_s_hidden_cell(tmp_path):
    for metadata in ({"jupyter": {"source_hidden": True}}, {"tags": ["remove-cell"]}):
        check(tmp_path, "a.ipynb", notebook(("markdown", "at once", metadata), ("markdown", WITHOUT)), True)


WORD_STYLES = (
    '<w:style w:type="character" w:styleId="a"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:type="character" w:styleId="b"><w:basedOn w:val="a"/></w:style>'
    '<w:style w:type="character" w:styleId="c"><w:rPr><w:b/></w:rPr></w:style>'
)
WHITE = '<w:color w:val="FFFFFF"/>'


@pytest.mark.parametrize(
    ("words", "is_hidden"),
    both(
        [
            *(
                run("at once ", f"<w:{own}/>")
                for own in ("vanish", "strike", "dstrike", 'rStyle w:val="b"', 'sz w:val="2"')
            ),
            run("at once ", WHITE),
            run("at once ", '<w:color w:val="000000"/><w:highlight w:val="black"/>'),
            run("at once ", '<w:highlight w:val="black"/>'),
            "<w:del><w:r><w:delText>at once </w:delText></w:r></w:del>",
            f"<w:moveFrom>{run('at once ')}</w:moveFrom>",
            f"<w:hyperlink>{run('at once ', '<w:vanish/>')}</w:hyperlink>",
        ],
        [
            run("at once ", '<w:rStyle w:val="b"/><w:vanish w:val="false"/>'),
            run("at once ", WHITE + '<w:shd w:val="clear" w:fill="000080"/>'),
            *(f"<w:{tag}>{run('at once ')}</w:{tag}>" for tag in ("ins", "moveTo", "smartTag")),
            f"<w:sdt><w:sdtContent>{run('at once ')}</w:sdtContent></w:sdt>",
            f'<w:fldSimple w:instr="REF when">{run("at once ")}</w:fldSimple>',
            '<w:r><w:fldChar w:fldCharType="begin"/></w:r><w:r><w:instrText>REF when</w:instrText></w:r><w:r>'
            f'<w:fldChar w:fldCharType="separate"/></w:r>{run("at once ")}<w:r><w:fldChar w:fldCharType="end"/></w:r>',
        ],
    ),
)
def test_word(tmp_path, words, is_hidden):
    check(tmp_path, "a.docx", docx(f"<w:p>{run(BEFORE)}{words}{run(AFTER)}</w:p>", WORD_STYLES), is_hidden)


def test_word_s_paragraphs_and_rows(tmp_path):
    style = '<w:style w:type="paragraph" w:styleId="a"><w:rPr><w:vanish/></w:rPr></w:style>'
    hidden = f'<w:p><w:pPr><w:pStyle w:val="a"/></w:pPr>{run("at once")}</w:p>'
    joined = f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run(BEFORE)}</w:p><w:p>{run(AFTER)}</w:p>"
    check(tmp_path, "a.docx", docx(hidden + joined, style), True)
    row = f"<w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:tc><w:p>{run('at once')}</w:p></w:tc></w:tr></w:tbl>"
    check(tmp_path, "a.docx", docx(row + joined), True)
    cell = f'<w:tc><w:tcPr><w:shd w:fill="000080"/></w:tcPr><w:p>{run(WITH, WHITE)}</w:p></w:tc>'
    check(tmp_path, "a.docx", docx(f"<w:tbl><w:tr>{cell}</w:tr></w:tbl>"), False)


@pytest.mark.parametrize(
    ("properties", "is_hidden"),
    both(
        ['text:display="none"', 'style:text-line-through-style="solid"', 'fo:color="#ffffff"', 'fo:font-size="1pt"'],
        ['style:text-line-through-style="none"', 'fo:color="#ffffff" fo:background-color="#000080"'],
    ),
)
def test_open_document(tmp_path, properties, is_hidden):
    styles = (
        f'<style:style style:name="a" style:family="text"><style:text-properties {properties}/></style:style>'
        '<style:style style:name="b" style:family="text" style:parent-style-name="a"/>'
    )
    comment = "<office:annotation><text:p>Is it so?</text:p></office:annotation>"
    words = '<text:span text:style-name="b">at <text:span>on</text:span>ce </text:span>'
    check(tmp_path, "a.odt", odt(f"<text:p>{BEFORE}{words}{comment}{AFTER}</text:p>", styles), is_hidden)


@pytest.mark.parametrize(
    "form",
    [
        '<text:section text:display="none"><text:p>{}</text:p></text:section>',
        '<text:p><text:hidden-paragraph text:is-hidden="true"/>{}</text:p>',
        "<text:tracked-changes><text:changed-region><text:deletion><office:change-info>Ann</office:change-info>"
        "<text:p>{}</text:p></text:deletion></text:changed-region></text:tracked-changes>",
    ],
)
def test_open_document_s_paragraphs(tmp_path, form):
    check(tmp_path, "a.odt", odt(f"{form.format('at once')}<text:p>{WITHOUT}</text:p>"), True)


@pytest.mark.parametrize(
    ("words", "is_hidden"),
    both(
        [
            *(rf"{{\{word} at once }}" for word in ("v", "strike", "striked1", "deleted", "cf1", "fs2")),
            *(r"\v at once \v0 ", r"\v at {\b once} \plain ", r"{\v\strike0 \u97?t \'6fnce }"),
        ],
        [r"{\v0 at once }", r"{\cf1\highlight2 at once }", r"{\revised at once }", r"{\*\annotation No}at once "],
    ),
)
def test_rtf(tmp_path, words, is_hidden):
    check(tmp_path, "a.rtf", rtf(rf"\pard {BEFORE}{words}{AFTER}\par"), is_hidden)


def hide_slide(add, words):
    add("at", "").element.set("show", "0")
    (slide := add("", "on")).element.set("show", "0")
    slide.notes_slide.notes_text_frame.text = "ce"


def hide_shape(add, words):
    add("", "at once").placeholders[1].element.xpath(".//p:cNvPr")[0].set("hidden", "1")


def move_shape_away(add, words):
    add("", "").shapes.add_textbox(10**8, 0, 10**6, 10**6).text = "at once"


@pytest.mark.parametrize(
    ("change", "is_hidden"),
    [
        *((change, None) for change in (hide_slide, hide_shape, move_shape_away)),
        (lambda add, words: words.font._element.set("strike", "sngStrike"), True),
        (lambda add, words: setattr(words.font.color, "rgb", RGBColor(255, 255, 255)), True),
        (lambda add, words: setattr(words.font.color, "theme_color", MSO_THEME_COLOR.BACKGROUND_1), True),
        (lambda add, words: setattr(words.font.color, "theme_color", MSO_THEME_COLOR.TEXT_1), False),
    ],
)
def test_slides(tmp_path, change, is_hidden):
    def build(add):
        paragraph = add("", BEFORE).placeholders[1].text_frame.paragraphs[0]
        words, paragraph.add_run().text = paragraph.add_run(), AFTER
        words.text = "" if is_hidden is None else "at once "
        change(add, words)

    check(tmp_path, "a.pptx", pptx(build), is_hidden is not False)


def test_white_words_on_a_dark_slide_stay(tmp_path):
    def build(add):
        slide = add("", WITH)
        slide.background.fill.solid()
        slide.background.fill.fore_color.rgb = RGBColor(0, 0, 80)
        slide.placeholders[1].text_frame.paragraphs[0].runs[0].font.color.rgb = RGBColor(255, 255, 255)

    check(tmp_path, "a.pptx", pptx(build), False)


@pytest.mark.parametrize(
    "words", [r"\sout{at once} ", r"\textcolor{white}{at once} ", r"{\color{white}at once} ", r"\phantom{at once}"]
)
def test_latex(tmp_path, words):
    check(tmp_path, "a.tex", latex(BEFORE + words + AFTER), True)


def test_jats(tmp_path):
    check(tmp_path, "a.xml", jats(f"<p>{BEFORE}<strike>at once </strike>{AFTER}</p>"), True)


COMMENTED = {
    "a.tex": latex(
        f"{BEFORE}% No.\n  % No.\n\\iffalse No. \\ifx a No. \\fi No. \\else at \\fi\\todo{{No.}}once {AFTER}\n"
        "\\begin{comment}\nNo.\n\\end{comment}"
    )
    + b"No.",
    "a.rst": f".. No.\n   No.\n\n{WITH}\n\n.. todo:: No.\n\n   No.\n\n..\n   No.",
    "a.md": f"[//]: # (No.)\n\n{BEFORE}<!-- No. -->at once {AFTER}\n\n<!--\n\nNo.\n\n-->\n\n<script>No.</script>",
    "a.mdx": f"%%\nNo.\n\nNo.\n%%\n{{/* No. */}}\n{WITH}\n{{% comment %}}\nNo.\n{{% endcomment %}}\n"
    f"::: {{.hidden}}\nNo.\n:::",
    "a.txt": f"{BEFORE}\U000e004e\U000e006fat once {AFTER}",
    "a.html": f"<p>{BEFORE}<!-- No. -->at once {AFTER}</p><template><p>No.</p></template>",
}


@pytest.mark.parametrize("name", COMMENTED)
def test_comments(tmp_path, name):
    check(tmp_path, name, COMMENTED[name], False)


def test_word_s_shaded_tables_and_deleted_paragraph_marks(tmp_path):
    def paragraph(text, settings="", properties=""):
        return f"<w:p><w:pPr>{settings}</w:pPr>{run(text, properties)}</w:p>"

    def table(text, settings=""):
        cell = paragraph(text, properties='<w:color w:val="FFFFFF"/>')
        return f"<w:tbl><w:tblPr>{settings}</w:tblPr><w:tr><w:tc>{cell}</w:tc></w:tr></w:tbl>"

    unended = "<w:rPr><w:del/></w:rPr>"
    body = paragraph("The pier ", unended) + paragraph("is ", unended) + paragraph("shut.")
    body += table("It is white on white.") + table("It is white on navy.", '<w:tblStyle w:val="dark"/>')
    style = '<w:style w:styleId="dark"><w:tcPr><w:shd w:fill="000080"/></w:tcPr></w:style>'
    with pytest.warns(UserWarning, match="17 characters"):
        found = read(tmp_path, "a.docx", docx(body + paragraph("It ends.", unended), style))
    assert found.sentences == ["The pier is shut.", "It is white on navy.", "It ends."]
