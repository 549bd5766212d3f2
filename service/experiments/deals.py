"""One numbered deal, played so that two versions of a game meet the same luck for as long as they can.

Each side alone is dealt as fairly as any game. The server's dealer would let one extra card or roll shift all that
follow it; here a seat's luck does not depend on what other seats draw, nor one kind of roll on another.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Any, NamedTuple
from uuid import UUID

from msgspec import Struct
from msgspec.structs import replace

from domain.cardsets.base import CardSet
from domain.match.chance import CardRequest, DieRequest, SeededDealer
from domain.match.commands import Setup
from domain.match.decide import MAX_EVENTS, decide
from domain.match.facts import TurnBegan
from domain.match.match import Match
from domain.match.moves import Command
from domain.match.rules import Rules, read_options
from domain.match.state import Pile, card_of
from domain.opening import new_setup
from projections.hands import Odds, hand_odds, into_hands
from service.experiments.luck import BotLuck, uniform
from service.own_bots import make_bot_move


class Variant(Struct, frozen=True):
    """One version of a game: its rules, table size, options and cards."""

    game: type[Rules[Any]]
    setup: Setup
    card_set: CardSet | None

    def rules(self) -> Rules[Any]:
        return self.game(self.setup, self.card_set)

    def default_options(self) -> dict[str, Any]:
        return read_options(self.game, {}, self.setup.seats, self.card_set)


def new_variant(game: type[Rules[Any]], seats: int, card_set: CardSet | None, options: dict[str, Any]) -> Variant:
    """Refuses what cannot be played."""
    setup = new_setup(
        game, game_id="", seats=seats, dealing="server", options=options, commitment="", card_set=card_set
    )
    return Variant(game, setup, card_set)


class Draw(NamedTuple):
    moves: int  # how many moves had been made, counting the one that drew it
    request: CardRequest
    card: str
    pile: tuple[str, ...]  # the instances that it was drawn from
    moment: tuple[int, ...]  # changes with each move, die, turn and shuffle


class Hand(NamedTuple):
    seat: int
    cards: list[str]
    pile: list[str]  # the cards that its odds count
    odds: Odds


class Deal:
    """A game played to its end. It is its own dealer.

    With `after`, it first repeats that many moves of another game of the same deal.
    """

    def __init__(
        self, variant: Variant, bot: str, seed: int, number: int, after: "tuple[Deal, int] | None" = None
    ) -> None:
        self._secret = sha256(b"deal|%d|%d" % (seed, number)).digest()
        self._shuffles = SeededDealer(self._secret)
        game_id = str(UUID(bytes=sha256(b"id|" + self._secret).digest()[:16], version=4))
        setup = replace(variant.setup, id=game_id, commitment=self.commitment(0))
        self.match = Match(variant.game(setup, variant.card_set))
        self.moves: list[tuple[int, Command]] = []
        self.draws: list[Draw] = []
        self.first_mover: int | None = None
        self._rolls: Counter[tuple[int, str]] = Counter()
        self._luck = BotLuck(self._secret)
        self._clocks_after = [self._luck.clocks]
        self._decide(None, setup)
        if after:
            other, count = after
            for seat, move in other.moves[:count]:
                self._move(seat, move)
            self._luck.clocks = other._clocks_after[count]
        bots = [bot] * setup.seats
        while not self.match.over and self.match.version < MAX_EVENTS:
            make_bot_move(self.match, bots, self._luck, self._move)

    @property
    def stalled(self) -> bool:
        """It hit the turn cap, or the most events that a game can hold."""
        return self.match.status != "finished"

    def win(self, seat: int) -> float:
        """As the statistics count it. Nobody wins a stalled game."""
        return self.match.rules.win_rule.shares(self.match.state.winners)[seat]

    def _move(self, seat: int, move: Command) -> None:
        self.moves.append((seat, move))
        self._clocks_after.append(self._luck.clocks)
        self._decide(seat, move)

    def _decide(self, seat: int | None, command: Command) -> None:
        _, facts = decide(self.match, seat, command, self)
        self._luck.next_decision(self.match.state.turn, self.match.state.active)
        if self.first_mover is None:
            self.first_mover = next((fact.seat for fact in facts if isinstance(fact, TurnBegan)), None)

    def card(self, epoch: int, key: str, pile: Pile, bottom: bool) -> str:
        """A seat gains the first card left in an order of its own, which is as likely to be any of them."""
        rules = self.match.rules
        request = rules.chance(self.match.state)
        assert isinstance(request, CardRequest)
        if request.to in rules.gaining_draws or request.to in rules.peeking_draws:
            key, bottom = f"{key}|{request.seat}", False
        instance = self._shuffles.card(epoch, key, pile, bottom)
        moment = len(self.moves), self._rolls.total(), self.match.state.turn, pile.shuffles
        self.draws.append(Draw(len(self.moves), request, card_of(instance)[0], tuple(pile.instances), moment))
        return instance

    def die(self, epoch: int, seat: int, rolled: int, sides: int) -> int:
        request = self.match.rules.chance(self.match.state)
        assert isinstance(request, DieRequest)
        self._rolls[seat, request.why] += 1
        return 1 + int(sides * uniform(self._secret, "die", seat, request.why, self._rolls[seat, request.why]))

    def commitment(self, epoch: int) -> str:
        return self._shuffles.commitment(epoch)


def hands(rules: Rules[Any], draws: Sequence[Draw]) -> Iterator[Hand]:
    """The cards that seats gained, in the hands that card impact counts."""
    together: dict[object, list[Draw]] = {}
    for number, draw in enumerate(_gained(rules, draws)):
        request = draw.request
        key = draw.moment, request.pile, None if request.opening else request.seat
        together.setdefault(number if request.to in rules.single_draws else key, []).append(draw)
    for deal in together.values():
        cards = [instance.partition("#")[0] for instance in deal[0].pile]
        redrawn = [card for card in cards if card in rules.redrawn_cards]
        for seat in dict.fromkeys(draw.request.seat for draw in deal):
            own = [(draw.request.to, draw.card) for draw in deal if draw.request.seat == seat]
            by_place, met = into_hands(own, lambda each: each, rules.redrawn_cards)
            odds = hand_odds(tuple(map(len, by_place)), len(cards), len(redrawn), len(met))
            pile = [card for card in cards if card not in rules.redrawn_cards]
            for hand, each in zip(by_place, odds, strict=False):
                yield Hand(seat, [card for _, card in hand], pile.copy(), each)
                for _, card in hand:
                    pile.remove(card)
            if redrawn:
                yield Hand(seat, [card for _, card in met], redrawn, odds[-1])


def _gained(rules: Rules[Any], draws: Sequence[Draw]) -> list[Draw]:
    """The draws that gave a seat a card, each with the cards that it could have been given instead."""
    aside, kept = rules.set_aside_in_opening(), []
    for draw in draws:
        if draw.request.to not in rules.gaining_draws:
            continue
        if not (aside and draw.request.opening):
            kept.append(draw)
        elif draw.card not in aside:
            kept.append(draw._replace(pile=tuple(each for each in draw.pile if each.partition("#")[0] not in aside)))
    return kept
