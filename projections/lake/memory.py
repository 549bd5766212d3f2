"""A cap on the whole process's memory. DuckDB's own does not count the values that an expression builds."""

import re
import resource
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from projections.lake.caps import Caps, PastCap

_STATUS = Path("/proc/self/status")
_HEADROOM_MB = 512  # for threads' stacks, and what allocators set aside and never touch


@contextmanager
def memory_limit(growth_mb: int) -> Iterator[None]:
    """Only on Linux, which refuses an allocation past the limit. Elsewhere it does nothing."""
    held = re.search(r"VmData:\s*(\d+) kB", _STATUS.read_text()) if _STATUS.exists() else None
    before = soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if held:
        limit = int(held[1]) * 1024 + growth_mb * 2**20
        resource.setrlimit(resource.RLIMIT_DATA, (limit if soft < 0 else min(limit, soft), hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


@contextmanager
def memory_capped(caps: Caps) -> Iterator[None]:
    try:
        with memory_limit(2 * caps.memory_mb + _HEADROOM_MB):
            yield
    except MemoryError:
        raise PastCap.of_memory(caps) from None
