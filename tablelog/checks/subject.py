"""What a check is given: one version of a game's rules, one way of dealing, and games played in that way."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from domain.cardsets.base import CardSet
from domain.match.chance import SeededDealer
from domain.match.rules import read_options
from domain.refusal import Refusal
from tablelog.checks.candidates import Candidates, fields_of, values_of
from tablelog.checks.failure import CheckFailed
from tablelog.checks.playthrough import Playthrough, Way
from tablelog.checks.table import Game

BOTS = ("random", "greedy")  # the expert is too slow to play whole games
SHORT_ROUNDS = 2


def ways_of(game: Game) -> tuple[Way, ...]:
    return ("server", "table", "unnamed") if game.hidden_cards else ("server", "table")


@dataclass
class Subject:
    game: Game
    card_set: CardSet | None = None
    way: Way = "server"
    seed: int = 1
    _played: dict[str, Playthrough] = field(default_factory=dict)

    def accepts(self, options: dict[str, Any], seats: int) -> bool:
        try:
            read_options(self.game, options, seats, self.card_set)
        except Refusal:
            return False
        return True

    @cached_property
    def sizes(self) -> list[int]:
        """The numbers of seats that can play. `fill_options` may refuse some, such as odd ones."""
        sizes = [seats for seats in range(self.game.min_seats, self.game.max_seats + 1) if self.accepts({}, seats)]
        if not sizes:
            raise CheckFailed("No number of seats can play with the default options. Give every option a default.")
        return sizes

    @property
    def seats(self) -> int:
        """The usual table: the smallest at which a game can go on without a seat."""
        return next((seats for seats in self.sizes if seats >= 3), self.sizes[-1])

    @cached_property
    def short_options(self) -> dict[str, Any]:
        """A short game, by the first option in `length_only`."""
        options_type = self.game.options_type
        choices = (
            {each.encode_name: value}
            for each in fields_of(options_type)
            if each.name in options_type.length_only[:1]
            for value in (SHORT_ROUNDS, *values_of(each.type)[:1])
        )
        return next((options for options in choices if self.accepts(options, self.seats)), {})

    def new(
        self,
        seats: int | None = None,
        way: Way | None = None,
        *,
        options: dict[str, Any] | None = None,
        offset: int = 0,
        dealer: SeededDealer | None = None,
    ) -> Playthrough:
        """A game at its start. `offset` is added to the seed."""
        return Playthrough(
            self.game,
            self.seats if seats is None else seats,
            way or self.way,
            options=self.short_options if options is None else options,
            seed=self.seed + offset,
            card_set=self.card_set,
            dealer=dealer,
        )

    def played(self, bot: str = "random") -> Playthrough:
        """One whole game, shared by the checks. Change only a copy from `at`."""
        if bot not in self._played:
            self._played[bot] = self.new().play_on(bot)
        return self._played[bot]

    @property
    def both_bots(self) -> list[Playthrough]:
        return [self.played(bot) for bot in BOTS]

    def candidates(self) -> Candidates:
        """Fresh for each check, so that a check tries the same moves when it is run alone."""
        return Candidates(*self.both_bots)


class Tried(NamedTuple):
    """How much a check found to try, where that depends on the game."""

    cases: int
    what: str
    about_names: str = ""
    names: frozenset[str] = frozenset()  # of things that the author must judge, as no check can

    @property
    def remark(self) -> str:
        return f"{self.about_names}: {', '.join(sorted(self.names))}." if self.names else ""

    def plus(self, other: "Tried") -> "Tried":
        return self._replace(cases=self.cases + other.cases, names=self.names | other.names)


class Check(NamedTuple):
    run: Callable[[Subject], Tried | None]
    ways: tuple[Way, ...] = ("server", "table", "unnamed")
    applies: Callable[[Game], object] = lambda game: True

    @property
    def name(self) -> str:
        return self.run.__name__.replace("_", "-")

    def ways_for(self, game: Game) -> list[Way]:
        return [way for way in ways_of(game) if way in self.ways and self.applies(game)]
