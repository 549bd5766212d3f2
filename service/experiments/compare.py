"""`tablelog experiment`: what differs between two versions of a game."""

from concurrent.futures import Executor
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from projections.tasks import in_chunks, ordered_map
from service.experiments.changes import cards_by_id
from service.experiments.deals import Deal, Variant, hands
from service.experiments.plan import OnProgress, Plan
from service.experiments.tally import Estimate, Floats, Tally, discoveries

Measure = Literal["first_mover_wins", "team_wins", "length", "stalls", "impact"]

# A tally's measures. The mean win of a seat is card impact's baseline, and each card's impact follows it.
_WINS, _LENGTH, _STALLS, _MEAN_WIN, _FIRST_CARD = range(5)
_PAIRS_PER_TASK = 10


class DifferenceRow(Struct):
    measure: Measure
    card: str | None
    name: str | None
    changed: bool  # the card is not the same in the two sets
    a: float | None
    b: float | None
    difference: float | None
    low: float | None
    high: float | None
    significant: bool
    differing_pairs: int
    variance_ratio: float | None
    games_needed: int | None


class Abandoned(Struct):
    a: int
    b: int


class Comparison(Struct):
    bot: str
    games: int  # on each side
    abandoned: Abandoned
    precision_reached: bool | None
    rows: list[DifferenceRow]


def compare(
    executor: Executor,
    a: Variant,
    b: Variant,
    plan: Plan,
    difference: float = 0.02,
    on_progress: OnProgress = lambda *_: None,
) -> Comparison:
    """`difference` is the one that each row's `games_needed` would find."""
    cards, changed = _card_ids(a, b), changed_cards(a, b)
    # A team's seats draw most of their decks, so there the team's wins say what a change does, and impact does not.
    watched = [_WINS] + [at for at, card in enumerate(cards, _FIRST_CARD) if card in changed and not a.game.cooperative]
    tally = Tally(_FIRST_CARD + len(cards))
    numbers = plan.first_round()
    needed = len(numbers)
    while numbers:
        calls = ((a, b, plan.bot, plan.seed, chunk) for chunk in in_chunks(numbers, plan.chunk(_PAIRS_PER_TASK)))
        for part in ordered_map(executor, play_pairs, calls):
            tally.add(part)
            on_progress(tally.played, max(needed, numbers.stop))
        estimates = _estimates(tally, len(cards))
        if not changed and a.setup.options == b.setup.options and not any(each.differing for each in estimates):
            estimates = [_exactly_zero(each) for each in estimates]
        width = max(estimates[at].stopping_width if estimates[at].difference is not None else 0 for at in watched)
        needed = plan.needed(tally.played, width)
        numbers = plan.next_round(tally.played, needed)

    def row(measure: Measure, found: Estimate, significant: bool, card: str | None = None) -> DifferenceRow:
        return DifferenceRow(
            measure,
            card,
            card and names.get(card, card),
            card in changed,
            found.a,
            found.b,
            found.difference,
            found.low,
            found.high,
            significant,
            found.differing,
            found.variance_ratio,
            None if measure == "length" else found.pairs_to_find(difference, tally.played),
        )

    names = {card.id: card.name for side in (b, a) for card in cards_by_id(side).values()}
    measures: list[Measure] = ["team_wins" if a.game.cooperative else "first_mover_wins", "length", "stalls"]
    rows = [row(name, estimates[at], discoveries([estimates[at].p_value])[0]) for at, name in enumerate(measures)]
    drawn = {card: each for card, each in zip(cards, estimates[_FIRST_CARD:], strict=True) if each.pairs}
    for family in ([card for card in drawn if card in changed], [card for card in drawn if card not in changed]):
        family.sort(key=lambda card: -abs(drawn[card].difference or 0))
        flags = discoveries([drawn[card].p_value for card in family])
        rows += [row("impact", drawn[card], flag, card) for card, flag in zip(family, flags, strict=True)]
    stalls = [round((share or 0) * tally.played) for share in (estimates[_STALLS].a, estimates[_STALLS].b)]
    return Comparison(plan.bot, tally.played, Abandoned(*stalls), None if plan.games else width <= plan.precision, rows)


def play_pairs(a: Variant, b: Variant, bot: str, seed: int, numbers: range) -> Tally:
    cards = {card: at for at, card in enumerate(_card_ids(a, b))}
    count = len(cards)
    tally = Tally(_FIRST_CARD + count)
    for number in numbers:
        tally.add_pair(*(_measure(Deal(side, bot, seed, number), cards, count) for side in (a, b)))
    return tally


def changed_cards(a: Variant, b: Variant) -> set[str]:
    """The ids of the cards that play differently in the two sets, or are in only one."""
    one, other = ({key: replace(card, name="", text="") for key, card in cards_by_id(side).items()} for side in (a, b))
    return {card for card in one.keys() | other.keys() if one.get(card) != other.get(card)}


def _card_ids(a: Variant, b: Variant) -> list[str]:
    return sorted({*a.rules().stock(), *b.rules().stock()})


def _measure(deal: Deal, columns: dict[str, int], cards: int) -> Floats:
    rules, state = deal.match.rules, deal.match.state
    wins = np.array([deal.win(seat) for seat in range(rules.seats)])
    side = np.zeros((_FIRST_CARD + cards, 3))
    side[:_FIRST_CARD, 0] = wins[deal.first_mover or 0], state.turn, deal.stalled, wins.mean()
    side[:_FIRST_CARD, 2] = 1
    for hand in hands(rules, deal.draws):
        copies, drawn = (
            np.bincount([columns[card] for card in some], minlength=cards) for some in (hand.pile, hand.cards)
        )
        surplus = drawn - hand.odds.chance * copies
        side[_FIRST_CARD:, 0] += wins[hand.seat] * surplus
        side[_FIRST_CARD:, 1] += surplus
        side[_FIRST_CARD:, 2] += copies * (hand.odds.linear + hand.odds.quadratic * copies)
    return side.round(12)  # or a hand that could be no other would seem to have a variance


def _estimates(tally: Tally, cards: int) -> list[Estimate]:
    found = [tally.estimate(at, in_wins=at != _LENGTH) for at in range(_FIRST_CARD)]
    baselines = (found[_MEAN_WIN].a or 0, found[_MEAN_WIN].b or 0)
    return found + [tally.estimate(_FIRST_CARD + at, baselines) for at in range(cards)]


def _exactly_zero(found: Estimate) -> Estimate:
    """The two sides are the same game, so no number of pairs could show a difference."""
    if found.difference is None:
        return found
    return replace(found, low=0.0, high=0.0, p_value=None, error=None, stopping_width=0.0)
