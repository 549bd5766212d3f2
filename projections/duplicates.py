"""What makes two logs the same game, entered twice.

They have the same play. Where deals are shared, other tables can play alike, so they must have the same players too.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from msgspec.msgpack import Encoder
from msgspec.structs import fields, replace

from domain.match.control import ControlCommand
from domain.match.events import Event
from domain.match.facts import Drawn, Fact, Finished, Procedure, RoundScored, ScoreAdjusted, TurnBegan
from domain.match.match import void_versions

# Two games with fewer named cards than this can be alike by chance, so only their ids tell whether they are one.
CARDS_THAT_IDENTIFY = 10
_VERDICTS = (ScoreAdjusted, Finished)  # a referee may change these in one copy, and it is still the same game
_encode = Encoder().encode


def as_played(table_facts: Iterable[Fact]) -> list[Fact]:
    """The same for any order in which cards that arrived together were typed.

    That order shows wherever a hand is listed or goes card by card, so each turn's facts and their lists are sorted.
    What the rules do during a deal follows from its cards, and can differ with their order, so it is left out.
    """
    turn: list[Fact] = []
    turns, dealing = [turn], False
    fact: Any
    for fact in table_facts:
        kind: Any = type(fact)
        if kind is Drawn:
            dealing = dealing or fact.opening
        elif kind is TurnBegan or kind is RoundScored:
            turns.append(turn := [])
            dealing = False
        elif dealing or kind in _VERDICTS:
            continue
        elif lists := _lists_of_cards(kind):
            fact = replace(fact, **{name: tuple(sorted(getattr(fact, name))) for name in lists})
        turn.append(fact)
    return [fact for turn in turns for fact in sorted(turn, key=_encode)]


@cache
def _lists_of_cards(kind: type[Fact]) -> list[str]:
    return [field.name for field in fields(kind) if field.type == tuple[str, ...]]


def play_of(events: Sequence[Event]) -> list[Fact]:
    """What happened at the table, however it was entered, undone or corrected."""
    void = void_versions(events)
    standing = (fact for event in events if event.version not in void for fact in event.facts)
    return as_played(fact for fact in standing if not isinstance(fact, Procedure))


def refereed_at(events: Sequence[Event]) -> str | None:
    """When a referee last dealt with the game. Of several copies, the one with the latest such time counts."""
    settling = (
        each for each in reversed(events) if isinstance(each.move, ControlCommand) and each.move.settles_dispute
    )
    return next((event.recorded_at for event in settling), None)
