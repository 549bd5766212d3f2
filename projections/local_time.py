"""Time zones, and the dates that bound a period, as people give them."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

_NOT_PLACES = {"Factory", "localtime"}  # files that lie among the zones, in some builds in a folder


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() if name.rpartition("/")[2] not in _NOT_PLACES} | {
        "utc": "UTC"
    }


def zone_named(name: str | None) -> tzinfo:
    """An IANA zone in any letter case, or UTC for none. A `ValueError` says what to write instead."""
    if name is None:
        return UTC
    known = _zones().get(name.strip().lower().replace("gmt ", "gmt+").replace(" ", "_"))  # a URL turns + to a space
    if known is None:
        raise ValueError(f"it must be the name of a time zone, like America/Chicago, not {name[:40]!r}")
    return UTC if known == "UTC" else ZoneInfo(known)


def period_bound(value: str, zone: tzinfo, *, end: bool) -> datetime:
    """In UTC. As an `end`, a date takes in its whole day. A `ValueError` says what to write instead."""
    text = re.sub(r"([T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?) (\d\d(?::?\d\d)?)$", r"\1+\2", value.strip().upper())
    try:
        if len(text) <= len("2026-01-31"):
            moment = datetime.combine(date.fromisoformat(text) + timedelta(days=end), time())
        else:
            moment = datetime.fromisoformat(text)
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, OverflowError):
        raise ValueError(f"write it like 2026-01-31 or 2026-01-31T18:00:00Z, not {value[:40]!r}") from None
