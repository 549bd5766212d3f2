from domain.immunowars.cards import Cards
from domain.immunowars.facts import AgendaChanged
from domain.immunowars.moves import Responses
from domain.immunowars.state import ImmunoWarsState
from domain.immunowars.tasks import Task
from domain.match.step import Step


class AgendaRun:
    """One event's work on the stack of tasks. It uses a copy, so that only tasks which have to wait are logged."""

    __slots__ = ("agenda", "cards", "emit", "responses", "state", "step")

    def __init__(self, state: ImmunoWarsState, cards: Cards, step: Step, responses: Responses) -> None:
        self.state, self.cards, self.step, self.responses = state, cards, step, responses
        self.emit = step.emit
        self.agenda = state.agenda.copy()

    def first(self, *tasks: Task) -> None:
        """Do these, in order, before all that is already waiting."""
        self.agenda += tasks[::-1]

    def save(self) -> None:
        old, new = self.state.agenda, self.agenda
        if old != new:
            keep = 0
            for was, now in zip(old, new, strict=False):
                if was is not now and was != now:
                    break
                keep += 1
            self.emit(AgendaChanged(keep, tuple(new[keep:])))
