"""Plays that broke a rule and stood. `Step.refuse_unless_waived` is where a game says which rules can be waived."""

from msgspec import Struct

from domain.match.events import Event
from domain.match.facts import Waived


class Waiver(Struct):
    """One move that the referee let stand."""

    version: int
    seat: int | None
    codes: list[str]  # of the refusals that it would have had
    rules: list[str]  # what each of those means
    reason: str | None  # null once it has been erased
    undone: bool


def waived_codes(event: Event) -> list[str]:
    return [fact.code for fact in event.facts if isinstance(fact, Waived)]
