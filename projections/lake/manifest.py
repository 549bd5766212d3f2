"""Which files make up a lake, and how far it has read the log. The two are committed together."""

import os
import uuid
from collections.abc import Collection, Sequence
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from projections import sql
from projections.lake.folder import Folder, LakeUnavailable
from projections.lake.source import Connection
from projections.lake.tables import lake_format


class Segment(Struct, frozen=True):
    name: str
    kind: str
    events: int
    sizes: dict[str, int]  # of each table's file, in bytes
    tombstones: tuple[int, ...] = ()  # the games in it that no longer count
    tombstoned_at_s: float | None = None


class GameLocation(Struct, frozen=True):
    game: str
    number: int
    changed: int | None
    segment: str | None  # None if the game could not be read


class Manifest(Struct, frozen=True):
    lake: str
    revision: int = 0
    checkpoint: int = 0
    segments: tuple[Segment, ...] = ()
    caught_up_at: datetime | None = None

    def names(self) -> set[str]:
        return {segment.name for segment in self.segments}


def table_file(home: Path, segment: Segment, table: str) -> str:
    """A string and not a `Path`, for speed: one query names hundreds of files."""
    return f"{home}/{segment.name}/{table}.parquet"


def create(connection: Connection) -> Manifest:
    """A new, empty lake. The caller holds the folder's write lock."""
    lake = str(uuid.uuid4())
    # Drop the manifests of servers that are gone. If one was only idle, it builds its lake again.
    connection.execute(sql.read("lake/forget_stale"))
    connection.execute(sql.read("lake/add"), (lake, lake_format()))
    return Manifest(lake)


def load(connection: Connection, lake: str | None, url: str | None = None) -> Manifest | None:
    """None if this database has no manifest for the lake that this code can use."""
    row = connection.execute(sql.read("lake/manifest"), {"lake": lake, "url": url}).fetchone()
    if row is None or row[1] != lake_format():
        return None
    try:
        return Manifest(row[0], row[2], row[3], msgspec.json.decode(row[4], type=tuple[Segment, ...]), row[5])
    except msgspec.ValidationError:
        return None


def is_whole(folder: Folder, manifest: Manifest) -> bool:
    home = folder.path / manifest.lake
    try:
        return all(
            os.path.exists(f"{home}/{segment.name}/pin")
            and all(os.path.getsize(table_file(home, segment, table)) == size for table, size in segment.sizes.items())
            for segment in manifest.segments
        )
    except FileNotFoundError:
        return False


def commit(
    connection: Connection,
    manifest: Manifest,
    *,
    dropped: Collection[str] = (),
    locations: Sequence[GameLocation] = (),
    merged: tuple[Collection[str], str] | None = None,
) -> Manifest:
    """Store the manifest on top of the revision that it was made from, with the games that went, came or moved."""
    lake = manifest.lake
    given = {
        "lake": lake,
        "revision": manifest.revision,
        "checkpoint": manifest.checkpoint,
        "segments": msgspec.json.encode(manifest.segments).decode(),
        "caught_up_at": manifest.caught_up_at,
    }
    with connection.transaction():
        if connection.execute(sql.read("lake/commit"), given).rowcount != 1:
            raise LakeUnavailable("Another process has changed the lake's manifest.")
        if dropped:
            connection.execute(sql.read("lake/drop_games"), (lake, [*dropped]))
        if locations:
            given = {"lake": lake, "locations": msgspec.json.encode(locations).decode()}
            connection.execute(sql.read("lake/place_games"), given)
        if merged:
            old, new = merged
            connection.execute(sql.read("lake/move_games"), (new, lake, [*old]))
    return replace(manifest, revision=manifest.revision + 1)
