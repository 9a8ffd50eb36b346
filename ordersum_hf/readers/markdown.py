"""Markdown to blocks, by markdown-it. A block has the text that a reader sees, and offsets into the file."""

import itertools
import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from markdown_it import MarkdownIt, rules_inline

from ..text.blocks import Block, Document, Kind
from ..text.layout import BULLETS, SPEAKER
from ..text.marked_lines import front_matter_end
from ..text.sections import organize
from .errors import Unreadable, notice_hidden
from .hidden import ink
from .inline_tags import InlineTags
from .stated import document_of

_DEEPEST = 100
_LINE_END = re.compile(r"\r\n?|\n")
# What site generators add to the language: footnote marks, template tags, alerts and attributes.
_EXTENSION = re.compile(
    r"\[\^[^\]\s]{1,40}\]|\{\{[<%][^{}]*\}\}|\{%[^{}]*%\}|\[![A-Z]+\]|\{[#:.][^{}]*\}|:::.*"
    r"|\{\+\+|\+\+\}|~~\}"
)
_TAG = re.compile(r"</?([a-z][a-z\d]*)", re.IGNORECASE)
_BREAKING_TAGS = frozenset("p div br li td th tr dt dd summary h1 h2 h3 h4 h5 h6 blockquote figcaption".split())
_BY_TAG = {
    **dict.fromkeys(("figure", "figcaption"), Kind.CAPTION),
    **dict.fromkeys(("nav", "footer", "svg", "script", "style"), Kind.FURNITURE),
    "pre": Kind.CODE,
    "table": Kind.TABLE,
}
_BY_OPENING = re.compile(r"(?P<reference>\[\^[^\]\s]+\]:)|(?P<code>\$\$|import .* from ['\"])|(?P<table>\|.*\|)")
_TASK = re.compile(r"\[[ xX]\] ")
# MkDocs's notes and tabs, whose text is indented.
_ADMONITION = re.compile(r'(?:!!!|\?\?\?\+?) +[\w"].*|===[+!]? +".*')
# CriticMarkup's deletions and comments, and Obsidian's comments.
_WITHDRAWN = re.compile(r"\{--[^{}]*--\}|\{>>[^{}]*<<\}|\{~~[^{}]*~>|(?<!\w)%%[^%]+%%")
# Comments of many lines, each with its end: Obsidian's, Liquid's, MDX's and Quarto's.
_COMMENTS = {r"%%$": "%%", r"\{%-? *comment": "endcomment", r"\{/\*": "*/}", r":::+ *\{\.(content-)?hidden\}": "\n:::"}


def read_markdown(text: str) -> Document:
    blocks, hidden = markdown_blocks(text)
    notice_hidden(hidden)
    front = text[: front_matter_end(text)]
    names = ("title", "date", "lang(?:uage)?")
    stated = (re.search(rf"(?m)^{name} *[:=] *([\"']?)(\w.*?)(?<![ \r])\1[ \r]*$", front) for name in names)
    return document_of(organize(blocks), *(found and found[2] for found in stated))


def markdown_blocks(text: str) -> tuple[list[Block], int]:
    """Also how many characters are hidden or struck."""
    starts = [0, *(end.end() for end in _LINE_END.finditer(text)), len(text)]
    end = front_matter_end(text)
    env: dict[str, Any] = {}  # Gathers the link definitions
    tokens = _parser().parse(re.sub(r"[^\r\n]", " ", text[:end]) + text[end:], env)
    blocks: list[Block] = []
    open_items, tags = 0, InlineTags()
    for number, token in enumerate(tokens):
        if token.level >= _DEEPEST - 1:
            raise Unreadable(f"its lists or quotations are nested over {_DEEPEST // 2} deep")
        content, tag = token.content, tokens[number - 1].tag
        if token.tag == "li":
            open_items += token.nesting
        elif token.type in ("fence", "code_block"):
            first, last = (starts[line] for line in token.map)
            blocks += [Block(Kind.CODE, text[first:last], first)] * tags.shows(content)
        elif token.type in ("html_block", "tr_open") or (token.type == "inline" and tag not in ("td", "th")):
            if token.type == "tr_open":
                row = text[starts[token.map[0]] : starts[token.map[0] + 1]]
                content = row.lstrip("> \t").rstrip().replace("\0", "\ufffd")
            elif token.type == "html_block":
                tag = "".join(_TAG.findall(content)[:1]).lower()
            kind = _BY_TAG.get("table" if token.type == "tr_open" else tag, Kind.ITEM if open_items else Kind.PROSE)
            if opening := _BY_OPENING.match(content):
                kind = Kind(opening.lastgroup or "")
            seen = _Seen(content, _locator(content, text, starts, token.map[0]), kind, tag, tags)
            depth = len(tags.open)
            own = list(seen.blocks(token.children or _parser().parseInline(content, env)[0].children))
            if token.type != "html_block":  # A tag ends with its paragraph, but one on its own line can hold many.
                del tags.open[depth:]
            for block in own:
                block.depth = max(open_items - 1, 0)
                block.is_header = block is own[0] and block.kind == Kind.TABLE and tag in ("thead", "table")
            blocks += own
    return blocks, tags.hidden


