"""The page, in Chromium."""

import csv
import io
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from trainer_plugins.cli import main

from .running import PAGES, PAPER, TEXT, pdf, until

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")]
expect.set_options(timeout=30_000)
HEBREW = "מועצת העיר החליטה לסגור את המזח הצפוני. צוללנים מצאו סדקים עמוקים בעמודים. התיקון יימשך תשעה שבועות."


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


@pytest.fixture
def visit(browser, server):
    """Every test also shows that the page asks for nothing from elsewhere, and that no script of it fails."""
    contexts, urls, faults = [], [], []

    def visit(path="/", **options):
        contexts.append(browser.new_context(permissions=["clipboard-read"], **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("request", lambda request: urls.append(request.url))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.goto(server.url + path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert urls
    assert [url for url in urls if not url.startswith((server.url + "/", "blob:", "data:"))] == []
    assert faults == []


def choose(page, files):
    given = [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()]
    page.get_by_label("Drop files here").set_input_files(given)


def picks(page):
    return page.locator(".summary a")


def expected(summarizer, text, **options):
    return [" ".join(own["text"].split()) for own in summarizer(text, **options)[0]["sentences"]]


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Download {label}").click()
    return Path(download.value.path()).read_bytes()


def test_text_from_the_keyboard_alone(visit, summarizer):
    page = visit()

    def tab_to(target):
        target.wait_for()
        for _ in range(20):
            page.keyboard.press("Tab")
            if target.evaluate("own => own === document.activeElement"):
                return
        raise AssertionError(f"The Tab key does not reach {target}.")

    tab_to(page.get_by_label("Text", exact=True))
    page.keyboard.insert_text(PAPER)
    expect(picks(page)).to_have_text(expected(summarizer, PAPER))
    tab_to(page.get_by_label("Drop files here"))
    tab_to(page.get_by_role("slider"))
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(picks(page)).to_have_text(expected(summarizer, PAPER, num_sentences=2))
    tab_to(page.get_by_label("Question"))
    page.keyboard.insert_text(question := "Is there a progress bar?")
    expect(picks(page)).to_have_text(expected(summarizer, PAPER, num_sentences=2, query=question))
    page.keyboard.press("Control+A")
    page.keyboard.press("Delete")
    tab_to(page.get_by_role("radio", name="Digest"))
    page.keyboard.press("Space")
    expect(picks(page)).to_have_text(expected(summarizer, PAPER, num_sentences=2, by="section"))
    expect(page.locator(".summary .heading").first).to_be_visible()

    tab_to(page.get_by_role("button", name="Copy"))
    page.keyboard.press("Enter")
    expect(page.locator("#take-text")).to_have_attribute("data-outcome", "done")
    digest = summarizer(PAPER, num_sentences=2, by="section")[0]["summary_text"]
    assert page.evaluate("navigator.clipboard.readText()") == digest
    tab_to(picks(page).last)
    page.keyboard.press("Enter")
    expect(page.locator("mark:focus")).to_contain_text(picks(page).last.inner_text())
    expect(page.locator("mark:focus")).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(picks(page).last).to_be_focused()


def test_files_apart_together_and_downloaded(visit, server, tmp_path, monkeypatch):
    talk = b"WEBVTT\n\n00:01:05.000 --> 00:01:09.000\nWe agreed to move the launch to the first week of June.\n"
    files = {"pier.pdf": pdf(), "bad.pdf": b"no PDF", "talk.vtt": talk}
    page, other = visit(), visit()
    page.evaluate(
        "window.seen = new Set(); const text = Object.getOwnPropertyDescriptor(Node.prototype, 'textContent');"
        "function set(own) { seen.add(own); text.set.call(this, own); }"
        "void Object.defineProperty(Node.prototype, 'textContent', {...text, set})"
    )
    choose(page, files)
    expect(page.locator(".ordersum h1")).to_have_text(list(files))
    assert page.evaluate("seen.has('Reading page 2 of 2')")
    expect(page.locator(".dropped .bad")).to_contain_text("bad.pdfNot read: it cannot be read as a PDF")
    expect(page.locator(".summary").last).to_contain_text("June. (0:01:05)")
    expect(other.get_by_label("Question")).to_be_visible()
    assert "harbour" not in other.content()

    monkeypatch.setattr(server.work.uploads, "read", None)  # Nothing is read again.
    page.get_by_role("spinbutton").fill("4")
    expect(picks(page)).to_have_count(5)
    picks(page).filter(has_text=PAGES[1][0]).click()
    assert page.locator("mark:focus").evaluate("own => getComputedStyle(own, '::after').content") == '" (p. 2)"'

    monkeypatch.chdir(tmp_path)
    for name, data in files.items():
        Path(name).write_bytes(data)
    for output in ("out.md", "out.csv"):
        main(["summarize", *files, "--num_sentences", "4", "-o", output])
    assert downloaded(page, "Markdown") == Path("out.md").read_bytes()
    ours, theirs = (
        list(csv.DictReader(io.StringIO(own.decode())))
        for own in (downloaded(page, "spreadsheet"), Path("out.csv").read_bytes())
    )
    assert ours == [row | {"summary_note": ""} for row in theirs]

    page.get_by_role("radio", name="Together").check()
    expect(page.locator(".ordersum h1")).to_have_text(["2 documents together", "bad.pdf"])
    expect(page.locator(".summary")).to_contain_text("(talk.vtt, 0:01:05)")
    page.get_by_role("button", name="Remove talk.vtt").click()
    expect(page.locator(".ordersum h1")).to_have_text(["pier.pdf", "bad.pdf"])
    until(lambda: len(server.shelf._held) == 2)
    page.reload()
    until(lambda: not server.shelf._held)


def test_text_stays_text(visit):
    trap = "=1+1 <img src=x onerror=alert(1)> ${alert(2)} {{constructor}} `+alert(3)+` was the fault."
    page = visit()
    page.get_by_label("Drop files here").wait_for()
    page.evaluate(  # As when a file is dropped beside the zone.
        """(text) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([text], text + ".txt"));
            document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
        }""",
        trap,
    )
    page.get_by_label("Question").fill(trap)
    expect(page.locator(".summary p").first).to_have_text(trap)
    expect(picks(page)).to_have_text([trap])
    expect(page.locator(".dropped bdi, .ordersum h1")).to_have_text([f"{trap}.txt"] * 2)
    assert page.locator("img[src=x]").count() == 0
    row = list(csv.reader(io.StringIO(downloaded(page, "spreadsheet").decode())))[1]
    assert row[:2] == [f"'{trap}.txt", f"'{trap}"]


def test_a_phone_in_the_dark_with_a_token_and_right_to_left(visit, server, monkeypatch):
    monkeypatch.setattr(server.guard, "token", "s3cret")
    login = {"username": "", "password": "s3cret"}
    page = visit(viewport={"width": 360, "height": 740}, color_scheme="dark", http_credentials=login)
    page.get_by_role("button", name="Try: a mail").click()
    expect(page.locator(".source")).to_contain_text("Mill Street")
    choose(page, {"a" * 120 + ".txt": HEBREW.encode(), "fire.txt": TEXT.encode()})
    expect(page.locator(".ordersum")).to_have_count(3)
    directions = page.locator(".summary li:first-child").evaluate_all("all => all.map(own => own.matches(':dir(rtl)'))")
    assert directions == [False, True, False]
    parts = page.locator(".ordersum, .ordersum h1, .dropped bdi, .drop, button, input")
    assert max(parts.evaluate_all("all => all.map(own => own.getBoundingClientRect().right)")) <= 360
    for selector, behind in ((".summary a", "ol"), ("mark", "mark"), (".source p", "body")):
        colours = (
            "(own, behind) => [getComputedStyle(own).color, getComputedStyle(own.closest(behind)).backgroundColor]"
        )
        ink, paper = map(luminance, page.locator(selector).first.evaluate(colours, behind))
        assert (ink + 0.05) / (paper + 0.05) > 4.5  # Light on dark, at the contrast that WCAG asks for.


def luminance(colour):
    channels = [int(own) / 255 for own in re.findall(r"\d+", colour)[:3]]
    linear = [own / 12.92 if own <= 0.04045 else ((own + 0.055) / 1.055) ** 2.4 for own in channels]
    return sum(weight * own for weight, own in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def test_the_openapi_page(visit):
    expect(visit("/docs").locator(".opblock-summary-path")).to_have_text(["/", "/files", "/health"])
