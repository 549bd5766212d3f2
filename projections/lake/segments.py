"""Writing segments: from games, and from other segments."""

import logging
import shutil
import uuid
from collections.abc import Sequence
from pathlib import Path

import duckdb
import msgspec

from projections.lake import tables
from projections.lake.duck import Duck, file_literal, literal, live_rows, open_duck
from projections.lake.folder import LakeDamaged, LakeUnavailable, make_pinnable, sync
from projections.lake.manifest import Segment
from projections.lake.rows import GameRows

logger = logging.getLogger("tablelog.lake")

MEMORY_MB = 256
_encode_lines = msgspec.json.Encoder().encode_lines
# These errors are not caused by the games, so the work is tried again later.
_TRANSIENT_ERRORS = (duckdb.IOException, duckdb.OutOfMemoryException, duckdb.InterruptException)


class SegmentDraft:
    """Games of one kind on their way into a segment. Their rows wait on disk, as JSON lines."""

    def __init__(self, home: Path, kind: str) -> None:
        self.kind = kind
        self.name = _new_name(kind)
        self._directory = home / self.name
        self._staging = self._directory / "staging"
        self._games: dict[int, tuple[int, dict[str, int]]] = {}  # the events, and the bytes in each table
        make_pinnable(self._directory)
        self._staging.mkdir()

    def add(self, number: int, rows: GameRows) -> None:
        own = rows.tables()
        lines = {table: _encode_lines(own.get(table, ())) for table in tables.STAGED}
        for table, data in lines.items():
            with (self._staging / table).open("ab") as file:
                file.write(data)
        self._games[number] = (rows.match.version, {table: len(data) for table, data in lines.items()})

    def write(self) -> tuple[Segment | None, set[int]]:
        """The segment, and the games in it: all but those whose rows DuckDB refuses."""
        good = set(self._games)
        if good and not self._try(self._staging):
            # What fails with no game at all is a package's `lake.sql`, and sifting would only hold up other games.
            good = self._sift(list(self._games)) if self._try(self._only(set()), empty=True) else set()
            if good and not self._try(self._only(good)):
                raise RuntimeError("games that can each be written could not be written together")
        shutil.rmtree(self._staging)
        if not good:
            return None, good
        return _synced_segment(self._directory, self.kind, sum(self._games[number][0] for number in good)), good

    def _try(self, staging: Path, *, empty: bool = False) -> bool:
        try:
            with open_duck(self._staging, MEMORY_MB, 1) as duck:
                _convert(duck, staging, self._directory, self.kind)
        except _TRANSIENT_ERRORS as error:
            raise _no_room(error) from error
        except duckdb.Error as error:
            cause = str(error) if empty else type(error).__name__  # its text could quote a game's values
            logger.warning("Some games of %s could not be written to the lake: %s", self.kind, cause)
            return False
        return True

    def _sift(self, suspects: list[int]) -> set[int]:
        """Of games that could not be written together, those that can be, found by halving."""
        good: set[int] = set()
        if len(suspects) > 1:
            for half in (suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]):
                good |= set(half) if self._try(self._only(set(half))) else self._sift(half)
        return good

    def _only(self, numbers: set[int]) -> Path:
        chosen = self._staging / "chosen"
        chosen.mkdir(exist_ok=True)
        for table in tables.STAGED:
            with (self._staging / table).open("rb") as source, (chosen / table).open("wb") as copy:
                for number, (_, sizes) in self._games.items():
                    lines = source.read(sizes[table])
                    if number in numbers:
                        copy.write(lines)
        return chosen


def merge(home: Path, segments: Sequence[Segment]) -> Segment | None:
    """One segment with the live rows of these, which are of one kind. None if there are none."""
    kind = segments[0].kind
    directory = home / _new_name(kind)
    make_pinnable(directory)
    try:
        with open_duck(directory, MEMORY_MB, 1) as duck:
            [(events,)] = duck.execute(f"SELECT sum(version) FROM ({live_rows(home, segments, 'games')})").fetchall()
            if not events:
                return None
            for table in {table for segment in segments for table in segment.sizes}:
                _copy(duck, str(live_rows(home, segments, table)), directory, table)
    except _TRANSIENT_ERRORS as error:
        raise _no_room(error) from error
    except duckdb.Error as error:
        raise LakeDamaged("One of the lake's files is damaged, so it will be built again.") from error
    return _synced_segment(directory, kind, events)


def _convert(duck: Duck, staging: Path, directory: Path, kind: str) -> None:
    staged = {}
    for table in tables.STAGED:
        columns = ", ".join(f"{literal(name)}: {literal(type_)}" for name, type_ in tables.columns(table).items())
        rows = (
            f"SELECT * FROM read_json({file_literal(staging / table)}, format = 'newline_delimited',"
            f" columns = {{{columns}}}, hive_partitioning = false)"
        )
        if table in tables.STORED:
            _copy(duck, rows, directory, table)
            file = file_literal(directory / f"{table}.parquet")
            rows = f"SELECT * FROM read_parquet({file}, hive_partitioning = false)"
        staged[table] = rows
    for table in staged:
        duck.execute(f"CREATE VIEW {table} AS {tables.public_rows(table, staged.__getitem__)}")
    for table, query in tables.derived(kind).items():
        _copy(duck, query, directory, table)


def _copy(duck: Duck, query: str, directory: Path, table: str) -> None:
    duck.execute(f"COPY ({query}\n) TO {literal(directory / f'{table}.parquet')} (FORMAT parquet, COMPRESSION snappy)")


def _synced_segment(directory: Path, kind: str, events: int) -> Segment:
    """The files are on disk before any manifest names them."""
    files = sorted(directory.glob("*.parquet"))
    for path in (*files, directory, directory.parent):
        sync(path)
    return Segment(directory.name, kind, events, {path.stem: path.stat().st_size for path in files})


def _no_room(error: Exception) -> LakeUnavailable:
    logger.warning("The lake's files could not be written: %s", error)
    return LakeUnavailable("The lake's files could not be written. Its disk may be full.")


def _new_name(kind: str) -> str:
    return f"{kind}-{uuid.uuid4().hex[:16]}"
