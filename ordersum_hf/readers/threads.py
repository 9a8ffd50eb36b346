"""A mailbox's threads. Only headers are read to find them, so a mailbox can be far larger than memory."""

import re
from collections.abc import Iterator
from dataclasses import replace
from email import message_from_bytes
from email.utils import parseaddr
from itertools import starmap
from typing import BinaryIO, NamedTuple

from ..text.blocks import Block, Document, Kind
from ..text.layout import Span
from ..text.notices import notice
from ..text.sentences import check_size
from .errors import Unreadable, check_bytes, damaged
from .mail import Body, stated_by, tell_losses
from .mime import Policy, date_of, header, parse_message

# Not every program escapes a line of text that begins with "From ".
_SEPARATOR = re.compile(rb"(?:\xef\xbb\xbf)?From (?:.* \d\d?:\d\d.*\d{4}.*|-?)\s*$")
_ESCAPED = re.compile(rb"(?m)^>(>*From )")
_ID = re.compile(r"<[^<>\s]+>")
_REPLY = re.compile(r"(?i)(?:\[[^\[\]]*\]\s*)?(?:(?:re|aw|sv|vs|antw|odp|res|rif|回复|答复)(?:\[\d+\])?\s?[:：]\s*)+")
_LONGEST_LINE, _LONGEST_HEADERS = 100_000, 1_000_000
_EXPUNGED = 0x0008  # In Thunderbird's status, until the folder is compacted.


class Thread(NamedTuple):
    subject: str
    messages: tuple[Span, ...]
    """Where each stands in the file, the oldest first."""


def find_threads(file: BinaryIO) -> list[Thread]:
    """In the order in which they began. A reply is known by the ids that it cites, or without any by its subject."""
    with damaged("a mailbox"):
        found = list(starmap(_summary, _messages(file)))
    kept = [own for own in found if not own.is_deleted]
    if len(kept) < len(found):
        notice(f"{len(found) - len(kept):,} deleted messages were left out.")
    if not kept:
        raise Unreadable("the mailbox has no messages")
    if all(own.time is not None for own in kept):
        kept.sort(key=lambda own: own.time or 0)
    parents: dict[str, str] = {}

    def root(key: str) -> str:
        while (parent := parents.setdefault(key, key)) != key:
            parents[key] = parents[parent]
            key = parents[key]
        return key

    latest: dict[str, str] = {}
    for own in kept:
        reply = _REPLY.match(own.subject)
        subject = re.sub(r"^\[[^\[\]]*\]\s*", "", own.subject[reply.end() if reply else 0 :]).casefold()
        by_subject = [latest[subject]] if reply and not own.cited and subject in latest else []
        for key in own.cited + by_subject:
            parents[root(key)] = root(own.id)
        latest[subject] = own.id
    threads: dict[str, dict[str, _Summary]] = {}
    for own in kept:  # A message that was filed twice counts once.
        threads.setdefault(root(own.id), {}).setdefault(own.id, own)
    listed = (list(thread.values()) for thread in threads.values())
    return [Thread(thread[0].subject, tuple(own.span for own in thread)) for thread in listed]


class _Summary(NamedTuple):
    id: str
    cited: list[str]
    subject: str
    time: float | None
    is_deleted: bool
    span: Span


def _summary(lines: bytearray, span: Span) -> _Summary:
    headers = message_from_bytes(lines, policy=Policy())
    cited = _ID.findall(header(headers, "references") + header(headers, "in-reply-to"))
    cited += filter(None, [header(headers, "x-gm-thrid")])
    status, date = re.fullmatch("[0-9a-fA-F]{4}", header(headers, "x-mozilla-status")), date_of(headers)
    is_deleted = "D" in header(headers, "x-status") or bool(status and int(status[0], 16) & _EXPUNGED)
    own = [*_ID.findall(header(headers, "message-id")), str(span)][0]
    return _Summary(own, cited, header(headers, "subject"), date.timestamp() if date else None, is_deleted, span)


def _messages(file: BinaryIO) -> Iterator[tuple[bytearray, Span]]:
    start, position, headers, in_headers = None, 0, bytearray(), False
    while line := file.readline(_LONGEST_LINE):
        if b"From " in line[:8] and len(line) < 300 and _SEPARATOR.match(line):
            if start is not None:
                yield headers, (start, position)
            start, headers, in_headers = position + len(line), bytearray(), True
        elif start is None and line.strip():
            raise ValueError('it does not begin with a "From " line')
        elif in_headers := in_headers and bool(line.strip()) and len(headers) < _LONGEST_HEADERS:
            headers += line
        position += len(line)
    if start is not None:
        yield headers, (start, position)


def read_thread(file: BinaryIO, messages: tuple[Span, ...]) -> Document:
    """Each message's new text, with its sender as the speaker and its time since the first."""
    read = []
    for number, (start, end) in enumerate(messages, start=1):
        try:
            check_bytes(end - start, "mail")
            file.seek(start)
            with damaged("mail"):
                message = parse_message(_ESCAPED.sub(rb"\1", file.read(end - start)))
                read.append((message, Body(message)))
        except Unreadable as error:
            if len(messages) == 1:
                raise
            notice(f"Message {number} of the thread was left out: {error}.")
    if not any(body.blocks for _, body in read):
        raise Unreadable("no message of the thread has any text")
    tell_losses([body for _, body in read])
    blocks, began = [], date_of(read[0][0])
    for number, (message, body) in enumerate(read):
        date, sender = date_of(message), header(message, "from")
        name = sender.rpartition("<")[0].strip(' "') or parseaddr(sender)[0] or parseaddr(sender)[1]
        places = [(0, (date - began).total_seconds())] if date and began else []
        # What a later message quotes is in the thread already.
        own = (block for block in body.blocks if not number or block.kind != Kind.QUOTED)
        for block in own:
            blocks.append(replace(block, places=places, speaker=None if block.kind == Kind.QUOTED else name or None))
    return replace(stated_by(read[0][0], blocks), place="time")


def read_mailbox(file: BinaryIO) -> Document:
    """As one document, in which each thread is a section under its subject."""
    threads = find_threads(file)
    if len(threads) == 1:
        return read_thread(file, threads[0].messages)
    blocks, characters = [], 0
    for subject, messages in threads:
        try:
            thread = read_thread(file, messages)
        except Unreadable as error:
            notice(f"The thread {subject!r} was left out: {error}.")
            continue
        check_size(characters := characters + thread.characters)
        assert isinstance(thread.content, list)
        blocks.append(Block(Kind.HEADING, subject or "(no subject)", level=1, section=subject))
        blocks += [replace(block, section=subject, level=block.level and block.level + 1) for block in thread.content]
    return Document(blocks, "time")
