"""What the child processes do. Each job imports what it needs, so the server itself never loads DuckDB or polars."""

from concurrent.futures import Executor
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from projections.lake import projector
from projections.lake.caps import Caps
from projections.lake.folder import Folder, LakeUnavailable
from projections.lake.source import connect
from projections.lake.storage import storage_of
from projections.standings import League, Standings
from projections.stats.question import Question, Selection
from service.cluster import optional_cluster


class Rendered(Struct):
    body: bytes
    games: int
    excluded: dict[str, int]
    as_of: datetime
    mixed: list[str]


def catch_up(database_url: str, folder: Folder, purge: bool) -> bool:
    with connect(database_url) as connection:
        return projector.catch_up(connection, folder, purge=purge)


def answer(database_url: str, folder: Folder, question: Question, caps: Caps, cluster: str) -> Rendered:
    from projections.stats import engine

    def work(executor: Executor | None) -> engine.Answer:
        with connect(database_url) as connection:
            return engine.answer(connection, folder, question, caps, executor)

    found = optional_cluster(cluster).run(work, LakeUnavailable)
    return Rendered(found.rendered(question.format), found.games, found.excluded, found.as_of, found.mixed)


def standings(database_url: str, folder: Folder, league: League, caps: Caps) -> Standings:
    from projections.stats.standings import standings

    with connect(database_url) as connection:
        return standings(connection, folder, league, caps)


def own_query(
    database_url: str, folder: Folder, query: str, format_name: str, with_private: bool, caps: Caps
) -> tuple[bytes, datetime]:
    from projections.stats.own_query import run_query

    with connect(database_url) as connection:
        return run_query(connection, folder, query, format_name, caps, with_private=with_private)


def download(
    database_url: str, folder: Folder, table: str, file: Path, selection: Selection, with_private: bool, caps: Caps
) -> datetime:
    from projections.lake.reading import reading
    from projections.stats.download import write_table

    with connect(database_url) as connection, reading(connection, folder, caps, with_private=with_private) as reader:
        write_table(connection, reader, table, selection, file)
    return reader.as_of


def drop_stale_sums(database_url: str, folder: Folder) -> None:
    from projections.lake.parts import KEPT

    with connect(database_url) as connection:
        current = storage_of(connection, folder).current()
    KEPT.keep_only(current.names() if current else ())
