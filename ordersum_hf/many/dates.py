"""Documents' dates, read by `dateutil`, with ambiguous ones refused."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from typing import Any

import numpy as np
from dateutil import parser

_DAY = 86_400
# Two defaults that differ in every part show which parts a spelling leaves out.
_DEFAULTS = (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))
# `dateutil` reads UTC+8 as POSIX does, as eight hours west. An offset needs no name beside it.
_NAMED_OFFSET = re.compile(r"(?:UTC?|GMT)\s*(?=[-+]\d)|(?<=[-+]\d\d:\d\d) [A-Z]+T$", re.IGNORECASE)
_TIME = re.compile(r"\d+:[\d:]+(?:[.,]\d+)?(?:\s*[-+][\d:]+)?")
_YEAR_FIRST = re.compile(r"(?<![\d:+-])\d{4}(?:[-/. ]+\d\d?[-/. ]+\d\d?(?![\d:])|\d{4})")
_ALL_SHORT = re.compile(r"(?<!\d)(?:\d\d?[-/. ]+\d\d?[-/. ]+\d\d?|\d{6})(?!\d)")
# In hours. These have one meaning in common use; CST, IST and BST have several.
_ZONES = {"PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CDT": -5, "EST": -5, "EDT": -4, "CET": 1, "CEST": 2, "JST": 9}


def read_dates(values: Sequence[Any], names: Sequence[str] | None = None) -> np.ndarray:
    """Days since 1970, with NaN for a missing date. Times of day count only if every date has one."""
    moments = []
    for number, value in enumerate(values):
        try:
            moments.append(_read(value))
        except ValueError as error:
            name = names[number] if names else f"Document {number}"
            raise ValueError(f"{name}: {error} Write it as YYYY-MM-DD, or leave it out.") from None
    if not all(isinstance(moment, datetime | None) for moment in moments):
        moments = [moment and datetime.combine(moment, time()) for moment in moments]
    stamps: list[Any] = moments
    return np.array([np.nan if m is None else m.replace(tzinfo=m.tzinfo or UTC).timestamp() / _DAY for m in stamps])


def _read(value: Any) -> date | None:
    # NaN and NaT, which tables hold in empty cells, differ from themselves.
    if value is None or value != value or not str(value).strip():
        return None
    if isinstance(value, date):
        return value
    text = _NAMED_OFFSET.sub("", " ".join(own.upper() if own.upper() in _ZONES else own for own in str(value).split()))
    shown = f"the date {str(value).strip()!r}"
    try:
        one, other = (parser.parse(text, default=default, tzinfos=_zone) for default in _DEFAULTS)
        readings = {one.date()}
        if not _YEAR_FIRST.search(text):
            orders = [{"dayfirst": True}] + [{"yearfirst": True}] * bool(_ALL_SHORT.search(_TIME.sub("", text)))
            readings |= {parser.parse(text, tzinfos=_zone, **order).date() for order in orders}  # type: ignore[arg-type]
    except KeyError as zone:
        raise ValueError(f"{shown} names the time zone {zone}, which needs its offset, such as +05:30.") from None
    except (ValueError, OverflowError):
        raise ValueError(f"{shown} cannot be read.") from None
    if one.date() != other.date():
        raise ValueError(f"{shown} lacks a year, month or day.")
    if len(readings) > 1:
        raise ValueError(f"{shown} is ambiguous: it could be {' or '.join(map(str, sorted(readings)))}.")
    return one if one == other else one.date()


def _zone(name: str | None, offset: int | None) -> int | None:
    """Seconds east of UTC. Left to itself, `dateutil` knows only the names of the machine's own zone."""
    return offset if offset is not None or name is None else _ZONES[name] * 3600
