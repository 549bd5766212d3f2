"""The Prometheus page. Each worker leaves its counts in a shared folder, so that any of them can answer for all."""

import asyncio
import os
import time
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import msgspec
from msgspec import Struct
from prometheus_client import Metric, generate_latest

from service.observe.counters import Counters, Histogram

FOLDER_VARIABLE = "_TABLELOG_METRICS_FOLDER"  # from `tablelog serve` to its workers; not a setting
PUBLISH_EVERY_S = 1.0
GONE_AFTER_S = 5.0

# docs/reference/operations.md describes them too. Each name gets the prefix `tablelog_`.
METRICS = {
    "moves": ("counter", "Moves stored, by kind of game."),
    "refusals": ("counter", "Requests answered with a status of 400 or more, by code."),
    "request_seconds": ("histogram", "From a request's headers to those of its answer."),
    "commit_seconds": ("histogram", "Time taken by each commit to the log."),
    "commit_batch_size": ("histogram", "Commands in each commit."),
    "commit_conflicts": ("counter", "Commands that another server, or a retry, had got ahead of."),
    "commit_failures": ("counter", "Commits that failed, or whose outcome is unknown."),
    "cpu_seconds": ("counter", "Processor time used by the workers."),
    "resident_memory_bytes": ("gauge", "Memory held by the workers."),
    "requests_in_flight": ("gauge", "Requests being answered, streams apart."),
    "open_streams": ("gauge", "Streams that are open."),
    "workers": ("gauge", "Workers that are reporting."),
    "webhook_posts": ("counter", "Posts to webhooks: delivered, or by the cause of their failure."),
    "webhooks_failing": ("gauge", "Webhooks whose last post failed."),
    "webhooks_disabled": ("gauge", "Webhooks that are turned off."),
    "webhook_lag_seconds": ("gauge", "The age of the oldest event that an active webhook has yet to go through."),
    "database_up": ("gauge", "1 if the database answered this scrape."),
    "projection_lag_games": ("gauge", "Games with a change that this server's lake has not taken in."),
    "projection_lag_seconds": ("gauge", "How long the oldest of those changes has waited, at most."),
}

Labels = tuple[tuple[str, str], ...]
Sample = tuple[str, str, Labels, float]  # a metric, the suffix of its series, labels and a value


class Report(Struct):
    at_s: float
    samples: list[Sample]


class Metrics:
    def __init__(self, counters: Counters) -> None:
        self._counters = counters
        folder = os.environ.get(FOLDER_VARIABLE)
        self._file = Path(folder, f"{uuid.uuid4().hex}.json") if folder else None

    async def keep_publishing(self) -> None:
        try:
            while self._file:
                self._publish(self._own())
                await asyncio.sleep(PUBLISH_EVERY_S)
        finally:
            self._publish(Report(0.0, self._own().samples))

    def page(self, gauges: dict[str, float]) -> bytes:
        """`gauges` are of the whole server, and so are not summed over workers."""
        own = self._own()
        self._publish(own)  # or the next scrape, answered by another worker, could show a counter going down
        totals: dict[tuple[str, str, Labels], float] = defaultdict(float)
        for report in (own, *self._others()):
            gone = own.at_s - report.at_s > GONE_AFTER_S  # what it counted still counts
            for name, suffix, labels, value in report.samples:
                if not (gone and METRICS[name][0] == "gauge"):
                    totals[name, suffix, labels] += value
        totals.update({(name, "", ()): value for name, value in gauges.items()})
        families = {name: Metric(f"tablelog_{name}", meaning, kind) for name, (kind, meaning) in METRICS.items()}
        for (name, suffix, labels), value in totals.items():
            families[name].add_sample(f"tablelog_{name}{suffix}", dict(labels), value)
        return generate_latest(_Collected(families.values()))

    def _own(self) -> Report:
        counters, streams = self._counters, self._counters.open_streams
        samples: list[Sample] = [
            *(("moves", "_total", (("game", game),), count) for game, count in counters.moves.items()),
            *(("refusals", "_total", (("code", code),), count) for code, count in counters.refusals.items()),
            *(("webhook_posts", "_total", (("outcome", how),), n) for how, n in counters.webhook_posts.items()),
            *_series("commit_seconds", (), counters.commit_s),
            *_series("commit_batch_size", (), counters.batch_size),
            ("commit_conflicts", "_total", (), counters.conflicts),
            ("commit_failures", "_total", (), counters.failed_commits),
            ("cpu_seconds", "_total", (), time.process_time()),
            ("requests_in_flight", "", (), max(0, counters.in_flight - streams)),
            ("open_streams", "", (), streams),
            ("workers", "", (), 1),
        ]
        with suppress(OSError):  # only Linux has it
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            samples.append(("resident_memory_bytes", "", (), pages * os.sysconf("SC_PAGE_SIZE")))
        for (method, route, status), seconds in counters.requests.items():
            labels = (("method", method), ("route", route), ("status", str(status)))
            samples += _series("request_seconds", labels, seconds)
        return Report(time.time(), samples)

    def _publish(self, report: Report) -> None:
        if self._file:
            with suppress(OSError):  # a full disk leaves the last report standing
                draft = self._file.with_suffix(".new")
                draft.write_bytes(msgspec.json.encode(report))
                draft.replace(self._file)

    def _others(self) -> Iterator[Report]:
        for file in self._file.parent.glob("*.json") if self._file else ():
            if file != self._file:
                with suppress(OSError):
                    yield msgspec.json.decode(file.read_bytes(), type=Report)


class _Collected:
    def __init__(self, families: Iterable[Metric]) -> None:
        self._families = families

    def collect(self) -> Iterable[Metric]:
        return self._families


def _series(name: str, labels: Labels, histogram: Histogram) -> Iterator[Sample]:
    for bound, count in zip((*map(str, histogram.bounds), "+Inf"), accumulate(histogram.counts), strict=True):
        yield name, "_bucket", (*labels, ("le", bound)), count
    yield name, "_count", labels, sum(histogram.counts)
    yield name, "_sum", labels, histogram.total
