"""A process's counts, as plain numbers: a Prometheus client's own would take a lock on every move."""

from bisect import bisect_left
from collections import defaultdict

from msgspec import Struct

SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0)
SIZES = (1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 256.0, 512.0)


class Histogram(Struct):
    """`counts` are not cumulative, and the last is of what lies beyond every bound."""

    bounds: tuple[float, ...]
    counts: list[int]
    total: float = 0.0

    def observe(self, value: float) -> None:
        self.counts[bisect_left(self.bounds, value)] += 1
        self.total += value


def histogram(bounds: tuple[float, ...] = SECONDS) -> Histogram:
    return Histogram(bounds, [0] * (len(bounds) + 1))


class Counters:
    def __init__(self) -> None:
        self.moves: defaultdict[str, int] = defaultdict(int)  # by kind of game
        self.refusals: defaultdict[str, int] = defaultdict(int)  # by code
        self.requests: defaultdict[tuple[str, str, int], Histogram] = defaultdict(histogram)  # method, route, status
        self.webhook_posts: defaultdict[str, int] = defaultdict(int)  # by outcome
        self.commit_s = histogram()
        self.batch_size = histogram(SIZES)
        self.conflicts = 0
        self.failed_commits = 0
        self.in_flight = 0  # requests, open streams among them
        self.open_streams = 0
