"""Takes out of an RTF file its hidden, struck and deleted text, and its pictures."""

import codecs
import re
from collections.abc import Iterator

from .errors import check_unpacked
from .hidden import BLACK, WHITE, is_illegible
from .marks import CLOSE, OPEN, Cleaned, mark, role_mark

_TOKEN = re.compile(r"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'[\da-fA-F]{2}|\\.|[{}]|[^\\{}]+", re.DOTALL)
_CHARACTERS = frozenset("u emdash endash lquote rquote ldblquote rdblquote bullet emspace enspace tab line par".split())
_HIDING = ("v", "deleted", "strike", "striked")
_OF_CHARACTERS = (*_HIDING, "super", "fs", "cf", "cb", "chcbpat", "highlight")
_OF_PARAGRAPHS = ("s", "cbpat", "intbl")
# Groups whose text is not the document's, and those inside them whose text is.
_NOT_TEXT = frozenset("fonttbl colortbl stylesheet info listtext pntext fldinst footnote sp".split())
_TEXT = ("shptxt", "dptxbxtext")
_DATA = ("pict", "objdata", "themedata", "datastore")
_DEEPEST = 256
_STYLE = re.compile(r"\{\\s(\d++)(?:\\[a-z]+-?\d* ?|[\r\n]|\{[^{}]*\})*+([^\\{};]+);\}")
_COLOUR = re.compile(r"\\red(\d+) ?\\green(\d+) ?\\blue(\d+)")


def clean_rtf(data: bytes) -> Cleaned:
    source = data.removeprefix(codecs.BOM_UTF8).lstrip().decode("latin-1")
    if not source.startswith("{\\rtf"):
        raise ValueError("it does not begin as RTF does")
    cleaner = _Cleaner(source)
    cleaned = "".join(cleaner.pieces()).encode("latin-1")
    created = re.search(r"\\creatim\\yr(\d+)\\mo(\d+)\\dy(\d+)", source)
    return Cleaned(cleaned, cleaner.hidden, (_title(source), created and "-".join(created.groups()), None))


class _Cleaner:
    def __init__(self, source: str) -> None:
        self.source, self.hidden, self.stand_ins = source, 0, 0
        self.roles = {int(number): role_mark(name.strip()) for number, name in _STYLE.findall(source[:500_000])}
        table = re.search(r"\\colortbl([^}]{0,100000})", source)
        found = map(_COLOUR.search, table[1].split(";") if table else [])
        self.colours = {at: tuple(int(part) / 255 for part in one.groups()) for at, one in enumerate(found) if one}
        self.page = None if "\\background" in source else WHITE

    def pieces(self) -> Iterator[str]:
        """A group's state holds the value of each control word that is in force."""
        stack: list[dict[str, int]] = [{}]
        position, size, marks = 0, 0, ""
        while stack and (token := _TOKEN.match(self.source, position)):
            piece, word, position, state = token[0], token[1], token.end(), stack[-1]
            value = int(token[2] or 1)
            if word == "bin":
                position += max(value, 0)
                continue
            if piece in "{}":
                stack.append(dict(state)) if piece == "{" else stack.pop()
                if len(stack) > _DEEPEST:
                    raise ValueError(f"its groups are nested over {_DEEPEST} deep")
                if len(stack) == 1:
                    stack.clear()
            elif piece == "\\*" or (word and word not in _CHARACTERS):
                _obey(state, word or "*", value)
            elif state.get("is_data"):
                continue
            elif not state.get("is_apart") and piece.strip("\r\n"):
                piece, marks = self._shown(piece, word, state, marks)
            size += len(piece)
            check_unpacked(size, "rtf")
            yield piece
        if stack:
            raise ValueError("it is cut short")

    def _shown(self, piece: str, word: str | None, state: dict[str, int], marks: str) -> tuple[str, str]:
        """The piece as it is to stand, and the marks that are in force in its paragraph."""
        # After a Unicode character come those that stand in for it in old programs. Nothing may come between.
        is_stand_in = self.stand_ins > 0 and word != "u"
        length = 1 if piece[0] == "\\" else len("".join(piece.split()))
        skipped = min(self.stand_ins, length) * is_stand_in
        self.stand_ins = state.get("uc", 1) if word == "u" else max(self.stand_ins - max(length, 1), 0)
        if self._hides(state):
            self.hidden += (length - skipped) * (word not in ("par", "tab", "line"))
            return "{}", marks  # It ends the control word before it.
        role = self.roles.get(state.get("s", 0), "")
        wanted = "" if word == "par" else role + mark("sup") * bool(state.get("super"))
        if wanted == marks or is_stand_in:
            return piece, marks
        before = mark("/sup") * marks.endswith(mark("sup")) + wanted
        return "{\\uc0 " + before.replace(OPEN, "\\u-560 ").replace(CLOSE, "\\u-559 ") + "}" + piece, wanted

    def _hides(self, state: dict[str, int]) -> bool:
        shades = (self.colours.get(state.get(name) or -1) for name in ("highlight", "chcbpat", "cb", "cbpat"))
        behind = next(filter(None, shades), None if state.get("intbl") or state.get("in_box") else self.page)
        colour = self.colours.get(state.get("cf", -1), BLACK if state.get("highlight") else None)
        return any(map(state.get, _HIDING)) or is_illegible((state.get("fs") or 24) / 2, colour, behind)


def _obey(state: dict[str, int], word: str, value: int) -> None:
    if word in _OF_CHARACTERS or word in _OF_PARAGRAPHS or word == "uc":
        state[word] = value
    elif word in ("plain", "pard", "nosupersub", "sub"):
        for name in {"plain": _OF_CHARACTERS, "pard": _OF_PARAGRAPHS}.get(word, ["super"]):
            state.pop(name, None)
    elif word in _DATA:
        state["is_data"] = True
    elif word in _TEXT:
        state |= {"is_apart": False, "in_box": True}
    elif word == "*" or word in _NOT_TEXT or (word.startswith(("header", "footer")) and not word.endswith("y")):
        state["is_apart"] = True


def _title(source: str) -> str | None:
    """A title outside the file's code page comes twice, the second time in Unicode."""
    titles = re.findall(r"\{\\title ([^{}]*)\}", source[:1_000_000])
    page = re.search(r"\\ansicpg(\d+)", source[:1000])
    text = re.sub(r"[\r\n]|\\uc\d ?", "", titles[-1]) if titles else ""
    text = re.sub(r"\\u(-?\d+) ?(?:\\'..|\?)?", lambda code: chr(int(code[1]) % 65536), text)
    try:
        encoding = f"cp{page[1] if page else 1252}"
        text = re.sub(r"(?:\\'..)+", lambda run: bytes.fromhex(run[0].replace("\\'", "")).decode(encoding), text)
        return text.encode("utf-16", "surrogatepass").decode("utf-16")
    except (LookupError, ValueError):
        return None
