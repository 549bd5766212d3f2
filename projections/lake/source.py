"""Whole games, read from the log."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import psycopg

from domain.match.events import Event, codec_for
from domain.match.rules import Rules
from projections import connecting, sql
from projections.history import stored_rules

Connection = psycopg.Connection[tuple[Any, ...]]

EVENTS_PER_READ = 20_000


class GameVersion(NamedTuple):
    game: str
    number: int  # the position of its first event
    version: int


class GameLog(NamedTuple):
    id: str
    number: int
    app: str
    imported: bool
    tags: list[str]
    players: list[str | None]
    card_set_document: str | None
    bodies: bytes

    def read(self) -> tuple[Rules[Any], list[Event]]:
        end = self.bodies.find(b"\n")
        rules = stored_rules(self.bodies if end < 0 else self.bodies[:end], self.card_set_document)
        return rules, codec_for(type(rules)).event.decode_lines(self.bodies)


def connect(database_url: str) -> Connection:
    return connecting.connect(database_url, "tablelog-lake")


def batches(wanted: Iterable[GameVersion], events: int) -> Iterator[list[GameVersion]]:
    batch: list[GameVersion] = []
    size = 0
    for game in wanted:
        batch.append(game)
        size += game.version
        if size >= events:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def read_games(connection: Connection, wanted: Sequence[GameVersion]) -> Iterator[GameLog]:
    for batch in batches(wanted, EVENTS_PER_READ):
        games, numbers, versions = map(list, zip(*batch, strict=True))
        given = {"games": games, "numbers": numbers, "versions": versions}
        yield from map(GameLog._make, connection.execute(sql.read("lake/games"), given, binary=True).fetchall())
