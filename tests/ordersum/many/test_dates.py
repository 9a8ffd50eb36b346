import datetime

import numpy as np
import pandas as pd
import pytest

from ordersum_hf.many.dates import read_dates

MARCH_5 = (datetime.date(2021, 3, 5) - datetime.date(1970, 1, 1)).days


@pytest.mark.parametrize(
    "spelling",
    [
        "2021-03-05",
        "2021/3/5",
        "20210305",
        20210305,
        "5 March 2021",
        "MAR 5, 2021",
        " Friday, March 5th 2021 ",
        "5-Mar-21",
        datetime.date(2021, 3, 5),
        pd.Timestamp("2021-03-05"),
        np.datetime64("2021-03-05"),
    ],
    ids=str,
)
def test_usual_spellings(spelling):
    assert read_dates([spelling]).tolist() == [MARCH_5]


def test_a_day_over_twelve_settles_a_numeric_date():
    assert read_dates(["25/03/2021", "03/25/2021", "25.3.2021", "3/3/2021"]).tolist() == [MARCH_5 + 20] * 3 + [
        MARCH_5 - 2
    ]


@pytest.mark.parametrize("missing", [None, "", " ", float("nan"), pd.NaT], ids=repr)
def test_missing(missing):
    assert np.isnan(read_dates(["2021-03-05", missing])).tolist() == [False, True]


def test_times_count_only_when_every_date_has_one():
    timed = ["2021-03-05T18:00:00Z", "Fri, 05 Mar 2021 18:00:00 +0600"]
    assert read_dates(timed).tolist() == [MARCH_5 + 0.75, MARCH_5 + 0.5]
    assert read_dates([*timed, "2021-03-05"]).tolist() == [MARCH_5] * 3


@pytest.mark.parametrize(
    ("spelling", "cause"),
    [
        ("05/03/2021", "ambiguous: it could be 2021-03-05 or 2021-05-03"),
        ("5.3.2021 14:00", "ambiguous"),
        ("13/03/21", "ambiguous"),
        ("March 5", "lacks"),
        ("March 2021", "lacks"),
        ("yesterday", "cannot be read"),
        ("2021-02-30", "cannot be read"),
        (1614902400, "cannot be read"),
    ],
)
def test_an_error_names_the_document_and_the_cause(spelling, cause):
    with pytest.raises(ValueError, match=f"Document 1: .*{cause}"):
        read_dates(["2021-03-05", spelling])


@pytest.mark.parametrize(
    ("zone", "hours_east"),
    [
        *((f"{name}+08:00", 8) for name in ("", "UTC", "GMT", "utc", "UTC ")),
        *[("GMT-5", -5), ("UTC-0330", -3.5), ("UTC", 0), ("Z", 0), ("GMT", 0)],
        *[("PST", -8), ("pst", -8), ("PDT", -7), ("EST", -5), ("CEST", 2), ("-0600 (CST)", -6), ("+05:30 IST", 5.5)],
    ],
)
@pytest.mark.parametrize("machine", ["UTC", "PST8PDT"])
def test_time_zones(zone, hours_east, machine, monkeypatch):
    monkeypatch.setattr("time.tzname", (machine[:3], machine[-3:]))
    (moment,) = read_dates([f"2021-03-05 12:00 {zone}"])
    assert (moment - MARCH_5) * 24 == pytest.approx(12 - hours_east)


@pytest.mark.parametrize("zone", ["IST", "CST", "BST", "XYZ"])
def test_a_zone_of_several_meanings_or_none_is_refused(zone):
    with pytest.raises(ValueError, match=f"time zone '{zone}'"):
        read_dates([f"2021-03-05 12:00 {zone}"])


@pytest.mark.parametrize(
    "frame", ["{}", "10:30 {}", "{} 10:30", "10:30:15 PM, {}", "Wed 10:30 {} +0100", "at 9am on {}"]
)
def test_a_date_is_ambiguous_or_not_wherever_its_time_stands(frame):
    for ambiguous in ("03/04/2024", "3.4.2024", "03-04-24", "13/04/24"):
        with pytest.raises(ValueError, match="ambiguous"):
            read_dates([frame.format(ambiguous)])
    for clear in ("2024-04-03", "2024/4/3", "3 April 2024", "April 3, 2024", "3-Apr-24"):
        assert int(read_dates([frame.format(clear)])[0]) == (datetime.date(2024, 4, 3) - datetime.date(1970, 1, 1)).days
