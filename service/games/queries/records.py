"""Exporting a game's record."""

import asyncio

import msgspec

from domain.match.viewer import Viewer
from domain.record.export import record_lines
from domain.record.format import Entry, Text
from service.access.callers import Caller
from service.app.runtime import Runtime
from service.games.cache.games import damaged
from service.games.queries.views import fresh_game
from service.games.visibility import is_look, log_look, seat_in_sight
from service.store.database import Connection, rows

_texts = msgspec.json.Decoder(dict[str, dict[str, str]]).decode


async def stored_entries(connection: Connection, game_id: str, to_version: int | None = None) -> list[Entry]:
    return [
        Entry(version, body.encode(), event_hash, {k: Text(**v) for k, v in _texts(texts).items()} if texts else {})
        for version, event_hash, body, texts in await rows(
            connection, "log/entries", {"game": game_id, "to": to_version}
        )
    ]


async def export_record(runtime: Runtime, caller: Caller, game_id: str, seat: int | None = None) -> bytes:
    async with runtime.workers.acquire():
        async with fresh_game(runtime, caller, game_id) as game:
            match = game.match
            seat = seat_in_sight(caller, match, seat)
            if is_look(caller, match, Viewer(seat, match.over)):
                await log_look(runtime.database, caller, match, [seat])
            async with runtime.database.connection() as connection:
                entries = await stored_entries(connection, game_id, match.version)
                [(tags,)] = await rows(connection, "games/tags", {"game": game_id})
            if len(entries) != match.version:
                raise damaged()
        return await asyncio.to_thread(b"".join, record_lines(match.rules, entries, game.dealer, seat, tags))
