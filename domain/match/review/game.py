"""The review of a game, as a function of its events alone."""

from collections.abc import Collection, Sequence
from statistics import fmean
from typing import Any

from domain.match.events import Event, is_play
from domain.match.facts import Drawn, Named, Procedure, Rolled, TurnBegan
from domain.match.match import void_versions
from domain.match.moves import UNNAMED, Move, Reveal, Roll
from domain.match.narration import counted
from domain.match.play import pending_chance
from domain.match.results import is_result_only
from domain.match.review.chances import model_version, source_note, win_chances
from domain.match.review.judge import Judge
from domain.match.review.luck import Arrivals
from domain.match.review.report import DIGITS, MISTAKES, Review, ReviewedEvent, ReviewedEventOf, ReviewedSeat, ReviewOf
from domain.match.review.search import MAX_STEPS, Line
from domain.match.rules import Rules
from domain.match.step import Step

MAX_WEIGHED = 8_000  # decisions, cards and dice in one review, so that no game takes more than minutes
_TRIALS_IN_A_DECISION = 25  # so that searches on fresh deals count towards that limit


def review_game(rules: Rules[Any], events: Sequence[Event], seed: int = 0) -> Review:
    """`events` are whole, from version 1. It reads hidden cards, so it is no seat's to see while the game is on.

    Another `seed` judges the moves on other made-up deals.
    """
    walk = _Walk(rules, events, Judge(rules, seed))
    reviewed = [walk.review(event) for event in events]
    seats = [_sum_up(seat, events, reviewed) for seat in range(rules.seats)]
    return ReviewOf(walk.start, reviewed, seats, model_version(type(rules)), _notes(walk, reviewed))


def lines_made(events: Sequence[Event], void: Collection[int]) -> dict[int, Line]:
    """By version, a decision and those that its seat went on to make in that turn."""
    lines: dict[int, Line] = {}
    ahead: dict[int, Line] = {}
    for event in reversed(events):
        if event.version in void:
            continue
        if any(isinstance(fact, TurnBegan) for fact in event.facts):
            ahead = {}
        if event.seat is not None and isinstance(event.move, Move) and not isinstance(event.move, Reveal | Roll):
            lines[event.version] = ahead[event.seat] = (event.move, *ahead.get(event.seat, ())[:MAX_STEPS])
    return lines


