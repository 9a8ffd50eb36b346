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
    text = str(value).strip()
    try:
        one, other = (parser.parse(text, default=default) for default in _DEFAULTS)
        readings = {one.date()}
        if re.match(r"(?:\w{3,9},? )?\d{1,2}[-/. ]+\d{1,2}[-/. ]+\d|\d{6}$", text):
            readings |= {parser.parse(text, dayfirst=True).date(), parser.parse(text, yearfirst=True).date()}
    except (ValueError, OverflowError):
        raise ValueError(f"the date {text!r} cannot be read.") from None
    if one.date() != other.date():
        raise ValueError(f"the date {text!r} lacks a year, month or day.")
    if len(readings) > 1:
        raise ValueError(f"the date {text!r} is ambiguous: it could be {' or '.join(map(str, sorted(readings)))}.")
    return one if one == other else one.date()
