"""Answering a card: the windows that the option `responses` opens, and the effects that cancel or redirect.

A window opens for any seat that holds a card, whichever card that is, so that it tells nothing about the hand.
"""

from itertools import takewhile
from typing import get_args

from msgspec.structs import replace

from domain.immunowars import abilities, facts, health, infections
from domain.immunowars.cards import INFECTIONS
from domain.immunowars.effects import Instant
from domain.immunowars.run import AgendaRun
from domain.immunowars.state import ImmunoWarsState
from domain.immunowars.tasks import Task

_EFFECTS = frozenset({*get_args(Instant), "dispel"})


def can_be_answered(task: Task, seat: int) -> bool:
    """Of a task that the game waits on. Damage that waits to be divided can be answered too."""
    return task.seat == seat and (task.do == "damage" or (task.do == "expose" and task.amount > 0))


def is_window(state: ImmunoWarsState, task: Task) -> bool:
    """Whether the game waits on this task only for its seat to answer or pass."""
    return can_be_answered(task, task.seat) and not (task.do == "damage" and state.boards[task.seat].armoured())


def damage(run: AgendaRun, task: Task) -> bool:
    board = run.state.boards[task.seat]
    if run.responses != "none" and task.amount >= board.hp and board.hand:
        return True
    return health.damage_unless_armoured(run, task)


def expose(run: AgendaRun, task: Task) -> bool:
    alive = run.state.alive(task.seat)
    if task.amount:
        if alive and run.state.boards[task.seat].hand:
            return True
        run.first(replace(task, amount=0))
    elif run.cards[task.card].type in INFECTIONS:
        return infections.expose(run, task)
    elif alive:
        abilities.reach(run, task)
    return False


def let_through(run: AgendaRun, task: Task) -> None:
    run.emit(facts.NotAnswered(task.seat, task.card))
    if task.do == "damage":
        health.damage_health(run, task)
    else:
        run.first(replace(task, amount=0))


def cancel(run: AgendaRun, answer: Task) -> None:
    place = _answered(run, answer)
    if threat := run.agenda[place]:
        del run.agenda[place]
        task = threat[-1]
        run.emit(facts.Cancelled(task.seat, task.card, answer.card))
        if task.do == "expose" and run.cards[task.card].type in INFECTIONS and task.by is not None:
            run.emit(facts.Discarded(task.by, task.card, "resolving", "cancelled"))


def redirect(run: AgendaRun, answer: Task) -> None:
    place = _answered(run, answer)
    if (threat := run.agenda[place]) and answer.seat != answer.by:
        run.agenda[place] = [replace(task, seat=answer.seat) for task in threat]
        run.emit(facts.Redirected(threat[-1].seat, threat[-1].card, answer.card, answer.seat))


def _answered(run: AgendaRun, answer: Task) -> slice:
    """Where the agenda holds all that the answered card has still to do to the answering seat; empty if nothing.

    The answer cut in on the task that waited, so that task lies just beneath the answer's own last one, `spend`.
    """
    agenda, seat = run.agenda, answer.by
    end = max(at for at, task in enumerate(agenda) if (task.do, task.seat, task.card) == ("spend", seat, answer.card))
    if not end or seat is None or not run.state.alive(seat) or not can_be_answered(agenda[end - 1], seat):
        return slice(0)
    first = agenda[end - 1]
    if first.do == "expose":
        return slice(end - 1, end)
    same_use = takewhile(
        lambda task: task.do in _EFFECTS and (task.seat, task.card, task.by) == (seat, first.card, first.by),
        reversed(agenda[:end]),
    )
    return slice(end - len(list(same_use)), end)
