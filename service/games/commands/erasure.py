"""Erasing a player: their names, their app's id for them, what they wrote, and what mentions them."""

import asyncio
import re
from collections.abc import Iterable

from msgspec import Struct

from domain.match.commands import Erase
from service.access.callers import Caller
from service.app.runtime import Runtime
from service.files.spreadsheet import folded
from service.games.commands.draft import Draft
from service.games.commands.runner import CommandHandler, CommandOptions, run
from service.games.game import Game
from service.problems import Problem, forbidden
from service.store.appends import Erasure
from service.store.database import rows

GAMES_AT_ONCE = 8


class Erased(Struct):
    games: int
    lake_purged: bool  # false if this server's Parquet files are not yet rewritten; that goes on by itself


class _EraseSeat(CommandHandler):
    """It is an event, so that other servers drop the names that they have cached, and verifiers know why."""

    prepares = True

    def __init__(self, seat: int, mention: re.Pattern[str]) -> None:
        self._seat, self._mention = seat, mention

    def authorize(self, caller: Caller, game: Game) -> None:
        return None

    def _goes(self, owner: int | None, text: str) -> bool:
        return owner == self._seat or self._mention.search(folded(text)) is not None

    async def prepare(self, runtime: Runtime, game: Game) -> None:
        of_game = {"game": game.id}
        texts = await runtime.database.rows("log/texts", of_game)
        refusals = await runtime.database.rows("games/refusals", of_game)
        [(tags,)] = await runtime.database.rows("games/tags", of_game)
        self._erasure = Erasure(
            self._seat,
            # A namesake keeps their own name.
            [(v, field) for v, field, seat, _, text in texts if self._goes(seat, "" if v == 1 else text)],
            [number for number, _, seat, _, _, move, _, detail in refusals if self._goes(seat, f"{move} {detail}")],
            [tag for tag in tags if self._goes(None, tag)],
        )

    def write(self, caller: Caller, draft: Draft) -> None:
        draft.add(None, Erase(self._seat), caller.actor)
        draft.side_writes.erasure = self._erasure


def _mention_of(names: Iterable[str]) -> re.Pattern[str]:
    # Only Latin letters and digits continue a word, since other scripts may put no space around a name.
    either = "|".join(re.escape(folded(name).strip()) for name in names)
    return re.compile(f"(?<![a-z0-9])(?:{either})(?![a-z0-9])")


async def erase_player(runtime: Runtime, caller: Caller, player_id: str, app: str | None = None) -> Erased:
    """Game by game. If it is cut short, the player still exists, and asking again finishes it."""
    own = caller.require_key("app", to="erase a player")
    if app not in (None, own) and caller.role != "admin":
        raise forbidden("An app erases only its own players.")
    wanted = {"app": app or own, "player": player_id}
    games = 0
    found = await runtime.database.rows("games/find_player", wanted)
    if not found:
        raise Problem(404, "player_not_found", "This app has no such player; perhaps they are already erased.")
    while found:
        player, names = found[0]
        mention = _mention_of([player_id, *names])
        while seats := await runtime.database.rows("games/player_seats", {"player": player, "limit": GAMES_AT_ONCE}):
            quietly = CommandOptions(with_view=False)
            await asyncio.gather(
                *(run(runtime, caller, game, _EraseSeat(seat, mention), quietly) for game, seat in seats)
            )
            games += len(seats)
        async with runtime.database.connection() as connection, connection.transaction():
            await connection.execute("SELECT take_append_lock()")
            await rows(connection, "games/delete_player", {"player": player})
        found = await runtime.database.rows("games/find_player", wanted)
    return Erased(games, await runtime.analytics.purged())
