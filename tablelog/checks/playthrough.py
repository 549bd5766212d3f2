"""Simulated games, kept with the state at every version."""

import copy
import random
from collections import Counter
from typing import Any, Literal, NoReturn, Self

from domain.cardsets.base import CardSet
from domain.match.bots import next_bot_move
from domain.match.chance import ChanceRequest, DieRequest, SeededDealer
from domain.match.facts import Fact
from domain.match.match import Match
from domain.match.moves import UNNAMED, Move, Reveal, Roll
from domain.match.play import pending_chance
from domain.match.viewer import Viewer
from domain.refusal import Refusal
from tablelog.checks.failure import CheckFailed, as_json, difference
from tablelog.checks.table import Game, Posted, Table

# `unnamed` is a real table whose scorekeeper reports every hidden draw as `?`.
Way = Literal["server", "table", "unnamed"]
WAYS: dict[Way, str] = {
    "server": "dealt by the server",
    "table": "at a real table",
    "unnamed": "at a real table that reports hidden cards as ?",
}
MAX_MOVES = 30_000
MOVES_SHOWN = 6


class Playthrough(Table):
    def __init__(
        self,
        game: Game,
        seats: int,
        way: Way = "server",
        *,
        options: dict[str, Any] | None = None,
        seed: int = 0,
        card_set: CardSet | None = None,
        dealer: SeededDealer | None = None,
    ) -> None:
        self.way = way
        self.snapshots: list[bytes] = []
        dealing: Literal["server", "table"] = "server" if way == "server" else "table"
        super().__init__(game, seats, dealing=dealing, options=options, seed=seed, card_set=card_set, dealer=dealer)

    def do(self, seat: int | None, command: Posted, waiver: bool = False) -> list[Fact]:
        try:
            facts = super().do(seat, command, waiver)
        except Refusal:
            raise
        except Exception as error:
            error.add_note(f"{self.describe()}\nThen {_actor(seat)} sent {as_json(command)}")
            raise
        self.snapshots.append(self.match.snapshot())
        return facts

    def at(self, version: int) -> Self:
        """The game as it stood then, to be played on without changing this one."""
        fork = copy.copy(self)
        fork.match = Match.from_snapshot(self.rules, self.snapshots[version - 1])
        fork.events, fork.snapshots = self.events[:version], self.snapshots[:version]
        fork.luck = random.Random(version)
        return fork

    def at_share(self, share: float) -> Self:
        """`at` that share of the way through, while the game was in play."""
        return self.at(max(1, min(int(len(self.events) * share), len(self.events) - 1)))

    def moments(self, count: int) -> list[int]:
        """Versions spread over the game while it was in play, with one before and after each kind of fact."""
        versions = range(1, len(self.events))
        chosen = set(random.Random(count).sample(versions, min(count, len(versions))))
        for version in {type(fact): event.version for event in self.events for fact in event.facts}.values():
            chosen |= {version - 1, version}
        return sorted(chosen.intersection(versions))

    @property
    def request(self) -> ChanceRequest | None:
        return pending_chance(self.rules, self.state)

    @property
    def viewers(self) -> list[Viewer]:
        return [Viewer(seat) for seat in (None, *range(self.rules.seats))]

    def next_move(self, bot: str = "random") -> tuple[int, Move]:
        """What a bot does now, or what comes off the real piles."""
        request = self.request
        if request is None:
            chosen = next_bot_move(self.match, [bot] * self.rules.seats, self.luck)
            if chosen is None:
                awaited = self.rules.to_act(self.state)
                self.fail(f"The game is not over, but nobody can move: `to_act` is {awaited}, and the bot is {bot}.")
            return chosen
        if isinstance(request, DieRequest):
            return request.seat, Roll(self.luck.randint(1, request.sides))
        pile = self.state.piles[request.pile]
        self.require(pile.size > 0, f"`chance` asks for a card from the pile {request.pile}, which is empty.")
        unnamed = request.secret and self.way == "unnamed"
        return request.seat, Reveal((UNNAMED if unnamed else self.luck.choice(pile.cards()),))

    def play_on(self, bot: str = "random", moves: int = MAX_MOVES) -> Self:
        for _ in range(moves):
            if self.match.over:
                break
            seat, move = self.next_move(bot)
            try:
                self.do(seat, move)
            except Refusal as refusal:
                self.fail(f"The {bot} bot's {as_json(move)} for seat {seat} is refused: {refusal.detail}")
        return self

    def describe(self) -> str:
        """Which game this is, and its last moves as a client posts them."""
        setup = self.rules.setup
        lines = [f"In a game of {setup.seats} seats, {WAYS[self.way]}, with the options {as_json(setup.options)}"]
        if shown := self.events[1:][-MOVES_SHOWN:]:
            lines += ["after these moves:" if len(self.events) <= MOVES_SHOWN + 1 else "whose last moves were:"]
        return "\n".join(lines + [f"  version {e.version}, {_actor(e.seat)}: {as_json(e.move)}" for e in shown])

    def fail(self, message: str) -> NoReturn:
        failure = CheckFailed(message)
        failure.add_note(self.describe())
        raise failure

    def require(self, holds: object, message: str) -> None:
        if not holds:
            self.fail(message)

    def require_same(self, one: object, two: object, message: str) -> None:
        if one != two:
            self.fail(f"{message}: {difference(one, two)}.")


def _actor(seat: int | None) -> str:
    return "the referee" if seat is None else f"seat {seat}"


def check_cards(game: Table) -> None:
    """The piles and the census make up the stock. A pile's list still holds the cards drawn from it unnamed."""
    rules, state = game.rules, game.state
    found = Counter(rules.census(state))
    unnamed = found.pop(UNNAMED, 0)
    for pile in state.piles.values():
        found.update(pile.cards())
        unnamed -= pile.unnamed
    stock = Counter(rules.stock())
    overdrawn = [key for key, pile in state.piles.items() if pile.size < 0]
    if (found, unnamed) != (stock, 0) or overdrawn:
        failure = CheckFailed(
            f"`census` and the piles do not make up the `stock` at version {game.match.version}: "
            f"appeared {dict(found - stock)}, vanished {dict(stock - found)}, unnamed {unnamed:+}"
            + (f", overdrawn {overdrawn}." if overdrawn else ".")
        )
        failure.add_note(game.describe() if isinstance(game, Playthrough) else game.sentence())
        raise failure


def check_ending(game: Playthrough) -> None:
    rules, state, rule = game.rules, game.state, game.rules.win_rule
    game.require(game.match.status == "finished", f"The game did not finish: it is {state.ended or 'still in play'}.")
    winners, contenders = tuple(sorted(state.winners)), rule.contenders(state.left)
    game.require(set(winners) <= set(contenders), f"The winners are {winners}, but seats {state.left} left the game.")
    game.require(winners or rules.cooperative, "Nobody won, and the game is not `cooperative`.")
    game.require(winners == rule.with_partners(winners), f"The winners, {winners}, leave out a partner.")
    if rules.won_on_points and not rules.cooperative:
        totals = state.totals(rules.seats)
        game.require(
            winners == rule.leaders(totals, set(contenders).intersection(rules.seated(state))),
            f"The scores are {totals} and the {'lowest' if rules.lowest_score_wins else 'highest'} should win, but "
            f"the winners are {winners}. End with `step.finish_on_points()`, and check `lowest_score_wins`, "
            "`partnerships` and `won_on_points`.",
        )
    for viewer in game.viewers:
        shown = game.view_of(viewer)
        game.require(not (shown.to_act or shown.legal_moves or shown.chance), "The finished game waits for a move.")
    check_cards(game)
