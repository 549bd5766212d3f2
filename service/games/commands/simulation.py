"""Bots play whole games into the log, by the same rules and hashes as any other game."""

import asyncio
import random
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from hashlib import sha256
from typing import Any
from uuid import UUID

import msgspec
from msgspec import Struct

from domain.cardsets.base import CardSet
from domain.match.bots import BOTS
from domain.match.commands import Abandon
from domain.match.decide import MAX_EVENTS
from domain.opening import game_named
from projections.tasks import in_chunks, ordered_map
from service.access.callers import ADMIN_APP
from service.cardsets.store import CardSets
from service.cardsets.visibility import EVERY_SET
from service.games.commands.creation import NewGame, NewPlayer, open_game
from service.games.commands.draft import Draft
from service.own_bots import are_quick, bot_identity, make_bot_move, source_digest
from service.store.appender import Appender
from service.store.appends import Append
from service.store.parts import in_parts

EVENTS_PER_COMMIT = 2_000  # few enough that a running server's moves hardly wait for the append lock
GAMES_PER_TASK = 4


class Simulation(Struct, frozen=True):
    game: str
    players: int
    bots: Sequence[str]  # dealt round the table, starting one further on in each game
    seed: int
    options: dict[str, Any] = {}
    tags: list[str] = []
    card_set: str | None = None


class Simulated(Struct):
    games: int = 0
    added: int = 0  # a seed that is used again adds nothing
    abandoned: int = 0  # at the turn cap, or at the most events that a game can hold


def simulate_game(simulation: Simulation, card_set: CardSet | None, number: int) -> Draft:
    """The same simulation and number give the same game, with the same id, until an own bot's file is edited."""
    sources = [source_digest(bot) for bot in simulation.bots if bot not in BOTS]
    identity = msgspec.json.encode([simulation, card_set and card_set.pin(), number, *sources], order="sorted")
    secret = sha256(b"secret|" + identity).digest()
    bots = [simulation.bots[(seat + number) % len(simulation.bots)] for seat in range(simulation.players)]
    players = [bot_player(bot, seat) for seat, bot in enumerate(bots)]
    wanted = NewGame(simulation.game, [*players], "server", simulation.options, tags=simulation.tags)
    game_id = str(UUID(bytes=sha256(b"id|" + identity).digest()[:16], version=4))
    draft = open_game(wanted, card_set, game_id=game_id, app=ADMIN_APP, actor="simulator", secret=secret)
    rng = random.Random(identity)
    actors = [f"bot:{bot if bot in BOTS else 'own'}" for bot in bots]  # an actor's name is a single plain word
    while not draft.match.over:
        if draft.match.version < MAX_EVENTS:
            make_bot_move(draft.match, bots, rng, lambda seat, move: draft.add(seat, move, actors[seat]))
        else:  # a set whose turns are long can fill the log before the cap on turns
            draft.add(None, Abandon(), "simulator")
    return draft


def bot_player(bot: Any, seat: int) -> NewPlayer:
    return NewPlayer(*bot_identity(bot, seat), bot)


def play_games(
    simulation: Simulation, card_set: CardSet | None, numbers: range
) -> list[tuple[list[Append], int, bool]]:
    """A task: each game's parts, ready to store, with its count of events and whether it was abandoned."""
    played = []
    for number in numbers:
        draft = simulate_game(simulation, card_set, number)
        played.append((in_parts(draft.to_append()), draft.match.version, draft.match.status == "abandoned"))
    return played


async def simulate(
    executor: Executor,
    card_sets: CardSets,
    appender: Appender,
    simulation: Simulation,
    games: int,
    progress: Callable[[], None] = lambda: None,
) -> Simulated:
    """Games are stored in the order of their numbers, wherever they were played."""
    card_set = await card_sets.for_game(game_named(simulation.game), simulation.card_set, EVERY_SET)
    chunks = in_chunks(range(games), GAMES_PER_TASK if are_quick(simulation.bots) else 1)
    results = ordered_map(executor, play_games, ((simulation, card_set, numbers) for numbers in chunks))
    done, events = Simulated(), 0
    batch: list[Append] = []
    while played := await asyncio.to_thread(next, results, None):
        for (first, *later), its_events, abandoned in played:
            batch.append(first)
            events += its_events
            done.games += 1
            done.abandoned += abandoned
            if later or events >= EVENTS_PER_COMMIT or done.games == games:
                done.added += sum([await stored for stored in [appender.append(each) for each in batch]])
                batch, events = [], 0
            for part in later:
                if not await appender.append(part):
                    break
            progress()
    return done