@cache
def _parser() -> Any:
    """markdown-it gives inline tokens no offsets, so the rules whose length their tokens do not show record it."""

    def recording(rule: Callable[[Any, bool], bool]) -> Callable[[Any, bool], bool]:
        def run(state: Any, silent: bool) -> bool:
            matched = rule(state, silent)
            if matched and not silent:
                state.tokens[-1].meta["end"] = state.pos
            return matched

        return run

    def extension(state: Any, silent: bool) -> bool:
        withdrawn = _WITHDRAWN.match(state.src, state.pos, state.posMax)
        if match := withdrawn or _EXTENSION.match(state.src, state.pos, state.posMax):
            state.pos = match.end()
            if not silent:
                state.push("extension", "", 0).meta["hidden"] = ink(match[0].strip("{}<>%~-")) * bool(withdrawn)
        return bool(match)

    def admonition(state: Any, line: int, end: int, silent: bool) -> bool:
        opening = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]
        if state.is_code_block(line) or not _ADMONITION.fullmatch(opening):
            return False
        if not silent:
            state.push("admonition_open", "", 1)
            state.blkIndent, state.line = state.blkIndent + 4, line + 1
            state.md.block.tokenize(state, line + 1, end)
            state.blkIndent -= 4
            state.push("admonition_close", "", -1)
        return True

    def comment(state: Any, line: int, end: int, silent: bool) -> bool:
        start = state.bMarks[line] + state.tShift[line]
        opening = state.src[start : state.eMarks[line]].rstrip()
        closing = opening[:1] in "%{:" and next((own for form, own in _COMMENTS.items() if re.match(form, opening)), "")
        if not closing or state.is_code_block(line) or state.env.get(("unclosed", closing)):
            return False
        if (found := state.src.find(closing, start + 2)) < 0:
            state.env["unclosed", closing] = True
        elif not silent:
            state.line = min(line + state.src.count("\n", start, found + 1) + 1, end)
        return found >= 0

    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable(["table", "strikethrough"]).disable("text_join")
    parser.block.ruler.before("fence", "admonition", admonition, {"alt": ["paragraph"]})
    parser.block.ruler.before("fence", "comment", comment, {"alt": ["paragraph"]})
    parser.inline.ruler.before("strikethrough", "extension", recording(extension))
    for name in ("link", "image", "autolink"):
        parser.inline.ruler.at(name, recording(getattr(rules_inline, name)))
    return parser


def _locator(content: str, text: str, starts: list[int], first_line: int) -> Callable[[int], int]:
    """From an offset in a token's content to one in the file. The content's lines have lost their `>` and indents."""
    offsets, shifts, offset = [], [], 0
    for number, line in enumerate(content.split("\n"), start=first_line):
        start, end = starts[number], starts[min(number + 1, len(starts) - 1)]
        found = text.rfind(line.strip(), start, end)
        offsets.append(offset)
        shifts.append(max(found, start) - offset - (len(line) - len(line.lstrip())))
        offset += len(line) + 1
    return lambda place: place + shifts[bisect_right(offsets, place) - 1]


