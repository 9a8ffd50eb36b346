"""XML, and the zip files of XML that office programs and e-books are. Nothing outside the file is ever opened."""

import io
import posixpath
import zipfile
from typing import Any
from urllib.parse import unquote

from .errors import Unreadable, check_unpacked, needs_extra
from .formats import MAX_ATTRIBUTES

try:
    from lxml import etree
except ImportError as error:
    raise needs_extra("html", error) from None

_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"


def parse_xml(data: bytes) -> Any:
    """Entities stay as they are written. libxml2 refuses elements nested over 256 deep."""
    options = {"resolve_entities": False, "no_network": True, "remove_comments": True, "remove_pis": True}
    root = etree.fromstring(data, etree.XMLParser(**options))
    if root.xpath(f"boolean(descendant-or-self::*[@*[{MAX_ATTRIBUTES + 1}]])"):
        raise Unreadable(f"an element of its XML has more than the limit of {MAX_ATTRIBUTES} attributes")
    return root


def name_of(element: Any) -> str:
    """Without its namespace."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attributes_of(element: Any) -> dict[str, str]:
    """Without their namespaces, which differ between editions of a standard."""
    return {} if element is None else {name.rpartition("}")[2]: value for name, value in element.items()}


def beside(part: str, address: str) -> str:
    """The name of the part at an address that stands in another."""
    path = posixpath.join("/", posixpath.dirname(part), unquote(address.partition("#")[0]))
    return posixpath.normpath(path).lstrip("/")


class Package:
    """All that is unpacked counts toward the limit, as often as it is unpacked. Pictures never are."""

    def __init__(self, data: bytes, kind: str) -> None:
        if data.startswith(_OLD_OR_LOCKED):
            raise Unreadable(f"it has a password or is in an old format; save it as .{kind} without a password")
        self.archive, self.kind, self.unpacked = zipfile.ZipFile(io.BytesIO(data)), kind, 0
        self.names = dict.fromkeys(self.archive.namelist())
        self.trees: dict[str, Any] = {}

    def read(self, name: str) -> bytes:
        size = self.archive.getinfo(name).file_size
        self.unpacked += size
        check_unpacked(self.unpacked, self.kind)
        if self.archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is packed in a way that its format does not allow")  # Those unpack without bound.
        with self.archive.open(name) as part:
            return part.read(size)  # Never more than the entry declares.

    def tree(self, name: str) -> Any:
        """Changes to it are kept for `repacked`. An empty element if there is no such part."""
        if name not in self.names:
            return etree.Element("absent")
        if name not in self.trees:
            self.trees[name] = parse_xml(self.read(name))
        return self.trees[name]

    def related(self, part: str) -> dict[str, tuple[str, str]]:
        """In an Office file: the type and name of each part that this one refers to, by its id there."""
        folder, name = posixpath.split(part)
        links = map(attributes_of, self.tree(posixpath.join(folder, "_rels", f"{name}.rels")))
        return {link["Id"]: (link["Type"].rpartition("/")[2], beside(part, link.get("Target", ""))) for link in links}

    def find(self, part: str, kind: str, usual: str = "") -> str:
        return next((name for own, name in self.related(part).values() if own == kind), usual)

    def core_properties(self) -> tuple[str | None, str | None, str | None]:
        core = self.tree(self.find("", "core-properties", "docProps/core.xml"))
        return core.findtext("{*}title"), core.findtext("{*}created"), core.findtext("{*}language")

    def repacked(self) -> bytes:
        """Only its XML, so that a converter meets no macro, embedded file or picture."""
        with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
            for name in self.names:
                if name in self.trees:
                    archive.writestr(name, etree.tostring(self.trees[name], encoding="utf-8"))
                elif name.lower().endswith((".xml", ".rels")) or name == "mimetype":
                    archive.writestr(name, self.read(name))
        return data.getvalue()
