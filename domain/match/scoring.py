"""Every score, broken down into the events that made it."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from domain.match.events import Event
from domain.match.facts import Procedure, ResultEntered, ScoreAdjusted
from domain.match.match import void_versions
from domain.match.parts.wording import WordingPart
from domain.match.step import Step


class ScoreEntry(Struct):
    version: int
    round: int | None  # None for the referee's adjustments, which belong to no round
    seat: int
    points: int
    why: str


def score_entries(rules: WordingPart[Any], events: Sequence[Event]) -> list[ScoreEntry]:
    """A seat's entries for a round add up to its score for that round. Undone events give none."""
    entries: list[ScoreEntry] = []
    void = void_versions(events)
    step = Step(rules, rules.blank(), 0)
    for event in events:
        if event.version in void:
            continue
        for fact in event.facts:
            if isinstance(fact, Procedure):
                continue
            if isinstance(fact, ScoreAdjusted):
                entries.append(ScoreEntry(event.version, None, fact.seat, fact.points, "the referee's adjustment"))
            elif isinstance(fact, ResultEntered):
                entries = [each for each in entries if each.round is None and not fact.scores]
                entries += [ScoreEntry(event.version, 1, *each, "the result") for each in enumerate(fact.scores)]
            round_number = len(step.state.round_scores) + 1
            for part in rules.score_parts(step.state, fact):
                entries.append(ScoreEntry(event.version, round_number, part.seat, part.points, part.why))
            step.emit(fact)
    return entries
