"""Codes that can be read aloud and typed, and the limit on guessing them."""

import hmac
import ipaddress
import re

from service.access.callers import Caller
from service.access.rates import RateLimiter
from service.problems import Problem

_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"  # Crockford's: no I, L, O or U
_LOOKALIKES = str.maketrans("ILO", "110")
LENGTH = 12  # 60 bits


def derive_code(host: Caller, nonce: str) -> str:
    """It can be made again for the host's retry, so only its digest is stored."""
    drawn = hmac.digest(host.request_proof, f"code|{nonce}".encode(), "sha256")[:LENGTH]
    return spaced("".join(_ALPHABET[byte % len(_ALPHABET)] for byte in drawn))


def plain(typed: str) -> str:
    """The code however it was typed: in any letter case, with or without dashes and spaces."""
    return re.sub(r"[\W_]", "", typed.upper()).translate(_LOOKALIKES)


def spaced(code: str) -> str:
    return "-".join(re.findall(".{1,4}", plain(code)))


class GuessLimit:
    """Wrong codes a minute from one address, counted by this process. Zero is no limit.

    An address that has used them up is refused right codes too, or the refusals would still tell them apart.
    """

    def __init__(self, per_minute: int) -> None:
        self._limiter = RateLimiter(per_minute / 60, burst_s=60)

    def check(self, address: str) -> None:
        if not self._limiter.allows(_network(address)):
            raise Problem(429, "too_many_guesses", "Too many wrong codes have come from this address. Wait a minute.")

    def count_wrong(self, address: str) -> None:
        self._limiter.count(_network(address))


def _network(address: str) -> str:
    """One machine can have a whole /64 of IPv6 addresses."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or parsed.packed[:8].hex())
