"""The decisions that a task can wait for, and the moves that answer each."""

from collections import Counter

from domain.immunowars import moves
from domain.immunowars.cards import Cards
from domain.immunowars.infections import treatable
from domain.immunowars.responses import is_window
from domain.immunowars.state import ImmunoWarsState
from domain.immunowars.tasks import Task
from domain.match.moves import Move

ANSWERS: dict[str, tuple[type[Move], ...]] = {
    "opening_draw": (moves.DrawCard,),
    "draw": (moves.DrawCard,),
    "peek": (moves.PeekAt,),
    "discard": (moves.DiscardCard,),
    "damage": (moves.AssignDamage,),
    "cure": (moves.Choose,),
    "prolong": (moves.Choose,),
    "shorten": (moves.Choose,),
    "break_equipment": (moves.Choose,),
    "respond": (moves.Pass,),
    "vaccine": (moves.ShowVaccine, moves.Pass),
    "offer": (moves.AcceptOffer, moves.DeclineOffer),
    "manual": (moves.EnterEffect, moves.FinishEntry),
}
_WANTED = {
    "opening_draw": "draw {amount} more for an opening hand",
    "draw": "pick a deck to draw from",
    "peek": "pick a deck to peek at",
    "discard": "discard {amount}",
    "damage": "divide {amount} damage between armour and health",
    "cure": "choose the infection to cure",
    "prolong": "choose the infection to prolong",
    "shorten": "choose the infection to shorten",
    "break_equipment": "choose the Equipment to break",
    "respond": "answer with an Action Card, or pass",
    "vaccine": "show a vaccine or pass",
    "offer": "accept or decline the offer",
    "manual": "enter the result of a manual card",
}


def decision(state: ImmunoWarsState, task: Task) -> str:
    """What the waiting task asks for: a key of `ANSWERS`, unless it asks for a card or a die."""
    return "respond" if is_window(state, task) else "vaccine" if task.do == "expose" else task.do


def wanted(state: ImmunoWarsState, task: Task) -> str:
    return _WANTED[decision(state, task)].format(amount=task.amount)


def choices(state: ImmunoWarsState, cards: Cards, task: Task) -> list[moves.Choose]:
    """In the order of the seat's Equipment, or of `treatable`."""
    if task.do == "break_equipment":
        board = state.boards[task.seat]
        return [moves.Choose(worn.card, board.copy_of(worn)) for worn in board.armoured()]
    copies: Counter[str] = Counter()
    named = {}
    for infection in state.infections_on(task.seat):
        copies[infection.card] += 1
        named[infection.number] = moves.Choose(infection.card, copies[infection.card])
    return [named[infection.number] for infection in treatable(state, cards, task)]
