"""Tasks on the lake. Each imports what it needs, so the server itself never loads DuckDB or polars."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import msgspec
import psycopg
from msgspec import Struct

from projections.lake import projector
from projections.lake.bucket import Bucket
from projections.lake.caps import Caps
from projections.lake.folder import Folder, LakeUnavailable
from projections.lake.source import Connection, connect
from projections.lake.storage import storage_of
from projections.standings import League, Standings
from projections.stats.question import Question, Selection
from service.cluster import optional_cluster

T = TypeVar("T")


class Rendered(Struct):
    body: bytes
    games: int
    excluded: dict[str, int]
    as_of: datetime
    mixed: list[str]


@contextmanager
def _connected(database_url: str) -> Iterator[Connection]:
    """A failure of the database or the disk becomes `LakeUnavailable`."""
    try:
        with connect(database_url) as connection:
            yield connection
    except psycopg.OperationalError:
        raise LakeUnavailable("The database did not answer.") from None
    except OSError as error:
        raise LakeUnavailable(f"The lake's folder cannot be used: {error.strerror}.") from None
    except Exception as error:
        duckdb = sys.modules.get("duckdb")  # it is loaded only by the jobs that need it
        if duckdb is not None and isinstance(error, duckdb.IOException):
            raise LakeUnavailable("The lake's files could not be read or written. Its disk may be full.") from None
        raise


def catch_up(database_url: str, folder: Folder, purge: bool) -> bool:
    with _connected(database_url) as connection:
        return projector.catch_up(connection, folder, purge=purge)


def keeps_old_versions(url: str) -> bool:
    return Bucket(url).keeps_old_versions()


def answer(database_url: str, folder: Folder, question: Question, caps: Caps, cluster: str) -> Rendered:
    from projections.stats import engine

    def work(executor: Executor | None) -> engine.Answer:
        with _connected(database_url) as connection:
            return engine.answer(connection, folder, question, caps, executor)

    found = optional_cluster(cluster).run(work, LakeUnavailable)
    return Rendered(found.rendered(question.format), found.games, found.excluded, found.as_of, found.mixed)


def standings(
    database_url: str, folder: Folder, league: League, caps: Caps, render: Callable[[Standings], T], lake_is_fresh: bool
) -> T | None:
    from projections.stats.standings import standings

    with _connected(database_url) as connection:
        table = standings(connection, folder, league, caps, lake_is_fresh=lake_is_fresh)
    return None if table is None else render(table)


def standings_in_format(table: Standings, format_name: str) -> bytes:
    from projections.stats.standings import standings_file

    return msgspec.json.encode(table) if format_name == "json" else standings_file(table, format_name)


def own_query(
    database_url: str, folder: Folder, query: str, format_name: str, with_private: bool, caps: Caps
) -> tuple[bytes, datetime]:
    from projections.stats.own_query import run_query

    with _connected(database_url) as connection:
        return run_query(connection, folder, query, format_name, caps, with_private=with_private)


def download(
    database_url: str, folder: Folder, table: str, file: Path, selection: Selection, with_private: bool, caps: Caps
) -> datetime:
    from projections.lake.reading import reading
    from projections.stats.download import write_table

    with _connected(database_url) as connection, reading(connection, folder, caps, with_private=with_private) as reader:
        write_table(connection, reader, table, selection, file)
    return reader.as_of


def drop_stale_sums(database_url: str, folder: Folder) -> None:
    from projections.lake.parts import PARTIAL_SUMS
    from projections.stats.finishes import forget_finishes

    forget_finishes()
    with _connected(database_url) as connection:
        current = storage_of(connection, folder).current()
    PARTIAL_SUMS.keep_only(current.names() if current else ())
