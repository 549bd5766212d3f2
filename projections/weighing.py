"""Weighing a game: what `card-impact?adjust=luck` takes off each of its draws. It needs no search for mistakes.

At each hand, a seat's `win` is set against its chance before the deal plus all its luck after it. The first is known
beforehand and the second has a mean of zero, so neither can bias the impact, however poor the model is.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple, cast

import msgspec
from msgspec import Struct

from domain.match.events import Event
from domain.match.facts import Drawn, Procedure, Reseeded, Rolled, Undone
from domain.match.match import void_versions
from domain.match.play import pending_chance
from domain.match.review.chances import win_chances
from domain.match.review.luck import Arrivals
from domain.match.rules import Rules
from domain.match.step import Step
from domain.registry import GAMES, versions_of
from projections.lake.rows import GameRows
from projections.lake.source import GameLog
from projections.lake.tables import DrawRow, HandRow, UndrawnRow
from projections.reviews import stored_model

METHOD = 1  # raise it when a change here, or in the numbering of hands, would give other offsets
MAX_ARRIVALS = 8_000  # later luck stays in, so that no game takes more than minutes
TRAITS = ("card", "type", "rank", "suit")
_DIGITS = 6


class Offsets(Struct):
    """Columns: for a seat and a value of one trait, Σ (copies drawn − expected) · (chance before + later luck)."""

    seat: list[int] = []
    value: list[str] = []
    early: list[float] = []
    late: list[float] = []


class Expected(NamedTuple):
    """By seat, around one draw and all that arrived with it."""

    chance_before: list[float]
    later_luck: list[float]


@cache
def weighing_model(game: str) -> str:
    """What a game's weighings are kept by."""
    return f"{game}/{METHOD}/{stored_model(game)}"


def may_know_stored_games(game: str) -> bool:
    """Whether the model may have been fitted on the games that it would adjust, which would bias the result.

    `tablelog games fit` plays games of its own that are never stored, and an evaluator's weights are set by hand.
    """
    models = (each.review_model() for each in versions_of(GAMES[game]) if each.review_model() is each.packaged_model)
    return any(model and not model.fitted_on() for model in models)


def weigh_stored_game(bodies: bytes, card_set_document: str | None) -> str | None:
    """A task for any executor. The offsets by trait as JSON, or None if the game's rules or model fail on it."""
    try:
        rules, events = GameLog("", 0, "", False, [], [], card_set_document, bodies).read()
        return msgspec.json.encode(weigh_game(rules, events)).decode()
    except MemoryError:
        raise
    except Exception:
        return None


def weigh_game(rules: Rules[Any], events: Sequence[Event]) -> dict[str, Offsets]:
    tables = GameRows(GameLog("", 0, "", False, [], [None] * rules.seats, None, b""), rules, events).tables()
    draws, hands = cast(list[DrawRow], tables["draws"]), cast(list[HandRow], tables["hands"])
    expected = _by_hand(hands, draws, expected_at_draws(rules, events, draws))
    sums: dict[tuple[str, int, str], list[float]] = defaultdict(lambda: [0.0, 0.0])
    for copy, seat, early, late in _by_copy(hands, draws, cast(list[UndrawnRow], tables["undrawn"]), expected):
        for trait in TRAITS:
            if (value := getattr(copy, trait)) is not None:
                sums[trait, seat, value][0] += early
                sums[trait, seat, value][1] += late
    found = {trait: Offsets() for trait in TRAITS}
    for (trait, seat, value), (early, late) in sorted(sums.items()):
        found[trait].seat.append(seat)
        found[trait].value.append(value)
        found[trait].early.append(round(early, _DIGITS))
        found[trait].late.append(round(late, _DIGITS))
    return found


