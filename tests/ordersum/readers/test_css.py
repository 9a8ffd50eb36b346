"""Text that a page hides through variables and nested rules."""

import warnings

import pytest

from ordersum_hf.readers.files import opened

BODY = "<p>The harbour board met on Monday and agreed the new fees for small boats.</p>"
MARKED = '<div class="w"><p class="a">The marked plan is here for everyone to read.</p></div>'


def text_of(css, tmp_path):
    path = tmp_path / "page.html"
    path.write_text(f"<html><head><style>{css}</style></head><body><article>{BODY}{MARKED}</article></body></html>")
    with warnings.catch_warnings(action="ignore"):
        return " ".join(block.text for block in opened(path).content)


@pytest.mark.parametrize(
    ("css", "is_seen"),
    [
        (":root{--c:#fff} .a{color:var(--c)}", False),
        (":root{--c:#fff} .w{--c:#000} .a{color:var(--c)}", True),
        (".w{--d:none; --e:var(--d)} .a{display:var( --e )}", False),
        (".a{color:var(--missing, rgb(255,255,255))}", False),
        (".a{color:var(--missing)}", True),
        (".a{color:#fff; background:var(--missing)}", True),
        (":root{--b:navy} .a{color:#fff; background:var(--b)}", True),
        (".a{--x:var(--x) var(--x); display:var(--x)}", True),
        (".w{ .a{display:none} }", False),
        (".other, .w{ color:red; & > p, i {font-size:0} }", False),
        (".other{ .b, .a{display:none} }", True),
        (".a{ .w &{opacity:0} }", False),
        (".a{ @media (min-width:600px){display:none} }", False),
        (".a{ @media print{display:none} }", True),
    ],
)
def test_it_is_read_if_a_browser_shows_it(css, is_seen, tmp_path):
    text = text_of(css, tmp_path)
    assert "harbour" in text
    assert ("marked" in text) == is_seen


def test_nesting_that_doubles_at_each_level_is_refused(tmp_path):
    with pytest.raises(ValueError, match="trials"):
        text_of(".a{" + "& &{" * 40 + "display:none" + "}" * 41, tmp_path)
