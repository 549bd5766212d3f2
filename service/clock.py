"""Times as the log writes them: UTC, to the millisecond."""

import time
from datetime import UTC, datetime
from functools import lru_cache


@lru_cache(maxsize=2)
def _second(unix_s: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(unix_s))


@lru_cache(maxsize=1)
def _millisecond(unix_ms: int) -> str:
    return f"{_second(unix_ms // 1000)}.{unix_ms % 1000:03}Z"


def now() -> str:
    return _millisecond(time.time_ns() // 1_000_000)


def written(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
