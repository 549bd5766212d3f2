"""Pairs of hidden cards that can change places, and a dealer that changes them."""

import random
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from domain.match.chance import SeededDealer
from domain.match.events import Event
from domain.match.facts import Drawn, Fact, Rolled, Shuffled
from domain.match.moves import Reveal, Roll
from domain.match.rules import Rules
from domain.match.state import Pile
from domain.match.viewer import PUBLIC, Viewer
from domain.match.views import seen_facts
from tablelog.checks.playthrough import Playthrough

MAX_FOLLOWED = 120  # events after the swap


class Swap(NamedTuple):
    version: int
    draw: Drawn
    other: str  # the card that this draw gives instead. Whoever drew that one later gets this draw's.

    @property
    def cards(self) -> tuple[str, str]:
        return self.draw.card, self.other

    def exchange(self, card: str) -> str:
        return {self.draw.card: self.other, self.other: self.draw.card}.get(card, card)


def names_any(thing: object, cards: Collection[str]) -> bool:
    written = msgspec.json.encode(thing)
    return any(msgspec.json.encode(card) in written for card in cards)


def showing_facts(rules: Rules[Any], facts: list[Fact], viewer: Viewer, cards: Collection[str]) -> list[Fact]:
    """Those that name one of the cards to the viewer. Another seat's secret draw and a shuffle never show a card."""
    return [
        fact
        for fact in seen_facts(rules, facts, viewer)
        if not isinstance(fact, Shuffled)
        and not (isinstance(fact, Drawn) and fact.secret and fact.seat != viewer.seat)
        and names_any(fact, cards)
    ]


def swaps(game: Playthrough, count: int) -> Iterator[Swap]:
    """Secret draws, each with a card that could have come instead: from the pile, or from another hand of the deal."""
    return islice(_swaps(game, random.Random(count), count // 2), count)


def _swaps(game: Playthrough, rng: random.Random, at_most_used: int) -> Iterator[Swap]:
    facts = [(event.version, fact) for event in game.events for fact in event.facts]
    draws = [(version, fact) for version, fact in facts if isinstance(fact, Drawn) and fact.secret]
    hidden = [(v, f) for v, f in facts if not isinstance(f, Drawn | Shuffled) and f.seen_by(PUBLIC) != f]
    rng.shuffle(draws)
    # Cards that are later played or passed in secret come first.
    used = ((v, d) for v, d in draws if any(v <= at < v + MAX_FOLLOWED and names_any(f, [d.card]) for at, f in hidden))
    for number, (version, draw) in enumerate([*islice(used, at_most_used), *draws]):
        others = _could_have_come(game, version, draw)
        # An opening draw may send a type of card back, and everyone sees the seat draw again.
        if draw.opening and game.rules.set_aside_in_opening():
            others = _alike(game.rules, "type", draw.card, others)
        if number % 2 == 0:
            # Like for like keeps later moves legal, as where suit must be followed, and the card that stays hidden
            # longest lets the games be compared furthest. The other half finds a leak of the suit or the type.
            for trait in ("suit", "type"):
                others = _alike(game.rules, trait, draw.card, others) or others
            others = sorted(others, key=lambda card: -_hidden_for(game, version, card))[: 1 + len(others) // 3]
        if others:
            yield Swap(version, draw, rng.choice(others))


def _alike(rules: Rules[Any], trait: str, card: str, others: list[str]) -> list[str]:
    return [other for other in others if rules.card_traits(other).get(trait) == rules.card_traits(card).get(trait)]


def _hidden_for(game: Playthrough, version: int, card: str) -> int:
    """For how many events after that version."""
    following = game.events[version : version + MAX_FOLLOWED]
    shown = (at for at, event in enumerate(following) if showing_facts(game.rules, event.facts, PUBLIC, [card]))
    return next(shown, MAX_FOLLOWED)


def _could_have_come(game: Playthrough, version: int, draw: Drawn) -> list[str]:
    """What is in the pile once this deal is over, and what the other seats were dealt from it after this draw."""
    facts, last = game.events[version - 1].facts, version
    later = facts[next(at for at, fact in enumerate(facts) if fact is draw) + 1 :]
    while last < len(game.events) and isinstance(game.events[last].move, Reveal | Roll):
        later += game.events[last].facts
        last += 1
    cards = set(game.at(last).state.piles[draw.pile].cards())
    for fact in later:
        if isinstance(fact, Shuffled) and fact.pile == draw.pile:
            break
        elsewhere = isinstance(fact, Drawn) and (fact.seat, fact.to) != (draw.seat, draw.to)
        if isinstance(fact, Drawn) and elsewhere and fact.secret and fact.pile == draw.pile:
            cards.add(fact.card)
    return sorted(cards - {draw.card})


class SwappingDealer(SeededDealer):
    """Deals what the first game dealt, but for the swap."""

    __slots__ = ("_cards", "_dice", "_real", "_swap")

    def __init__(self, real: SeededDealer, swap: Swap) -> None:
        super().__init__(b"", [real.seed(0)])
        self._real, self._swap = real, swap
        self._cards: Iterator[Drawn] = iter(())
        self._dice: Iterator[int] = iter(())

    def expect(self, event: Event) -> None:
        facts: Sequence[Fact] = event.facts
        self._cards = (fact for fact in facts if isinstance(fact, Drawn))
        self._dice = (fact.value for fact in facts if isinstance(fact, Rolled))

    def card(self, epoch: int, key: str, pile: Pile, bottom: bool) -> str:
        if dealt := next(self._cards, None):
            wanted = self._swap.other if dealt is self._swap.draw else dealt.card
            if instance := pile.find(wanted) or pile.find(self._swap.exchange(wanted)):
                return instance
        return self._real.card(epoch, key, pile, bottom)

    def die(self, epoch: int, seat: int, rolled: int, sides: int) -> int:
        return min(next(self._dice, 0), sides) or self._real.die(epoch, seat, rolled, sides)
