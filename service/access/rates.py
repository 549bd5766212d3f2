"""How often each key and each token may call. The count is this process's own."""

from collections.abc import Hashable
from time import monotonic

from cachetools import LRUCache

from service.access.callers import Caller
from service.problems import Problem

BURST_S = 2.0  # a caller that has been quiet may spend this many seconds' allowance at once
MAX_REMEMBERED = 100_000


class RateLimiter:
    """A leaky bucket for each key, which holds `burst_s` seconds' worth of the rate. A rate of zero is no limit."""

    def __init__(self, rate_per_s: float, burst_s: float) -> None:
        self.rate_per_s, self._burst_s = rate_per_s, burst_s
        self._empty_at: LRUCache[Hashable, float] = LRUCache(MAX_REMEMBERED)

    def allows(self, key: Hashable) -> bool:
        return not self.rate_per_s or self._empty_at.get(key, 0.0) - monotonic() <= self._burst_s - 1 / self.rate_per_s

    def count(self, key: Hashable) -> None:
        if self.rate_per_s:
            self._empty_at[key] = max(self._empty_at.get(key, 0.0), monotonic()) + 1 / self.rate_per_s


class RateLimits:
    """A rate is at least one a second, so `Retry-After: 1` is always long enough."""

    def __init__(self, key_rate_per_s: int, token_rate_per_s: int) -> None:
        self._keys, self._tokens = RateLimiter(key_rate_per_s, BURST_S), RateLimiter(token_rate_per_s, BURST_S)

    def charge(self, caller: Caller) -> None:
        limiter = self._keys if caller.app else self._tokens
        if not (rate := limiter.rate_per_s):
            return
        if not limiter.allows(caller.own_digest):
            kind = "key" if caller.app else "token"
            raise Problem(429, "rate_limited", f"This {kind} may make {rate} requests a second. Nothing was changed.")
        limiter.count(caller.own_digest)
