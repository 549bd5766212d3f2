"""What is still to happen before the turn goes on. Tasks form a stack, so an Action Card cuts in on top.

Waiting tasks are written into the log, so this file is frozen: add no field, and no job but a card effect's own name.
Whatever else new rules must remember is a fact in the game's own words, as in `lasting`.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from domain.cardsets.effects import Effect
from domain.immunowars.effects import Cure, Instant, Lasting, NotEntered

MAX_ENTRIES = 10  # for one use of a manual card

Job = (
    Instant
    | NotEntered
    | Literal[
        "opening_roll",
        "pick_starter",
        "opening_draw",  # the seat picks decks for `amount` cards
        "deal",  # `amount` opening cards come from `deck`
        "put_back",
        "take",  # a card comes from `deck`
        "look",  # the top of `deck` is seen
        "ability_roll",
        "expose",  # `card` reaches the seat, which may answer it if `amount` is 1; a co-infection has `infection`
        "symptom_roll",
        "co_infection_roll",
        "count_down",
        "expire",
        "offer",  # `by` offers `card` to the seat for `amount`
        "manual",  # the seat may enter `amount` more effects
        "spend",  # `card` has resolved, and is discarded
    ]
)


class Task(Struct, frozen=True, omit_defaults=True, gc=False):
    do: Job
    seat: int
    card: str = ""  # the card that caused it
    by: int | None = None  # the seat that the card came from
    amount: int = 0
    ability: int = 0
    infection: int = 0
    deck: int = 0
    bacteria: int = 0
    virus: int = 0


def manual_entry(seat: int, card: str) -> Task:
    return Task("manual", seat, card, amount=MAX_ENTRIES)


def tasks_for(effects: Iterable[Effect], seat: int, card: str, by: int) -> list[Task]:
    return [task for effect in effects if (task := _task(effect, seat, card, by))]


@lru_cache(4096)
def _task(effect: Effect, seat: int, card: str, by: int) -> Task | None:
    if isinstance(effect, Lasting):
        return None
    if isinstance(effect, Cure):
        return Task("cure", seat, card, by, effect.count, bacteria=effect.bacteria, virus=effect.virus)
    amount = getattr(effect, "amount", None) or getattr(effect, "count", 1)
    return Task(effect.__struct_config__.tag, seat, card, by, amount)  # type: ignore[arg-type]
