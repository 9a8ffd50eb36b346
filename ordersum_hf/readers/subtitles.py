"""Subtitles to turns of speech, each of many cues."""

import logging
import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from ..text.blocks import Block, Kind
from ..text.layout import ENDS_SENTENCE, SPEAKER
from ..text.notices import notice
from ..text.words import squeeze
from ..text.wrapping import unwrap
from .errors import damaged, needs_extra

try:
    import pysubs2
    import webvtt
except ImportError as error:
    raise needs_extra("subtitles", error) from None

logging.getLogger("pysubs2").addHandler(logging.NullHandler())

_VOICE = re.compile(r"<v[.\w]* ([^<>]+)>")
# Style tags, and sounds that are not speech.
_UNSPOKEN = re.compile(r"</?[a-zA-Z\d][^<>]*>|\{\\[^{}]*\}|\[[^\[\]]*\]|^\([^()]*\)$|\([A-Z ]{4,}\)|[♪♫]")
_NEW_VOICE = re.compile(r"(?:[-–—](?!\d)|>>+) ?")
_RESUMED = re.compile(r"(?:\.\.\.|…)$")
_PAUSE_SECONDS = 2


class _Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


def read_subtitles(text: str, kind: str) -> list[Block]:
    text = "\n".join(line.rstrip() for line in text.strip().splitlines())
    with damaged("subtitles"):
        cues = list(_vtt_cues(text) if kind == "vtt" else _srt_cues(text))
        if text.removeprefix("WEBVTT") and not cues:
            raise ValueError("it has no cue with a time")
    if (unread := len(re.findall(r"\d ?--> ?\d.*\n.", text)) - len(cues)) > 0:
        notice(f"{unread} subtitle cues have a damaged time, and were not read as cues.")
    return [_block(turn) for turn in _turns(cues)]


def _srt_cues(text: str) -> Iterator[_Cue]:
    for event in pysubs2.SSAFile.from_string(text, format_="srt", keep_html_tags=True):
        yield _Cue(event.start / 1000, event.end / 1000, event.plaintext.splitlines())


def _vtt_cues(text: str) -> Iterator[_Cue]:
    """pysubs2 would take comments and cues' names for speech."""
    text = re.sub(r"(?m)^.*-->.*", lambda times: re.sub(r"(?<=\d),(?=\d{3})", ".", times[0]), text)
    # Automatic captions have a line of white space inside a cue, which the library takes for the cue's end.
    for caption in webvtt.from_string(
        re.sub(r"(-->.*\n)\n(?=.+\n(?!.*-->))(?!.*-->|NOTE)", r"\1", text + "\n")
    ).captions:
        start, end = (time.in_seconds() + time.milliseconds / 1000 for time in (caption.start_time, caption.end_time))
        yield _Cue(start, end, caption.lines)


def _turns(cues: list[_Cue]) -> Iterator[list[tuple[float, str]]]:
    turn: list[tuple[float, str]] = []
    voice, shown = None, _Cue(0, 0, [])
    for cue in cues:
        lines = []
        for number, raw in enumerate(cue.lines):
            line = squeeze(unescape(_UNSPOKEN.sub("", raw)))
            lines += [line] * bool(line)
            # Rolling captions show each line again above the next.
            if not line or (len(lines) == 1 and shown.lines[-1:] == lines and cue.start - shown.end < 0.1):
                continue
            named, dash = _VOICE.search(raw), _NEW_VOICE.match(line)
            is_new = dash or (named and named[1] != voice) or (line[0].isupper() and SPEAKER.match(line))
            has_paused = number == 0 and cue.start - shown.end > _PAUSE_SECONDS
            if turn and (is_new or (has_paused and ENDS_SENTENCE.match(turn[-1][1]) and line[0].isupper())):
                yield turn
                turn = []
            voice, line = named[1] if named else voice, line[dash.end() if dash else 0 :]
            if turn and line.startswith(("...", "…")):  # "We went…" and "…home." are one sentence.
                turn[-1], line = (turn[-1][0], _RESUMED.sub("", turn[-1][1])), line.lstrip(".… ")
            turn += [(cue.start, line)] * bool(line)
        shown = cue._replace(lines=lines or shown.lines)
    if turn:
        yield turn


def _block(turn: list[tuple[float, str]]) -> Block:
    pieces: list[str] = []
    places, length = [], 0
    for time, line in turn:
        edge = pieces[-1][-1:] if pieces else ""
        gap = " " if edge and " " in unwrap(f"{edge}\n{line[:1]}") else ""
        places.append((length + len(gap), time))
        pieces.append(gap + line)
        length += len(pieces[-1])
    return Block(Kind.TURN, "".join(pieces), places=places)
