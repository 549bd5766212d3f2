"""How a game is played, and what each viewer may see of it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from domain.cardsets.base import CardSet
from domain.match.chance import ChanceRequest
from domain.match.commands import Setup
from domain.match.facts import Drawn, Fact, Rolled
from domain.match.moves import Move
from domain.match.state import State
from domain.match.step import Step
from domain.match.viewer import Viewer
from domain.match.winning import Sides, WinRule, Wins
from domain.refusal import Refusal

S = TypeVar("S", bound=State)


class Options(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    # Options that change only how long a game lasts. Statistics pool games that differ in these alone.
    length_only: ClassVar[tuple[str, ...]] = ()
    # Options that go round from deal to deal and are no variant of the rules, such as the dealer. Pooled likewise.
    per_deal: ClassVar[tuple[str, ...]] = ()


class PlayPart(ABC, Generic[S]):
    """One instance serves one game. It holds what the setup fixed; all that changes is in the state."""

    name: ClassVar[str]
    title: ClassVar[str]
    version: ClassVar[int]  # raise it when the same moves would give other facts
    min_seats: ClassVar[int]
    max_seats: ClassVar[int]
    max_turns: ClassVar[int]
    hidden_cards: ClassVar[bool] = False  # if not, every fact and move is public as it stands
    out_of_turn: ClassVar[bool] = False  # seats outside `to_act` can have legal moves
    cooperative: ClassVar[bool] = False
    won_on_points: ClassVar[bool] = True  # so an adjusted score can change the winners
    lowest_score_wins: ClassVar[bool] = False
    # The seats that win and lose together, such as `((0, 2), (1, 3))`. Give each partner the side's score.
    # Seats that a table does not have are left out, so `((0, 2, 4), (1, 3, 5))` serves four players or six.
    partnerships: ClassVar[Sides] = ()
    ends_when_seat_leaves: ClassVar[bool] = False  # its side loses, and the rest are judged as when time is called
    shared_deals: ClassVar[bool] = False  # one deal may be played at several tables, as in duplicate bridge
    removal_needs_consent: ClassVar[bool] = False  # so the seats that are present vote on a forfeit
    # By the code of its refusal, each rule that a real table can break and play on. It completes "The referee allowed".
    waivable: ClassVar[Mapping[str, str]] = {}
    refusal_codes: ClassVar[tuple[str, ...]] = ()  # its other codes of its own, for the OpenAPI document

    options_type: ClassVar[type[Options]]
    state_type: ClassVar[type[State]]
    table_type: ClassVar[type[Struct]]
    move_types: ClassVar[tuple[type[Move], ...]]
    fact_types: ClassVar[tuple[type[Fact], ...]]
    card_set_type: ClassVar[type[CardSet] | None] = None
    starter_set: ClassVar[str | None] = None  # the default card set: a file in the game's folder

    def __init__(self, setup: Setup, card_set: CardSet | None) -> None:
        self.setup = setup
        self.seats = setup.seats
        self.card_set = card_set

    @classmethod
    def win_rule_at(cls, seats: int) -> WinRule:
        """The declarations above, as what turns scores into winners at a table of that size."""
        wins: Wins = "together" if cls.cooperative else "low" if cls.lowest_score_wins else "high"
        sides = (tuple(seat for seat in side if seat < seats) for side in cls.partnerships)
        return WinRule(seats, wins, tuple(side for side in sides if side), cls.won_on_points)

    @cached_property
    def win_rule(self) -> WinRule:
        rule = self.win_rule_at(self.seats)
        return replace(rule, partnerships=self.setup.sides) if self.setup.sides else rule

    @classmethod
    def fill_options(cls, options: Any, seats: int, card_set: CardSet | None) -> Options:
        """Fill in defaults that depend on the table, and refuse (`invalid_options`) what cannot be played."""
        assert isinstance(options, cls.options_type)
        return options

    @abstractmethod
    def blank(self) -> S:
        """The state before any fact."""

    @abstractmethod
    def start(self, state: S, step: Step) -> None:
        """Emit the facts of the creation event."""

    @abstractmethod
    def evolve(self, state: S, fact: Fact) -> None:
        """Fold one fact in. Shared facts come here too, after `State`'s own fields have taken them."""

    @abstractmethod
    def play(self, state: S, seat: int, move: Move, step: Step) -> None:
        """Refuse the move, or emit its facts. No chance is pending, and the seat has not left."""

    @abstractmethod
    def chance(self, state: S) -> ChanceRequest | None:
        """The card or die that the game needs next."""

    def on_chance(self, state: S, outcome: Drawn | Rolled, step: Step) -> None:
        """Emit what follows from an outcome that has just been folded in."""

    def advance(self, state: S, step: Step) -> None:
        """Emit what happens by itself, up to the next decision or chance.

        Called after the start, a move, an outcome, a seat's leaving and a change of house rules.
        """

    def leave(self, state: S, seat: int, step: Step) -> None:
        """`SeatLeft` has just been folded in, at any point of play. Go on without the seat, or finish.

        Not called when the kernel ends the game: with `ends_when_seat_leaves`, or when one partnership is left whole.
        """
        raise NotImplementedError(f"{self.title} must implement `leave`, or set `ends_when_seat_leaves`.")

    def score_round_in_play(self, state: S, step: Step) -> None:
        """The game ends early, at any point of play: by called time or a seat leaving. Score the round as it lies."""

    @abstractmethod
    def to_act(self, state: S) -> list[int]:
        """The seats whose decision the game waits for, when no chance is pending."""

    @abstractmethod
    def legal_moves(self, state: S, seat: int) -> list[Move]:
        """Exactly the moves that `play` accepts, and one example where an amount is free."""

    def conceivable_moves(self, state: S, seat: int) -> Iterable[Move]:
        """At least every move that breaks only rules in `waivable`. The kernel tries each, and drops the others."""
        return ()

    @abstractmethod
    def read_card(self, text: str) -> str:
        """The card as the log writes it, from the way a person typed it. Refuses `unknown_card`."""

    @abstractmethod
    def stock(self) -> Iterable[str]:
        """Every card that this game is played with, once for each copy."""

    @abstractmethod
    def census(self, state: S) -> Iterable[str]:
        """Every card that is not in `state.piles`, read from where it lies; `?` for one that is unnamed.

        Cards that are out of play count too, so that this and the piles always make up the `stock`.
        """

    def seated(self, state: S) -> list[int]:
        """The seats that have not left."""
        return [seat for seat in range(self.seats) if seat not in state.left]

    def in_play(self, state: S) -> list[int]:
        """The seats that are still in the game, and so vote."""
        return self.seated(state)

    def options_now(self, state: S) -> dict[str, Any]:
        return self.setup.options

    def check_house_rules(self, state: S, changes: dict[str, Any]) -> None:
        """Refuse changes of options that cannot be made now."""
        raise Refusal("no_house_rules", f"{self.title} has no house rules; choose options at creation.")

    def adopt_house_rules(self, state: S, changes: dict[str, Any], step: Step) -> None:
        """Every seat has agreed to changes that `check_house_rules` allows."""

    @abstractmethod
    def table(self, state: S, viewer: Viewer) -> Struct:
        """A `table_type`, built field by field from what the viewer may see. Share no list with the state."""

    def public_move(self, move: Move, facts: Sequence[Fact]) -> Move:
        """A move as seats other than its mover see it while the game is in play."""
        return move

    def pile_has_secrets(self, state: S, pile: str) -> bool:
        """Whether a list of this pile's cards would give away somebody's hidden cards."""
        return self.hidden_cards
