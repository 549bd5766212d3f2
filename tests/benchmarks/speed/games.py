"""Whole legal games, worked out before any timing.

The deal follows from a game's secret alone. So a few games are played once, as scripts, and any number
of games with those secrets are put in the log. Every side gets the same moves.
"""

import os
from base64 import urlsafe_b64encode
from functools import cache
from hashlib import sha256
from random import Random
from uuid import uuid4

import msgspec
import psycopg
from msgspec import Struct

from domain.match.bots import next_bot_move
from domain.registry import GAMES
from projections.shipped_sets import starter_set
from projections.snapshots import SNAPSHOT_EVERY, Snapshot, take_snapshot
from projections.summary import Summary, summarise
from service.access.callers import ADMIN_APP, TOKEN_PREFIX, digest_of, token_holders
from service.games.commands.creation import NewGame, open_game
from service.store.appends import Append, payload
from tests.benchmarks.speed.load import Invalid, raw_request

SEATS = 3
SCRIPTS = 16


class Script(Struct, eq=False):
    game: str
    seats: int
    secret: bytes
    moves: list  # of (seat, move)
    bodies: list[bytes]
    whole: Append  # the game played to its end
    first_summary: Summary
    snapshots: dict[int, Snapshot]  # by version, where a server takes them


class Table(Struct):
    """A game on a server, in which the first `played` moves of its script have been made."""

    script: Script
    played: int
    id: str
    tokens: list[str]  # the seats', the referee's and the spectator's

    @classmethod
    def new(cls, script, played):
        tokens = [TOKEN_PREFIX + urlsafe_b64encode(os.urandom(32)).decode()[:43] for _ in range(script.seats + 2)]
        return cls(script, played, str(uuid4()), tokens)

    @property
    def seat_tokens(self):
        return self.tokens[:-2]

    @property
    def spectator_token(self):
        return self.tokens[-1]

    @property
    def digests(self):
        return dict(zip(token_holders(self.script.seats), map(digest_of, self.tokens), strict=True))

    def request(self, index, minimal=True):
        """For that move of its script."""
        headers = [f"Idempotency-Key: {os.urandom(16).hex()}", *(["Prefer: return=minimal"] if minimal else [])]
        token = self.tokens[self.script.moves[index][0]]
        return raw_request("POST", f"/v1/games/{self.id}/moves", token, self.script.bodies[index], headers)


def _open(game, seats, secret, game_id):
    wanted = NewGame(game, [f"player-{seat}" for seat in range(seats)])
    return open_game(wanted, starter_set(GAMES[game]), game_id=game_id, app=ADMIN_APP, actor="benchmark", secret=secret)


@cache
def script(seats, number, game="immunity"):
    secret = sha256(b"speed %d %d" % (seats, number)).digest()
    draft, luck, moves, snapshots = _open(game, seats, secret, str(uuid4())), Random(secret), [], {}
    first_summary = summarise(draft.match, draft.events[0].recorded_at)
    while chosen := next_bot_move(draft.match, ["random"] * seats, luck):
        draft.add(*chosen, f"seat:{chosen[0]}")
        moves.append(chosen)
        if draft.match.version % SNAPSHOT_EVERY == 0:
            snapshots[draft.match.version] = take_snapshot(draft.match)
    bodies = [msgspec.json.encode({"move": move, "expected_version": at}) for at, (_, move) in enumerate(moves, 1)]
    return Script(game, seats, secret, moves, bodies, draft.to_append(), first_summary, snapshots)


def store(connection, append):
    """Through the `append` that every release has, so that another checkout's database takes it too."""
    if connection.execute("SELECT append(%s::json)", payload([append])[:1]).fetchone()[0]:
        raise Invalid("A new game was not stored.")


def lay_tables(database_url, wanted):
    """Store a game for each (script, how many of its moves to play), and return their tables. Each would verify."""
    tables = [Table.new(*each) for each in wanted]
    with psycopg.connect(database_url, autocommit=True) as connection:
        for table in tables:
            draft = _open(table.script.game, table.script.seats, table.script.secret, table.id)
            draft.side_writes.tokens = table.digests
            for seat, move in table.script.moves[: table.played]:
                draft.add(seat, move, f"seat:{seat}")
            store(connection, draft.to_append())
    return tables
