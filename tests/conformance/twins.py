"""The same game played twice, but for one hidden card. Whoever has not been shown it must see no difference.

A card counts as shown to a viewer once a fact, as that viewer sees it, names it. Which facts do so is for
each game's own tests to pin. Another seat's secret draw and a shuffle never show a card.
"""

import random

import msgspec

from domain.match.commands import Resign
from domain.match.decide import decide
from domain.match.facts import Drawn, Rolled, Shuffled
from domain.match.moves import Reveal
from domain.match.narration import narrate
from domain.match.viewer import PUBLIC
from domain.match.views import seen_event, seen_facts
from domain.refusal import Refusal
from tests.conformance.candidates import Candidates
from tests.conformance.playthroughs import Playthrough

MAX_FOLLOWED = 120  # events after the swap
PROBE_EVERY = 8


def names_any(thing, cards):
    written = msgspec.json.encode(thing)
    return any(msgspec.json.encode(card) in written for card in cards)


def shows(rules, facts, viewer, cards):
    for fact in seen_facts(rules, facts, viewer):
        blind = isinstance(fact, Drawn) and fact.secret and fact.seat != viewer.seat
        if not blind and not isinstance(fact, Shuffled) and names_any(fact, cards):
            return True
    return False


class SwappingDealer:
    """Deals what the first game dealt, except that one draw gives another card."""

    def __init__(self, first, draw, other):
        self.real, self.draw, self.other = first.dealer, draw, other
        self.commitment = self.real.commitment
        self.cards, self.dice = [], []

    def expect(self, event):
        self.cards = [fact for fact in event.facts if isinstance(fact, Drawn)]
        self.dice = [fact.value for fact in event.facts if isinstance(fact, Rolled)]

    def swap(self, card):
        return {self.draw.card: self.other, self.other: self.draw.card}.get(card, card)

    def card(self, epoch, key, pile, bottom):
        if self.cards:
            dealt = self.cards.pop(0)
            wanted = self.other if dealt is self.draw else dealt.card
            if instance := pile.find(wanted) or pile.find(self.swap(wanted)):
                return instance
        return self.real.card(epoch, key, pile, bottom)

    def die(self, epoch, seat, rolled, sides):
        return min(self.dice.pop(0), sides) if self.dice else self.real.die(epoch, seat, rolled, sides)


def swaps(game, count):
    """Secret draws, each with a card that could have come instead. Cards later played in secret come first."""
    rules, luck = game.rules, random.Random(count)
    facts = [(event.version, fact) for event in game.events for fact in event.facts]
    draws = [(version, fact) for version, fact in facts if isinstance(fact, Drawn) and fact.secret]
    hidden = [(v, f) for v, f in facts if not isinstance(f, Drawn | Shuffled) and f.seen_by(PUBLIC) != f]
    luck.shuffle(draws)
    used = [(v, d) for v, d in draws if any(v <= at < v + MAX_FOLLOWED and names_any(f, [d.card]) for at, f in hidden)]
    for number, (version, draw) in enumerate((used[: count // 2] + draws)[:count]):
        pile = game.at(version).state.piles.get(draw.pile)
        others = sorted(set(pile.cards() if pile else ()) - {draw.card})
        # An opening draw may send a type of card back, and everyone sees the seat draw again.
        if draw.opening or number % 2 == 0:
            others = [card for card in others if _type(rules, card) == _type(rules, draw.card)]
        if others:
            yield version, draw, luck.choice(others)


def _type(rules, card):
    return rules.card_traits(card)["type"]


def check_no_leak(game, count):
    """Returns how many times a viewer's sight of the two games was compared."""
    candidates = Candidates(game)
    return sum(_follow(game, *swap, candidates) for swap in swaps(game, count))


def _follow(game, start, draw, other, candidates):
    rules, cards, compared = game.rules, (draw.card, other), 0
    dealer = SwappingDealer(game, draw, other)
    blind = [viewer for viewer in game.viewers if viewer.seat != draw.seat]
    for event in game.events[start - 1 : start - 1 + MAX_FOLLOWED]:
        where = f"at version {event.version}, seat {draw.seat} having drawn {draw.card} or {other} at {start}"
        dealer.expect(event)
        if event.version == 1:
            twin = Playthrough(type(rules), rules.seats, game.way, options=rules.setup.options, seed=1, dealer=dealer)
        else:
            if event.version == start:
                twin = game.at(start - 1)
                twin.dealer = dealer
            if not _repeat(twin, event, dealer):
                innocent = isinstance(event.move, Reveal) or all(viewer.seat != event.seat for viewer in blind)
                assert innocent, f"leak: {event.move} by seat {event.seat} is refused in one game only, {where}"
                break
        first = game.at(event.version)
        blind = [viewer for viewer in blind if not shows(rules, event.facts + twin.events[-1].facts, viewer, cards)]
        if first.match.over or twin.match.over or PUBLIC not in blind:
            break
        for viewer in blind:
            for what, one, two in zip(_SIGHTS, _sight(first, viewer), _sight(twin, viewer), strict=True):
                assert one == two, f"leak in the {what} of {viewer} {where}:\n{one}\n{two}"
            if viewer.seat is not None and (event.version - start) % PROBE_EVERY == 0:
                _probe(first, twin, viewer, candidates, where)
            compared += 1
    return compared


def _repeat(twin, event, dealer):
    """Make the first game's move in the twin, with the other card where the holder needs that."""
    if isinstance(event.move, Reveal) and any(fact is dealer.draw for fact in event.facts):
        moves = [event.move.map_cards(dealer.swap)]
    else:
        moves = [event.move, event.move.map_cards(dealer.swap)]
    for move in moves:
        dealer.expect(event)
        try:
            twin.do(event.seat, move)
        except Refusal:
            continue
        return True
    return False


_SIGHTS = ("view", "event", "sentence")


def _sight(game, viewer):
    event = seen_event(game.rules, game.events[-1], viewer)
    return game.view_of(viewer), event, narrate(game.rules, event, game.names)


def _probe(first, twin, viewer, candidates, where):
    seat = viewer.seat
    for command in [Resign(), *candidates.some(first.legal(seat), 8), *candidates.for_seat(first, seat)]:
        # A real table's report is checked against the pile, which tells what it holds. Its dry run must not.
        for dry_run in (True,) if isinstance(command, Reveal) else (True, False):
            one, two = (_answer(game, first.dealer, viewer, command, dry_run) for game in (first, twin))
            what = "refusal" if "refused" in (one[0], two[0]) else "dry run"
            assert one == two, f"leak in the {what} of {command} by seat {seat} {where}:\n{one}\n{two}"


def _answer(game, dealer, viewer, command, dry_run):
    try:
        _, facts = decide(game.match.copy(), viewer.seat, command, dealer, game.events, dry_run=dry_run)
    except Refusal as refusal:
        return "refused", refusal.code, refusal.detail
    return "accepted", seen_facts(game.rules, facts, viewer) if dry_run else None
