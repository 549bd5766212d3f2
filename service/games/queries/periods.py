"""`from`, `to` and `tz`, as every query reads them."""

from datetime import datetime, tzinfo
from typing import Annotated

from msgspec import Meta, field

from projections.local_time import period_bound, zone_named
from service.problems import bad_field
from service.shapes import Body

Bound = Annotated[str, Meta(max_length=64, description="A date like 2026-01-31, or a time. A `to` date is included.")]
Zone = Annotated[str, Meta(max_length=64, description="An IANA time zone, for dates and local times. Default: UTC.")]


def read_zone(name: str | None) -> tzinfo:
    try:
        return zone_named(name)
    except ValueError as error:
        raise bad_field("tz", str(error)) from None


class Period(Body):
    from_: Bound | None = field(default=None, name="from")
    to: Bound | None = None
    tz: Zone | None = None

    def bounds(self) -> tuple[datetime | None, datetime | None]:
        """The first moment in the period, and the first after it."""
        zone = read_zone(self.tz)
        return _bound("from", self.from_, zone), _bound("to", self.to, zone)


def _bound(name: str, value: str | None, zone: tzinfo) -> datetime | None:
    try:
        return None if value is None else period_bound(value, zone, end=name == "to")
    except ValueError as error:
        raise bad_field(name, str(error)) from None
