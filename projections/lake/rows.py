"""One ended game as rows of the lake's tables, in one pass over its facts."""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

import msgspec
from msgspec import Struct

from domain.match.events import Event
from domain.match.facts import (
    Abandoned,
    Drawn,
    Fact,
    Finished,
    Named,
    Procedure,
    Rolled,
    RoundScored,
    SeatLeft,
    Shuffled,
    Taken,
    TurnBegan,
    Voided,
    Waived,
)
from domain.match.match import Match, rewinds, void_versions
from domain.match.moves import Reveal
from domain.match.results import entered_result, standing
from domain.match.rules import Rules
from domain.match.state import SHARED_FOLDS
from domain.match.winning import WinRule
from projections.duplicates import CARDS_THAT_IDENTIFY, as_played, refereed_at
from projections.lake.draws import Draws, foreseen_draws
from projections.lake.ruleset import in_any_version, ruleset
from projections.lake.source import GameLog
from projections.lake.tables import BYE, PLAYED, EventRow, FactRow, GameRow, PlayRow, SeatRow, TurnRow


class _Shapes(dict[type[Struct], tuple[str, bool, bool, bool]]):
    """For each class of fact or move: its tag, and whether its `seat`, `target` and `card` fit those columns."""

    def __missing__(self, kind: type[Struct]) -> tuple[str, bool, bool, bool]:
        fields = {field.name: field.type for field in msgspec.inspect.type_info(kind).fields}  # type: ignore[attr-defined]

        def holds(name: str, wanted: type) -> bool:
            given = fields.get(name)
            members = given.types if isinstance(given, msgspec.inspect.UnionType) else (given,)
            return all(isinstance(member, wanted | msgspec.inspect.NoneType) for member in members)

        number, text = msgspec.inspect.IntType, msgspec.inspect.StrType
        tag = str(kind.__struct_config__.tag)
        shape = self[kind] = (tag, holds("seat", number), holds("target", number), holds("card", text))
        return shape


_SHAPES = _Shapes()


def has_ended(events: Sequence[Event]) -> bool:
    """Finished or abandoned, and not void."""
    void = void_versions(events)
    standing = (type(fact) for event in reversed(events) if event.version not in void for fact in event.facts)
    return next((kind for kind in standing if kind in (Finished, Abandoned, Voided)), Voided) is not Voided


def _happened_at(event: Event, dealing: str) -> str:
    """A client's own time counts only at a real table, and never past the time that the event was recorded."""
    if dealing != "table" or event.played_at is None:
        return event.recorded_at
    return min(event.played_at, event.recorded_at)


