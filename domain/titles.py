"""What stands in for the rules where there is no play to judge: in a title (an app's own game), and in a bye."""

from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct

from domain.cardsets.base import CardSet
from domain.match.commands import Setup
from domain.match.facts import Fact
from domain.match.moves import Move
from domain.match.rules import Options, Rules
from domain.match.state import State
from domain.match.step import Step
from domain.match.viewer import Viewer
from domain.match.winning import WinRule, Wins
from domain.refusal import Refusal
from domain.registry import GAMES


class NoTable(Struct, forbid_unknown_fields=True):
    """A title or a bye has no table."""


class NoRules(Rules[State]):
    """One class serves every title. Its name, its title and how it is won come from each game's own setup."""

    name = "_titles"
    title = "A title"
    version = 1
    min_seats, max_seats = 1, 100
    max_turns = 0
    ends_when_seat_leaves = True
    options_type, state_type, table_type = Options, State, NoTable
    move_types, fact_types = (), ()
    gaining_draws = frozenset()

    def __init__(self, setup: Setup, card_set: CardSet | None) -> None:
        super().__init__(setup, card_set)
        pin, game = setup.title, GAMES.get(setup.game)
        title = pin.title if pin else game.title if game else setup.game
        vars(self).update(name=setup.game, title=title, cooperative=self.win_rule.wins == "together")

    @cached_property
    def win_rule(self) -> WinRule:
        return WinRule(self.seats, self.setup.title.wins if self.setup.title else "high", self.setup.sides)

    def blank(self) -> State:
        return State()

    def start(self, state: State, step: Step) -> None:
        pass

    def evolve(self, state: State, fact: Fact) -> None:
        pass

    def play(self, state: State, seat: int, move: Move, step: Step) -> None:
        raise Refusal("result_only", "This game is only a result, and takes no moves.")

    def chance(self, state: State) -> None:
        return None

    def to_act(self, state: State) -> list[int]:
        return []

    def legal_moves(self, state: State, seat: int) -> list[Move]:
        return []

    def read_card(self, text: str) -> str:
        raise Refusal("unknown_card", "This game is only a result, and has no cards.")

    def stock(self) -> Iterable[str]:
        return ()

    def census(self, state: State) -> Iterable[str]:
        return ()

    def table(self, state: State, viewer: Viewer) -> NoTable:
        return NoTable()

    def card_title(self, card: str) -> str:
        return card

    def card_traits(self, card: str) -> dict[str, str]:
        return {}


class NoRulesTogether(NoRules):
    """For choosing the statistics of a title whose players win together. No game is played by it."""

    name = "_team_titles"
    cooperative = True


# All titles share these two kinds in the lake, so that no title's name reaches a path. No game's name can begin so.
TITLE_KINDS: dict[str, type[NoRules]] = {kind.name: kind for kind in (NoRules, NoRulesTogether)}


def kind_of_title(wins: Wins) -> str:
    return (NoRulesTogether if wins == "together" else NoRules).name
