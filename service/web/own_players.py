"""The players whom a browser is. Each has a cookie with a player's token, which opens all of their games."""

from service.access.authenticator import Authenticator
from service.access.callers import Caller
from service.problems import Problem, ignoring
from service.store.database import Database
from service.web import browser

MAX_PLAYERS = 12


async def own_players(
    request: browser.Connection, authenticator: Authenticator, game_id: str | None = None
) -> dict[str, Caller]:
    """By token, leaving out those that no longer work. In `game_id`, a player who has a seat is that seat."""
    tokens = [token for holder, token in browser.credentials(request).items() if browser.is_player(holder)]
    found = {}
    for token in tokens[-MAX_PLAYERS:]:
        with ignoring(Problem, 401, 403):
            caller = await authenticator.identify(token, game_id, charge=False)
            if caller.player is not None:
                found[token] = caller
    return found


async def own_seats(request: browser.Connection, authenticator: Authenticator, game_id: str) -> dict[str, str]:
    """The tokens of those who sit in this game, by holder, as `browser.credentials` gives a game's own."""
    players = await own_players(request, authenticator, game_id)
    return {f"seat-{caller.seat}": token for token, caller in players.items() if caller.seat is not None}


async def player_name(database: Database, caller: Caller) -> str:
    assert caller.player is not None
    [(name,)] = await database.rows("player_tokens/player_name", {"player": caller.player.key})
    return str(name)
