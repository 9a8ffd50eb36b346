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
