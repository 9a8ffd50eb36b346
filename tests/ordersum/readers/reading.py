"""Writes files, and reads them back as the pipeline does."""

import io

from ordersum_hf.readers.files import opened
from ordersum_hf.text.blocks import ELIGIBLE
from ordersum_hf.text.sources import read_source

WORDS = "harbour pier ferry divers cracks support council market repairs island winter engineers survey timber".split()


def sentence(rng):
    return " ".join(rng.choices(WORDS, k=rng.randint(4, 14))).capitalize() + "."


def read(folder, name, content, language="en"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_source(opened(path), language, "sentences")


def eligible(source):
    return [text for text, kind in zip(source.sentences, source.kinds, strict=True) if kind in ELIGIBLE]


def place_of(source, name, text):
    return source.places[name][source.sentences.index(text)]


def pdf(pages, **options):
    """Each page is a list of (x, y, text), with a size and a font if they are not 10-point Helvetica."""
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(data := io.BytesIO(), pagesize=(600, 800), **options)
    for page in pages:
        for x, y, text, *style in page:
            size, font = (*style, *(10, "Helvetica")[len(style) :])
            canvas.setFont(font, size)
            canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def word_file(build):
    import docx

    build(document := docx.Document())
    document.save(data := io.BytesIO())
    return data.getvalue()