class _Seen:
    """Gathers the visible characters of one paragraph, each with its span in the file."""

    def __init__(self, content: str, locate: Callable[[int], int], kind: Kind, tag: str, tags: InlineTags) -> None:
        self.content, self.locate, self.kind, self.tag, self.tags = content, locate, kind, tag, tags
        self.cursor = self.in_link = 0
        self._clear()

    def _clear(self) -> None:
        self.pieces: list[str] = []
        self.starts, self.ends = array("l"), array("l")
        self.opened: int | None = None
        self.linked = 0

    def blocks(self, tokens: list[Any]) -> Iterator[Block]:
        for token, following in itertools.zip_longest(tokens, tokens[1:]):
            tag = "".join(_TAG.findall(token.content)[:1]).lower() if token.type == "html_inline" else ""
            self.tags.follow(token.content if tag else {"s_open": "<s>", "s_close": "</s>"}.get(token.type, ""))
            self.tags.hidden += token.meta.get("hidden", 0)
            if token.type in ("softbreak", "hardbreak"):
                self.cursor = self.content.index("\n", self.cursor) + 1
                if self._starts_anew(token):
                    yield from self._finish()
                else:
                    self._show("\n", self.cursor - 1, self.cursor)
            elif self.kind == Kind.TABLE and tag in _BREAKING_TAGS and tag != "tr":
                self._pass(token.content)
                follows_a_cell = tag in ("td", "th") and token.content[1] != "/" and any(map(str.strip, self.pieces))
                self._show(" | " if follows_a_cell else " ", self.cursor - 1, self.cursor)
            elif tag in _BREAKING_TAGS:
                self._pass(token.content)
                if tag == "br" and following and following.content.lstrip()[:1].islower():
                    self._show(" ", self.cursor - 1, self.cursor)
                else:
                    yield from self._finish()
                    self.tag = "" if token.content.startswith("</") else tag
            else:
                self._read(token)
        yield from self._finish()

    def _starts_anew(self, token: Any) -> bool:
        line = self.content[self.cursor : self.cursor + 80].lstrip(" *_")
        if token.type == "hardbreak":
            return not line[:1].islower()
        is_turn = line[:1].isupper() and SPEAKER.match(line.replace("*", ""))
        return bool(line[:1] in tuple(BULLETS) or (is_turn and SPEAKER.match(self.content[:80].replace("*", ""))))

    def _read(self, token: Any) -> None:
        if token.type in ("text", "code_inline") and token.content:
            self._markup(token.markup, opens=True)
            for piece in token.content.split() if token.type == "code_inline" else [token.content]:
                start = self.content.find(piece, self.cursor)
                start = self.cursor if start < 0 else start
                if token.type == "code_inline" and self.opened is None:
                    self._show(" ", start - 1, start)
                self._show(piece, start, start + len(piece))
                self.cursor = start + len(piece)
            self._markup(token.markup, opens=False)
        elif token.type == "text_special":
            self._show(token.content, *self._pass(token.markup))
        elif "end" in token.meta:
            self.in_link -= token.type == "link_close"
            self.cursor = token.meta["end"]
            self._close()
        elif token.type == "link_open":
            self.in_link += 1
            self._markup("<" if token.markup == "autolink" else "[", opens=True)
        elif token.type == "html_inline":
            self._markup(token.content, opens=not token.content.startswith("</"))
        elif token.nesting:
            self._markup(token.markup, opens=token.nesting > 0)

    def _pass(self, source: str) -> tuple[int, int]:
        start = max(self.content.find(source, self.cursor), self.cursor)
        self.cursor = start + len(source)
        return start, self.cursor

    def _markup(self, source: str, opens: bool) -> None:
        if source:
            start, _ = self._pass(source)
            if not opens:
                self._close()
            elif self.opened is None:
                self.opened = start

    def _close(self) -> None:
        if self.ends:
            self.ends[-1] = self.locate(self.cursor - 1) + 1

    def _show(self, text: str, start: int, end: int) -> None:
        if not self.tags.shows(text):
            return
        first = self.locate(start)
        if len(text) == end - start:
            self.starts.extend(range(first, first + len(text)))
            self.ends.extend(range(first + 1, first + len(text) + 1))
        else:
            self.starts.extend([first] * len(text))
            self.ends.extend([first + end - start] * len(text))
        if self.opened is not None:
            self.starts[-len(text)], self.opened = self.locate(self.opened), None
        self.pieces.append(text)
        self.linked += len(text) * bool(self.in_link)

    def _finish(self) -> Iterator[Block]:
        text = "".join(self.pieces)
        block = Block(self.kind, text, offsets=(self.starts, self.ends))
        if re.fullmatch(r"h[1-6]", self.tag):
            block.kind, block.level = Kind.HEADING, int(self.tag[1])
        elif self.kind != Kind.TABLE and self.linked > 0.9 * len(text.strip()) and not text.rstrip().endswith("."):
            block.kind = Kind.FURNITURE
        if text.strip():
            yield block.part(task.end(), len(text)) if (task := _TASK.match(text)) else block
        self._clear()
