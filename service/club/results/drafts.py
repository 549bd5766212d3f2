"""From results as they were written to games that are ready to store."""

import os
from collections.abc import Iterator
from contextlib import nullcontext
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
from service.access.callers import Caller
from service.cardsets.store import CardSets
from service.cardsets.visibility import visible_sets
from service.club.results import cells
from service.club.results.remarks import Remarks
from service.club.results.shapes import NewResult, PlayerWithId, Reading, StoredResult, Written
from service.club.titles import Title, Titles
from service.games.commands.creation import draft_creation
from service.games.queries.known_players import Known, KnownPlayers, check_each_once, known_players
from service.problems import bad_field
from service.store.appends import Append
from service.store.database import Database

MAX_CARD_SETS = 100  # that one file names


class Drafted(Struct):
    written: Written
    shown: StoredResult
    entered: EnterResult
    append: Append


_CardSetsNamed = dict[tuple[str, str], CardSet | Refusal | None]  # by game, and by how a result names the set


class Drafter:
    def __init__(self, known: KnownPlayers, titles: Titles, card_sets: _CardSetsNamed, actor: str) -> None:
        self.known, self._titles, self._card_sets, self._actor = known, titles, card_sets, actor

    @classmethod
    async def of(
        cls, database: Database, card_sets: CardSets, caller: Caller, titles: Titles, reading: Reading, which: list[str]
    ) -> "Drafter":
        """With the players and card sets that these results name."""
        results = [written.result for written in reading.results]
        players = [player for result in results for player in result.players]
        typed = [player for player in players if isinstance(player, str)]
        ids = {player.id for player in players if isinstance(player, PlayerWithId)}
        named = {(each.game, each.card_set) for each in results if each.card_set and not titles.get(each.game)}
        if len(named) > MAX_CARD_SETS:
            raise bad_field("card_set", f"a file may name at most {MAX_CARD_SETS} different ones")
        sets: _CardSetsNamed = {}
        for game, name in named:
            try:
                sets[game, name] = await card_sets.for_game(game_named(game), name, visible_sets(caller))
            except Refusal as refusal:
                sets[game, name] = refusal
        return cls(await known_players(database, titles.app, typed, ids, which), titles, sets, caller.actor)

    def draft(self, written: Written, remarks: Remarks) -> Drafted:
        result, players, secret = written.result, self._players(written, remarks), os.urandom(32)
        game_id, dealer, title = str(uuid4()), SeededDealer(secret), self._titles.get(result.game)
        setup, card_set = self._setup(written, title, game_id, dealer.commitment(0))
        draft = draft_creation(
            setup, card_set, players, result.tags, app=self._titles.app, actor=self._actor, dealer=dealer, secret=secret
        )
        entered = _command(result, title)
        try:
            draft.add(None, entered, self._actor, None, result.played_at)
        except Refusal as refusal:
            if refusal.code != "result_differs" or not written.if_at_odds:
                raise
            advice, hint = written.if_at_odds
            raise Refusal(
                refusal.code, "{cause} {advice}{hint}", cause=refusal.message, advice=advice, hint=hint
            ) from None
        state = draft.match.state
        if written.rows and state.entered_result and state.entered_result.overrides_scores:
            remarks.note("The places or winners stand, though they do not follow the scores.", written.rows[0])
        shown = StoredResult(
            id=game_id,
            created=True,
            row=written.rows[0] if written.rows else None,
            game=result.game,
            players=list(draft.game.players),
            scores=state.totals(setup.seats) if result.scores else None,
            places=list(entered.places) or None,
            winners=list(state.winners),
            played_at=datetime.fromisoformat(result.played_at) if result.played_at else None,
            tags=result.tags,
            result=result_view(draft.match.rules, state),
        )
        draft.pack(to_store=True)
        return Drafted(written, shown, entered, draft.to_append())

    def _players(self, written: Written, remarks: Remarks) -> list[Player]:
        """A guest has no id, and so is on no board."""
        known, table, players, guests = self.known, list[Known](), [], count(1)
        for seat, player in enumerate(written.result.players):
            if player is None:
                players.append(Player(None, f"Guest {next(guests)}"))
                continue
            with remarks.at(written.rows[seat]) if written.rows else nullcontext():
                table.append(
                    known.meant_by(player) if isinstance(player, str) else known.with_id(player.id, player.name)
                )
                if any(each.person == table[-1].person for each in table[:-1]):
                    check_each_once(table)
            players.append(Player(table[-1].id, table[-1].name))
        return players

    def _setup(
        self, written: Written, title: Title | None, game_id: str, commitment: str
    ) -> tuple[Setup, CardSet | None]:
        result = written.result
        given: dict[str, Any] = {"game_id": game_id, "seats": len(result.players), "commitment": commitment}
        if title and result.card_set:
            raise Refusal("invalid_card_set", "{game} takes no card set.", game=title.title)
        if title or result.bye:
            pin = TitlePin(title.title, written.wins or title.wins) if title else None
            return setup_without_rules(result.game, pin, sides=result.sides, bye=result.bye, **given), None
        game = game_named(result.game)
        card_set = self._card_sets[result.game, result.card_set] if result.card_set else starter_set(game)
        if isinstance(card_set, Refusal):
            raise card_set.with_traceback(None)
        return new_setup(game, dealing="table", options={}, card_set=card_set, sides=result.sides, **given), card_set


def _command(result: NewResult, title: Title | None) -> EnterResult:
    if title is None:
        strict_json.convert(result.scores or [], list[Points | None], within="scores")
    whole, exact = as_logged(result.scores or ())
    winners = None if result.winners is None else tuple(_winners(result))
    places = with_blanks_last(result.places or (), None if title else result.unfinished)
    return EnterResult(() if exact else whole, places, winners, exact, tuple(sorted(set(result.unfinished))))


def _winners(result: NewResult) -> Iterator[int]:
    names = [player.name if isinstance(player, PlayerWithId) else player or "" for player in result.players]
    for winner in result.winners or ():
        seats = [winner] if isinstance(winner, int) else cells.seats_named(winner, names)
        if seats is None:
            raise bad_field("winners", f"{str(winner)[:40]!r} is not the name of exactly one of the players")
        yield from seats
