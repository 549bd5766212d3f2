"""Whole legal games of Immunity, worked out before any timing.

The deal follows from a game's secret alone. So a few games are played once, as scripts, and any number
of games with those secrets are put in the log by the product's own code. Every side gets the same moves.
"""

import asyncio
import os
from functools import cache
from hashlib import sha256
from random import Random
from uuid import uuid4

import msgspec
import uvloop
from msgspec import Struct

from domain.match.bots import next_bot_move
from domain.match.decide import decide
from service.access.callers import ADMIN_APP, Caller
from service.app.runtime import Runtime
from service.games.commands.creation import NewGame, first_tokens, issue_tokens, open_game
from service.settings import Settings
from tests.benchmarks.speed.load import Invalid, raw_request

SEATS = 3
SCRIPTS = 16
EVENTS_IN_FLIGHT = 500


class Script(Struct):
    seats: int
    secret: bytes
    moves: list  # of (seat, move)
    bodies: list[bytes]


class Table(Struct):
    """A game on a server, in which the first `played` moves of its script have been made."""

    script: Script
    played: int
    id: str
    seat_tokens: list[str]
    spectator_token: str

    def requests(self, minimal=True, limit=None):
        path, prefer = f"/v1/games/{self.id}/moves", ["Prefer: return=minimal"] if minimal else []
        rest = slice(self.played, limit and self.played + limit)
        keys = os.urandom(16 * len(self.script.moves[rest])).hex(" ", 16).split()
        return [
            raw_request("POST", path, self.seat_tokens[seat], body, [f"Idempotency-Key: {key}", *prefer])
            for (seat, _), body, key in zip(self.script.moves[rest], self.script.bodies[rest], keys, strict=True)
        ]


def _open(seats, secret, number=0):
    wanted = NewGame("immunity", [f"player-{(number + seat) % 5_000}" for seat in range(seats)])
    return open_game(wanted, None, game_id=str(uuid4()), app=ADMIN_APP, actor="benchmark", secret=secret)


@cache
def script(seats, number):
    secret = sha256(b"speed %d %d" % (seats, number)).digest()
    game, luck, moves = _open(seats, secret).game, Random(secret), []
    while chosen := next_bot_move(game.match, ["random"] * seats, luck):
        decide(game.match, *chosen, game.dealer)
        moves.append(chosen)
    bodies = [msgspec.json.encode({"move": move, "expected_version": at}) for at, (_, move) in enumerate(moves, 1)]
    return Script(seats, secret, moves, bodies)


def lay_tables(database_url, wanted):
    """Store a game for each (script, how many of its moves to play), and return their tables."""
    return uvloop.run(_lay_tables(database_url, wanted))


async def _lay_tables(database_url, wanted):
    appender = Runtime(Settings(database_url=database_url)).appender
    tables, storing, events = [], [], 0
    try:
        for number, (script, played) in enumerate(wanted, 1):
            draft = _open(script.seats, script.secret, number)
            # Tokens derive from the secret and the creator, so games of one script need a creator each.
            creator = Caller("app", "benchmark", os.urandom(32), os.urandom(32), app=ADMIN_APP)
            issue_tokens(creator, draft)
            for seat, move in script.moves[:played]:
                draft.add(seat, move, f"seat:{seat}")
            *seat_tokens, _, spectator_token = first_tokens(creator, draft.game).values()
            tables.append(Table(script, played, draft.game.id, seat_tokens, spectator_token))
            storing.append(appender.append(draft.to_append()))
            events += 1 + played
            await asyncio.sleep(0)  # so that Postgres works meanwhile
            if events >= EVENTS_IN_FLIGHT or number == len(wanted):
                if not all(await asyncio.gather(*storing)):
                    raise Invalid("A new game was not stored.")
                storing, events = [], 0
    finally:
        await appender.close()
    return tables
