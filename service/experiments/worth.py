"""`tablelog worth`: what each card adds over a blank that lies in its place."""

from collections.abc import Sequence
from concurrent.futures import Executor
from math import inf

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from domain.cardsets.base import Card
from domain.refusal import Refusal
from projections.tasks import in_chunks, ordered_map
from service.cardsets.write import cards_of
from service.experiments.changes import cards_by_id
from service.experiments.deals import Deal, Draw, Variant
from service.experiments.plan import OnProgress, Plan
from service.experiments.shrinking import MIN_VALUES, shrink
from service.experiments.tally import MIN_PAIRS, Estimate, Tally, discoveries

IS_A_BLANK = "It does nothing that its blank does not: a blank keeps the id, and so still pays a cost."
TOO_RARE = f"It was drawn in fewer than {MIN_PAIRS} games."

_DEALS_PER_TASK = 2
_MIN_CARDS_FOR_A_LINE = 5
_GIVE_UP_UNDRAWN = 1_000  # a card with no interval after this many deals no longer keeps a run going


class WorthRow(Struct):
    card: str
    name: str
    copies: int
    worth: float | None
    low: float | None
    high: float | None
    significant: bool
    pairs: int
    wins_with_card: float | None
    wins_with_blank: float | None
    cost: int | None
    over_cost: float | None = None  # its worth, less the cost line's at its cost
    note: str | None = None
    shrunk: float | None = None  # its worth, drawn toward the typical card's by its noise
    shrunk_low: float | None = None
    shrunk_high: float | None = None
    stands_out: bool = False  # from the typical card


class CostLine(Struct):
    """The straight line that best fits worth against cost."""

    free: float
    per_unit: float


class Ranking(Struct):
    bot: str
    games: int
    abandoned: int  # of the games with every card in
    precision_reached: bool | None
    cost_line: CostLine | None
    rows: list[WorthRow]
    typical_worth: float | None = None
    noise_share: float | None = None  # of the variance between the cards' `worth`

    def ranked(self) -> list[WorthRow]:
        """Best first, by the shrunk worth where there is one."""
        return sorted(self.rows, key=lambda row: (row.low is None, -((row.shrunk or row.worth) or 0)))


def rank_cards(
    executor: Executor, variant: Variant, wanted: Sequence[str], plan: Plan, on_progress: OnProgress = lambda *_: None
) -> Ranking:
    """`wanted` holds ids or names; with none, it is the whole set. Each card stops when its own interval is narrow."""
    cards = chosen_cards(variant, wanted)
    unfinished = [at for at, card in enumerate(cards) if variant.rules().blank_card(card) != card]
    tally = Tally(len(cards))
    numbers = plan.first_round()
    needed = len(numbers)
    while numbers:
        playing = [card.id if at in unfinished else None for at, card in enumerate(cards)]
        chunks = in_chunks(numbers, plan.chunk(_DEALS_PER_TASK))
        for part in ordered_map(executor, play_blanks, ((variant, playing, plan.bot, plan.seed, n) for n in chunks)):
            tally.add(part)
            on_progress(tally.played, max(needed, numbers.stop))
        widths = {at: tally.estimate(at).stopping_width for at in unfinished}
        unfinished = [at for at in unfinished if widths[at] > plan.precision]
        needs = (deals_needed(plan, tally.played, widths[at]) for at in unfinished)
        needed = max(needs, default=0)
        numbers = plan.next_round(tally.played, needed)
    estimates = [tally.estimate(at) for at in range(len(cards))]
    flags = discoveries([each.p_value for each in estimates])
    rows = [_row(variant, *each) for each in zip(cards, estimates, flags, strict=True)]
    typical, noise_share = _shrink(rows, estimates)
    rows.sort(key=lambda row: (row.low is None, -(row.worth or 0), row.card))
    reached = None if plan.games else not unfinished
    return Ranking(plan.bot, tally.played, tally.stalled, reached, _fit_cost(rows), rows, typical, noise_share)


