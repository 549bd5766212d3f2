"""Simulated games of any kind, kept with the state at every version. Nothing here knows a game by name."""

import copy
import random
from collections import Counter
from functools import cache

import pytest
from msgspec import inspect

from domain.match.bots import next_bot_move
from domain.match.chance import DieRequest
from domain.match.match import Match
from domain.match.moves import UNNAMED, Reveal, Roll
from domain.match.play import pending_chance
from domain.match.viewer import Viewer
from domain.match.views import Player, view
from domain.registry import GAMES, versions_of
from tests.support.cards import starter_set
from tests.support.tables import Table

MAX_MOVES = 30_000
SHORT_ROUNDS = 2


def ways_of(game):
    """`unnamed` is a real table whose scorekeeper reports every hidden draw as `?`."""
    return ("server", "table", "unnamed") if game.hidden_cards else ("server", "table")


EVERY_VERSION = {f"{name}-v{each.version}": each for name, game in GAMES.items() for each in versions_of(game)}
every_game = pytest.mark.parametrize("game", EVERY_VERSION.values(), ids=list(EVERY_VERSION))
every_game_and_way = pytest.mark.parametrize(
    ("game", "way"),
    [pytest.param(game, way, id=f"{name}-{way}") for name, game in EVERY_VERSION.items() for way in ways_of(game)],
)


def short_options(game):
    return dict.fromkeys(game.options_type.length_only[:1], SHORT_ROUNDS)


def values_of(kind):
    """Every value of a type that has few, and the edges of one that has many."""
    match kind:
        case inspect.Metadata():
            return values_of(kind.type)
        case inspect.LiteralType():
            return list(kind.values)
        case inspect.BoolType():
            return [False, True]
        case inspect.NoneType():
            return [None]
        case inspect.IntType():
            low = kind.ge or 0
            return [low, low + 1] if kind.le is None or kind.le > 20 else [low, kind.le]
        case inspect.UnionType():
            return [value for member in kind.types for value in values_of(member)]
        case inspect.CollectionType():
            return [[], *([value] for value in values_of(kind.item_type))]
        case inspect.StructType():
            return [{field.encode_name: value} for field in kind.fields for value in values_of(field.type)]
    return []


class Playthrough(Table):
    def __init__(self, game, seats, way="server", *, options=None, seed=0, dealer=None):
        self.way = way
        self.snapshots = []
        super().__init__(
            game,
            seats,
            dealing="server" if way == "server" else "table",
            options=short_options(game) if options is None else options,
            seed=seed,
            card_set=starter_set(game),
            dealer=dealer,
        )

    def do(self, seat, command, waiver=False):
        facts = super().do(seat, command, waiver)
        self.snapshots.append(self.match.snapshot())
        return facts

    def at(self, version):
        """The game as it stood then, to be played on without changing this one."""
        fork = copy.copy(self)
        fork.match = Match.from_snapshot(self.rules, self.snapshots[version - 1])
        fork.events, fork.snapshots = self.events[:version], self.snapshots[:version]
        fork.luck = random.Random(version)
        return fork

    def moments(self, count):
        """Versions spread over the game while it was in play, with one before and after each kind of fact."""
        versions = range(1, len(self.events))
        chosen = set(random.Random(count).sample(versions, min(count, len(versions))))
        for version in {type(fact): event.version for event in self.events for fact in event.facts}.values():
            chosen |= {version - 1, version}
        return sorted(chosen.intersection(versions))

    @property
    def request(self):
        return pending_chance(self.rules, self.state)

    @property
    def viewers(self):
        return [Viewer(seat) for seat in (None, *range(self.rules.seats))]

    def view_of(self, viewer):
        return view(self.match, viewer, [Player(name, name) for name in self.names], {})

    def next_move(self, bot="random"):
        """What a bot does now, or what comes off the real piles."""
        request = self.request
        if request is None:
            chosen = next_bot_move(self.match, [bot] * self.rules.seats, self.luck)
            assert chosen, f"nobody can move at version {self.match.version}: {self.sentence()}"
            return chosen
        if isinstance(request, DieRequest):
            return request.seat, Roll(self.luck.randint(1, request.sides))
        pile = self.state.piles[request.pile]
        assert pile.size > 0, f"version {self.match.version} asks for a card from the empty {request.pile}"
        unnamed = request.secret and self.way == "unnamed"
        return request.seat, Reveal((UNNAMED if unnamed else self.luck.choice(pile.cards()),))

    def play_on(self, bot="random", moves=MAX_MOVES):
        for _ in range(moves):
            if self.match.over:
                break
            self.do(*self.next_move(bot))
        return self


def middle_table(game):
    return min(max(3, game.min_seats), game.max_seats)


@cache
def played(game, way, bot="random"):
    """One whole game, shared by the tests. Change only a copy from `at`."""
    return Playthrough(game, middle_table(game), way, seed=1).play_on(bot)


def both_bots(game, way):
    return [played(game, way, "random"), played(game, way, "greedy")]


def check_cards(game):
    """The piles and the census make up the stock. A pile's list still holds the cards drawn from it unnamed."""
    rules, state = game.rules, game.state
    found = Counter(rules.census(state))
    unnamed = found.pop(UNNAMED, 0)
    for pile in state.piles.values():
        found.update(pile.cards())
        unnamed -= pile.unnamed
        assert pile.size >= 0
    stock = Counter(rules.stock())
    assert (found, unnamed) == (stock, 0), (
        f"cards are not conserved at version {game.match.version} ({game.sentence()}): "
        f"appeared {dict(found - stock)}, vanished {dict(stock - found)}, unnamed {unnamed:+}"
    )


def check_ending(game):
    assert game.match.status == "finished", game.sentence()
    winners = set(game.state.winners)
    assert not winners & set(game.state.left)
    assert winners or game.rules.cooperative
    if game.rules.won_on_points:
        totals, seated = game.view().scores, game.rules.seated(game.state)
        assert winners == {seat for seat in seated if totals[seat] == max(totals[other] for other in seated)}
    for viewer in game.viewers:
        shown = game.view_of(viewer)
        assert (shown.to_act, shown.legal_moves, shown.chance) == ([], [], None)
    check_cards(game)
