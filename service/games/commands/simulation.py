"""Bots play whole games into the log, by the same rules and hashes as any other game."""

import random
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Any
from uuid import UUID

import msgspec
from msgspec import Struct

from domain.cardsets.base import CardSet
from domain.match.bots import next_bot_move
from domain.match.commands import Abandon
from domain.match.decide import MAX_EVENTS
from domain.opening import game_named
from service.access.callers import ADMIN_APP
from service.cardsets.store import CardSets
from service.cardsets.visibility import EVERY_SET
from service.games.commands.creation import NewGame, NewPlayer, open_game
from service.games.commands.draft import Draft
from service.store.appender import Appender
from service.store.appends import Append

EVENTS_PER_COMMIT = 2_000  # few enough that a running server's moves hardly wait for the append lock


class Simulation(Struct, frozen=True):
    game: str
    players: int
    bots: Sequence[str]  # dealt round the table, starting one further on in each game
    seed: int
    options: dict[str, Any] = {}
    tags: list[str] = []
    card_set: str | None = None


def simulate_game(simulation: Simulation, card_set: CardSet | None, number: int) -> Draft:
    """The same simulation and number give the same game, with the same id."""
    identity = msgspec.json.encode([simulation, card_set and card_set.pin(), number], order="sorted")
    secret = sha256(b"secret|" + identity).digest()
    bots = [simulation.bots[(seat + number) % len(simulation.bots)] for seat in range(simulation.players)]
    players = [bot_player(bot, seat) for seat, bot in enumerate(bots)]
    wanted = NewGame(simulation.game, [*players], "server", simulation.options, tags=simulation.tags)
    game_id = str(UUID(bytes=sha256(b"id|" + identity).digest()[:16], version=4))
    draft = open_game(wanted, card_set, game_id=game_id, app=ADMIN_APP, actor="simulator", secret=secret)
    rng = random.Random(identity)
    while chosen := next_bot_move(draft.match, bots, rng):
        if draft.match.version < MAX_EVENTS:
            draft.add(chosen[0], chosen[1], f"bot:{bots[chosen[0]]}")
        else:  # a set whose turns are long can fill the log before the cap on turns
            draft.add(None, Abandon(), "simulator")
    return draft


def bot_player(bot: Any, seat: int) -> NewPlayer:
    return NewPlayer(f"{bot}-bot-{seat}", f"{bot.capitalize()} bot {seat}", bot)


async def simulate(
    card_sets: CardSets,
    appender: Appender,
    simulation: Simulation,
    games: int,
    progress: Callable[[], None] = lambda: None,
) -> int:
    """Returns how many games were new: a seed that is used again adds nothing."""
    card_set = await card_sets.for_game(game_named(simulation.game), simulation.card_set, EVERY_SET)
    added, events = 0, 0
    batch: list[Append] = []
    for number in range(games):
        draft = simulate_game(simulation, card_set, number)
        batch.append(draft.to_append())
        events += len(draft.events)
        if events >= EVENTS_PER_COMMIT or number == games - 1:
            added += sum([await stored for stored in [appender.append(each) for each in batch]])
            batch, events = [], 0
        progress()
    return added
