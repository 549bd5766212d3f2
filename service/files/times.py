"""Dates and times as spreadsheets show them. What could mean two moments is refused."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Literal
from unicodedata import normalize
from zoneinfo import ZoneInfo

from domain.strict_json import invalid_field
from projections.local_time import zone_named

DateOrder = Literal["dmy", "mdy", "ymd"]
NOON = time(12)  # for a date alone: seen from nearly any other zone, it is still that day

_MONTHS = "january february march april may june july august september october november december"
_TIME = re.compile(
    r"(?:^|(?<=\d)t|,? (?:at )?)(?P<hour>\d{1,2})"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?|(?= ?[ap]))"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<utc>z|utc|gmt)?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>[0-5]\d)?)?$",
    re.ASCII,
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年] ?|(?=\d{4}$))(\d\d?)(?:[-/.月] ?|(?=\d\d$))(\d\d?)[.日]?", re.ASCII)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\.?", re.ASCII)
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<month>[a-z]{3,9})\.?", r"(?P<year>\d{4}|\d\d)"
_NAMED = [re.compile(rf"{a}[-/ ]{b},?[-/ ]{_YEAR}", re.ASCII) for a, b in ((_DAY, _MONTH), (_MONTH, _DAY))]


def read_zone(name: str | None) -> tzinfo:
    try:
        return zone_named(name or None)
    except ValueError as error:
        raise invalid_field("tz", f"{error}") from None


class TimeReader:
    """Reads the times of one file. `cells` are all of them: one `18/12/2026` settles what `03/04/2026` means."""

    def __init__(self, tz: str | None = None, date_order: DateOrder | None = None, cells: Iterable[str] = ()) -> None:
        self.zone = ZoneInfo(str(read_zone(tz)))
        self.used_zone = False  # whether any time came without an offset of its own
        self.assumed_year_last = False  # whether any date could have been read with the year first, but hardly
        written = [found for cell in set(cells) if (found := _YEAR_LAST.fullmatch(_split(cell)[0]))]
        orders = {_evident_order(found) for found in written} - {None}
        self._is_year_first = date_order == "ymd"
        self._is_year_last = date_order in ("dmy", "mdy") or any(_year_first(found) is None for found in written)
        self._order = date_order if date_order in ("dmy", "mdy") else orders.pop() if len(orders) == 1 else None

    def read(self, cell: str, field: str, day: date | None = None) -> datetime:
        """A date, a date and time, or a time on `day`. `field` is for the error."""
        try:
            written_day, clock = _split(cell)
            if written_day:
                day = self._date(written_day)
            if day is None:
                raise _Unclear("has no date")
            moment = datetime.combine(day, _time(clock) if clock else NOON)
            if not 1900 <= moment.year <= 9000:
                raise ValueError
            return moment if moment.tzinfo else self._in_zone(moment)
        except _Unclear as unclear:
            cause = str(unclear)
        except ValueError:
            cause = "is not a date or time that can be read. Write it as 2026-03-04 or 2026-03-04 19:30"
        raise invalid_field(field, f"{cell[:40]!r} {cause}")

    def read_past(self, cell: str, field: str) -> datetime:
        moment = self.read(cell, field)
        if moment > datetime.now(UTC) + timedelta(days=1):  # a date alone is read as noon, which may be still to come
            raise invalid_field(field, f"{cell[:40]!r} is in the future")
        return moment

    def _date(self, text: str) -> date:
        if found := _YEAR_FIRST.fullmatch(text):
            return date(*map(int, found.groups()))
        if found := _YEAR_LAST.fullmatch(text):
            first, second = int(found[1]), int(found[3])
            if self._is_year_first and len(found[4]) == 2:
                return date(_year(found[1]), second, int(found[4]))
            if not self._is_year_last and (other := _year_first(found)) and first != int(found[4]):
                # Few write the year first with slashes or dots, so that is ruled out if it would be longer ago.
                if found[2] == "-" or other.year > _year(found[4]):
                    raise _Unclear(
                        "could have the year first or last. Write the year in full, "
                        "or add `?date_order=ymd`, `dmy` or `mdy`"
                    )
                self.assumed_year_last = True
            order = self._order or _evident_order(found) or ("dmy" if found[2] == "." or first == second else None)
            if order is None:
                raise _Unclear(
                    "could have the day or the month first. Write the year first, or add `?date_order=dmy` or `mdy`"
                )
            return date(_year(found[4]), *((second, first) if order == "dmy" else (first, second)))
        for pattern in _NAMED:
            if found := pattern.fullmatch(text):
                for month, name in enumerate(_MONTHS.split(), 1):
                    if name.startswith(found["month"]):
                        return date(_year(found["year"]), month, int(found["day"]))
        if re.fullmatch(r"\d{5}([.,]\d+)?", text):  # its day 0 is in 1899 or in 1904, and the file does not say which
            raise _Unclear("is a spreadsheet's number for a date. Format the column as dates, and save it again")
        raise ValueError

    def _in_zone(self, local: datetime) -> datetime:
        self.used_zone = True
        moment = local.replace(tzinfo=self.zone)
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise _Unclear(
                f"came twice or not at all in {self.zone}, as the clocks changed. "
                f"Add its offset, as in {moment.isoformat(' ', 'minutes')}"
            )
        return moment


def is_time_of_day(cell: str) -> bool:
    return not _split(cell)[0]


class _Unclear(Exception):
    pass


def _split(cell: str) -> tuple[str, re.Match[str] | None]:
    text = _WEEKDAY.sub("", " ".join(normalize("NFKC", cell[:100]).lower().replace("−", "-").split()))
    clock = _TIME.search(text)
    return (text[: clock.start()] if clock else text), clock


def _evident_order(found: re.Match[str]) -> DateOrder | None:
    return "dmy" if int(found[1]) > 12 else "mdy" if int(found[3]) > 12 else None


def _year_first(found: re.Match[str]) -> date | None:
    """A date of three short numbers, read with the year first, if that gives a day that has been."""
    if len(found[1]) != 2 or len(found[4]) != 2:
        return None
    try:
        day = date(_year(found[1]), int(found[3]), int(found[4]))
    except ValueError:
        return None
    return day if day <= datetime.now(UTC).date() + timedelta(days=1) else None


def _year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) == 4 else year + (2000 if year < 69 else 1900)  # as POSIX has it


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError
        hour = hour % 12 + 12 * (clock["half"] == "p")
    zone: tzinfo | None = UTC if clock["utc"] else None
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(offset if clock["sign"] == "+" else -offset)
    microsecond = int((clock["fraction"] or "").ljust(6, "0")[:6])
    return time(hour, int(clock["minute"] or 0), int(clock["second"] or 0), microsecond, zone)
