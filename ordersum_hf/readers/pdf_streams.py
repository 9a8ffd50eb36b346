"""Counts what a PDF's streams unpack to before PDFium sees them. It has no limit, and a kilobyte can hold gigabytes."""

import base64
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress

from ..text.notices import notice
from .errors import Unreadable, check_unpacked

_STREAM = re.compile(rb"stream(?<!endstream)[ \t]*(?:\r\n|[\r\n])")
_OBJECT = re.compile(rb"\d\s+obj")
_ESCAPE = re.compile(rb"#([0-9a-fA-F]{2})")
_LENGTH = re.compile(rb"/Length\s+(\d{1,12})\s*[/>]")
_PICTURE_OR_ATTACHMENT = re.compile(rb"/Subtype\s*/Image\b|/Type\s*/EmbeddedFile\b")
_FILTER = re.compile(rb"/Filter\s*(\[[^\]]*|/\w+|\d)")
_IDENTITY = re.compile(rb"beginbfrange\s*<0000>\s*<[fF]{4}>\s*<0000>")
_NUMBER, _REFERENCE = re.compile(rb"(\d+)\s+\d*$"), re.compile(rb"(?<!\d)(\d++)\s++\d++\s++R")
_MASK = re.compile(rb"/G\s+" + _REFERENCE.pattern)
_PIECE = 1 << 22


def check_streams(data: bytes) -> tuple[bool, bool]:
    """Streams are found by their keyword, as PDFium finds them in a file whose index is damaged.

    Gives whether a font says that its codes are Unicode's own, as Tesseract's does. PDFium takes that for no answer.
    And whether the file has layers.
    """
    is_unicode, has_layers = False, b"/OCProperties" in data
    total = packed = after = end = 0
    masks, forms = set(_MASK.findall(data)), {}
    for keyword in _STREAM.finditer(data):
        *earlier, head = _OBJECT.split(data[max(after, end * (end < keyword.start())) : keyword.start()])
        head = _ESCAPE.sub(lambda escape: bytes([int(escape[1], 16)]), head)
        after = keyword.end()
        if end < after and (end := data.find(b"endstream", after)) < 0:
            end = len(data)
        if _PICTURE_OR_ATTACHMENT.search(head):
            continue
        if filters := _FILTER.search(head):
            stream = data[after : max(end, after + int(length[1]) if (length := _LENGTH.search(head)) else 0)]
            if (packed := packed + len(stream)) > 3 * len(data):
                raise Unreadable("it cannot be read as a PDF (its streams overlap)")
        else:
            stream = data[after : min(end, after + 1000)]
        # Filters that another object names are taken to be the usual one, several times.
        for name in (re.findall(rb"/(\w+)", filters[1]) or [b"Fl"] * 4) if filters else ():
            unpacked = bytearray()
            for piece in _unpacked(name, stream):
                check_unpacked(total := total + len(piece), "pdf")
                unpacked += piece
            stream = bytes(unpacked)
        is_unicode |= bool(_IDENTITY.search(stream, 0, 1000))
        if b"/ObjStm" in head:
            masks.update(_MASK.findall(stream))
            has_layers |= b"/OCProperties" in stream
        elif b"/Form" in head and earlier and (number := _NUMBER.search(earlier[-1][-30:])):
            forms[number[1]] = b"BT" in stream, _REFERENCE.findall(head)
    while masks:  # PDFium draws the text in a soft mask, and in the forms inside it, but does not give it.
        has_text, inner = forms.pop(masks.pop(), (False, []))
        if has_text:
            notice("Some lettering is drawn as a mask, as for a gradient, and is read only if the PDF repeats it.")
            break
        masks.update(inner)
    return is_unicode, has_layers


def _unpacked(name: bytes, data: bytes) -> Iterator[bytes]:
    with suppress(zlib.error, ValueError, IndexError):  # PDFium recovers what it can of a damaged stream.
        match name:
            case b"FlateDecode" | b"Fl":
                yield from _inflate(data)
            case b"LZWDecode" | b"LZW":
                yield from _lzw(data)
            case b"RunLengthDecode" | b"RL":
                yield from _run_lengths(data)
            case b"ASCII85Decode" | b"A85":
                yield base64.a85decode(data.partition(b"~")[0])
            case b"ASCIIHexDecode" | b"AHx":
                digits = re.sub(rb"[^0-9a-fA-F]", b"", data.partition(b">")[0])
                yield bytes.fromhex(digits.decode() + "0" * (len(digits) % 2))
            case _:
                yield data


def _inflate(data: bytes) -> Iterator[bytes]:
    inflater = zlib.decompressobj()
    while not inflater.eof and (piece := inflater.decompress(data, _PIECE)):
        yield piece
        data = inflater.unconsumed_tail


def _lzw(data: bytes) -> Iterator[bytes]:
    table = [bytes([byte]) for byte in range(256)] + [b"", b""]
    last, bits, count = b"", 0, 0
    for byte in data:
        bits, count = bits << 8 | byte, count + 8
        if count >= (width := min(12, (len(table) + 1).bit_length())):
            count -= width
            code, bits = divmod(bits, 1 << count)
            if code == 257:
                return
            entry = table[code] if code != len(table) else last + last[:1]
            if code == 256:
                del table[258:]
            elif last and len(table) < 4096:
                table.append(last + entry[:1])
            yield (last := entry)


def _run_lengths(data: bytes) -> Iterator[bytes]:
    at = 0
    while (count := data[at]) != 128:
        yield data[at + 1 : at + 2 + count] if count < 128 else data[at + 1 : at + 2] * (257 - count)
        at += 2 + count * (count < 128)
