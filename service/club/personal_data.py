"""All that is held on one person, as a zip that is written while it is sent."""

import io
import zipfile
from collections.abc import AsyncGenerator
from typing import Any

import msgspec

from domain.opening import NOT_INSTALLED
from service.access.authenticator import Authenticator
from service.games.cache.games import GameCache
from service.games.commands.mentions import Mentions
from service.games.queries.records import export_record
from service.problems import Problem
from service.store.database import Database
from service.workers import WorkerPool

README = """This is what a tablelog server holds on one player. Seats are numbered from 0.

profile.json       Their ids and names, their devices' tokens without the secrets, and the invitations that they joined.
games/<id>.json    One game: their seat, the outcome, what they wrote, their refused moves, the links that they
                   shared, and each time that a referee looked at their cards.
games/<id>.jsonl   That game's record, with every move. While a game is in play, it shows only what their seat may see.

Statistics, ratings and reviews are worked out from these games.
"""


class _Chunks(io.RawIOBase):
    """It cannot seek, so `zipfile` writes straight through."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def take(self) -> bytes:
        taken, self._written = bytes(self._written), bytearray()
        return taken


class PersonalData:
    def __init__(self, database: Database, games: GameCache, workers: WorkerPool, authenticator: Authenticator) -> None:
        self._database, self._games, self._workers, self._authenticator = database, games, workers, authenticator

    async def export(self, credential: str, app: str, player_id: str) -> AsyncGenerator[bytes]:
        """The caller has been found to have the right. Each game is read as the credential would read it."""
        found = await self._database.rows("games/find_player", {"app": app, "player": player_id})
        if not found:
            raise Problem(404, "player_not_found", "This app has no such player.")
        [(player, ids, names)], chunks = found, _Chunks()
        with zipfile.ZipFile(chunks, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("README.txt", README)
            for (profile,) in await self._database.rows("personal_data/profile", {"player": player}):
                archive.writestr("profile.json", msgspec.json.format(profile))
            seats = await self._database.rows("games/player_seats", {"player": player, "limit": None})
            for number, (game_id, seat) in enumerate(seats := sorted(seats)):
                yield chunks.take()
                # Two players who were merged later may both have sat in one game.
                name = f"{game_id}-{seat}" if number and seats[number - 1][0] == game_id else game_id
                about, record = await self._game(credential, game_id, seat, Mentions(ids, names))
                archive.writestr(f"games/{name}.json", msgspec.json.format(msgspec.json.encode(about)))
                if record:
                    archive.writestr(f"games/{name}.jsonl", record)
        yield chunks.take()

    async def _game(self, credential: str, game_id: str, seat: int, mentions: Mentions) -> tuple[Any, bytes | None]:
        wanted = {"game": game_id, "seat": seat}
        [(metadata, others, about, refusals)] = await self._database.rows("personal_data/seat", wanted)
        try:
            caller = await self._authenticator.identify(credential, game_id, charge=False)
            if caller.player is None:
                about["metadata"] = mentions.entries_in(metadata, others)
            record = await export_record(self._database, self._games, self._workers, caller, game_id, seat)
        except Problem as problem:
            if problem.status not in (403, 404) and problem.code not in (NOT_INSTALLED, "log_damaged"):
                raise
            return about | {"no_record_because": problem.detail}, None
        return about | {"refusals": refusals}, record
