"""What the child processes do. Each job imports what it needs, so the server itself never loads DuckDB or polars."""

from datetime import datetime
from pathlib import Path

from msgspec import Struct

from projections.lake import projector
from projections.lake.caps import Caps
from projections.lake.folder import Folder
from projections.lake.source import connect
from projections.standings import League, Standings
from projections.stats.question import Question


class Rendered(Struct):
    body: bytes
    games: int
    excluded: dict[str, int]
    as_of: datetime


def catch_up(database_url: str, folder: Folder, purge: bool) -> bool:
    with connect(database_url) as connection:
        return projector.catch_up(connection, folder, purge=purge)


def answer(database_url: str, folder: Folder, question: Question, caps: Caps) -> Rendered:
    from projections.stats import engine

    with connect(database_url) as connection:
        found = engine.answer(connection, folder, question, caps)
    return Rendered(found.rendered(question.format), found.games, found.excluded, found.as_of)


def standings(database_url: str, folder: Folder, league: League, caps: Caps) -> Standings:
    from projections.stats.standings import standings

    with connect(database_url) as connection:
        return standings(connection, folder, league, caps)


def export(
    database_url: str,
    folder: Folder,
    table: str,
    place: Path,
    kind: str | None,
    app: str | None,
    with_private: bool,
    caps: Caps,
) -> datetime:
    from projections.lake.export import export
    from projections.lake.reading import reading

    with connect(database_url) as connection, reading(connection, folder, caps, with_private=with_private) as reader:
        export(reader, [table], place, kind, app)
    return reader.as_of