class _Walk:
    """Folds the events that stand, fact by fact, stopping before each decision and each card or die."""

    def __init__(self, rules: Rules[Any], events: Sequence[Event], judge: Judge) -> None:
        self.rules, self.void, self.judge = rules, void_versions(events), judge
        self.made = lines_made(events, self.void)
        self.step = Step(rules, rules.blank(), 0)
        self.arrivals = Arrivals(rules)
        self.start: list[float] = []
        self.chances: list[float] = []
        self.weighed = 0
        self.cut_at: int | None = None
        self.unnamed_draws = 0

    def review(self, event: Event) -> ReviewedEvent:
        state, nothing = self.step.state, [0.0] * self.rules.seats
        reviewed: ReviewedEvent = ReviewedEventOf(event.version, event.seat, self.chances, nothing, nothing.copy())
        reviewed.undone = event.version in self.void
        if reviewed.undone or (self.start and event.type != "move" and not is_play(event.facts)):
            return reviewed
        if event.seat is not None and (made := self.made.get(event.version)):
            reviewed.judgement = "unknown"
            if self._may_weigh(event):
                self.judge.judge(state, made, self.chances[event.seat], reviewed)
        self._fold(event, reviewed)
        mid_hand = self.arrivals.open and isinstance(event.move, Reveal)  # a hand counts once it is whole
        if not mid_hand and (state.status != "abandoned" or not self.start):
            reviewed.win_chance = self._chances()
        before = self.chances or self.start or reviewed.win_chance
        self.start, self.chances = self.start or before, reviewed.win_chance
        changes = zip(self.chances, before, reviewed.luck, strict=True)
        reviewed.play = [round(now - then - luck, DIGITS + 3) + 0.0 for now, then, luck in changes]
        return reviewed

    def _fold(self, event: Event, reviewed: ReviewedEvent) -> None:
        rules, step = self.rules, self.step
        step.version, step.facts = event.version, []
        for fact in event.facts:
            if isinstance(fact, Drawn | Rolled) and (request := pending_chance(rules, step.state)):
                self.start = self.start or self._chances()
                self._add_luck(reviewed)
                self.arrivals.add(step.state, request, fact)
                reviewed.luck_known &= self._may_weigh(event)
            unnamed = isinstance(fact, Drawn) and fact.card == UNNAMED
            self.unnamed_draws += unnamed
            if unnamed or isinstance(fact, Named):
                reviewed.luck_known = False
            if not isinstance(fact, Procedure):
                step.emit(fact)
        self._add_luck(reviewed)

    def _add_luck(self, reviewed: ReviewedEvent) -> None:
        if (arrival := self.arrivals.complete(self.step.state)) and self.cut_at is None:
            pairs = zip(reviewed.luck, arrival.luck(), strict=True)
            reviewed.luck = [round(so_far + more, DIGITS) + 0.0 for so_far, more in pairs]

    def _chances(self) -> list[float]:
        state = self.step.state
        chances = win_chances(self.rules, state)
        return chances if state.status == "finished" else [round(each, DIGITS) for each in chances]

    def _may_weigh(self, event: Event) -> bool:
        self.weighed += 1
        if self.weighed + self.judge.fresh_trials / _TRIALS_IN_A_DECISION > MAX_WEIGHED and self.cut_at is None:
            self.cut_at = event.version
        return self.cut_at is None


def _sum_up(seat: int, events: Sequence[Event], reviewed: list[ReviewedEvent]) -> ReviewedSeat:
    own = [each.judgement for each in reviewed if each.seat == seat]
    decisions = sum(judgement not in (None, "forced", "unknown") for judgement in own)
    loss = sum(each.loss for each in reviewed if each.seat == seat)
    skills = [each.skill for each in reviewed if each.seat == seat and each.skill is not None]
    off_table = (each for event, each in zip(events[1:], reviewed[1:], strict=True) if event.type != "move")
    return ReviewedSeat(
        luck=round(sum(each.luck[seat] for each in reviewed), DIGITS + 3),
        play=round(sum(each.play[seat] for each in reviewed), DIGITS + 3),
        mistakes=sum(judgement in MISTAKES for judgement in own),
        mean_loss=round(loss / decisions, DIGITS) if decisions else None,
        decisions=decisions,
        unjudged=own.count("unknown"),
        off_table=round(sum((each.play[seat] for each in off_table), 0.0), DIGITS + 3),
        skill=round(fmean(skills), DIGITS) if skills else None,
        skill_decisions=len(skills),
    )


def _notes(walk: _Walk, reviewed: list[ReviewedEvent]) -> list[str]:
    state, notes = walk.step.state, [source_note(walk.rules)]
    if is_result_only(state):
        notes.append("Only the result of this game was recorded, so luck and play cannot be told apart.")
    if state.status != "finished":
        notes.append("The game has no result, so luck and play add up to the last chances.")
    if walk.unnamed_draws:
        notes.append(
            f"The table reported {counted(walk.unnamed_draws, 'card')} as ?. The luck of such a card cannot be known, "
            "so what it brought counts as play, and no move is judged while its seat holds one."
        )
    judgements = {each.judgement for each in reviewed} - {None, "forced"}
    if judgements == {"unknown"} and walk.rules.evaluator_type and not walk.unnamed_draws:
        notes.append("The model could judge no move of this game, so none is counted as a mistake.")
    if undone := sum(each.undone for each in reviewed):
        notes.append(f"The review leaves out {counted(undone, 'undone event')}.")
    if walk.cut_at is not None:
        notes.append(f"The game is too long to weigh whole: from version {walk.cut_at}, luck counts as play.")
    return notes
