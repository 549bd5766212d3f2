"""A lake that lasts for one reading. It stores no manifest, so it can be made from a replica."""

from collections.abc import Iterator
from contextlib import contextmanager

from projections import sql
from projections.lake.caps import Caps
from projections.lake.duck import open_duck
from projections.lake.folder import Folder
from projections.lake.homes import Home
from projections.lake.manifest import Manifest, Segment
from projections.lake.projector import FULL_SEGMENT_EVENTS, log_head
from projections.lake.reading import LakeReader
from projections.lake.source import Connection, GameVersion, batches, read_games
from projections.lake.writer import SegmentWriter


@contextmanager
def transient_lake(connection: Connection, folder: Folder, caps: Caps) -> Iterator[LakeReader]:
    """Built from the whole log in the folder's scratch space. No transaction is held, which a replica could cancel."""
    as_of, _ = log_head(connection)
    finished = list(map(GameVersion._make, connection.execute(sql.read("lake/finished"))))
    folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    with folder.scratch() as home, folder.scratch() as spill:
        segments: list[Segment] = []
        for batch in batches(finished, FULL_SEGMENT_EVENTS):
            writer = SegmentWriter(home)
            for stored in read_games(connection, batch):
                writer.add(stored)
            segments += writer.write({})[0]
            for each in (home, spill):
                each.touch()  # or a long build would be swept as left over
        with open_duck(spill, caps.memory_mb, caps.threads) as duck:
            yield LakeReader(duck, Home(home), Manifest(home.name, segments=tuple(segments)), as_of)
