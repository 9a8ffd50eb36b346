"""Reading fetches nothing, opens no other file and runs nothing; and past a limit it refuses."""

import socket
import sys
import zipfile
from collections import deque
from contextlib import suppress

import pytest

from ordersum_hf.readers.files import opened
from ordersum_hf.readers.formats import MAX_NESTING, MAX_UNPACKED_BYTES

from .reading import read
from .samples import docx, epub, jats, latex, mhtml, notebook, odt, pptx, rtf, run, zipped

pytestmark = pytest.mark.filterwarnings("ignore")
ONE, OUTSIDE = "The pier closed on Monday.", "This sentence stands in another file."
OPENED = deque(maxlen=10_000)
sys.addaudithook(lambda event, arguments: OPENED.append(str(arguments[0])) if event == "open" else None)


def reaching_out(address, made):
    """Files that refer to `address`, or whose code would make the file `made`."""
    page = (
        f'<link rel="stylesheet" href="{address}"><style>@import url({address}); p '
        f"{{background: url({address})}}</style>"
        f'<p>{ONE}</p><img src="{address}"/><iframe src="{address}"></iframe><script src="{address}"></script>'
        f'<object data="{address}"></object><!--#include virtual="{address}" -->'
    )
    entity = f'<!DOCTYPE a SYSTEM "{address}" [<!ENTITY x SYSTEM "{address}">]>'
    parameter = f'<!DOCTYPE a [<!ENTITY % x SYSTEM "{address}"> %x;]>'
    include = f'<i:include xmlns:i="http://www.w3.org/2001/XInclude" href="{address}" parse="text"/>'
    links = (
        '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="x" '
        f'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/aFChunk" Target="{address}" '
        'TargetMode="External"/></Relationships>'
    )
    code = f"open({str(made)!r}, 'w')"
    script = f'<text:script xlink:href="{address}">{code}</text:script>'

    def linked_slide(add):
        add("", ONE).placeholders[1].text_frame.paragraphs[0].runs[0].hyperlink.address = address

    return {
        "a.html": f"{entity}{page}<p>&x;</p>",
        "a.mhtml": mhtml(page),
        "a.eml": f"Content-Type: text/html\n\n{page}",
        "a.epub": epub(page),
        "a.md": f'{ONE}\n\n![a]({address})\n\n{{% include {address} %}}\n\n--8<-- "{address}"',
        "a.xml": jats(f"<p>{ONE}</p><p>&x;{include}</p>", entity),
        "b.xml": jats(f"<p>{ONE}</p>", parameter),
        "a.docx": docx(f"<w:p>{run(ONE)}</w:p><w:p>{run('&x;')}</w:p>", prolog=entity),
        "a.docm": docx(
            f'<w:p>{run(ONE)}<w:fldSimple w:instr="INCLUDETEXT {address}"/></w:p><w:altChunk r:id="x"/>',
            **{"word/_rels/document.xml.rels": links, "word/vbaProject.bin": code},
        ),
        "a.odt": odt(f"<text:p>{ONE}</text:p><text:p>&x;</text:p>", prolog=entity),
        "b.odt": odt(
            f'<text:p>{ONE}{script}</text:p><text:section><text:section-source xlink:href="{address}"/></text:section>'
        ),
        "a.pptx": pptx(linked_slide),
        "a.rtf": rtf(rf'{{\*\template {address}}}{ONE}{{\field{{\*\fldinst INCLUDETEXT "{address}"}}{{\fldrslt}}}}'),
        "a.tex": latex(rf"{ONE} \input{{{address}}}\include{{{address}}}\immediate\write18{{touch {made}}}"),
        "a.rst": f"{ONE}\n\n.. include:: {address}\n\n.. literalinclude:: {address}\n\n.. image:: {address}\n"
        f"   :loading: embed\n\n"
        + f".. figure:: {address}\n   :figwidth: image\n   :scale: 50\n\n.. |a| image:: {address}\n\n|a|\n\n"
        + "".join(
            f".. {name}\n   :{key}: {address}\n\n" for name in ("csv-table::", "raw:: html") for key in ("url", "file")
        ),
        "a.ipynb": notebook(("markdown", ONE), ("code", code)),
    }


