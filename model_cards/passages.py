"""Passages of the public training splits, each of about a page, and the names by which labels point to them.

"pmc/17:40-52" is lines 40 to 51 of row 17 of that set's training split, under the row's title, as Markdown.
"""

import random
import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path

from benchmarks.measuring import load_rows
from ordersum_hf.encoding.prose import detokenize
from ordersum_hf.text.words import count_words, words

COUNTS = {
    "qmsum": 520,
    "cnn_cased": 480,
    "xsum": 380,
    "wikipedia_en": 300,
    "pmc": 280,
    "squad": 150,
    "scitldr": 180,
    "klexikon": 110,
    "wikipedia_zh": 120,
    "wikipedia_ko": 120,
}
# Several passages are cut from each of their rows, from anywhere in it. The rest give their opening.
_CUT_ANYWHERE = {"qmsum": 5, "pmc": 1}
_FEWEST_WORDS, _WORDS, _MOST_WORDS = 90, (250, 750), 900
_RUN = 10
_NOISE = re.compile(r" ?\{\w+\}")


@cache
def rows_of(data: Path, name: str) -> list[tuple[str, list[str], str]]:
    """Each row's title, lines and summary."""
    rows = load_rows(data / name, "train")
    if name == "squad":
        articles = groupby(sorted(rows, key=lambda row: (row["title"], row["paragraph"])), lambda row: row["title"])
        return [
            (title.replace("_", " "), [*dict.fromkeys(row["context"] for row in own)], "") for title, own in articles
        ]
    if name == "qmsum":
        rows = list({row["meeting"]: row for row in rows}.values())
    title = "id" if name == "klexikon" else "title"
    return [(row.get(title, ""), _lines(name, row), row.get("summary", "")) for row in rows]


def _lines(name: str, row: dict[str, str]) -> list[str]:
    text = row.get("document") or row["article"]
    if name.startswith("wikipedia") or name == "xsum":  # The summary is the opening that was cut from it.
        text = f"{row['summary']}\n{text}"
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if name == "qmsum":
        return [line for line in (detokenize(_NOISE.sub("", line)) for line in lines) if not line.endswith(":")]
    if name == "scitldr":
        return [" ".join(lines)]
    if name == "klexikon":
        return [re.sub("^=+", "##", line) for line in lines]
    has_headings = name.startswith("wikipedia") or name == "pmc"
    return [f"## {line}" if has_headings and _is_heading(line) else line for line in lines]


def _is_heading(line: str) -> bool:
    return len(line) < (60 if line.isascii() else 20) and line[-1].isalnum()


def passage(data: Path, name: str) -> str:
    source, row, start, end = re.split("[/:-]", name)
    title, lines, _ = rows_of(data, source)[int(row)]
    return "\n\n".join([f"# {title}"] * bool(title) + lines[int(start) : int(end)])


def _runs(text: str) -> set[tuple[str, ...]]:
    found = words(text)
    return set(zip(*(found[start:] for start in range(_RUN)), strict=False))


@cache
def _held_out(data: Path) -> set[tuple[str, ...]]:
    texts = [row["document"] for split in ("validation", "test") for row in load_rows(data / "picks", split)]
    texts += [" ".join(row["sentences"]) for row in load_rows(data / "ami_picks", "test")]
    return set().union(*map(_runs, texts))


def is_held_out(data: Path, text: str) -> bool:
    """Whether a text shares more than stock phrases with `ami_picks` or the validation and test rows of `picks`."""
    return len(_runs(text) & _held_out(data)) > 2 * _RUN


def choose(data: Path, source: str) -> Iterator[str]:
    """Names of passages that do not overlap, from rows that are not held out."""
    generator, rows = random.Random(source), list(enumerate(rows_of(data, source)))
    generator.shuffle(rows)
    for number, (_, lines, summary) in rows:
        if is_held_out(data, "\n".join([*lines, summary])):
            continue
        parts = _CUT_ANYWHERE.get(source, 1)
        for part in range(parts):
            first, last = part * len(lines) // parts, (part + 1) * len(lines) // parts
            starts = [at for at in range(first, last) if lines[at].startswith("## ")] or range(first, last)
            start = end = generator.choice(starts[: len(starts) // 2 + 1]) if source in _CUT_ANYWHERE else 0
            if source == "pmc":  # The middle of a trial's report is a protocol, with little to summarize.
                start = end = next((at for at in starts if generator.random() < 0.6 and _is_main(lines[at])), 0)
            wanted, size = generator.randint(*_WORDS), 0
            while end < last and size < wanted:
                size, end = size + count_words(lines[end]), end + 1
            if _FEWEST_WORDS <= size <= _MOST_WORDS:
                yield f"{source}/{number}:{start}-{end}"


def _is_main(heading: str) -> bool:
    return heading.lower().endswith(("results", "discussion"))
