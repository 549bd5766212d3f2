"""The luck of a card or a die: the chances after it, less their mean over all that could have come."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from domain.match.chance import CardRequest, ChanceRequest
from domain.match.facts import Drawn, Rolled
from domain.match.moves import UNNAMED, Move, Reveal, Roll
from domain.match.review.chances import win_chances
from domain.match.review.trials import make, pack, unpacker
from domain.match.rules import Rules
from domain.match.state import Pile, State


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
