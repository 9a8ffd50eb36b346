"""A Word file to blocks, through mammoth's HTML."""

import io
import zipfile

from ..text.blocks import Block
from ..text.sections import organize
from .errors import Unreadable, check_unpacked, damaged, needs_extra
from .notes import without_bracketed_marks

try:
    import lxml  # noqa: F401
    import mammoth
except ImportError as error:
    raise needs_extra("docx", error) from None

from .html import html_blocks

_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"
# Word stores its own styles under their English names in every language.
_STYLES = {
    "='Title'": "h1",
    "='Subtitle'": "h2",
    "='Caption'": "p.caption",
    "='Bibliography'": "p.bibliography",
    "^='EndNote Bibliography'": "p.bibliography",
    "^='toc'": "p.toc",
    "='table of figures'": "p.toc",
    "='HTML Preformatted'": "pre",
    "='Source Code'": "pre",
    "='Code'": "pre",
    "^='List Bullet'": "ul > li",
    "^='List Number'": "ol > li",
}
_STYLE_MAP = "\n".join(f"p[style-name{name}] => {tag}:fresh" for name, tag in _STYLES.items())


def read_word(data: bytes) -> list[Block]:
    if data.startswith(_OLD_OR_LOCKED):
        raise Unreadable("it has a password or is in the old .doc format; save it as .docx without a password")
    with damaged("a Word file"):
        # zipfile stops at the size that an entry declares. Any entry but a picture could be named as the text.
        entries = zipfile.ZipFile(io.BytesIO(data)).infolist()
        check_unpacked(sum(entry.file_size for entry in entries if not _is_media(entry)), "docx")
        html = mammoth.convert_to_html(
            io.BytesIO(data), style_map=_STYLE_MAP, include_embedded_style_map=False, convert_image=lambda image: []
        ).value
    return organize(without_bracketed_marks([found.block for found in html_blocks(html)]))


def _is_media(entry: zipfile.ZipInfo) -> bool:
    return not entry.filename.lower().endswith((".xml", ".rels")) and entry.file_size < 100 * entry.compress_size
