"""A rematch keeps a game's players and terms, and turns the seats by one."""

from typing import Any

from domain.match.bots import BOTS
from domain.refusal import Refusal
from service.access.callers import Caller
from service.games.cache.games import GameCache
from service.games.commands.creation import NewGame, NewPlayer
from service.problems import forbidden
from service.store.database import Database


async def rematch(database: Database, games: GameCache, caller: Caller, game_id: str) -> NewGame:
    """The players are as they are now, so it takes back no renaming and no merge."""
    app = caller.require_key("app", "referee", to="create a game")
    async with games.fresh(caller, game_id) as game:
        setup = game.match.rules.setup
    if game.app != app:
        raise forbidden("This game's players are another app's, so a rematch takes that app's key.")
    if setup.title or setup.bye:
        raise Refusal("result_only", "This game has no rules to play by, so it has no rematch. Enter another result.")
    players = []
    for seat, player_id, name in await database.rows("games/seated_players", {"game": game_id}):
        if player_id is None:
            why = "The player of seat {seat:number} was a guest or has been erased, so there can be no rematch."
            raise Refusal("player_erased", why, seat=seat)
        bot: Any = setup.bots[seat] if setup.bots else None
        if bot not in (None, *BOTS):
            raise Refusal("unknown_bot", "{Seat} was played by a bot that the server does not have.", seat=seat)
        players.append(NewPlayer(player_id, name, bot))
    return NewGame(
        setup.game,
        [*players[1:], players[0]],
        setup.dealing,
        setup.options,
        setup.card_set.hash if setup.card_set else None,
        rules_version=setup.rules_version,
        turn_s=setup.turn_s,
    )
