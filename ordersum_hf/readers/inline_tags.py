"""Follows the HTML tags in Markdown, to know which of its text they hide."""

import re

from .hidden import ink
from .looks import Look, look_of, style_of

_TAG = re.compile(r"<(/?)([a-zA-Z][\w-]*)(.*)>", re.DOTALL)
_ATTRIBUTE = re.compile(r"""([\w-]+)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s"'>]+))?""")
_EMPTY = frozenset("area br col hr img input link meta source track wbr".split())
_NOT_TEXT = ("script", "style", "template")
_FARTHEST_CLOSED = 100


class InlineTags:
    def __init__(self) -> None:
        self.open = [("", Look())]
        self.hidden = 0

    def follow(self, source: str) -> None:
        if not (found := _TAG.fullmatch(source)) or (tag := found[2].lower()) in _EMPTY:
            return
        if found[1]:
            names = [name for name, _ in self.open[: -_FARTHEST_CLOSED - 1 : -1]]
            del self.open[len(self.open) - (names.index(tag) + 1 if tag in names else 0) :]
        elif not found[3].endswith("/"):
            attributes = {name.lower(): value.strip("\"'") for name, value in _ATTRIBUTE.findall(found[3])}
            style = {"display": "none"} if tag in _NOT_TEXT else style_of(tag, attributes, [])
            self.open.append((tag, look_of(tag, style, self.open[-1][1])))

    def shows(self, text: str) -> bool:
        """Text that is not shown is counted."""
        tag, look = self.open[-1]
        if look.hides_text and tag not in _NOT_TEXT:
            self.hidden += ink(text)
        return not look.hides_text
