"""Transcripts and chats as tools export them: stamped lines to turns that know their speaker and time."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from ..text.blocks import LOWEST, Block, Kind
from ..text.layout import ENDS_SENTENCE, lines
from .stamps import Stamp, is_chat, seconds, stamp_of, times_of
from .turns import LABEL, Said, is_name, speakers_among, turn_block

Line = tuple[str, int | None]
"""Its text, and where that stands in a text file."""

_DIRECTION_MARKS = "\u200e\u200f\u202a\u202c\ufeff"
_LOG_LEVEL = re.compile(r"\b(?:DEBUG|INFO|WARN(?:ING)?|ERROR|TRACE|FATAL|CRITICAL)\b")
# What a tool writes in place of a message, or about the recording.
_NOT_SAID = re.compile(
    r"<[^<>]{1,60}>|\[[^\[\]]{1,40}\]|\S+ \([\w ]+\)(?<=attached\))"
    r"|(?:This message was deleted|You deleted this message)\.?"
    r"|.{1,60} (?:started|stopped) transcription|.{1,60} (?:joined|left) the meeting|\d+ repl(?:y|ies)"
)
_EDITED = re.compile(r"\s?(?:\u200e?<[^<>]{0,30}edited>|\(edited\))$")
# A table with columns of times, names and words reads as lines do.
_COLUMNS = re.compile(r"^([^|]*) \| ([^|]*) \|")
_PAUSE_SECONDS = 2
_LONGEST_PREAMBLE = 40


@dataclass
class _Entry:
    stamp: Stamp
    lines: list[Line] = field(default_factory=list)


def transcript_of_text(text: str) -> list[Block] | None:
    """None if it is not a transcript. The blocks' offsets are the text's."""
    return _transcript([_part((text[start:end].replace("\xa0", " "), start), 0) for start, end in lines(text)])


def transcript_of_blocks(blocks: list[Block]) -> list[Block] | None:
    shown = [block for block in blocks if block.kind not in (Kind.FURNITURE, Kind.REFERENCE)]
    if any(block.places or block.kind == Kind.CODE for block in shown):
        return None
    rows = (_COLUMNS.sub(r"\1 \2:", block.text) if block.kind == Kind.TABLE else block.text for block in shown)
    return _transcript([(text, None) for text in rows])


def _transcript(found: list[Line]) -> list[Block] | None:
    preamble, entries = _entries(found)
    if not entries or sum(len(text) for text, _ in preamble) > sum(len(text) for text, _ in found) * 0.6:
        return None
    stamps = [entry.stamp for entry in entries]
    times, in_chat = times_of(stamps), is_chat(stamps)
    spoken = list(_with_speakers(entries))
    if not times or not _is_talk(stamps, times, [(name, line) for _, name, line in spoken]):
        return None
    has_names = any(name for _, name, _ in spoken)
    said = [(at, name, line) for at, name, line in spoken if (name or not in_chat or not has_names) and _is_said(line)]
    start = times[said[0][0]] if in_chat and said else 0
    turns: list[tuple[list[Said], str | None]] = []
    last = 0
    for number, name, line in said:
        text, offset = _part(line, 0, _DIRECTION_MARKS)
        end = stamps[last].end
        has_paused = number > last and (not end or times[number] - seconds(end) > _PAUSE_SECONDS)
        if not turns or in_chat or name != turns[-1][1] or (has_paused and ENDS_SENTENCE.match(turns[-1][0][-1].text)):
            turns.append(([], name))
        turns[-1][0].append(Said(_EDITED.sub("", text), times[number] - start, offset))
        last = number
    return [*_preamble(preamble), *(turn_block(turn, name) for turn, name in turns)] if turns else None


def _part(line: Line, start: int, also: str = "") -> Line:
    """From `start` on, without white space around it."""
    text = line[0][start:].lstrip().lstrip(also)
    return text.rstrip(), None if line[1] is None else line[1] + len(line[0]) - len(text)


def _entries(found: list[Line]) -> tuple[list[Line], list[_Entry]]:
    """The lines before the first stamp, and each stamp with the lines that it covers."""
    if not any(stamp_of(_part(line, 0, _DIRECTION_MARKS)[0]) for line in found[:_LONGEST_PREAMBLE]):
        return found, []
    bare = [_part(line, 0, _DIRECTION_MARKS) for line in found]
    stamps = [stamp_of(text) for text, _ in bare]
    # A file has one form of stamp. A line that begins "10:30 suits me" in a chat is no stamp, nor is a heading's date.
    forms = [stamp and (bool(stamp.date), bool(stamp.half), bool(stamp.end), bool(stamp.name)) for stamp in stamps]
    usual = Counter(filter(None, forms)).most_common(1)[0][0]
    preamble: list[Line] = []
    entries: list[_Entry] = []
    for line, stamp, form in zip(bare, stamps, forms, strict=True):
        earlier = entries[-1].lines if entries else preamble
        if stamp and form == usual:
            if stamp.end and earlier and earlier[-1][0].isdecimal():  # A subtitle's number
                earlier.pop()
            entries.append(_Entry(stamp, [_part(line, stamp.length)] * (stamp.length < len(line[0]))))
        else:
            earlier.append(line)
    return preamble, _with_lone_names(preamble, entries)


def _with_lone_names(preamble: list[Line], entries: list[_Entry]) -> list[_Entry]:
    """Some tools put a name without a colon after each stamp, or on the line above it."""
    below = [entry.lines for entry in entries]
    for holders, end in ((below, 0), ([preamble, *below[:-1]], -1)):
        names = [own[end][0] if own else "" for own in holders]
        are_names = all(
            is_name(name) and len(name) < 60 and name[-1] not in ".!?,:" and not name.islower() for name in names
        )
        has_words = all(len(entry.lines) > 1 for entry in entries[:-1])
        if are_names and has_words and not entries[0].stamp.name and len(set(names)) < len(names):
            for entry, own in zip(entries, holders, strict=True):
                entry.stamp = entry.stamp._replace(name=own.pop(end)[0])
    return entries


def _with_speakers(entries: list[_Entry]) -> Iterator[tuple[int, str | None, Line]]:
    """Each line with its entry's number. In a chat only a message's first line can name a speaker."""
    in_chat, speaker = is_chat([entries[0].stamp]), None
    heads = [text for entry in entries if not entry.stamp.name for text, _ in entry.lines[: 1 if in_chat else None]]
    speakers = speakers_among(heads, len(entries))
    for number, entry in enumerate(entries):
        speaker = entry.stamp.name or (None if in_chat else speaker)
        for place, line in enumerate(entry.lines):
            label = not entry.stamp.name and not (in_chat and place) and LABEL.match(line[0])
            # People have any name in a telephone's contacts.
            if label and (label["name"] in speakers or entry.stamp.date):
                speaker, line = label["name"].strip("~ \u202f" + _DIRECTION_MARKS), _part(line, label.end())
            yield number, speaker, line


def _is_talk(stamps: list[Stamp], times: list[float], spoken: list[tuple[str | None, Line]]) -> bool:
    """A log, an agenda and a diary have times too, but no voices that come back, and they do not start at zero."""
    if 10 * sum(later < earlier for earlier, later in pairwise(times)) > len(times):
        return False
    if 3 * sum(bool(_LOG_LEVEL.search(f"{name} {text[:40]}")) for name, (text, _) in spoken) > len(stamps):
        return False
    if stamps[0].end or (len(stamps) > 1 and times[0] < 60 and not is_chat(stamps)):
        return True
    voices = [name for name, _ in spoken if name]
    turns = [name for name, before in zip(voices, [None, *voices], strict=False) if name != before]
    comes_back = len(set(turns)) < len(turns) or (len(voices) > 1 and bool(stamps[0].date))
    return comes_back and 2 * len(voices) > len(spoken)


def _is_said(line: Line) -> bool:
    """WhatsApp begins its own notes with a direction mark."""
    return bool(line[0]) and not line[0].startswith("\u200e") and not _NOT_SAID.fullmatch(line[0][:200])


def _preamble(found: list[Line]) -> Iterator[Block]:
    """A title, a date and a list of those present, and perhaps some sentences."""
    for number, (text, start) in enumerate(found):
        if ENDS_SENTENCE.match(text):
            yield Block(Kind.PROSE, text, start or 0)
        elif not number and text != "WEBVTT":
            yield Block(Kind.HEADING, text, start or 0, LOWEST)
