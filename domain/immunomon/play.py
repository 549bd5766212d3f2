"""How Immunomon is played: the rules of the other files, as the kernel calls them."""

from collections.abc import Iterable
from typing import Any, ClassVar

import msgspec
from msgspec.structs import asdict

from domain.cardsets.base import CardSet, plain_name
from domain.immunomon import decisions, facts, fold, house_rules, moves, turn
from domain.immunomon.cards import ImmunomonCardSet
from domain.immunomon.conceivable import conceivable_moves
from domain.immunomon.options import ImmunomonOptions
from domain.immunomon.state import PATHOGENS, Area, ImmunomonState
from domain.immunomon.table import ImmunomonTable, table
from domain.match.chance import ChanceRequest
from domain.match.commands import Setup
from domain.match.facts import Drawn, Fact, Rolled, RoundScored
from domain.match.moves import Move
from domain.match.parts.play import Options, PlayPart
from domain.match.step import Step
from domain.match.viewer import Viewer
from domain.refusal import Refusal


class ImmunomonPlay(PlayPart[ImmunomonState]):
    name = "immunomon"
    title = "Immunomon"
    version = 2
    min_seats = 1
    max_seats = 8
    max_turns = 2_000
    hidden_cards = True
    cooperative = True
    won_on_points = False
    waivable = decisions.WAIVABLE
    refusal_codes = (
        *("cannot_attack", "house_rules_fixed", "invalid_effect", "invalid_precursor", "no_target", "not_in_army"),
        *("only_a_cost", "pathogen_deck_empty", "seat_defeated", "target_needed", "unknown_ability", "unknown_deck"),
    )
    removal_needs_consent = True

    options_type = ImmunomonOptions
    state_type = ImmunomonState
    table_type = ImmunomonTable
    move_types = moves.MOVES
    fact_types = facts.FACTS
    card_set_type = ImmunomonCardSet
    starter_set = "starter.toml"
    turns_type: ClassVar[type[turn.Turns]] = turn.Turns

    def __init__(self, setup: Setup, card_set: CardSet | None) -> None:
        super().__init__(setup, card_set)
        assert isinstance(card_set, ImmunomonCardSet)
        self.cards = card_set.by_id
        self.turns = self.turns_type(self.cards)
        self.decks = card_set.decks
        self.pathogens = card_set.pathogens

    @classmethod
    def fill_options(cls, options: ImmunomonOptions, seats: int, card_set: CardSet | None) -> Options:
        return options.filled()

    def blank(self) -> ImmunomonState:
        options = msgspec.convert(self.setup.options, ImmunomonOptions).filled()
        assert options.hp is not None
        return ImmunomonState(options=options, areas=[Area(options.hp, options.hp) for _ in range(self.seats)])

    def start(self, state: ImmunomonState, step: Step) -> None:
        step.shuffle(PATHOGENS, self.pathogens)

    def evolve(self, state: ImmunomonState, fact: Fact) -> None:
        fold.evolve(self.cards, state, fact)

    def play(self, state: ImmunomonState, seat: int, move: Move, step: Step) -> None:
        decisions.play(self.cards, self.decks, state, seat, move, step)

    def chance(self, state: ImmunomonState) -> ChanceRequest | None:
        return turn.chance(state)

    def on_chance(self, state: ImmunomonState, outcome: Drawn | Rolled, step: Step) -> None:
        turn.on_chance(self.cards, state, outcome, step)

    def advance(self, state: ImmunomonState, step: Step) -> None:
        self.turns.advance(state, step)

    def leave(self, state: ImmunomonState, seat: int, step: Step) -> None:
        """Folding `SeatLeft` took the seat's cards away, and `advance` goes on without it."""

    def score_round_in_play(self, state: ImmunomonState, step: Step) -> None:
        step.emit(RoundScored(1, tuple(state.health())))

    def to_act(self, state: ImmunomonState) -> list[int]:
        return decisions.to_act(state)

    def legal_moves(self, state: ImmunomonState, seat: int) -> list[Move]:
        return decisions.legal_moves(self.cards, self.decks, state, seat)

    def conceivable_moves(self, state: ImmunomonState, seat: int) -> Iterable[Move]:
        return conceivable_moves(self.cards, state, seat)

    def read_card(self, text: str) -> str:
        if text in self.cards:
            return text
        typed = plain_name(text)
        if typed in self.cards:
            return typed
        named = [card.id for card in self.cards.values() if plain_name(card.name) == typed]
        if len(named) != 1:
            raise Refusal(
                "unknown_card", "{text!r} is not the id or the name of one card in this card set.", text=text[:64]
            )
        return named[0]

    def stock(self) -> Iterable[str]:
        return self.pathogens + [card for deck in self.decks.values() for card in deck] * self.seats

    def census(self, state: ImmunomonState) -> Iterable[str]:
        yield from state.beaten
        yield from (unit.card for unit in state.units.values())
        yield from (card for cards in state.to_shuffle.values() for card in cards)
        for area in state.areas:
            yield from area.hand + area.discards
            yield from (card for name, deck in self.decks.items() if name != area.deck for card in deck)

    def options_now(self, state: ImmunomonState) -> dict[str, Any]:
        return {**asdict(state.options), "pathogen_numbers": list(state.options.pathogen_numbers or ())}

    def check_house_rules(self, state: ImmunomonState, changes: dict[str, Any]) -> None:
        house_rules.amended(state, changes)

    def adopt_house_rules(self, state: ImmunomonState, changes: dict[str, Any], step: Step) -> None:
        step.emit(facts.HouseRulesAdopted(**asdict(house_rules.amended(state, changes))))

    def table(self, state: ImmunomonState, viewer: Viewer) -> ImmunomonTable:
        return table(self.cards, state, viewer)

    def pile_has_secrets(self, state: ImmunomonState, pile: str) -> bool:
        return pile != PATHOGENS
