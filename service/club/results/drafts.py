"""From results as they were written to games that are ready to store."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from uuid import uuid4

from msgspec import Struct

from domain.match.commands import EnterResult
from domain.opening import game_named
from projections.shipped_sets import starter_set
from service.club.results import cells
from service.club.results.shapes import NewResult, PlayerWithId, StoredResult, Written
from service.games.commands.creation import NewGame, NewPlayer, open_game
from service.games.queries.known_players import Known, KnownPlayers, check_each_once
from service.problems import bad_field
from service.sheets.sheet import at_row
from service.store.appends import Append


class Drafted(Struct):
    shown: StoredResult
    entered: EnterResult
    played_at: str | None
    append: Append


def draft_results(results: Sequence[Written], known: KnownPlayers, app: str, actor: str) -> list[Drafted]:
    return [_draft(written, known, app, actor) for written in results]


def _draft(written: Written, known: KnownPlayers, app: str, actor: str) -> Drafted:
    result, table = written.result, list[Known]()
    for seat, player in enumerate(result.players):
        with _at_seat(written, seat):
            table.append(known.meant_by(player) if isinstance(player, str) else known.with_id(player.id, player.name))
            check_each_once(table)
    with _at_seat(written, 0):
        winners = None if result.winners is None else tuple(_winners(result))
        entered = EnterResult(tuple(result.scores or ()), tuple(result.places or ()), winners)
        wanted = NewGame(result.game, [NewPlayer(each.id, each.name) for each in table], "table", tags=result.tags)
        card_set = starter_set(game_named(result.game))
        draft = open_game(wanted, card_set, game_id=str(uuid4()), app=app, actor=actor, secret=os.urandom(32))
        draft.add(None, entered, actor, None, result.played_at)
    shown = StoredResult(
        id=draft.game.id,
        created=True,
        row=written.rows[0] if written.rows else None,
        game=result.game,
        players=list(draft.game.players),
        scores=result.scores or None,
        places=result.places or None,
        winners=list(draft.match.state.winners),
        played_at=datetime.fromisoformat(result.played_at) if result.played_at else None,
        tags=result.tags,
    )
    draft.pack(to_store=True)
    return Drafted(shown, entered, result.played_at, draft.to_append())


def _at_seat(written: Written, seat: int) -> AbstractContextManager[None]:
    return at_row(written.rows[seat]) if written.rows else nullcontext()


def _winners(result: NewResult) -> Iterator[int]:
    names = [player.name if isinstance(player, PlayerWithId) else player for player in result.players]
    for winner in result.winners or ():
        seats = [winner] if isinstance(winner, int) else cells.seats_named(winner, names)
        if seats is None:
            raise bad_field("winners", f"{str(winner)[:40]!r} is not the name of exactly one of the players")
        yield from seats
