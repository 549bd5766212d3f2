"""Refused moves, kept for the referee outside the log."""

from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from domain.match.moves import Command
from service.access.callers import Caller
from service.app.runtime import Runtime
from service.games.game import Game
from service.games.queries.views import fresh_game
from service.games.visibility import log_look
from service.problems import Problem

KEPT_PER_SEAT = 100  # so that one seat cannot push another's out


class RefusedMove(Struct):
    version: int  # the game's, when it refused
    seat: int | None
    actor: str
    refused_at: datetime
    move: dict[str, Any]
    code: str
    detail: str


async def keep_refusal(
    runtime: Runtime, caller: Caller, game: Game, seat: int | None, move: Command, problem: Problem
) -> None:
    if seat is not None and seat >= len(game.players):
        seat = None
    await runtime.database.rows(
        "games/add_refusal",
        {
            "game": game.id,
            "version": game.match.version,
            "seat": seat,
            "actor": caller.actor,
            "move": msgspec.json.encode(move).decode(),
            "code": problem.code,
            "detail": problem.detail,
            "kept": KEPT_PER_SEAT,
        },
    )


async def list_refusals(runtime: Runtime, caller: Caller, game_id: str) -> list[RefusedMove]:
    async with fresh_game(runtime, caller, game_id) as game:
        caller.require_referee("read refused moves")
        refused = [
            RefusedMove(version, seat, actor, at, msgspec.json.decode(move), code, detail)
            for _, version, seat, actor, at, move, code, detail in await runtime.database.rows(
                "games/refusals", {"game": game_id}
            )
        ]
        if refused and game.match.rules.hidden_cards and not game.match.over and caller.role != "app":
            await log_look(runtime.database, caller, game.match, {each.seat for each in refused})  # they name cards
        return refused
