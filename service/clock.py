"""Times as the log writes them: UTC, to the millisecond."""

import time
from datetime import UTC, datetime
from functools import lru_cache


@lru_cache(maxsize=2)
def _second(unix_s: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(unix_s))


def now() -> str:
    unix_s, ms = divmod(time.time_ns() // 1_000_000, 1000)
    return f"{_second(unix_s)}.{ms:03}Z"


def written(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
