"""How Immunity is played: the rules of the other files, as the kernel calls them."""

from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from domain import standard_cards
from domain.cardsets.base import CardSet
from domain.immunity import facts, rounds, turn
from domain.immunity.conceivable import conceivable_moves
from domain.immunity.moves import EndTurn, ImmunityOptions, Play, Waste
from domain.immunity.state import Area, ImmunityState, evolve
from domain.immunity.table import ImmunityTable, table
from domain.match.chance import ChanceRequest
from domain.match.commands import Setup
from domain.match.moves import Move
from domain.match.parts.play import Options, PlayPart
from domain.match.step import Step
from domain.match.viewer import Viewer


class ImmunityPlay(PlayPart[ImmunityState]):
    name = "immunity"
    title = "Immunity"
    version = 1
    min_seats = 2
    max_seats = 12
    max_turns = 12 * 12 * 50  # turns a round × seats × rounds, so no game passes it

    waivable = turn.WAIVABLE
    refusal_codes = ("sideways_not_allowed", "sideways_required")

    options_type = ImmunityOptions
    state_type = ImmunityState
    table_type = ImmunityTable
    move_types = (Play, Waste, EndTurn)
    fact_types = (
        facts.RoundBegan,
        facts.Played,
        facts.Wasted,
        facts.ImmunityGained,
        facts.ImmunityLost,
        facts.TurnEnded,
    )

    evolve = staticmethod(evolve)
    read_card = staticmethod(standard_cards.read_card)

    def __init__(self, setup: Setup, card_set: CardSet | None) -> None:
        super().__init__(setup, card_set)
        self.options = msgspec.convert(setup.options, ImmunityOptions)

    @classmethod
    def fill_options(cls, options: ImmunityOptions, seats: int, card_set: CardSet | None) -> Options:
        return replace(options, rounds=options.rounds or seats)

    def blank(self) -> ImmunityState:
        return ImmunityState(areas=[Area() for _ in range(self.seats)])

    def start(self, state: ImmunityState, step: Step) -> None:
        rounds.begin_round(state, step)

    def play(self, state: ImmunityState, seat: int, move: Move, step: Step) -> None:
        turn.play(state, self.options, seat, move, step)

    def chance(self, state: ImmunityState) -> ChanceRequest | None:
        return rounds.card_wanted(state)

    def advance(self, state: ImmunityState, step: Step) -> None:
        rounds.advance(state, self.options.rounds or self.seats, step)

    def leave(self, state: ImmunityState, seat: int, step: Step) -> None:
        if len(self.seated(state)) == 1:
            rounds.score_round(state, step)
            step.finish_on_points()

    def score_round_in_play(self, state: ImmunityState, step: Step) -> None:
        if any(area.cards() or area.round_score for area in state.areas):
            rounds.score_round(state, step)

    def to_act(self, state: ImmunityState) -> list[int]:
        return [state.active]

    def legal_moves(self, state: ImmunityState, seat: int) -> list[Move]:
        return turn.legal_moves(state, self.options, seat)

    def conceivable_moves(self, state: ImmunityState, seat: int) -> Iterable[Move]:
        return conceivable_moves(state, seat)

    def stock(self) -> Iterable[str]:
        return standard_cards.PACK * self.seats

    def census(self, state: ImmunityState) -> Iterable[str]:
        return state.out + [card for area in state.areas for card in area.cards()]

    def table(self, state: ImmunityState, viewer: Viewer) -> ImmunityTable:
        return table(state)