class GameRows:
    """`match` ends as a replay of the events would leave it."""

    def __init__(self, stored: GameLog, rules: Rules[Any], events: Sequence[Event]) -> None:
        self.match = Match(rules)
        self._stored, self._events = stored, events
        self._void = void_versions(events)
        self._foreseen = foreseen_draws(events, rules.setup.dealing) if self._void else set()
        self._event_rows: list[EventRow] = []
        self._fact_rows: list[FactRow] = []
        self._turn_rows: list[TurnRow] = []
        self._draws = Draws(stored.number, rules)
        self._table_facts: list[Fact] = []
        self._played: set[tuple[int, str]] = set()
        self._left: dict[int, tuple[str, int]] = {}
        self._round = 1
        self._seat_turns = [0] * rules.seats
        self._first_options = rules.setup.options
        self._last_event: Event | None = None
        self._fold()

    def tables(self) -> dict[str, Sequence[Struct]]:
        """Those that it has rows in."""
        outcome: dict[str, Sequence[Struct]] = {"games": [self._game_row()], "seats": self._seat_rows()}
        if self.match.state.ended not in PLAYED:
            return outcome
        game, traits = self._stored.number, self._draws.traits
        return outcome | {
            "events": self._event_rows,
            "facts": self._fact_rows,
            "turns": self._turn_rows,
            "draws": self._draws.rows,
            "hands": self._draws.hands,
            "undrawn": self._draws.undrawn,
            "plays": [PlayRow(game, seat, *traits[card]) for seat, card in self._played],
        }

    def _fold(self) -> None:
        # This loop sets the speed of a rebuild, hence the local names.
        match, game, void, foreseen = self.match, self._stored.number, self._void, self._foreseen
        state, evolve, playing_moves = match.state, match.rules.evolve, match.rules.playing_moves
        add_event, add_fact, add_table_fact = self._event_rows.append, self._fact_rows.append, self._table_facts.append
        draw, shared_fold, shapes = self._draws.draw, SHARED_FOLDS.get, _SHAPES
        fact: Any
        move: Any
        for event in self._events:
            version, move = event.version, event.move
            undone = version in void
            tag, _, _, has_card = shapes[type(move)]
            add_event(
                EventRow(
                    game,
                    version,
                    event.type,
                    event.seat,
                    event.actor,
                    event.recorded_at,
                    event.played_at,
                    None if undone else self._round,
                    None if undone else state.turn,
                    tag,
                    move.card if has_card else None,
                    move,
                    undone,
                )
            )
            if event.type == "move" and not undone and type(move) is not Reveal:
                self._draws.end_deal()
            if has_card and tag in playing_moves and not undone:
                self._played.add((event.seat or 0, move.card))
            for step, fact in enumerate(event.facts):
                kind, round_ = type(fact), self._round
                shared = shared_fold(kind)
                if shared is None and isinstance(fact, Procedure):
                    match.proceedings.note(fact, version)
                elif undone:
                    continue
                else:
                    if shared is not None:
                        if kind is Drawn:
                            seen = bool(foreseen) and (version, step) in foreseen
                            seat_turn = self._seat_turns[fact.seat]
                            draw(fact, state.piles[fact.pile], version, round_, state.turn, seat_turn, seen)
                        else:
                            self._note(event, fact)
                        shared(state, fact, version)
                    evolve(state, fact)
                    add_table_fact(fact)
                tag, has_seat, has_target, has_card = shapes[kind]
                seat, target = fact.seat if has_seat else None, fact.target if has_target else None
                card = fact.card if has_card else None
                add_fact(FactRow(game, version, step, round_, state.turn, tag, seat, target, card, fact))
        match.version = len(self._events)
        self._draws.close_all()

    def _note(self, event: Event, fact: Fact) -> None:
        rules, state = self.match.rules, self.match.state
        if isinstance(fact, TurnBegan):
            self._draws.end_deal()
            if not self._turn_rows:
                self._first_options = dict(rules.options_now(state))
            self._seat_turns[fact.seat] += 1
            game, seat_turn = self._stored.number, self._seat_turns[fact.seat]
            standings = _by_side(rules.win_rule, rules.standing(state))
            self._turn_rows.append(
                TurnRow(game, event.version, self._round, fact.turn, fact.seat, seat_turn, standings)
            )
        elif isinstance(fact, Rolled):
            self._draws.end_deal()
        elif isinstance(fact, Shuffled):
            self._draws.reshuffle(fact)
        elif isinstance(fact, Taken | Named):
            self._draws.take(fact.pile, fact.card)
        elif isinstance(fact, RoundScored) and not any(isinstance(other, Finished) for other in event.facts):
            self._round += 1
            self._seat_turns = [0] * rules.seats
        elif isinstance(fact, SeatLeft):
            self._left[fact.seat] = (fact.how, event.version)
        elif isinstance(fact, Finished | Abandoned) and state.status != "finished":  # an adjustment ends it again
            self._last_event = event

    def _game_row(self) -> GameRow:
        stored, rules, state = self._stored, self.match.rules, self.match.state
        setup, first, last, draws = rules.setup, self._events[0], self._last_event, self._draws.rows
        assert last is not None, "only games that have ended go into the lake"
        assert state.ended is not None
        options = rules.options_now(state)
        label = BYE if setup.bye else ruleset(rules, self._first_options, options)
        types = Counter(event.type for event in self._events)
        undone = Counter(self._events[version - 1].type for version in self._void)
        unnamed = sum(row.card is None for row in draws)
        identity = as_played(self._table_facts) if len(draws) - unnamed >= CARDS_THAT_IDENTIFY else setup.id
        players = stored.players if rules.shared_deals else None
        return GameRow(
            game=stored.number,
            id=stored.id,
            version=self.match.version,
            kind=setup.game,
            app=stored.app,
            ruleset=label,
            rules_version=setup.rules_version,
            card_set=f"{setup.card_set.name}@{setup.card_set.version}" if setup.card_set else None,
            options=options,
            player_count=setup.seats,
            cooperative=rules.cooperative,
            dealing=setup.dealing,
            simulated=any(setup.bots),
            imported=stored.imported,
            tags=stored.tags,
            started_at=_happened_at(first, setup.dealing),
            finished_at=_happened_at(self._dating(last), setup.dealing),
            rounds=self._round,
            turns=state.turn if types["move"] > undone["move"] else 0,  # the first turn begins with no move
            moves=types["move"] - undone["move"],
            winners=list(state.winners),
            undos=sum(map(rewinds, self._events)) - types["correction"],
            corrections=types["correction"],
            undone_moves=undone["move"],
            proposals=sum(count for name, count in types.items() if name.startswith("propose_")),
            rulings=types["ruling"],
            adjustments=types["adjustment"] - undone["adjustment"],
            unnamed_draws=unnamed,
            peeked_draws=sum(row.destination in rules.peeking_draws for row in draws) if rules.peeking_draws else 0,
            foreseen_draws=sum(row.foreseen and row.gained for row in draws) if self._foreseen else 0,
            fingerprint=_digest(setup.game, in_any_version(label), setup.seats, identity, players),
            ended=BYE if setup.bye else state.ended,
            lineup="+".join(sorted({bot or "people" for bot in setup.bots or (None,)})),
            refereed_at=refereed_at(self._events),
            waivers=len({row.version for row in self._fact_rows if type(row.data) is Waived}),
            lowest_wins=rules.win_rule.wins == "low",
            deal=self._deal() if rules.shared_deals else None,
            is_title=setup.title is not None,
        )

    def _dating(self, ending: Event) -> Event:
        """An ending that is no move and gives no time goes by the last move, if that gives one. So does the SQL."""
        if ending.type == "move" or ending.played_at:
            return ending
        earlier = reversed(self._events[: ending.version])
        move = next((each for each in earlier if each.type == "move" and each.version not in self._void), ending)
        return move if move.played_at and self.match.rules.setup.dealing == "table" else ending

    def _deal(self) -> str:
        """A game whose first cards are not all known shares its deal with no other."""
        setup = self.match.rules.setup
        dealt = sorted((row.seat, row.pile, row.card or "") for row in self._draws.first_deal)
        return _digest(setup.game, setup.seats, dealt if dealt and all(card for *_, card in dealt) else setup.id)

    def _seat_rows(self) -> list[SeatRow]:
        rules, state = self.match.rules, self.match.state
        rule, eliminating = rules.win_rule, rules.eliminating_facts
        scores, wins = state.totals(rules.seats), rule.shares(state.winners)
        standings = _by_side(rule, standing(rules, state))
        exits = [row.seat for row in self._fact_rows if type(row.data) is SeatLeft or row.type in eliminating]
        placed = state.status == "finished" and rule.wins != "together"
        places = final_places(rule, wins, exits, standings) if placed else None
        left: dict[int, tuple[str, int | None]] = dict(self._left)
        exact: Sequence[float | None] = scores
        if result := entered_result(rule, state):  # it stands for whatever was played before it
            places, exact = result.final_places(), result.scores or [None] * rules.seats
            left = {seat: left.get(seat, ("unfinished", None)) for seat in result.unfinished}
            left |= dict.fromkeys(rule.with_partners(result.disqualified), ("disqualified", None))
        first = self._turn_rows[0].seat if self._turn_rows else None
        return [
            SeatRow(
                self._stored.number,
                seat,
                self._stored.players[seat],
                rules.setup.bots[seat] if rules.setup.bots else None,
                scores[seat],
                standings[seat],
                wins[seat],
                left_how=left[seat][0] if seat in left else None,
                left_version=left[seat][1] if seat in left else None,
                turn_order=None if first is None else (seat - first) % rules.seats,
                deck=rules.deck_chosen(state, seat),
                side=rule.side_of(seat)[0],
                final_place=places[seat] if places else None,
                exact_score=exact[seat],
            )
            for seat in range(rules.seats)
        ]


def final_places(
    rule: WinRule, wins: Sequence[float], exits: Sequence[int | None], standings: Sequence[int]
) -> list[int]:
    """Each seat's place among the sides, from 1. `exits` has the seats that left or were put out, in that order.

    Winners come first, then the others who lasted, by their standing, then those who went out, the latest first.
    A side is out as soon as one of its seats is.
    """
    merits = {}
    for side in rule.sides:
        lasted = min(exits.index(seat) if seat in exits else len(exits) for seat in side)
        merits[side] = max(wins[seat] for seat in side), lasted, standings[side[0]]
    own = [merits[rule.side_of(seat)] for seat in range(rule.seats)]
    return [1 + sum(other > merit for other in merits.values()) for merit in own]


def _by_side(rule: WinRule, standings: Sequence[int]) -> list[int]:
    return list(map(round, rule.by_side(standings)) if rule.partnerships else standings)


def _digest(*values: object) -> str:
    return sha256(msgspec.msgpack.encode(values)).hexdigest()[:32]
