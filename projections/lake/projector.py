"""Keeps a lake up with the log. New files count only once the manifest names them, so it can be killed at any point."""

import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from projections import sql
from projections.lake import manifest as manifests
from projections.lake.folder import Folder, LakeDamaged
from projections.lake.homes import Home
from projections.lake.manifest import GameLocation, Manifest, Segment
from projections.lake.source import Connection, GameVersion, read_games
from projections.lake.storage import storage_of

FULL_SEGMENT_EVENTS = 200_000
MERGE_AT_SEGMENTS = 8
PURGE_AFTER_S = 20.0  # so that a run of tag edits rewrites a segment once
_CHANGES_PER_COMMIT = 5_000


class Change(NamedTuple):
    game: str
    number: int
    changed: int
    version: int
    ended: bool
    held_number: int | None  # None if the lake has never held the game
    held_in: str | None
    already_in: bool


def catch_up(connection: Connection, folder: Folder, *, purge: bool = False) -> bool:
    """Take in all that is committed now. True if no superseded row is left in the lake's files.

    A lake that is missing, damaged or of another format is started again.
    """
    storage = storage_of(connection, folder)
    with storage.writing():
        manifest = storage.current()
        if manifest is None or not storage.is_whole(manifest):
            manifest = storage.create()
            storage.make_current(manifest.lake)
        manifest, _ = storage.sweep(manifest)  # or each pass that fails on a full disk would leave more files behind
        try:
            with storage.home(manifest.lake) as home:
                manifest = advance(connection, home, manifest, purge=purge)
        except LakeDamaged:
            connection.execute(sql.read("lake/forget"), (manifest.lake,))
            raise
        return storage.sweep(manifest)[1] and not any(segment.tombstones for segment in manifest.segments)


def advance(connection: Connection, home: Home, manifest: Manifest, *, purge: bool) -> Manifest:
    now, target = log_head(connection)
    while manifest.checkpoint < target:
        given = {
            "lake": manifest.lake,
            "checkpoint": manifest.checkpoint,
            "target": target,
            "limit": _CHANGES_PER_COMMIT,
        }
        changes = _one_segment(list(map(Change._make, connection.execute(sql.read("lake/changes"), given))))
        checkpoint = changes[-1].changed if changes else target
        manifest = replace(manifest, checkpoint=checkpoint, caught_up_at=now if checkpoint == target else None)
        manifest = _take_in(connection, home, manifest, [change for change in changes if not change.already_in])
    if manifest.caught_up_at is None:
        manifest = manifests.commit(connection, replace(manifest, caught_up_at=now))
    while group := _next_to_merge(manifest.segments, purge):
        manifest = _merge(connection, home, manifest, group)
    return manifest


def log_head(connection: Connection) -> tuple[datetime, int]:
    """Positions commit in order, so nothing at or below this one is still to come."""
    [(now, position)] = connection.execute(sql.read("lake/last_change")).fetchall()
    return now, position


def _one_segment(changes: list[Change]) -> list[Change]:
    events = 0
    for count, change in enumerate(changes, 1):
        events += change.version if change.ended and not change.already_in else 0
        if events >= FULL_SEGMENT_EVENTS:
            return changes[:count]
    return changes


def _take_in(connection: Connection, home: Home, manifest: Manifest, changes: Sequence[Change]) -> Manifest:
    superseded = defaultdict(list)
    for change in changes:
        if change.held_number is not None:
            superseded[change.held_in].append(change.held_number)
    segments = [_tombstoned(segment, superseded[segment.name]) for segment in manifest.segments]
    locations: list[GameLocation] = []
    if wanted := [GameVersion(change.game, change.number, change.version) for change in changes if change.ended]:
        # Imported late: it loads DuckDB, which a server with no finished game never needs.
        from projections.lake.writer import SegmentWriter

        with home.for_one_step() as step:
            writer = SegmentWriter(step.path)
            for stored in read_games(connection, wanted):
                writer.add(stored)
            new, locations = writer.write({change.game: change.changed for change in changes})
            step.publish(new)
        segments += new
    dropped = [change.game for change in changes if change.held_number is not None]
    return manifests.commit(
        connection, replace(manifest, segments=tuple(segments)), dropped=dropped, locations=locations
    )


def _tombstoned(segment: Segment, numbers: list[int]) -> Segment:
    if not numbers:
        return segment
    since_s = segment.tombstoned_at_s or time.time()
    return replace(segment, tombstones=(*segment.tombstones, *numbers), tombstoned_at_s=since_s)


def _next_to_merge(segments: Sequence[Segment], purge: bool) -> list[Segment]:
    """Only segments of about one size are merged, so a game is rewritten a few times however long the log gets."""
    tiers = defaultdict(list)
    for segment in segments:
        if segment.tombstoned_at_s and (purge or abs(time.time() - segment.tombstoned_at_s) >= PURGE_AFTER_S):
            return [segment]
        if segment.events < FULL_SEGMENT_EVENTS:
            tiers[segment.kind, (FULL_SEGMENT_EVENTS // segment.events).bit_length() // 3].append(segment)
    return next((tier[:MERGE_AT_SEGMENTS] for tier in tiers.values() if len(tier) >= MERGE_AT_SEGMENTS), [])


def _merge(connection: Connection, home: Home, manifest: Manifest, group: list[Segment]) -> Manifest:
    from projections.lake.segments import merge

    names = {segment.name for segment in group}
    kept = tuple(segment for segment in manifest.segments if segment.name not in names)
    with home.for_one_step() as step:
        step.fetch(group)
        new = merge(step.path, group)
        step.publish([new] if new else [])
    if new is None:
        return manifests.commit(connection, replace(manifest, segments=kept))
    return manifests.commit(connection, replace(manifest, segments=(*kept, new)), merged=(names, new.name))