def expected_at_draws(rules: Rules[Any], events: Sequence[Event], draws: Sequence[DrawRow]) -> list[Expected]:
    """One for each of the lake's draws. What was peeked at, or seen before an undo, adds no luck."""
    void, step, arrivals = void_versions(events), Step(rules, rules.blank(), 0), Arrivals(rules)
    state, nothing = step.state, [0.0] * rules.seats
    foreseen_rolls = _foreseen_rolls(events, rules.setup.dealing) if void else set()
    chances: list[list[float]] = []
    lucks: list[list[float]] = []
    arrival_of_draw: list[int] = []
    counts = True

    def complete() -> None:
        if whole := arrivals.complete(state):
            lucks[-1] = whole.luck() if counts and len(lucks) <= MAX_ARRIVALS else nothing

    for event in (each for each in events if each.version not in void):
        step.version, step.facts = event.version, []
        for place, fact in enumerate(event.facts):
            if isinstance(fact, Drawn | Rolled):
                complete()
                if arrivals.open is None:
                    chances.append(win_chances(rules, state))
                    lucks.append(nothing)
                    counts = True
                if request := pending_chance(rules, state):
                    arrivals.add(state, request, fact)
                if isinstance(fact, Drawn):
                    draw = draws[len(arrival_of_draw)]
                    counts &= not (draw.foreseen or draw.card is None or fact.to in rules.peeking_draws)
                    arrival_of_draw.append(len(lucks) - 1)
                else:
                    counts = (event.version, place) not in foreseen_rolls
            if not isinstance(fact, Procedure):
                step.emit(fact)
        complete()
    to_come = accumulate(reversed(lucks), lambda a, b: [*map(sum, zip(a, b, strict=True))], initial=nothing)
    later = list(to_come)[::-1]
    return [Expected(chances[number], later[number + 1]) for number in arrival_of_draw]


def _foreseen_rolls(events: Sequence[Event], dealing: str) -> set[tuple[int, int]]:
    """The version and step of each roll that the server made before: after an undo, a seat's dice come again."""
    foreseen = set()
    seen: set[tuple[int, int]] = set()
    rolled_after: list[dict[int, int]] = [{}]
    for event in events if dealing == "server" else ():
        rolled = dict(rolled_after[-1])
        for place, fact in enumerate(event.facts):
            if isinstance(fact, Rolled):
                rolled[fact.seat] = rolled.get(fact.seat, 0) + 1
                if (fact.seat, rolled[fact.seat]) in seen:
                    foreseen.add((event.version, place))
                seen.add((fact.seat, rolled[fact.seat]))
            elif isinstance(fact, Undone):
                rolled = dict(rolled_after[fact.to_version])
            elif isinstance(fact, Reseeded):
                seen = set()
        rolled_after.append(rolled)
    return foreseen


def _by_hand(hands: Sequence[HandRow], draws: Sequence[DrawRow], at_draws: Sequence[Expected]) -> dict[int, float]:
    """A hand's odds go by the pile as its deal began, so "before" and "later" are outside the whole deal."""
    deal_of = {hand.hand: hand.last_of_deal for hand in hands}
    first: dict[int, Expected] = {}
    last: dict[int, Expected] = {}
    for draw, expected in zip(draws, at_draws, strict=True):
        first.setdefault(deal_of[draw.hand], expected)
        last[deal_of[draw.hand]] = expected
    return {
        hand.hand: first[hand.last_of_deal].chance_before[hand.seat] + last[hand.last_of_deal].later_luck[hand.seat]
        for hand in hands
    }


def _by_copy(
    hands: Sequence[HandRow], draws: Sequence[DrawRow], undrawn: Sequence[UndrawnRow], expected: dict[int, float]
) -> Iterator[tuple[DrawRow | UndrawnRow, int, float, float]]:
    """Each copy's early and late part of each seat's offsets. It mirrors `card_odds` in sql/lake/derived.sql."""
    counted: dict[tuple[int, bool], dict[int, list[HandRow]]] = defaultdict(lambda: defaultdict(list))
    for hand in hands:
        if hand.gained and not hand.foreseen:
            counted[hand.shuffle, hand.redrawn][hand.seat].append(hand)
    copies: dict[tuple[int, bool], list[tuple[DrawRow | UndrawnRow, HandRow | None, int]]] = defaultdict(list)
    for draw in draws:
        hand = hands[draw.hand - 1]
        copies[hand.shuffle, hand.redrawn].append((draw, hand, hand.last_of_deal))
    for left in undrawn:
        copies[left.shuffle, left.redrawn].append((left, None, left.last_of_deal))
    for pile, by_seat in counted.items():
        for seat, own in by_seat.items():
            numbers = [hand.hand for hand in own]
            early_so_far, late_so_far = (
                [0.0, *accumulate(hand.chance * expected[hand.hand] * (hand.early == early) for hand in own)]
                for early in (True, False)
            )
            for copy, taker, last_of_deal in copies[pile]:
                mine = taker if taker and taker.seat == seat else None
                at = bisect_right(numbers, mine.hand if mine else last_of_deal)
                drawn = expected[mine.hand] if mine and mine.gained and not mine.foreseen else 0.0
                is_early = bool(mine and mine.early)
                yield copy, seat, drawn * is_early - early_so_far[at], drawn * (not is_early) - late_so_far[at]
