"""Exporting a game's record."""

import asyncio

import msgspec

from domain.match.viewer import Viewer
from domain.record.export import record_lines
from domain.record.format import Entry, Text
from service.access.callers import Caller
from service.games.cache.games import GameCache, damaged
from service.games.visibility import is_look, log_look, visible_seat
from service.store.database import Connection, Database, rows
from service.workers import WorkerPool

_texts = msgspec.json.Decoder(dict[str, dict[str, str]]).decode


async def stored_entries(connection: Connection, game_id: str, to_version: int | None = None) -> list[Entry]:
    return [
        Entry(version, body.encode(), event_hash, {k: Text(**v) for k, v in _texts(texts).items()} if texts else {})
        for version, event_hash, body, texts in await rows(
            connection, "log/entries", {"game": game_id, "to": to_version}
        )
    ]


async def export_record(
    database: Database, games: GameCache, workers: WorkerPool, caller: Caller, game_id: str, seat: int | None = None
) -> bytes:
    async with workers.acquire():
        async with games.fresh(caller, game_id) as game:
            match = game.match
            seat = visible_seat(caller, match, seat)
            if is_look(caller, match, Viewer(seat, match.over)):
                await log_look(database, caller, match, [seat])
            async with database.connection() as connection:
                entries = await stored_entries(connection, game_id, match.version)
                [(tags,)] = await rows(connection, "games/tags", {"game": game_id})
            if len(entries) != match.version:
                raise damaged()
        return await asyncio.to_thread(b"".join, record_lines(match.rules, entries, game.dealer, seat, tags))
