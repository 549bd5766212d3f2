"""The times on a score sheet."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from service.files.times import DateOrder, TimeReader, is_time_of_day
from service.sheets.sheet import Sheet


class SheetTimes:
    """A time with no date is on the day of the time before it, or else on the sheet's `date`."""

    def __init__(self, tz: str | None, date_order: DateOrder | None, cells: Iterable[str] = ()) -> None:
        self._reader, self._zone_given = TimeReader(tz, date_order, cells), bool(tz)
        self._date: datetime | None = None
        self._latest: datetime | None = None

    def read_date(self, cell: str) -> None:
        self._date = self._reader.read(cell, "date")

    def read(self, cell: str) -> datetime:
        before = self._latest or self._date
        moment = self._reader.read(cell, "played_at", before.date() if before else None)
        if self._latest and self._latest - moment > timedelta(hours=12) and is_time_of_day(cell):  # past midnight
            moment = self._reader.read(cell, "played_at", self._latest.date() + timedelta(days=1))
        self._latest = moment
        return moment

    def finish(self, sheet: Sheet) -> None:
        sheet.date, report = self._date, sheet.report
        if self._reader.used_zone:
            report.tz = self._reader.zone.key
            if not self._zone_given:
                report.notes.append("Times were read as UTC. For another zone, give `tz`, such as Europe/Berlin.")
        if (ended_at := sheet.ended_at()) and ended_at > datetime.now(UTC) + timedelta(days=1):
            report.notes.append(f"{ended_at.date()} is in the future, so the game is dated by its import.")