@pytest.mark.parametrize("form", ["http://127.0.0.1:{port}/outside.txt", "file://{path}", "{path}", "outside.txt"])
def test_nothing_outside_the_file_is_touched(tmp_path, monkeypatch, form):
    (outside := tmp_path / "outside.txt").write_text(OUTSIDE)
    (tmp_path / "docutils.conf").write_text("[general]\nfile_insertion_enabled: yes\nraw_enabled: yes\n")
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = form.format(port=server.getsockname()[1], path=outside)
        for name, content in reaching_out(address, tmp_path / "made").items():
            (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
            OPENED.clear()
            text = " ".join(block.text for block in opened(path).content)
            assert [own for own in OPENED if own.endswith((name, "outside.txt", ".conf"))] == [str(path)], name
            assert (ONE in text, "another file" in text) == (True, False), name
            with pytest.raises(BlockingIOError):  # No connection is waiting.
                server.accept()
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("form", ["{path}", "file://{path}", "../../../../../../..{path}", "../outside.txt"])
def test_a_part_s_name_does_not_lead_out_of_its_package(tmp_path, monkeypatch, form):
    (outside := tmp_path / "outside.txt").write_text(OUTSIDE)
    monkeypatch.chdir(tmp_path)
    address = form.format(path=outside)
    index = f'<package><item id="a" href="{address}"/><itemref idref="a"/></package>'
    links = f'<Relationships><Relationship Id="a" Type="a/officeDocument" Target="{address}"/></Relationships>'
    files = {
        "a.epub": epub(ONE, **{"book/a.opf": index}),
        "b.epub": epub(ONE, **{"META-INF/container.xml": f'<a><rootfile full-path="{address}"/></a>'}),
        "a.docx": zipped({"_rels/.rels": links}),
        "a.pptx": zipped({"_rels/.rels": links}),
    }
    for name, content in files.items():
        OPENED.clear()
        with suppress(ValueError):
            assert OUTSIDE not in read(tmp_path, name, content).sentences
        assert [path for path in OPENED if path.endswith((name, "outside.txt"))] == [str(tmp_path / name)] * 2


def test_an_include_is_told_of(tmp_path):
    for name, content in {"a.tex": rf"{ONE} \input{{b}}", "a.rst": f"{ONE}\n\n.. include:: b.rst"}.items():
        with pytest.warns(UserWarning, match="1 included files were not read"):
            assert read(tmp_path, name, content).sentences == [ONE]


LONG = "word " * 30_000
LAUGHS = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("name", "content"),
    {
        "a.docx": docx(f"<w:p>{run(LONG)}</w:p>"),
        "a.odt": odt(f"<text:p>{LONG}</text:p>"),
        "a.pptx": pptx(lambda add: add("", LONG)),
        "a.epub": epub("", "", sheet=LONG),
        "a.rtf": rtf(LONG),
        "a.rst": "|a9|\n\n.. |a0| replace:: ha\n"
        + "".join(f".. |a{n + 1}| replace::{f' |a{n}|' * 9}\n" for n in range(9)),
        "a.tex": latex(r"\a", r"\def\a{\a\a\a\a\a\a\a\a}"),
    }.items(),
    ids=lambda value: str(value)[:6],
)
def test_past_the_unpacked_limit(tmp_path, monkeypatch, name, content):
    for kind in MAX_UNPACKED_BYTES:
        monkeypatch.setitem(MAX_UNPACKED_BYTES, kind, 100_000)
    with pytest.raises(ValueError, match="more than the limit of 100,000"):
        read(tmp_path, name, content)


def test_pictures_are_never_unpacked(tmp_path, monkeypatch):
    monkeypatch.setitem(MAX_UNPACKED_BYTES, "docx", 100_000)
    monkeypatch.setitem(MAX_UNPACKED_BYTES, "rtf", 100_000)
    assert read(tmp_path, "a.docx", docx(f"<w:p>{run(ONE)}</w:p>", **{"word/media/a.bmp": LONG})).sentences == [ONE]
    assert read(tmp_path, "a.rtf", rtf(rf"{ONE}{{\pict {'ab' * 100_000}}}")).sentences == [ONE]


DEEP = 20_000
REFUSED = {
    "a.html": "<div>" * (MAX_NESTING + 1) + ONE,
    "a.docx": docx("<w:sdt>" * DEEP + "</w:sdt>" * DEEP),
    "a.odt": odt("<text:span>" * DEEP + "</text:span>" * DEEP),
    "a.xml": jats("<sec>" * DEEP + "</sec>" * DEEP),
    "a.rtf": rtf("{" * DEEP + "}" * DEEP),
    "a.tex": latex("{" * DEEP + ONE + "}" * DEEP),
    "a.rst": "".join(" " * number + "Deep.\n\n" for number in range(400)),
    "attributes.odt": odt("<text:p" + "".join(f' a{n}=""' for n in range(300)) + "/>"),
    "digits.srt": "1\n00:00:00,000 --> 00:00:01,000\n" + "1" * DEEP,
    "a.ipynb": "[" * DEEP,
    "a.eml": "Content-Type: message/rfc822\n\n" * 2000,
    "entities.xml": jats("<p>&a9;</p>", f'<!DOCTYPE article [<!ENTITY a0 "ha">{LAUGHS}]>'),
    "open.tex": latex(r"It is shut. \iffalse No."),
    "locked.odt": odt("", **{"META-INF/manifest.xml": "<a><b><encryption-data/></b></a>"}),
    "locked.pptx": b"\xd0\xcf\x11\xe0",
    "locked.epub": epub(ONE, **{"META-INF/encryption.xml": '<a><CipherReference URI="book/text/part%201.xhtml"/></a>'}),
    "other.docx": zipped({"a.txt": ONE}),
    "short.rtf": rtf(ONE)[:-5],
}


