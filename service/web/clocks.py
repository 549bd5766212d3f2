"""A game's clock, as the console offers and shows it."""

from datetime import UTC, datetime, timedelta

from domain.match.narration import counted

OFFERED_S = (30, 120, 600, 3600, 86_400, 3 * 86_400, 7 * 86_400)
_UNITS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}


def duration(seconds: int) -> str:
    return next(counted(seconds // size, unit) for unit, size in _UNITS.items() if seconds % size == 0)


def ms_left(deadline: str) -> int:
    return (datetime.fromisoformat(deadline) - datetime.now(UTC)) // timedelta(milliseconds=1)


def time_left(deadline: str) -> str:
    """In its largest unit, rounded down, but at least a second."""
    seconds = max(1, ms_left(deadline) // 1000)
    return next(counted(seconds // size, unit) for unit, size in _UNITS.items() if seconds >= size)
