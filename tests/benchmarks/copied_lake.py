"""A large lake made by copying, and the CPU of new questions on it, in this process.

    [PYTHONPATH=A_RELEASES_CHECKOUT] python tests/benchmarks/copied_lake.py [--events 10000000]

Forty simulated three-seat games of Immunity are copied into full files under new numbers and fingerprints, with no log
behind the copies. One game of each file keeps its fingerprint, so every part has duplicates to leave out. Tables that
no question reads are hard links. It imports only what 0.1.0 has too.
"""

import argparse
import os
import tempfile
import time
import uuid
from contextlib import closing
from pathlib import Path
from statistics import median

import polars as pl
from msgspec.structs import replace

from projections.lake import manifest as manifests
from projections.lake.caps import Caps
from projections.lake.folder import make_pinnable
from projections.lake.projector import FULL_SEGMENT_EVENTS
from service.postgres.embedded import own_postgres
from tests.support.logs import Log

BASE_GAMES = 40
UNREAD = ("events", "draws", "turns", "facts")


def play(log, games):
    for _ in range(games):
        log.start("immunity", 3, bots=["greedy"] * 3).play().save()


def full_file(log, unread):
    """The lake's one segment, and the rows of as many copies of it as fill a file."""
    manifest = manifests.load(log.connection, log.folder.current())
    [base] = manifest.segments
    times = FULL_SEGMENT_EVENTS // base.events + 1
    tables = {}
    for table in base.sizes:
        rows = pl.read_parquet(manifests.table_file(log.folder.path / manifest.lake, base, table))
        tables[table] = pl.concat(rows.with_columns(pl.col("game") + copy * 10**6) for copy in range(times)).rechunk()
        if table == "card_odds":
            tables[table] = tables[table].sort("trait", "game", maintain_order=True)  # as in a real file
        if table in unread:
            tables.pop(table).write_parquet(log.folder.path.parent / f"{table}.parquet", compression="snappy")
    return replace(base, events=base.events * times), tables


def grow(log, model, tables, events):
    """Returns how many files it added."""
    manifest = manifests.load(log.connection, log.folder.current())
    segments = list(manifest.segments)
    while sum(segment.events for segment in segments) < events:
        place = log.folder.path / manifest.lake / f"immunity-{uuid.uuid4().hex[:16]}"
        make_pinnable(place)
        for table in model.sizes.keys() - tables.keys():
            os.link(log.folder.path.parent / f"{table}.parquet", place / f"{table}.parquet")
        for table, rows in tables.items():
            if table == "games":
                fingerprints = [rows["fingerprint"][0], *(uuid.uuid4().hex for _ in range(rows.height - 1))]
                rows = rows.with_columns(fingerprint=pl.Series(fingerprints))
            rows = rows.with_columns(pl.col("game") + len(segments) * 10**9)
            rows.write_parquet(place / f"{table}.parquet", compression="snappy")
        sizes = {file.stem: file.stat().st_size for file in place.glob("*.parquet")}
        segments.append(replace(model, name=place.name, sizes=sizes))
    manifests.commit(log.connection, replace(manifest, segments=tuple(segments)))
    print(f"{sum(each.events for each in segments):,} events in {len(segments)} files", flush=True)
    return len(segments) - len(manifest.segments)


def new_question_s(log, name, year):
    """Every game passes its filter, and no kept sum serves it."""
    began = time.process_time()
    log.ask(f"immunity/{name}?from={year}-01-01", caps=Caps(timeout_s=1800))
    return time.process_time() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--events", type=int, default=10_000_000)
    given = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        own_postgres(Path(folder)) as url,
        closing(Log(url, Path(folder) / "lake")) as log,
    ):
        play(log, BASE_GAMES)
        log.catch_up()
        grow(log, *full_file(log, UNREAD), given.events)
        for name, times in (("immunity-rate", 9), ("card-impact", 3)):
            print(f"{name}: {median(new_question_s(log, name, 1000 + year) for year in range(times)):.3f} s of CPU")


if __name__ == "__main__":
    main()
