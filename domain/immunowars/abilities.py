"""From an ability to the tasks that carry it out. Infections have their own course, in `infections`."""

from msgspec.structs import replace

from domain.immunowars import facts, lasting
from domain.immunowars.cards import SPRUNG, ImmunoWarsCard
from domain.immunowars.effects import RollModifier
from domain.immunowars.run import AgendaRun
from domain.immunowars.state import lasting_effects
from domain.immunowars.tasks import Task, manual_entry, tasks_for


def use(run: AgendaRun, seat: int, card: ImmunoWarsCard, number: int, target: int | None, *, spend: bool) -> None:
    ability, aim = card.abilities[number], card.aim(number)
    if aim in ("everyone", "opponents"):
        victims = [each for each in run.state.living(seat) if aim == "everyone" or each != seat]
    else:
        victims = [seat if target is None else target]
    tasks = []
    for victim in victims:
        answerable = run.responses == "all" and victim != seat and card.type not in SPRUNG
        if answerable or ability.lasts:
            tasks.append(Task("expose", victim, card.id, seat, int(answerable), number))
        elif ability.heavy_up_to:
            tasks.append(Task("ability_roll", victim, card.id, seat, ability=number))
        else:
            tasks += tasks_for(ability.effects, victim, card.id, seat)
    tasks += tasks_for(ability.own_effects, seat, card.id, seat)
    if card.manual:
        tasks.append(manual_entry(seat, card.id))
    if spend:
        tasks.append(Task("spend", seat, card.id))
    run.first(*tasks)


def reach(run: AgendaRun, task: Task) -> None:
    """The card has not been stopped on its way to the seat."""
    if run.cards[task.card].abilities[task.ability].heavy_up_to:
        run.first(replace(task, do="ability_roll"))
    else:
        _take_effect(run, task, heavy=False)


def _take_effect(run: AgendaRun, task: Task, *, heavy: bool) -> None:
    assert task.by is not None
    ability = run.cards[task.card].abilities[task.ability]
    if ability.lasts:
        lasting.begin(run, task.seat, task.card, task.ability, task.by, heavy=heavy)
    run.first(*tasks_for(ability.once(heavy), task.seat, task.card, task.by))


def roll_modifier(run: AgendaRun, seat: int, card: ImmunoWarsCard, but_infection: int = 0) -> int:
    return sum(
        effect.amount
        for effect in lasting_effects(run.state, run.cards, seat, but_infection)
        if isinstance(effect, RollModifier) and (not effect.transmission or card.transmission in effect.transmission)
    )


def symptoms_rolled(run: AgendaRun, task: Task, roll: int) -> None:
    card = run.cards[task.card]
    ability = card.abilities[task.ability]
    modifier = roll_modifier(run, task.seat, card, task.infection)
    heavy = roll + modifier <= ability.heavy_up_to
    run.emit(facts.SymptomsRolled(task.seat, card.id, task.infection or None, roll, modifier, heavy))
    if not task.infection:
        _take_effect(run, task, heavy=heavy)


def spend(run: AgendaRun, task: Task) -> None:
    if timed := lasting.resolving(run, task.card, task.seat):
        run.emit(facts.LeftOnTable(task.seat, task.card, timed.number))
    else:
        run.emit(facts.Discarded(task.seat, task.card, "resolving", "used"))
