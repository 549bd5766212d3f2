"""The luck of a hand, a card or a die: the chances after it, less their mean over all that could have come.

A hand is the cards that a seat gets from one pile with no decision between them. People type those in any order, so a
hand has one luck, which is worked out from its cards in a fixed order.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from hashlib import sha256
from typing import Any

from domain.match.chance import CardRequest, ChanceRequest
from domain.match.facts import Drawn, Rolled
from domain.match.moves import UNNAMED, Move, Reveal, Roll
from domain.match.play import pending_chance
from domain.match.review.chances import win_chances
from domain.match.review.trials import Stream, make, pack, unpacker
from domain.match.rules import Rules
from domain.match.state import Pile, State

MIN_SAMPLED_HANDS = 24

Place = tuple[int, str]  # a seat, and where its card goes
Dealt = list[tuple[Place, str]]


class Arrival:
    """A die, or the cards that arrive together. It is made from the state that waits for the first of them."""

    def __init__(self, rules: Rules[Any], state: State, request: ChanceRequest) -> None:
        self.rules, self.request, self._packed = rules, request, pack(state)
        self._began = (state.turn, state.piles[request.pile].shuffles) if isinstance(request, CardRequest) else None
        self.outcomes: list[Drawn | Rolled] = []
        self.seed = b""  # picks the hands that a hand is measured against

    def before(self) -> State:
        """A copy of the state that it began from."""
        return unpacker(self.rules)(self._packed)

    def next_card(self, state: State) -> CardRequest | None:
        """The request that `state` waits for, if its card belongs with those so far."""
        first, request = self.request, pending_chance(self.rules, state)
        if not isinstance(first, CardRequest) or not isinstance(request, CardRequest):
            return None
        if (request.pile, request.opening) != (first.pile, first.opening):
            return None
        if self._began != (state.turn, state.piles[request.pile].shuffles):
            return None
        if first.to in self.rules.single_draws or request.to in self.rules.single_draws:
            return None
        goes_round_the_table = first.opening and first.at_least == 1
        return request if request.seat == first.seat or goes_round_the_table else None

    def luck(self) -> list[float]:
        """By seat, once it is complete."""
        if isinstance(self.request, CardRequest) and self._may_be_several(self.request):
            drawn = [((each.seat, each.to), each.card) for each in self.outcomes if isinstance(each, Drawn)]
            return _Hands(self, self.request).luck(drawn, Stream(int.from_bytes(self.seed[:8], "big")))
        return luck_of(self.rules, self.before(), self.request, self.outcomes[0])

    def _may_be_several(self, request: CardRequest) -> bool:
        """It goes by all that could have come: a method that depended on what did come would be biased."""
        if request.to in self.rules.single_draws:
            return False
        if request.at_least > 1:
            return True
        kinds, _ = _cards(self.rules, self.before().piles[request.pile], request, UNNAMED)
        return any(self.next_card(make(self.rules, self.before(), request.seat, report)) for report in kinds)


class Arrivals:
    """Groups a game's cards and dice as they are folded in."""

    def __init__(self, rules: Rules[Any]) -> None:
        self._rules, self._seed = rules, b""
        self.open: Arrival | None = None

    def add(self, state: State, request: ChanceRequest, outcome: Drawn | Rolled) -> None:
        """Call it before the outcome is folded in, and after `complete`."""
        self.open = self.open or Arrival(self._rules, state, request)
        self.open.outcomes.append(outcome)

    def complete(self, state: State) -> Arrival | None:
        """The open arrival, unless `state` waits for more of it. Ask before each outcome and decision."""
        arrival = self.open
        if arrival is None or arrival.next_card(state):
            return None
        # The seed differs from game to game, so that errors of sampling cancel, and ignores the order of a hand.
        came = sorted(each.card if isinstance(each, Drawn) else str(each.value) for each in arrival.outcomes)
        arrival.seed = self._seed = sha256(self._seed + "\0".join(came).encode()).digest()
        self.open = None
        return arrival