@pytest.mark.parametrize("name", REFUSED)
def test_too_deep_locked_or_damaged_is_one_line(tmp_path, name):
    with pytest.raises(ValueError, match=r"\A[^\n]*(cannot be read|nested|password|protected|limit)[^\n]*\Z"):
        read(tmp_path, name, REFUSED[name])


def test_style_sheets_that_take_too_long(tmp_path, monkeypatch):
    page = "<style>h1 ~ p, h1 div {display: none}</style>" + f"<p>{ONE}</p>" * 200 + "<div>" * 1500
    assert read(tmp_path, "a.html", page).sentences == [ONE] * 200
    monkeypatch.setattr("ordersum_hf.readers.sheets.MAX_STYLE_TRIALS", 1000)
    with pytest.raises(ValueError, match="limit of 1,000 trials"):
        read(tmp_path, "a.html", page)


STYLED = f"<p>{ONE}</p>"
COSTLY = {
    "descendants": ("h1 div div div div {display: none}", "<div>" * 300),
    "siblings": ("h1 ~ p ~ p ~ p {display: none}", STYLED * 100),
    "subtrees": ("div:has(h1) {display: none}", "<div>" * 300),
    "declarations": ("p {" + "".join(f"--a{n}: 1;" for n in range(2000)) + "}", STYLED * 2000),
    "nested rules": (".a," * 300 + "b {" + "i {color: red}" * 300 + "}", ""),
}


@pytest.mark.parametrize("name", COSTLY)
def test_a_small_page_gets_few_trials(tmp_path, monkeypatch, name):
    monkeypatch.setattr("ordersum_hf.readers.sheets.STYLE_TRIALS", 0)
    monkeypatch.setattr("ordersum_hf.readers.sheets.STYLE_TRIALS_A_CHARACTER", 15)
    with pytest.raises(ValueError, match="trials"):
        read(tmp_path, "a.html", "<style>{}</style>{}".format(*COSTLY[name]) + STYLED)


def test_a_book_s_chapters_share_their_style_sheet(tmp_path, monkeypatch):
    monkeypatch.setitem(MAX_UNPACKED_BYTES, "epub", 100_000)
    book = epub(*[f'<p class="a">No.</p>{STYLED}'] * 30, sheet=".a {display: none}" + " " * 50_000)
    assert read(tmp_path, "a.epub", book).sentences == [ONE] * 30


def test_a_long_paragraph_of_markup_is_whole(tmp_path):
    text = "The *pier* is at http://example.org/a now. " * 1200
    assert read(tmp_path, "a.rst", text).sentences == ["The pier is at http://example.org/a now."] * 1200


def test_fields_and_substitutions(tmp_path):
    text = "Piers\n=====\n\n.. A note.\n\n:Author: Ann\n:Date: 2024-05-09\n\nThe |It| is |open|.\n\n"
    (path := tmp_path / "a.rst").write_text(text + ".. |it| replace:: north |a|\n.. |a| replace:: pier |it|\n")
    document = opened(path)
    assert ([block.text for block in document.content], document.date) == (
        ["Piers", "The north pier is open."],
        "2024-05-09",
    )


def test_cells_that_repeat_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("ordersum_hf.readers.office.MAX_CELLS", 99)
    cell = '<table:table-cell table:number-columns-repeated="10"><text:p>A</text:p></table:table-cell>'
    row = f'<table:table-row table:number-rows-repeated="10">{cell}</table:table-row>'
    with pytest.raises(ValueError, match="limit of 99 cells"):
        read(tmp_path, "a.odt", odt(f"<table:table>{row}</table:table>"))
    with pytest.raises(ValueError, match="limit of 99 cells"):
        read(tmp_path, "a.odt", odt(f"<table:table><table:table-row>{cell}</table:table-row></table:table>" * 10))
    with pytest.raises(ValueError, match="unpacks to more than"):
        read(tmp_path, "a.odt", odt(f"<table:table>{row.replace('>A<', f'>{LONG * 3}<')}</table:table>"))


def test_a_part_that_lies_about_its_size(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", LONG)
        archive.getinfo("word/document.xml").file_size = 10
    with pytest.raises(ValueError, match="cannot be read as a Word file"):
        opened(path)