def play_blanks(variant: Variant, card_ids: Sequence[str | None], bot: str, seed: int, numbers: range) -> Tally:
    """Plays each deal with the whole set, and again with a blank for each of these cards that came up."""
    blanks = {card: _with_blank(variant, card) for card in card_ids if card}
    tally = Tally(len(card_ids))
    for number in numbers:
        whole = Deal(variant, bot, seed, number)
        first = _first_draws(whole)
        with_card, with_blank = np.zeros((2, len(card_ids), 3))
        for at, card in enumerate(card_ids):
            if card and variant.game.cooperative:
                seat, after = 0, None
            elif card in first:
                # A bot that knows the set could part ways before the draw, so the moves up to it are repeated.
                seat, after = first[card].request.seat, (whole, first[card].moves)
            else:
                continue
            with_card[at] = whole.win(seat), 0, 1
            with_blank[at] = Deal(blanks[card], bot, seed, number, after).win(seat), 0, 1
        tally.add_pair(with_card, with_blank)
        tally.stalled += whole.stalled
    return tally


def deals_needed(plan: Plan, played: int, width: float) -> int:
    return min(plan.needed(played, width), _GIVE_UP_UNDRAWN) if width == inf else plan.needed(played, width)


def chosen_cards(variant: Variant, wanted: Sequence[str]) -> list[Card]:
    cards = cards_by_id(variant)
    if not cards or any(variant.rules().blank_card(card) is None for card in cards.values()):
        cause = f"{variant.game.title} has no card that a blank could stand in for. See its statistic `card-impact`."
        raise Refusal("invalid_card_set", cause)
    chosen = dict.fromkeys(map(variant.rules().read_card, wanted))
    for unknown in (card for card in chosen if card not in cards):
        raise Refusal("unknown_card", f"The set has no card {unknown!r}.")
    return [cards[card] for card in chosen or cards]


def _with_blank(variant: Variant, card_id: str) -> Variant:
    assert variant.card_set is not None
    cards = tuple(
        variant.rules().blank_card(card) if card.id == card_id else card for card in cards_of(variant.card_set)
    )
    return replace(variant, card_set=replace(variant.card_set, cards=cards))


def _first_draws(deal: Deal) -> dict[str, Draw]:
    """A card whose first copy was peeked at is left out: who took it then was a choice, and no chance."""
    rules, first = deal.match.rules, dict[str, Draw]()
    aside = rules.set_aside_in_opening()
    for draw in deal.draws:
        if not (draw.request.opening and draw.card in aside):
            first.setdefault(draw.card, draw)
    return {card: draw for card, draw in first.items() if draw.request.to in rules.gaining_draws}


def _row(variant: Variant, card: Card, found: Estimate, significant: bool) -> WorthRow:
    row = WorthRow(
        card.id,
        card.name,
        card.copies,
        found.difference,
        found.low,
        found.high,
        significant,
        found.pairs,
        found.a,
        found.b,
        variant.game.card_cost(card),
    )
    blank = variant.rules().blank_card(card)
    if blank == card:
        return replace(row, worth=0.0, low=0.0, high=0.0, cost=None, note=IS_A_BLANK)
    if found.low is None:
        row.note = TOO_RARE
    elif blank and blank.text != card.text:
        row.note = blank.text
    elif card.manual:
        row.note = "Bots cannot read a manual card, so its text counts for nothing here."
    return row


def _shrink(rows: Sequence[WorthRow], estimates: Sequence[Estimate]) -> tuple[float | None, float | None]:
    """Fills in the rows, and returns the typical worth and the share of noise."""
    measured = [(row, each.error) for row, each in zip(rows, estimates, strict=True) if each.error]
    if len(measured) < MIN_VALUES:
        return None, None
    found = shrink([row.worth or 0 for row, _ in measured], [error for _, error in measured])
    for (row, _), each in zip(measured, found.values, strict=True):
        row.shrunk, row.shrunk_low, row.shrunk_high, row.stands_out = each
    return found.typical, found.noise_share


def _fit_cost(rows: list[WorthRow]) -> CostLine | None:
    """Also fills in each row's `over_cost`."""
    priced = [(row, row.cost, row.worth or 0) for row in rows if row.cost is not None and row.low is not None]
    if len(priced) < _MIN_CARDS_FOR_A_LINE or len({cost for _, cost, _ in priced}) < 2:
        return None
    _, costs, worths = zip(*priced, strict=True)
    per_unit, free = map(float, np.polyfit(costs, worths, 1))
    for row, cost, worth in priced:
        row.over_cost = worth - free - per_unit * cost
    return CostLine(free, per_unit)
