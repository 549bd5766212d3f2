"""From results as they were written to games that are ready to store."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from itertools import count
from typing import Any
from uuid import uuid4

from msgspec import Struct

from domain import strict_json
from domain.cardsets.base import CardSet
from domain.match.chance import SeededDealer
from domain.match.commands import EnterResult, Points, Setup, TitlePin
from domain.match.exact_scores import as_logged
from domain.match.results import result_view, with_blanks_last
from domain.match.views import Player
from domain.opening import game_named, new_setup, setup_without_rules
from domain.refusal import Refusal
from projections.shipped_sets import starter_set
from service.club.results import cells
from service.club.results.shapes import NewResult, PlayerWithId, StoredResult, Written
from service.club.titles import Title, Titles
from service.games.commands.creation import draft_creation
from service.games.queries.known_players import Known, KnownPlayers, check_each_once
from service.problems import bad_field
from service.sheets.sheet import at_row
from service.store.appends import Append


class Drafted(Struct):
    shown: StoredResult
    entered: EnterResult
    played_at: str | None
    append: Append


CardSetsNamed = Mapping[tuple[str, str], CardSet | None]  # by game, and by how a result names the set


def draft_results(
    results: Sequence[Written], known: KnownPlayers, titles: Titles, card_sets: CardSetsNamed, actor: str
) -> list[Drafted]:
    return [draft_result(written, known, titles, card_sets, actor) for written in results]


def draft_result(
    written: Written, known: KnownPlayers, titles: Titles, card_sets: CardSetsNamed, actor: str
) -> Drafted:
    result, players, secret = written.result, _players(written, known), os.urandom(32)
    with _at_seat(written, 0):
        dealer, title = SeededDealer(secret), titles.get(result.game)
        setup, card_set = _setup(result, title, card_sets, dealer.commitment(0))
        draft = draft_creation(
            setup, card_set, players, result.tags, app=titles.app, actor=actor, dealer=dealer, secret=secret
        )
        entered = _command(result, title)
        draft.add(None, entered, actor, None, result.played_at)
    shown = StoredResult(
        id=draft.game.id,
        created=True,
        row=written.rows[0] if written.rows else None,
        game=result.game,
        players=list(draft.game.players),
        scores=draft.match.state.totals(setup.seats) if result.scores else None,
        places=list(entered.places) or None,
        winners=list(draft.match.state.winners),
        played_at=datetime.fromisoformat(result.played_at) if result.played_at else None,
        tags=result.tags,
        result=result_view(draft.match.rules, draft.match.state),
    )
    draft.pack(to_store=True)
    return Drafted(shown, entered, result.played_at, draft.to_append())


def _players(written: Written, known: KnownPlayers) -> list[Player]:
    """A guest has no id, and so is on no board."""
    table, players, guests = list[Known](), [], count(1)
    for seat, player in enumerate(written.result.players):
        if player is None:
            players.append(Player(None, f"Guest {next(guests)}"))
            continue
        with _at_seat(written, seat):
            table.append(known.meant_by(player) if isinstance(player, str) else known.with_id(player.id, player.name))
            check_each_once(table)
        players.append(Player(table[-1].id, table[-1].name))
    return players


def _setup(
    result: NewResult, title: Title | None, card_sets: CardSetsNamed, commitment: str
) -> tuple[Setup, CardSet | None]:
    given: dict[str, Any] = {"game_id": str(uuid4()), "seats": len(result.players), "commitment": commitment}
    if title and result.card_set:
        raise Refusal("invalid_card_set", "{game} takes no card set.", game=title.title)
    if title or result.bye:
        pin = TitlePin(title.title, title.wins) if title else None
        return setup_without_rules(result.game, pin, sides=result.sides, bye=result.bye, **given), None
    game = game_named(result.game)
    card_set = card_sets[result.game, result.card_set] if result.card_set else starter_set(game)
    return new_setup(game, dealing="table", options={}, card_set=card_set, sides=result.sides, **given), card_set


def _command(result: NewResult, title: Title | None) -> EnterResult:
    if title is None:
        strict_json.convert(result.scores or [], list[Points | None], within="scores")
    whole, exact = as_logged(result.scores or ())
    winners = None if result.winners is None else tuple(_winners(result))
    places = with_blanks_last(result.places or (), None if title else result.unfinished)
    return EnterResult(() if exact else whole, places, winners, exact, tuple(sorted(set(result.unfinished))))


def _at_seat(written: Written, seat: int) -> AbstractContextManager[None]:
    return at_row(written.rows[seat]) if written.rows else nullcontext()


def _winners(result: NewResult) -> Iterator[int]:
    names = [player.name if isinstance(player, PlayerWithId) else player or "" for player in result.players]
    for winner in result.winners or ():
        seats = [winner] if isinstance(winner, int) else cells.seats_named(winner, names)
        if seats is None:
            raise bad_field("winners", f"{str(winner)[:40]!r} is not the name of exactly one of the players")
        yield from seats
