"""Timers on a card that is no infection. No vaccine, cure, co-infection or mutation touches them."""

from msgspec.structs import replace

from domain.immunowars import facts
from domain.immunowars.cards import ACTIVATED
from domain.immunowars.run import AgendaRun
from domain.immunowars.state import LastingCard
from domain.immunowars.tasks import Task, manual_entry, tasks_for


def begin(run: AgendaRun, seat: int, card: str, number: int, by: int, *, heavy: bool) -> None:
    """All the seats that one card falls on put their timers on that card."""
    shared = resolving(run, card, by)
    if shared and (seat in shared.cases or shared.ability != number):
        shared = None  # a second copy has cut in on the first
    lasting = shared.number if shared else run.state.lasting_played + 1
    run.emit(
        facts.EffectBegan(seat, card, lasting, number, run.cards[card].abilities[number].timers or None, heavy, by)
    )


def resolving(run: AgendaRun, card: str, by: int) -> LastingCard | None:
    """The timers that have so far been put on the card which that seat is playing."""
    if run.cards[card].type in ACTIVATED:
        return None
    for each in reversed(run.state.lasting):
        if (each.card, each.by) == (card, by) and not each.on_table:
            return each
    return None


def count_down(run: AgendaRun, task: Task) -> None:
    lasting, seat = run.state.lasting_card(task.infection), task.seat
    if lasting is None or seat not in lasting.cases:
        return  # an Action Card ended it earlier in this Countdown
    card, case = run.cards[lasting.card], lasting.cases[seat]
    run.emit(facts.EffectCountedDown(seat, card.id, lasting.number, None if case.timers is None else case.timers - 1))
    tasks = tasks_for(card.abilities[lasting.ability].each_turn(case.heavy), seat, card.id, lasting.by)
    if card.manual:
        tasks.append(manual_entry(lasting.by if run.state.alive(lasting.by) else seat, card.id))
    run.first(*tasks, replace(task, do="expire"))


def expire(run: AgendaRun, task: Task) -> None:
    lasting = run.state.lasting_card(task.infection)
    if lasting and task.seat in lasting.cases and lasting.cases[task.seat].timers == 0:
        run.emit(facts.EffectEnded(task.seat, lasting.card, lasting.number, None))


def dispel(run: AgendaRun, task: Task) -> None:
    own = resolving(run, task.card, task.seat if task.by is None else task.by)
    for lasting in run.state.lasting_on(task.seat):
        if lasting is not own:
            run.emit(facts.EffectEnded(task.seat, lasting.card, lasting.number, task.card))
