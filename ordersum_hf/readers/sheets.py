"""The style sheets that a page holds, as they apply on a wide screen. None is fetched."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import groupby
from typing import Any

from .errors import Unreadable, needs_extra
from .formats import MAX_STYLE_TRIALS, STYLE_TRIALS, STYLE_TRIALS_A_CHARACTER
from .looks import Declaration, declarations

try:
    import cssselect2
    import tinycss2
except ImportError as error:
    raise needs_extra("html", error) from None

_SCREEN_PIXELS = 1280
# In trials: the cost of compiling a character of a selector, and of applying a declaration.
_COMPILING, _APPLYING = 10, 2
_WIDTH = re.compile(r"\(\s*(?:(min|max)-(?:device-)?width\s*:|width\s*([<>])=?)\s*(\d+(?:\.\d+)?)(px|r?em)\s*\)")


class _Wrapped(cssselect2.ElementWrapper):
    """Counts each element that a selector goes on to. The library's own lists of them take quadratic memory."""

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self.visit: Any = self.parent and self.parent.visit

    def _along(self, link: str) -> Iterator[Any]:
        element = self
        while element := getattr(element, link):
            yield self.visit(element)

    ancestors = property(lambda self: self._along("parent"))
    previous_siblings = property(lambda self: self._along("previous"))

    def iter_children(self) -> Iterator[Any]:
        return map(self.visit, super().iter_children())


class Sheets:
    """Those of one file. A book's chapters share their sheets, and the file's allowance of trials."""

    def __init__(self) -> None:
        self.rules: dict[str, list[tuple[Any, list[Declaration]]]] = {}
        self.trials, self.allowed, self.trying = 0, STYLE_TRIALS, ""

    def apply(self, sheets: Iterable[str], root: Any, size: int) -> Any:
        """Begin a page of this size. Gives its root, wrapped for `of`."""
        self.allowed += STYLE_TRIALS_A_CHARACTER * size
        self.matcher = cssselect2.Matcher()
        for sheet in sheets:
            if sheet not in self.rules:
                self.allowed += STYLE_TRIALS_A_CHARACTER * len(sheet)
                parsed = tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True)
                self.rules[sheet] = list(self._compiled(parsed, ""))
            self._spend(len(self.rules[sheet]))
            for rule in self.rules[sheet]:
                self.matcher.add_selector(*rule)
        wrapped = _Wrapped.from_html_root(root)
        wrapped.visit = self._visit
        return wrapped

    def of(self, element: Any) -> list[Declaration]:
        """In order of rising precedence."""
        matches = self.matcher.match(element) if self.matcher.order else []
        self._spend(_APPLYING * sum(len(found) for *_, found in matches))
        self.trying = ""
        return [one for *_, found in matches for one in found]

    def _compiled(self, rules: list[Any], outer: str) -> Iterator[tuple[Any, list[Declaration]]]:
        """`outer` selects the elements of the rule that these are nested in."""
        if outer and (found := declarations(rules)):
            self._spend(_COMPILING * len(outer))
            with suppress(cssselect2.SelectorError, NotImplementedError):  # A browser too skips the rule.
                for selector in cssselect2.compile_selector_list(outer):
                    if not selector.pseudo_element:
                        selector.test = partial(self._tried, selector.test, outer)
                        yield selector, found
        for rule in rules:
            if rule.type == "qualified-rule":
                yield from self._compiled(tinycss2.parse_blocks_contents(rule.content), self._selector(rule, outer))
            elif rule.type == "at-rule" and rule.content and _applies(rule):
                yield from self._compiled(tinycss2.parse_blocks_contents(rule.content), outer)

    def _selector(self, rule: Any, outer: str) -> str:
        """In a nested rule `&` stands for the outer one's elements, and a selector without it looks inside them."""
        if not outer:
            return tinycss2.serialize(rule.prelude)
        runs = groupby(rule.prelude, lambda token: token == ",")
        parts = (tinycss2.serialize(tokens) for is_comma, tokens in runs if not is_comma)
        whole = ",".join(part if "&" in part else f"& {part}" for part in parts)
        self._spend(_COMPILING * whole.count("&") * len(outer))
        return whole.replace("&", f":is({outer})")

    def _tried(self, test: Callable[[Any], bool], source: str, element: Any) -> bool:
        self.trying = source
        return test(self._visit(element))

    def _visit(self, element: Any) -> Any:
        """A long selector costs more, and so does one that goes through an element's siblings or attributes."""
        source = self.trying
        scanned = len(element.etree_siblings) // 64 if "of-type" in source else 0
        if "~=" in source or "*=" in source:
            scanned += sum(map(len, element.etree_element.attrib.values())) // 200
        self._spend((1 + len(source) // 200) * (1 + scanned))
        return element

    def _spend(self, trials: int) -> None:
        self.trials += trials
        if self.trials > self.allowed or self.trials > MAX_STYLE_TRIALS:
            raise Unreadable(f"its styles need more than the limit of {min(self.allowed, MAX_STYLE_TRIALS):,} trials")


def _applies(rule: Any) -> bool:
    condition = tinycss2.serialize(rule.prelude)
    if rule.lower_at_keyword == "media":
        return is_for_screen(condition)
    return rule.lower_at_keyword == "layer" or (rule.lower_at_keyword == "supports" and "not" not in condition)


def is_for_screen(media: str) -> bool:
    """
    >>> [is_for_screen(media) for media in ("", "print", "screen and (min-width: 40em)", "(max-width:600px)")]
    [True, False, True, False]
    """

    def decided(width: re.Match[str]) -> str:
        is_wider = float(width[3]) * (1 if width[4] == "px" else 16) <= _SCREEN_PIXELS
        return " all " if is_wider == ((width[1] or width[2]) in ("min", ">")) else " never "

    queries = _WIDTH.sub(decided, media.lower()).split(",")
    return any(set(query.split()) <= {"only", "all", "screen", "and"} for query in queries)
