"""Keeping refused moves for the referee, outside the log."""

import msgspec

from domain.match.moves import Command
from service.access.callers import Caller
from service.games.game import Game
from service.problems import Problem
from service.store.database import Database

KEPT_PER_SEAT = 100  # so that one seat cannot push another's out


async def keep_refusal(
    database: Database, caller: Caller, game: Game, seat: int | None, move: Command, problem: Problem
) -> None:
    if seat is not None and seat >= len(game.players):
        seat = None
    await database.rows(
        "games/add_refusal",
        {
            "game": game.id,
            "version": game.match.version,
            "seat": seat,
            "actor": caller.actor,
            "move": msgspec.json.encode(move).decode(),
            "code": problem.code,
            "detail": problem.detail,
            "message": msgspec.json.encode(problem.message).decode(),
            "kept": KEPT_PER_SEAT,
        },
    )
