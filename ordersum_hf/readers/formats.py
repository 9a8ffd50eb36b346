"""Tells what kind of file a name stands for, and how large one may be."""

from pathlib import PurePath

_SUFFIXES = {
    "text": "txt text",
    "markdown": "md markdown mdown mkd mdx qmd rmd",
    "html": "html htm xhtml",
    "mhtml": "mhtml mht",
    "pdf": "pdf",
    "docx": "docx docm dotx dotm",
    "pptx": "pptx pptm ppsx ppsm potx",
    "odt": "odt ott",
    "rtf": "rtf",
    "epub": "epub",
    "mail": "eml",
    "mailbox": "mbox mbx",
    "srt": "srt",
    "vtt": "vtt",
    "rst": "rst rest",
    "latex": "tex latex ltx",
    "notebook": "ipynb",
    "jats": "xml nxml jats",
    "csv": "csv tsv",
    "jsonl": "jsonl ndjson",
    "json": "json",
    "parquet": "parquet pq",
}
TABLES = ("csv", "jsonl", "json", "parquet")
DOCUMENTS = tuple(kind for kind in _SUFFIXES if kind not in TABLES)
BY_SUFFIX = {f".{suffix}": kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
OTHER_DOCUMENTS = tuple(
    f".{suffix}"
    for suffix in """doc dot wpd wps pages fodt sxw abw ppt pps odp fodp key xls xlsx xlsm xlsb ods fods numbers odg
    msg oft pst ost emlx one mobi azw azw3 fb2 djvu xps oxps chm webarchive zip""".split()
)
# Text under one of these names would not open.
NOT_WRITTEN = OTHER_DOCUMENTS + tuple(
    suffix for suffix, kind in BY_SUFFIX.items() if kind in ("pdf", "docx", "pptx", "odt", "rtf", "epub")
)
# Markup, data, code, archives, pictures, sound and film. Any other suffix is taken for part of a text file's name.
UNSUPPORTED = OTHER_DOCUMENTS + tuple(
    f".{suffix}"
    for suffix in """adoc asciidoc org textile wiki mediawiki typ texi texinfo pod man roff lyx bib ris sty cls rnw
    dita dbk docbook tei sgml opml rss atom xsl xslt xsd xaml svg kml gpx plist enex warc har ass ssa sub sbv ttml dfxp
    smi lrc ics vcf yaml yml toml ini geojson json5 sql db sqlite arrow feather avro orc npy npz pkl pickle h5 pt
    safetensors css scss js mjs jsx ts tsx vue php asp aspx jsp py rb pl java kt swift c h cc cpp hpp go rs lua sh bat
    ps1 ps eps dvi tar tgz bz2 xz zst 7z rar jar exe dll so iso dmg png jpg jpeg gif bmp tif tiff webp heic ico psd
    mp3 m4a wav flac ogg opus aac mp4 mov avi mkv webm wmv ttf otf woff woff2""".split()
)

_MEGABYTE = 1_000_000
# Pictures and attachments make files large without making them slow. LaTeX and reStructuredText are slow to parse.
MAX_BYTES = dict.fromkeys(DOCUMENTS, 40 * _MEGABYTE) | {
    "pdf": 500 * _MEGABYTE,
    **dict.fromkeys(("docx", "pptx", "odt", "rtf", "epub"), 200 * _MEGABYTE),
    **dict.fromkeys(("mail", "mhtml", "notebook"), 100 * _MEGABYTE),
    **dict.fromkeys(("latex", "rst"), 5 * _MEGABYTE),
    "mailbox": 4_000 * _MEGABYTE,
}
# Of the parts that are unpacked: a PDF's pages and fonts, the text and markup of the others, and what macros expand to.
MAX_UNPACKED_BYTES = dict.fromkeys(("docx", "pptx", "odt", "rtf", "epub"), 30 * _MEGABYTE) | {
    "pdf": 200 * _MEGABYTE,
    "latex": 10 * _MEGABYTE,
    "rst": _MEGABYTE,
}
MAX_PAGES = 5_000
# Of HTML elements. The parsers of XML and RTF have lower limits of their own.
MAX_NESTING = 10_000
# A few bytes can repeat or span any number of cells.
MAX_CELLS = 500_000
# Each rule of a style sheet may have to be tried on each element, and on those around it. A file gets the first number
# of trials and the second for each of its characters, up to the third.
STYLE_TRIALS, STYLE_TRIALS_A_CHARACTER, MAX_STYLE_TRIALS = 1_000_000, 30, 50_000_000
# Of an XML element. lxml takes quadratic time over them.
MAX_ATTRIBUTES = 256


def suffix_of(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


def format_of(name: str) -> str:
    """A name that says nothing is a text file's. For a format that cannot be read, the suffix."""
    suffix = suffix_of(name)
    return suffix if suffix in UNSUPPORTED else BY_SUFFIX.get(suffix, "text")
