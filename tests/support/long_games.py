"""Simulated games of Domination at a real table, of any length up to 20,000 events."""

import os
from functools import cache
from random import Random
from uuid import uuid4

import msgspec
import psycopg

from domain.match.bots import next_bot_move
from domain.match.commands import Abandon
from domain.match.decide import decide
from domain.record.export import record_lines
from domain.record.format import Entry, Text
from service.access.callers import Caller, proof_of
from service.games.commands.creation import NewGame, first_tokens, issue_tokens, open_game
from service.store.appends import APPEND, payload
from tests.support.server import Game
from tests.support.tables import NAMES

SEATS = 5
OPTIONS = {"target_points": 500}


def _open(app_id):
    wanted = NewGame("domination", NAMES[:SEATS], "table", OPTIONS)
    return open_game(wanted, None, game_id=str(uuid4()), app=app_id, actor="app:simulated", secret=os.urandom(32))


@cache
def entries(count):
    """That many (seat, move), after which the game is still in play. A shorter list is the start of a longer one."""
    game, luck, found = _open("").game, Random(1), []
    while len(found) < count:
        found.append(next_bot_move(game.match, ["random"] * SEATS, luck))
        decide(game.match, *found[-1], game.dealer)
    return found


def bodies(moves):
    return [{"seat": seat, "move": msgspec.json.decode(msgspec.json.encode(move))} for seat, move in moves]


def _played(app_id, moves):
    draft = _open(app_id)
    for number, (seat, move) in enumerate(moves):
        draft.add(seat, move, "referee", {"client_id": f"entry {number}"})
    return draft


def stored_game(app, moves):
    """Put straight into the log, so no server has it in memory."""
    draft, creator = _played(app.app, moves), Caller("app", "app:simulated", proof=proof_of(app.credential))
    issue_tokens(creator, draft)
    with psycopg.connect(app.server.database_url) as connection:
        connection.execute(APPEND, payload([draft.to_append()]))
    *seats, referee, spectator = first_tokens(creator, draft.game).values()
    return Game(
        app, {"id": draft.game.id, "seat_tokens": seats, "referee_token": referee, "spectator_token": spectator}
    )


def abandoned_record(moves):
    """Of a game that no server has."""
    draft, texts = _played("", moves), {}
    draft.add(None, Abandon(), "referee")
    for text in draft.side_writes.texts:
        texts.setdefault(text.version, {})[text.field] = Text(text.text, text.salt.hex())
    stored = enumerate(zip(draft.bodies, draft.hashes, strict=True), 1)
    lines = [Entry(version, body, event_hash, texts.get(version, {})) for version, (body, event_hash) in stored]
    return b"".join(record_lines(draft.match.rules, lines, draft.game.dealer, None))
