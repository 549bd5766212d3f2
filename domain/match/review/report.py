"""The shape of a review. Chances, luck, play and losses are shares of a win, from 0 to 1."""

from typing import Generic, Literal, TypeVar

from msgspec import Struct

from domain.match.moves import Move

M = TypeVar("M")

Judgement = Literal["forced", "best", "good", "inaccuracy", "mistake", "blunder", "unknown"]
INACCURACY, MISTAKE, BLUNDER = 0.02, 0.04, 0.08  # the least loss of each
GRADES: tuple[tuple[float, Judgement], ...] = ((BLUNDER, "blunder"), (MISTAKE, "mistake"), (INACCURACY, "inaccuracy"))
MISTAKES: tuple[Judgement, ...] = ("mistake", "blunder")
DIGITS = 9  # to which figures are rounded
TURNING_POINT = 0.1  # the least that it moves a chance


class ReviewedEventOf(Struct, Generic[M]):
    version: int
    seat: int | None
    win_chance: list[float]  # by seat, after the event
    luck: list[float]
    play: list[float]  # the rest of the change in `win_chance`
    best: M | None = None  # a better move than the one made
    loss: float = 0.0  # how much better, by what the seat could see
    judgement: Judgement | None = None  # null for an event that is no decision in the game
    luck_known: bool = True  # false where a card was drawn as `?`, or such a card was named
    undone: bool = False  # so it changes nothing
    line: list[M] = []  # `best` and the moves after it, to the end of the turn or until they depend on a card or die
    counted_at: int | None = None  # the seat missed the same move at that version too, and the loss is counted there
    skill: float | None = None  # 1 for the best move, down to 0; null unless it was judged and the choice mattered


class ReviewedSeat(Struct):
    luck: float
    play: float
    mistakes: int  # its mistakes and blunders
    mean_loss: float | None  # over `decisions`; null if there were none
    decisions: int  # its moves that had an alternative, and were judged
    unjudged: int  # its moves whose judgement is `unknown`
    off_table: float  # the part of `play` that came from no move: adjustments, leaving, called time, house rules
    skill: float | None = None  # the mean of its moves' `skill`: the figure by which to compare players
    skill_decisions: int = 0  # how many moves have one


class ReviewOf(Struct, Generic[M]):
    start: list[float]  # by seat, before the first card or die
    events: list[ReviewedEventOf[M]]  # one for each version
    seats: list[ReviewedSeat]
    model: str  # its version
    notes: list[str]  # to show with the figures: where they come from, and what cannot be known


ReviewedEvent = ReviewedEventOf[Move]
Review = ReviewOf[Move]


class TurningPoint(Struct, frozen=True):
    version: int
    seat: int  # whose chance moved most
    before: float
    after: float
    by_luck: bool  # more than by play


def turning_points(review: ReviewOf[M], at_most: int = 5) -> list[TurningPoint]:
    """The events that moved a chance most, in the order of play."""
    points, before = [], review.start
    for event in review.events:
        change = [now - then for now, then in zip(event.win_chance, before, strict=True)]
        # Between two seats each gains what the other loses, so a gain is preferred by more than rounding.
        seat = max(range(len(change)), key=lambda each: abs(change[each]) + 1e-6 * (change[each] > 0))
        if abs(change[seat]) >= TURNING_POINT:
            by_luck = event.luck[seat] / change[seat] > 0.5
            points.append(TurningPoint(event.version, seat, before[seat], event.win_chance[seat], by_luck))
        before = event.win_chance
    largest = sorted(points, key=lambda point: -abs(point.after - point.before))[:at_most]
    return sorted(largest, key=lambda point: point.version)
