"""Summaries, snapshots and the lake made again from the log, reading each game once, safely beside live play."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from itertools import starmap

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from domain.match.events import Event
from domain.match.match import Match, rewinds
from projections import sql
from projections.lake import manifest as manifests
from projections.lake import projector
from projections.lake.folder import Folder
from projections.lake.homes import task_home
from projections.lake.manifest import GameLocation, Segment
from projections.lake.source import Connection, GameLog, GameVersion, batches, connect, read_games
from projections.lake.storage import storage_of
from projections.lake.writer import SegmentWriter
from projections.snapshots import SNAPSHOT_EVERY, Snapshot, take_snapshot
from projections.summary import Summary, changes_summary, summarise
from projections.tasks import ordered_map

_GAMES_PER_PAGE = 200_000
_GAMES_PER_COMMIT = 100  # few enough that moves hardly wait for the append lock


class Rebuilt(Struct):
    games: int = 0
    events: int = 0
    unreadable: list[str] = []  # the games whose summaries and snapshots stay as they were, or that the lake lacks


class _RebuiltGame(Struct, omit_defaults=True):
    game: str
    number: int
    read_to: int
    tags: list[str]
    summary: Summary
    snapshot: Snapshot | None = None


class _Batch(Struct):
    segments: list[Segment]
    locations: list[GameLocation]
    games: int
    events: int


def rebuild(
    database_url: str,
    folder: Folder,
    *,
    executor: Executor | None = None,
    progress: Callable[[int], None] = lambda _: None,
) -> Rebuilt:
    """`progress` is told how many more games are done. With no `executor`, this thread does the work."""
    done = Rebuilt()
    with connect(database_url) as connection, ExitStack() as building:
        storage = storage_of(connection, folder)
        with storage.writing():
            manifest = storage.create()
            building.enter_context(storage.building(manifest.lake))
        home = building.enter_context(storage.home(manifest.lake))
        connection.execute(sql.read("lake/rebuild_clear"))
        connection.execute(sql.read("lake/drop_orphan_snapshots"))
        # Whatever changes from here on is past this checkpoint, so the new lake catches up with it afterwards.
        manifest = replace(manifest, checkpoint=projector.log_head(connection)[1])
        work = batches(_every_game(connection), projector.FULL_SEGMENT_EVENTS)
        calls = ((database_url, str(home), wanted) for wanted in work)
        made = ordered_map(executor, _rebuild_batch, calls, ahead=2) if executor else starmap(_rebuild_batch, calls)
        for batch in made:
            manifest = replace(manifest, segments=(*manifest.segments, *batch.segments))
            manifest = manifests.commit(connection, manifest, locations=batch.locations)
            done.games += batch.games
            done.events += batch.events
            done.unreadable += [each.game for each in batch.locations if each.segment is None]
            progress(batch.games)
        manifest = projector.advance(connection, home, manifest, purge=True)
        with storage.writing():
            manifest = projector.advance(connection, home, manifest, purge=True)
            storage.make_current(manifest.lake)
            building.close()
            storage.sweep(manifest)
    return done


def _every_game(connection: Connection) -> Iterator[GameVersion]:
    after = 0
    query = sql.read("lake/rebuild_games")
    while page := connection.execute(query, {"after": after, "limit": _GAMES_PER_PAGE}).fetchall():
        yield from map(GameVersion._make, page)
        after = page[-1][1]


def _rebuild_batch(database_url: str, address: str, wanted: Sequence[GameVersion]) -> _Batch:
    """A task that runs twice leaves files that no manifest names, and they are swept."""
    changed: dict[str, int] = {}
    with task_home(address) as home, connect(database_url) as connection:
        writer = SegmentWriter(home.path)
        for start in range(0, len(wanted), _GAMES_PER_COMMIT):
            games = read_games(connection, wanted[start : start + _GAMES_PER_COMMIT])
            made = [_made(stored, *folded) for stored in games if (folded := writer.add(stored))]
            changed |= _store(connection, made)
        segments, locations = writer.write(changed)
        home.publish(segments)
    return _Batch(segments, locations, len(wanted), sum(game.version for game in wanted))


def _made(stored: GameLog, match: Match, events: Sequence[Event]) -> _RebuiltGame:
    summary = summarise(match, events[0].recorded_at)
    summary.version = next((event.version for event in reversed(events) if changes_summary(match, event.facts)), 1)
    worth_saving = match.version >= SNAPSHOT_EVERY or any(map(rewinds, events))
    snapshot = take_snapshot(match) if worth_saving else None
    return _RebuiltGame(stored.id, stored.number, match.version, stored.tags, summary, snapshot)


def _store(connection: Connection, made: list[_RebuiltGame]) -> dict[str, int]:
    whole = {"made": msgspec.json.encode(made).decode()}
    brief = {"made": msgspec.json.encode([replace(each, snapshot=None) for each in made]).decode()}
    with connection.transaction():
        connection.execute(sql.read("log/take_append_lock"))
        connection.execute(sql.read("lake/rebuild_summaries"), brief)
        connection.execute(sql.read("lake/rebuild_snapshots"), whole)
        return dict(connection.execute(sql.read("lake/rebuild_unchanged"), brief).fetchall())
