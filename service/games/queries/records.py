"""Exporting a game's record."""

import copy
from collections.abc import Sequence

import msgspec

from domain.match.chance import SeededDealer
from domain.match.viewer import Viewer
from domain.record.export import record_lines
from domain.record.format import Entry, Text
from service.access.callers import Caller
from service.access.signing_keys import SigningKeys
from service.games.cache.games import GameCache, history_of
from service.games.cache.history import History, damaged
from service.games.queries.receipts import sign_version
from service.games.visibility import is_look, log_look, visible_seat
from service.store.database import Database, Row
from service.store.reader import Reader
from service.workers import WorkerPool

_texts = msgspec.json.Decoder(dict[str, dict[str, str]]).decode


def stored_entries(found: Sequence[Row]) -> list[Entry]:
    return [
        Entry(version, body.encode(), event_hash, {k: Text(**v) for k, v in _texts(texts).items()} if texts else {})
        for version, event_hash, body, texts in found
    ]


async def export_record(
    database: Database,
    games: GameCache,
    workers: WorkerPool,
    caller: Caller,
    game_id: str,
    seat: int | None = None,
    *,
    signed_by: SigningKeys | None = None,
) -> bytes:
    async with games.fresh(caller, game_id) as game:
        match, history = game.match, history_of(game)
        seat = visible_seat(caller, match, seat)
        if is_look(caller, match, Viewer(seat, match.over)):
            await log_look(database, caller, match, [seat])
    dealer = copy.deepcopy(game.dealer)  # later moves change its caches while the task is being sent
    receipt = await sign_version(database, signed_by, game_id, history.version, for_record=True) if signed_by else None
    return await workers.run(game.app, _record, Reader.of(database), history, dealer, seat, receipt)


def _record(reader: Reader, history: History, dealer: SeededDealer, seat: int | None, receipt: str | None) -> bytes:
    found, [(tags,)] = reader.read({"game": history.game_id, "to": history.version}, "log/entries", "games/tags")
    if len(found) != history.version:
        raise damaged()
    return b"".join(record_lines(history.rules, stored_entries(found), dealer, seat, tags, receipt))
