"""Expands the commands that a LaTeX file defines, since they often stand for words: a method's name, a figure."""

import re
from itertools import accumulate

import regex

from .errors import Unreadable

_GROUP = r"(?P<group>\{(?:[^{}\\]++|\\.|(?&group))*+\})"
_DEFINITION = regex.compile(
    r"\\(?:(?:(?:re)?new|provide|DeclareRobust)[cC]ommand\*?\s*+\{?\s*+\\(?P<name>[a-zA-Z@]+)\s*+\}?\s*+"
    r"(?:\[(?P<count>\d)\])?\s*+(?:\[(?P<default>[^\[\]]*)\])?|def\s*+\\(?P<name>[a-zA-Z@]+)(?P<marks>(?:#\d)*))"
    rf"\s*+{_GROUP}",
    regex.DOTALL,
)
_ARGUMENT = regex.compile(rf"\s*+(?:{_GROUP}|\\[a-zA-Z]+|[^\s{{}}])", regex.DOTALL)
_OPTION = re.compile(r"\[([^\[\]]*)\]")
_COMMAND = re.compile(r"\\(?:([a-zA-Z]+)|.)", re.DOTALL)
_DEEPEST, _DEEPEST_GROUP = 10, 50


def expanded(source: str, limit: int, kept: frozenset[str]) -> str:
    """Without the definitions. The commands in `kept` are not expanded, however the file defines them."""
    steps = ({"{": 1, "}": -1}.get(found[0], 0) for found in re.finditer(r"\\.|[{}]", source))
    if max(accumulate(steps, lambda depth, step: max(depth + step, 0)), default=0) > _DEEPEST_GROUP:
        raise Unreadable(f"its braces are nested over {_DEEPEST_GROUP} deep")
    macros = {}
    for found in _DEFINITION.finditer(source):
        count = int(found["count"] or 0) + len(found["marks"] or "") // 2
        body = source[found.start("group") + 1 : found.end() - 1].replace("\\xspace", "{}")
        if found["name"] not in kept and "@" not in body:
            macros[found["name"]] = count, found["default"], body
    source = _DEFINITION.sub("", source)
    for _ in range(_DEEPEST):
        source, before = _once(source, macros, limit), source
        if source == before:
            break
    return source


def _once(source: str, macros: dict[str, tuple[int, str | None, str]], limit: int) -> str:
    pieces, start, size = [], 0, len(source)
    for found in _COMMAND.finditer(source):
        if found.start() < start or found[1] not in macros:
            continue
        count, default, body = macros[found[1]]
        end, arguments = found.end(), []
        if default is not None:
            option = _OPTION.match(source, end)
            end, arguments = (option.end(), [option[1]]) if option else (end, [default])
        while len(arguments) < count and (argument := _ARGUMENT.match(source, end)):
            end, text = argument.end(), argument[0].strip()
            arguments.append(text[1:-1] if text[0] == "{" else text)
        size += len(body) + body.count("#") * (end - found.end())
        if size > limit:
            raise Unreadable(f"its commands expand to more than the limit of {limit:,} characters")
        for number, text in enumerate(arguments, start=1):
            body = body.replace(f"#{number}", text.replace("#", "\ufdd2"))
        pieces += [source[start : found.start()], body.replace("\ufdd2", "#")]
        start = end
    return "".join([*pieces, source[start:]])
