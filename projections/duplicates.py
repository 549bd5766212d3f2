"""What makes two logs the same game, entered twice."""

from collections.abc import Iterable, Sequence

from domain.match.events import Event
from domain.match.facts import Drawn, Fact, Finished, Procedure, ScoreAdjusted
from domain.match.match import void_versions
from domain.match.moves import UNNAMED

# Two games with fewer named cards than this can be alike by chance, so only their ids tell whether they are one.
CARDS_THAT_IDENTIFY = 10
_VERDICTS = (ScoreAdjusted, Finished)  # a referee may change these in one copy, and it is still the same game
_REFEREEING = frozenset({"adjustment", "correction", "undo", "ruling"})


def as_played(table_facts: Iterable[Fact]) -> list[Fact]:
    return [fact for fact in table_facts if type(fact) not in _VERDICTS]


def play_of(events: Sequence[Event]) -> list[Fact]:
    """What happened at the table, however it was entered, undone or corrected."""
    void = void_versions(events)
    standing = (fact for event in events if event.version not in void for fact in event.facts)
    return as_played(fact for fact in standing if not isinstance(fact, Procedure))


def refereed_at(events: Sequence[Event]) -> str | None:
    """When a referee last dealt with the game. Of several copies, the one with the latest such time counts."""
    return next((event.recorded_at for event in reversed(events) if event.type in _REFEREEING), None)


def identifying_draws(play: Iterable[Fact]) -> list[Drawn]:
    """The first named cards, or none if the game has too few."""
    named = [fact for fact in play if isinstance(fact, Drawn) and fact.card != UNNAMED]
    return named[:CARDS_THAT_IDENTIFY] if len(named) >= CARDS_THAT_IDENTIFY else []
