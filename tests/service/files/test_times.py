import pytest

from domain.strict_json import Malformed
from service.clock import written
from service.files.times import TimeReader


@pytest.mark.parametrize(
    "cell",
    [
        "2026-03-14 19:30",
        "2026-03-14T19:30:00",
        "2026/3/14 19:30",
        "14.03.2026 19:30",
        "14.3.26, 19:30",
        "14/03/2026 19:30:00",
        "3/14/26 7:30 PM",
        "Saturday, March 14, 2026 7:30\u202fp.m.",
        "14-Mar-26 19:30",
        "2026年3月14日 19:30",
        "2026-03-14T18:30:00Z",
        "2026-03-14 18:30 UTC",
        "2026-03-14 13:30-05:00",
    ],
)
def test_a_time_is_read_as_spreadsheets_show_it(cell):
    assert written(TimeReader("europe/berlin").read(cell, "date")) == "2026-03-14T18:30:00.000Z"


def test_a_date_alone_is_noon_and_the_zone_is_utc_unless_given():
    assert written(TimeReader().read("2026-12-01", "date")) == "2026-12-01T12:00:00.000Z"
    assert written(TimeReader("America/Chicago").read("01.12.2026", "date")) == "2026-12-01T18:00:00.000Z"


def test_day_and_month_are_settled_by_the_file_or_the_caller():
    assert TimeReader(cells=["03/04/2026", "18/04/2026"]).read("03/04/2026", "date").month == 4
    assert TimeReader(date_order="mdy").read("03/04/2026", "date").month == 3


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("03/04/2026", "date_order"),
        ("2026-03-29 02:30", "clocks changed"),
        ("2026-10-25 02:30", "clocks changed"),
        ("19:30", "has no date"),
        ("2026-02-30", "Write it as"),
        ("2026-03-04 19:30 CST", "Write it as"),
        ("0001-01-01 00:00", "Write it as"),
        ("46085.8125", "Format the column as dates"),
    ],
)
def test_what_could_mean_two_moments_or_none_is_refused(cell, cause):
    with pytest.raises(Malformed, match=cause):
        TimeReader("Europe/Berlin").read(cell, "date")


@pytest.mark.parametrize("name", ["Mars/Olympus", "../../etc/passwd", "Europe", "localtime"])
def test_a_zone_must_be_an_iana_name(name):
    with pytest.raises(Malformed, match="`tz`"):
        TimeReader(name)


def test_a_short_year_is_settled_by_the_file_or_the_caller():
    for cell in ("25-03-07", "14-03-26", "25/03/07", "25.03.07"):
        with pytest.raises(Malformed, match="year first or last"):
            TimeReader().read(cell, "date")
    readers = [TimeReader(date_order="ymd"), TimeReader(date_order="dmy"), TimeReader(cells=["25-03-07", "2-04-07"])]
    assert [each.read("25-03-07", "date").year for each in readers] == [2025, 2007, 2007]
