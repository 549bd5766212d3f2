"""How ImmunoWars is played: the rules of the other files, as the kernel calls them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import ClassVar

import msgspec

from domain.cardsets.base import CardSet, plain_name
from domain.immunowars import agenda, decks, health, legal, naming, turn
from domain.immunowars.card_set import ImmunoWarsCardSet
from domain.immunowars.checks import WAIVABLE, MoveChecker
from domain.immunowars.conceivable import conceivable_moves
from domain.immunowars.facts import FACTS
from domain.immunowars.fold import evolve
from domain.immunowars.moves import MOVES, Equip, ImmunoWarsOptions
from domain.immunowars.run import AgendaRun
from domain.immunowars.state import Board, Deck, ImmunoWarsState
from domain.immunowars.table import ImmunoWarsTable, table
from domain.match.commands import Setup
from domain.match.facts import Drawn, Fact, Rolled, RoundScored
from domain.match.moves import UNNAMED, Move
from domain.match.parts.play import Options, PlayPart
from domain.match.step import Step
from domain.match.viewer import Viewer
from domain.refusal import Refusal


class ImmunoWarsPlay(PlayPart[ImmunoWarsState]):
    name = "immunowars"
    title = "ImmunoWars"
    version = 2
    min_seats = 2
    max_seats = 6
    max_turns = 1_000
    hidden_cards = True
    out_of_turn = True
    won_on_points = False
    waivable = WAIVABLE
    refusal_codes = (
        *("already_offered", "card_not_equipped", "deck_empty", "invalid_choice", "invalid_division"),
        *("no_sale_value", "no_such_ability", "nothing_to_answer", "nothing_to_decide", "seat_dead"),
        *("target_needed", "target_out", "wrong_card_type", "wrong_target"),
    )

    options_type: ClassVar[type[Options]] = ImmunoWarsOptions
    state_type = ImmunoWarsState
    table_type = ImmunoWarsTable
    move_types = MOVES
    fact_types = FACTS
    card_set_type = ImmunoWarsCardSet
    starter_set = "starter.toml"
    checker_type: ClassVar[type[MoveChecker]] = MoveChecker

    evolve = staticmethod(evolve)
    chance = staticmethod(agenda.chance)

    def __init__(self, setup: Setup, card_set: CardSet | None) -> None:
        super().__init__(setup, card_set)
        assert isinstance(card_set, ImmunoWarsCardSet)
        self.options = msgspec.convert(setup.options, ImmunoWarsOptions)
        self.cards, self._action_cards = card_set.by_id, card_set.action_cards

    def blank(self) -> ImmunoWarsState:
        return ImmunoWarsState(boards=[Board() for _ in range(self.seats)], decks=[Deck(), Deck()])

    def _run(self, state: ImmunoWarsState, step: Step) -> AgendaRun:
        return AgendaRun(state, self.cards, step, self.options.responses)

    def start(self, state: ImmunoWarsState, step: Step) -> None:
        run = self._run(state, step)
        decks.prepare(run, self.options.mode)
        agenda.settle(run)

    def play(self, state: ImmunoWarsState, seat: int, move: Move, step: Step) -> None:
        self.checker_type(state, self.cards, seat, step.refuse_unless_waived).check(move)
        run = self._run(state, step)
        turn.make(run, seat, move)
        agenda.settle(run)

    def on_chance(self, state: ImmunoWarsState, outcome: Drawn | Rolled, step: Step) -> None:
        run = self._run(state, step)
        agenda.on_chance(run, outcome)
        agenda.settle(run)

    def leave(self, state: ImmunoWarsState, seat: int, step: Step) -> None:
        run = self._run(state, step)
        health.finish_if_one_is_left(run)
        agenda.settle(run)

    def score_round_in_play(self, state: ImmunoWarsState, step: Step) -> None:
        step.emit(RoundScored(1, tuple(board.hp for board in state.boards)))

    def to_act(self, state: ImmunoWarsState) -> list[int]:
        return [agenda.decider(state, self.cards, state.agenda[-1]) if state.agenda else state.active]

    def legal_moves(self, state: ImmunoWarsState, seat: int) -> list[Move]:
        if seat != state.active and not state.agenda:
            hand = state.boards[seat].hand
            if self._action_cards.isdisjoint(hand) and UNNAMED not in hand:
                return []
        return legal.legal_moves(self.checker_type(state, self.cards, seat))

    def conceivable_moves(self, state: ImmunoWarsState, seat: int) -> Iterable[Move]:
        return conceivable_moves(state, self.cards, seat)

    def in_play(self, state: ImmunoWarsState) -> list[int]:
        return state.living()

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Cards by id, and by name where only one card has it."""
        names = Counter(plain_name(card.name) for card in self.cards.values())
        by_name = {plain_name(card.name): card.id for card in self.cards.values() if names[plain_name(card.name)] == 1}
        return by_name | {card: card for card in (*self.cards, UNNAMED)}

    def read_card(self, text: str) -> str:
        card = text if text in self.cards else self._spellings.get(plain_name(text))
        if card is None:
            raise Refusal("unknown_card", "This game's card set has no card with the id or name {text!r}.", text=text)
        return card

    def stock(self) -> Iterable[str]:
        return [card.id for card in self.cards.values() for _ in range(card.copies)]

    def census(self, state: ImmunoWarsState) -> Iterable[str]:
        for board in state.boards:
            yield from (*board.hand, *board.face_down, *board.face_up, *(worn.card for worn in board.equipped))
        yield from (deck.top for deck in state.decks if deck.top)
        yield from (card for card, _ in state.aside)
        yield from (infection.card for infection in state.infections)
        yield from (lasting.card for lasting in state.lasting if lasting.on_table)
        yield from (*state.discards, *state.resolving, *state.out)

    def table(self, state: ImmunoWarsState, viewer: Viewer) -> ImmunoWarsTable:
        return table(state, self.cards, viewer)

    def public_move(self, move: Move, facts: Sequence[Fact]) -> Move:
        return Equip(UNNAMED) if turn.is_secret(self.cards, move) else move

    def pile_has_secrets(self, state: ImmunoWarsState, pile: str) -> bool:
        return bool(state.aside) or next(naming.secret_reports(state), None) is not None
