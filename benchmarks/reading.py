"""The time to turn a file of each format into sentences, and at ten times the size."""

import io
import tempfile
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from email.message import EmailMessage
from html import escape
from pathlib import Path
from typing import Any

from ordersum_hf.readers.files import opened
from ordersum_hf.text.sentences import split_sentences
from ordersum_hf.text.sources import read_source

from .measuring import in_turns, load_rows, print_table, texts_and_references

_PARAGRAPHS = 500


def files(paragraphs: list[str]) -> dict[str, bytes]:
    import docx
    from reportlab.lib.styles import getSampleStyleSheet
    from reportlab.platypus import Paragraph, SimpleDocTemplate

    wrapped = "\n\n".join(map(textwrap.fill, paragraphs))
    style, pdf, word, document = getSampleStyleSheet()["BodyText"], io.BytesIO(), io.BytesIO(), docx.Document()
    SimpleDocTemplate(pdf).build([Paragraph(escape(text), style) for text in paragraphs])
    for text in paragraphs:
        document.add_paragraph(text)
    document.save(word)
    (mail := EmailMessage()).set_content(wrapped)
    times = (f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}" for second in range(10**6))
    cues = [
        f"{time}.000 --> {time}.900\n{line}"
        for line, time in zip(filter(None, wrapped.split("\n")), times, strict=False)
    ]
    return {
        "txt": wrapped.encode(),
        "md": wrapped.replace(" the ", " **the** ").encode(),
        "html": f"<html><body>{''.join(f'<p>{escape(text)}</p>' for text in paragraphs)}</body></html>".encode(),
        "pdf": pdf.getvalue(),
        "docx": word.getvalue(),
        "eml": bytes(mail),
        "srt": "\n\n".join(f"{number}\n{cue}" for number, cue in enumerate(cues, start=1)).encode(),
        "vtt": "\n\n".join(["WEBVTT", *cues]).encode(),
    }


def growth(args: Namespace, folder: str) -> Iterator[list[Any]]:
    texts, _ = texts_and_references(load_rows(args.data / "cnn_cased", args.split))
    paragraphs = [sentence for text in texts for sentence in split_sentences(text)]
    sizes = [files(paragraphs[:count]) for count in (_PARAGRAPHS, 10 * _PARAGRAPHS)]
    for suffix in sizes[0]:
        paths = [Path(folder, f"{number}.{suffix}") for number in range(len(sizes))]
        for path, size in zip(paths, sizes, strict=True):
            path.write_bytes(size[suffix])
        small, large = in_turns([lambda path=path: read_source(opened(path), "en", "sentences") for path in paths], 3)
        yield [f"`.{suffix}`", f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}"]
    yield [
        "Characters",
        *(f"{len(size['txt']):,}" for size in sizes),
        f"{len(sizes[1]['txt']) / len(sizes[0]['txt']):.1f}",
    ]


def run(args: Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        header = ["Format", f"{_PARAGRAPHS} paragraphs", f"{10 * _PARAGRAPHS:,}", "Ratio"]
        print_table("A file to sentences", header, growth(args, folder))