class _Hands:
    """Measures a hand against a sample of those that could have come."""

    def __init__(self, arrival: Arrival, request: CardRequest) -> None:
        self._arrival, self._request, self._rules = arrival, request, arrival.rules
        self._pile = arrival.before().piles[request.pile]
        evaluator = self._rules.review_evaluator
        self._always_named = evaluator.always_named(request) if evaluator else ()
        self._redrawn = self._rules.redrawn_cards | (self._rules.set_aside_in_opening() if request.opening else set())

    def luck(self, drawn: Dealt, stream: Stream) -> list[float]:
        """A `?` stands for the mean of the cards that it can be."""
        nothing, cards = [0.0] * self._rules.seats, [card for _, card in drawn]
        if UNNAMED in cards and set(cards) - self._redrawn == {UNNAMED} and set(self._always_named) <= self._redrawn:
            return nothing
        orders = list(self._orders(stream))
        filled = (self._filled(cards, order) for order in orders) if UNNAMED in cards else [cards]
        came = [self._chances(*self._deal(each)) for each in filled]
        if any(chances is None for chances in came):  # the hand was cut short, as by a resignation
            return nothing
        could = [self._chances(*self._deal(order)) for order in orders]
        return [round(real - usual, 12) for real, usual in zip(_mean(came), _mean(could) or nothing, strict=True)]

    def _orders(self, stream: Stream) -> Iterator[list[str]]:
        """Each is a fair shuffle. One shuffle is cut at every hand's length, so each card comes about equally often."""
        count = 0
        while count < MIN_SAMPLED_HANDS:
            cards = sorted(self._pile.cards())
            may_be_gone = [card for card in cards if card not in self._always_named] if self._pile.unnamed else []
            for card in _shuffled(may_be_gone, stream)[: self._pile.unnamed]:
                cards.remove(card)
            cards = _shuffled(cards, stream)
            for cut in range(0, len(cards) or 1, max(2, self._request.at_least)):
                count += 1
                yield cards[cut:] + cards[:cut]

    def _filled(self, cards: list[str], order: list[str]) -> list[str]:
        spare = [card for card in order if card not in self._always_named]
        for card in cards:
            if card in spare:
                spare.remove(card)
        return [spare.pop(0) if card == UNNAMED and spare else card for card in cards]

    def _deal(self, cards: Iterable[str]) -> tuple[Dealt, State | None]:
        """Takes cards until the hand is whole. The state is None if they ran out."""
        state, dealt = self._arrival.before(), Dealt()
        request: CardRequest | None = self._request
        for card in cards:
            assert request is not None
            dealt.append(((request.seat, request.to), card))
            if not (request := self._arrival.next_card(make(self._rules, state, request.seat, Reveal((card,))))):
                return dealt, state
        return dealt, None

    def _chances(self, dealt: Dealt, state: State | None) -> list[float] | None:
        """Where the fixed order would not give the same hand, the order has a meaning, and stays."""
        if state is None:
            return None
        filling = [(place, card) for place, card in dealt if card not in self._redrawn]
        by_place: dict[Place, list[str]] = {}
        for place, card in sorted(filling, reverse=True):
            by_place.setdefault(place, []).append(card)
        order = sorted(card for _, card in dealt if card in self._redrawn)
        order += [by_place[place].pop() for place, _ in filling]
        if order != [card for _, card in dealt]:
            again, in_order = self._deal(order)
            state = in_order if in_order is not None and len(again) == len(dealt) else state
        return win_chances(self._rules, state)


def _shuffled(cards: list[str], stream: Stream) -> list[str]:
    return sorted(cards, key=lambda _: stream.random())


def _mean(samples: Sequence[list[float] | None]) -> list[float]:
    return [sum(column) / len(column) for column in zip(*filter(None, samples), strict=True)]


def luck_of(rules: Rules[Any], state: State, request: ChanceRequest, outcome: Drawn | Rolled) -> list[float]:
    """`state` waits for `request`. The luck of a `?` is the mean luck of the cards that it can be."""
    if isinstance(request, CardRequest):
        assert isinstance(outcome, Drawn)
        odds, came = _cards(rules, state.piles[request.pile], request, outcome.card)
    else:
        assert isinstance(outcome, Rolled)
        odds = {Roll(face): 1 / request.sides for face in range(1, request.sides + 1)}
        came = {Roll(outcome.value): 1.0}
    luck = [0.0] * rules.seats
    if came == odds:
        return luck
    packed, unpack = pack(state), unpacker(rules)
    for report in odds | came:
        surprise = came.get(report, 0.0) - odds.get(report, 0.0)
        for seat, chance in enumerate(win_chances(rules, make(rules, unpack(packed), request.seat, report))):
            luck[seat] += surprise * chance
    return luck


def _cards(
    rules: Rules[Any], pile: Pile, request: CardRequest, drawn: str
) -> tuple[dict[Move, float], dict[Move, float]]:
    """The odds of each kind of card before the draw, and once it is known what was reported."""
    evaluator = rules.review_evaluator
    named = evaluator.always_named(request) if evaluator else ()
    odds = _card_odds(pile, named)
    if drawn != UNNAMED:
        came = {drawn: 1.0}
    elif possible := {card: chance for card, chance in odds.items() if card not in named}:
        total = sum(possible.values())
        came = odds if len(possible) == len(odds) else {card: chance / total for card, chance in possible.items()}
    else:
        came = odds
    examples: dict[str, Move] = {}
    by_kind: tuple[dict[Move, float], dict[Move, float]] = {}, {}
    for by_card, grouped in zip((odds, came), by_kind, strict=True):
        for card, chance in by_card.items():
            report = examples.setdefault(evaluator.kind_of_card(card) if evaluator else card, Reveal((card,)))
            grouped[report] = grouped.get(report, 0.0) + chance
    return by_kind


def _card_odds(pile: Pile, never_unnamed: Collection[str]) -> dict[str, float]:
    """The pile still lists the cards that left it as `?`, and those were none of `never_unnamed`."""
    copies = Counter(sorted(pile.cards()))
    sure = sum(count for card, count in copies.items() if card in never_unnamed)
    still_there = max(0, pile.size - sure) / max(1, len(pile.instances) - sure)
    size = max(pile.size, sure)
    odds = {card: count * (1 if card in never_unnamed else still_there) / size for card, count in copies.items()}
    return {card: chance for card, chance in odds.items() if chance}
