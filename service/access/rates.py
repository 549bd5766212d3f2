"""How often each key and each token may call. The count is this process's own."""

from collections import OrderedDict
from time import monotonic

from service.access.callers import Caller
from service.problems import Problem

BURST_S = 2.0  # a caller that has been quiet may spend this many seconds' allowance at once
MAX_REMEMBERED = 50_000


class RateLimits:
    """A rate is at least one a second, so `Retry-After: 1` is always long enough. Zero is no limit."""

    def __init__(self, key_rate_per_s: int, token_rate_per_s: int) -> None:
        self._key_rate, self._token_rate = key_rate_per_s, token_rate_per_s
        self._paid_until: OrderedDict[bytes, float] = OrderedDict()

    def charge(self, caller: Caller) -> None:
        rate = self._key_rate if caller.app else self._token_rate
        if not rate:
            return
        now, digest = monotonic(), caller.own_digest
        owed_s = max(self._paid_until.get(digest, now) - now, 0.0) + 1 / rate
        if owed_s > BURST_S:
            kind = "key" if caller.app else "token"
            raise Problem(429, "rate_limited", f"This {kind} may make {rate} requests a second. Nothing was changed.")
        self._paid_until[digest] = now + owed_s
        self._paid_until.move_to_end(digest)
        if len(self._paid_until) > MAX_REMEMBERED:
            self._paid_until.popitem(last=False)
