"""Erasing a player: their names, their app's id for them, what they wrote, and what mentions them."""

import asyncio
import re
from collections.abc import Iterable

from domain.match.commands import Erase
from service.access.callers import Caller
from service.files.spreadsheet import folded
from service.games.commands.draft import Draft
from service.games.commands.handler import CommandHandler, CommandOptions
from service.games.commands.runner import CommandRunner
from service.games.game import Game
from service.problems import Problem, forbidden
from service.store.appends import Erasure
from service.store.database import Database, rows

GAMES_AT_ONCE = 8


class _EraseSeat(CommandHandler):
    """It is an event, so that other servers drop the names that they have cached, and verifiers know why."""

    prepares = True

    def __init__(self, seat: int, mention: re.Pattern[str]) -> None:
        self._seat, self._mention = seat, mention

    def authorize(self, caller: Caller, game: Game) -> None:
        return None

    def _is_erased(self, owner: int | None, text: str) -> bool:
        return owner == self._seat or self._mention.search(folded(text)) is not None

    async def prepare(self, database: Database, game: Game) -> None:
        of_game = {"game": game.id}
        texts = await database.rows("log/texts", of_game)
        refusals = await database.rows("games/refusals", of_game)
        [(tags,)] = await database.rows("games/tags", of_game)
        self._erasure = Erasure(
            self._seat,
            # A namesake keeps their own name.
            [(v, field) for v, field, seat, _, text in texts if self._is_erased(seat, "" if v == 1 else text)],
            [
                number
                for number, _, seat, _, _, move, _, detail in refusals
                if self._is_erased(seat, f"{move} {detail}")
            ],
            [tag for tag in tags if self._is_erased(None, tag)],
        )

    def write(self, caller: Caller, draft: Draft) -> None:
        draft.add(None, Erase(self._seat), caller.actor)
        draft.side_writes.erasure = self._erasure


def _mention_of(names: Iterable[str]) -> re.Pattern[str]:
    # Only Latin letters and digits continue a word, since other scripts may put no space around a name.
    either = "|".join(re.escape(folded(name).strip()) for name in names)
    return re.compile(f"(?<![a-z0-9])(?:{either})(?![a-z0-9])")


async def erase_player(
    database: Database, commands: CommandRunner, caller: Caller, player_id: str, app: str | None = None
) -> int:
    """Returns the number of their games. It goes game by game: if it is cut short, asking again finishes it."""
    own = caller.require_key("app", to="erase a player")
    if app not in (None, own) and caller.role != "admin":
        raise forbidden("An app erases only its own players.")
    wanted = {"app": app or own, "player": player_id}
    games = 0
    found = await database.rows("games/find_player", wanted)
    if not found:
        raise Problem(404, "player_not_found", "This app has no such player; perhaps they are already erased.")
    while found:
        player, names = found[0]
        mention = _mention_of([player_id, *names])
        while seats := await database.rows("games/player_seats", {"player": player, "limit": GAMES_AT_ONCE}):
            options = CommandOptions(with_view=False)
            await asyncio.gather(
                *(commands.run(caller, game, _EraseSeat(seat, mention), options) for game, seat in seats)
            )
            games += len(seats)
        async with database.connection() as connection, connection.transaction():
            await connection.execute("SELECT take_append_lock()")
            await rows(connection, "games/delete_player", {"player": player})
        found = await database.rows("games/find_player", wanted)
    return games
