"""What one query may use."""

from typing import Self

from msgspec import Struct


class Caps(Struct, frozen=True):
    timeout_s: float = 30.0
    memory_mb: int = 400
    threads: int = 2


class BadSql(Exception):
    """A caller's own query is wrong or not allowed. The message says why."""


class PastCap(Exception):
    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code, self.detail = code, detail

    @classmethod
    def of_time(cls, caps: Caps) -> Self:
        return cls(
            "query_timeout",
            f"The query passed its cap of {caps.timeout_s:g} s (TABLELOG_STATS_TIMEOUT_S). Narrow it with a filter.",
        )

    @classmethod
    def of_memory(cls, caps: Caps) -> Self:
        return cls(
            "query_too_large",
            f"The query needs more than its cap of {caps.memory_mb} MB (TABLELOG_STATS_MEMORY_MB). "
            "Narrow it with a filter.",
        )


def too_many_rows(most: int) -> PastCap:
    return PastCap("too_many_rows", f"The answer has over {most} rows. Use a filter, or fewer groupings.")
