"""Subtitles to turns of speech, each of many cues."""

import logging
import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from ..text.blocks import Block
from ..text.layout import ENDS_SENTENCE
from ..text.notices import notice
from ..text.words import squeeze
from .errors import damaged, needs_extra
from .turns import LABEL, Said, speakers_among, turn_block

try:
    import pysubs2
    import webvtt
except ImportError as error:
    raise needs_extra("subtitles", error) from None

logging.getLogger("pysubs2").addHandler(logging.NullHandler())

_VOICE = re.compile(r"<v[.\w-]*+\s++([^<>]+)>")
# Style tags, and sounds that are not speech.
_UNSPOKEN = re.compile(r"</?[a-zA-Z\d][^<>]*>|\{\\[^{}]*\}|\[[^\[\]]*\]|^\([^()]*\)$|\([A-Z ]{4,}\)|[♪♫]")
_NEW_VOICE = re.compile(r"^(?:[-–—](?!\d)|>>+) ?")
_RESUMED = re.compile(r"(?:\.\.\.|…)$")
# The libraries take quadratic time over these.
_RUN = re.compile(r"(?<![\d\s])[\d\s]{1001}")
_PAUSE_SECONDS = 2


class _Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


def read_subtitles(text: str, kind: str) -> list[Block]:
    text = "\n".join(line.rstrip() for line in text.strip().splitlines())
    with damaged("subtitles"):
        if _RUN.search(text):
            raise ValueError("it has a run of over 1,000 digits, spaces or blank lines")
        cues = list(_vtt_cues(text) if kind == "vtt" else _srt_cues(text))
        if text.removeprefix("WEBVTT") and not cues:
            raise ValueError("it has no cue with a time")
    if (unread := len(re.findall(r"(?m)^(?>.*?\d ?--> ?\d).*\n.", text)) - len(cues)) > 0:
        notice(f"{unread} subtitle cues have a damaged time, and were not read as cues.")
    return [turn_block(turn, voice) for turn, voice in _turns(cues)]


def _srt_cues(text: str) -> Iterator[_Cue]:
    for event in pysubs2.SSAFile.from_string(text, format_="srt", keep_html_tags=True):
        yield _Cue(event.start / 1000, event.end / 1000, event.plaintext.splitlines())


def _vtt_cues(text: str) -> Iterator[_Cue]:
    """pysubs2 would take comments and cues' names for speech."""
    text = re.sub(r"(?m)^.*-->.*", lambda times: re.sub(r"(?<=\d),(?=\d{3})", ".", times[0]), text)
    # Automatic captions have a line of white space inside a cue, which the library takes for the cue's end.
    text = re.sub(r"(-->.*\n)\n(?=.+\n(?!.*-->))(?!.*-->|NOTE)", r"\1", text + "\n")
    for caption in webvtt.from_string(text).captions:
        start, end = (time.in_seconds() + time.milliseconds / 1000 for time in (caption.start_time, caption.end_time))
        yield _Cue(start, end, caption.lines)


def _turns(cues: list[_Cue]) -> Iterator[tuple[list[Said], str | None]]:
    """Each with its speaker, whom a voice tag or a label names."""
    turn: list[Said] = []
    voice, shown = None, _Cue(0, 0, [])
    speakers = speakers_among([_NEW_VOICE.sub("", raw.strip(), 1) for cue in cues for raw in cue.lines], len(cues))
    for cue in cues:
        lines = []
        for number, raw in enumerate(cue.lines):
            dash = _NEW_VOICE.match(_spoken(raw))
            label = LABEL.match(bare := _NEW_VOICE.sub("", raw.strip(), 1) if dash else raw.strip())
            label = label if label and label["name"] in speakers else None
            line = _spoken(bare[label.end() :]) if label else _spoken(raw)[dash.end() if dash else 0 :]
            lines += [line] * bool(line)
            # Rolling captions show each line again above the next.
            is_repeated = len(lines) == 1 and shown.lines[-1:] == lines and cue.start - shown.end < 0.1
            tag = _VOICE.search(raw)
            named = squeeze(unescape(tag[1])) if tag else label["name"] if label else None if dash else voice
            if named == voice and (not line or is_repeated):
                continue
            has_paused = number == 0 and cue.start - shown.end > _PAUSE_SECONDS and line[:1].isupper()
            if turn and (dash or named != voice or (has_paused and ENDS_SENTENCE.match(turn[-1].text))):
                yield turn, voice
                turn = []
            voice = named
            if turn and line.startswith(("...", "…")):  # "We went…" and "…home." are one sentence.
                turn[-1], line = turn[-1]._replace(text=_RESUMED.sub("", turn[-1].text)), line.lstrip(".… ")
            turn += [Said(line, cue.start)] * bool(line)
        shown = cue._replace(lines=lines or shown.lines)
    if turn:
        yield turn, voice


def _spoken(line: str) -> str:
    return squeeze(unescape(_UNSPOKEN.sub("", line)))
