"""How Domination is played: the rules of the other files, as the kernel calls them."""

from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from domain import standard_cards
from domain.cardsets.base import CardSet
from domain.domination import facts, moves, powers, rounds, turn
from domain.domination.conceivable import conceivable_moves
from domain.domination.moves import DominationOptions
from domain.domination.state import Area, DominationState, census, evolve
from domain.domination.table import DominationTable, table
from domain.match.commands import Setup
from domain.match.facts import Drawn, Rolled
from domain.match.parts.play import Options, PlayPart
from domain.match.step import Step
from domain.match.viewer import Viewer
from domain.refusal import Refusal


class DominationPlay(PlayPart[DominationState]):
    name = "domination"
    title = "Domination"
    version = 2
    min_seats = 3
    max_seats = 5
    max_turns = 20_000  # a round has at most 90, so only a target that nobody nears can reach it

    waivable = turn.WAIVABLE
    refusal_codes = ("discard_not_available", "no_such_pile", "no_such_power")

    options_type = DominationOptions
    state_type = DominationState
    table_type = DominationTable
    move_types = (
        moves.DrawFromPack,
        moves.TakeDiscard,
        moves.KeepCard,
        moves.DiscardCard,
        moves.Steal,
        moves.StealPile,
        moves.DrawTwo,
        moves.DeclinePower,
        moves.GiveUp,
    )
    fact_types = (
        facts.RoundOpened,
        facts.Carried,
        facts.DrawBegan,
        facts.PowerGained,
        facts.Stolen,
        facts.PowerEnded,
        facts.Kept,
        facts.Discarded,
        facts.PileGivenUp,
        facts.Protected,
        facts.PutUnderJack,
        facts.SuitScored,
        facts.CarryEarned,
    )

    start = staticmethod(rounds.begin_round)
    evolve = staticmethod(evolve)
    play = staticmethod(turn.play)
    chance = staticmethod(rounds.card_wanted)
    legal_moves = staticmethod(turn.legal_moves)
    conceivable_moves = staticmethod(conceivable_moves)
    census = staticmethod(census)
    read_card = staticmethod(standard_cards.read_card)

    def __init__(self, setup: Setup, card_set: CardSet | None) -> None:
        super().__init__(setup, card_set)
        self.options = msgspec.convert(setup.options, DominationOptions)

    @classmethod
    def fill_options(cls, options: DominationOptions, seats: int, card_set: CardSet | None) -> Options:
        if options.rounds and options.target_points:
            raise Refusal(
                "invalid_options",
                "Give {fields:field or}, not both.",
                fields=["options.rounds", "options.target_points"],
            )
        return options if options.target_points else replace(options, rounds=options.rounds or rounds.DEFAULT_ROUNDS)

    def blank(self) -> DominationState:
        return DominationState(areas=[Area() for _ in range(self.seats)])

    def on_chance(self, state: DominationState, outcome: Drawn | Rolled, step: Step) -> None:
        assert isinstance(outcome, Drawn)
        powers.turned_up(state, outcome, step)
        powers.keep_dealt_jack_on_top(state, outcome, step)

    def advance(self, state: DominationState, step: Step) -> None:
        rounds.advance(state, self.options, step)

    def leave(self, state: DominationState, seat: int, step: Step) -> None:
        if len(self.seated(state)) == 1:
            step.finish_on_points()

    def score_round_in_play(self, state: DominationState, step: Step) -> None:
        # Carried cards have scored once, and score again only in a round that is dealt.
        if state.phase != "carry" and any(area.dealt for area in state.areas):
            rounds.score_round(state, step)

    def to_act(self, state: DominationState) -> list[int]:
        return [state.actor]

    def stock(self) -> Iterable[str]:
        return standard_cards.PACK

    def table(self, state: DominationState, viewer: Viewer) -> DominationTable:
        return table(state)
