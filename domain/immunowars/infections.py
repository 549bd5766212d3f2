"""An infection's course: attack, vaccine, symptoms, co-infection, Countdown and cure."""

from msgspec.structs import replace

from domain.cardsets.effects import Damage
from domain.immunowars import abilities, facts
from domain.immunowars.cards import Cards
from domain.immunowars.run import AgendaRun
from domain.immunowars.state import ImmunoWarsState, Infection
from domain.immunowars.tasks import Task, manual_entry, tasks_for
from domain.match.moves import UNNAMED


def attack(run: AgendaRun, seat: int, card: str, ability: int, target: int) -> None:
    rolls = [
        Task("co_infection_roll", seat, each.card, target, ability=each.ability, infection=each.number)
        for each in run.state.infections_on(target)
        if run.cards[each.card].biohazard
    ]
    run.first(Task("expose", target, card, seat, int(run.responses == "all"), ability), *rolls)


def still_in_play(run: AgendaRun, task: Task) -> bool:
    return run.state.infection(task.infection) is not None


def co_infection_rolled(run: AgendaRun, task: Task, roll: int) -> None:
    card = run.cards[task.card]
    modifier = abilities.roll_modifier(run, task.seat, card)
    caught = roll + modifier <= card.biohazard
    run.emit(facts.CoInfectionRolled(task.seat, card.id, task.infection, card.biohazard, roll, modifier, caught))
    if caught:
        run.first(replace(task, do="expose"))


def expose(run: AgendaRun, task: Task) -> bool:
    board = run.state.boards[task.seat]
    if task.infection and not (run.state.alive(task.seat) and still_in_play(run, task)):
        return False
    if not run.state.alive(task.seat):
        abilities.spend(run, task)
        return False
    vaccine = _matching(run, board.face_up, task.card)
    if vaccine is None and board.face_down:
        run.step.reach_hidden()
        vaccine = _matching(run, board.face_down, task.card)
    if vaccine is not None:
        block(run, task, vaccine)
    elif UNNAMED in board.face_down:
        return True
    else:
        infect(run, task)
    return False


def _matching(run: AgendaRun, vaccines: list[str], infection: str) -> str | None:
    return next((each for each in vaccines if each != UNNAMED and run.cards[each].stops(infection)), None)


def _cause(task: Task) -> facts.Cause:
    return "co_infection" if task.infection else "attack"


def block(run: AgendaRun, task: Task, vaccine: str) -> None:
    assert task.by is not None
    run.emit(facts.VaccineBlocked(task.seat, task.card, vaccine, _cause(task), task.by))
    if not task.infection:
        run.emit(facts.Discarded(task.by, task.card, "resolving", "blocked"))


def infect(run: AgendaRun, task: Task) -> None:
    assert task.by is not None
    state, ability = run.state, run.cards[task.card].abilities[task.ability]
    shared = state.infection(task.infection)
    number = shared.number if shared else state.infections_played + 1
    mutated = shared.mutated if shared else state.mass_mutation
    timers = None if ability.chronic else ability.timers
    run.emit(facts.Infected(task.seat, task.card, number, task.ability, timers, mutated, _cause(task), task.by))
    if ability.heavy_up_to:
        run.first(replace(task, do="symptom_roll", infection=number))


def count_down(run: AgendaRun, task: Task) -> None:
    infection, seat = run.state.infection(task.infection), task.seat
    if infection is None or seat not in infection.cases:
        return  # an Action Card cured it earlier in this Countdown
    card, case = run.cards[infection.card], infection.cases[seat]
    ability = card.abilities[infection.ability]
    effects = (ability.once(case.heavy) if case.fresh else ()) + ability.each_turn(case.heavy)
    run.emit(facts.CountedDown(seat, card.id, infection.number, None if case.timers is None else case.timers - 1))
    # One sum, so that a seat with armour divides it once.
    damage = sum(effect.amount for effect in effects if isinstance(effect, Damage)) + infection.mutated
    tasks = [Task("damage", seat, card.id, infection.by, damage)] if damage else []
    tasks += tasks_for((effect for effect in effects if not isinstance(effect, Damage)), seat, card.id, infection.by)
    if card.manual:
        tasks.append(manual_entry(infection.by if run.state.alive(infection.by) else seat, card.id))
    run.first(*tasks, replace(task, do="expire"))


def expire(run: AgendaRun, task: Task) -> None:
    infection = run.state.infection(task.infection)
    if infection and task.seat in infection.cases and infection.cases[task.seat].timers == 0:
        run.emit(facts.Recovered(task.seat, infection.card, infection.number))


def treatable(state: ImmunoWarsState, cards: Cards, task: Task) -> list[Infection]:
    """The seat's infections that a `cure`, `prolong` or `shorten` can fall on."""
    suffered = state.infections_on(task.seat)
    if task.do != "cure":
        return [each for each in suffered if each.cases[task.seat].timers]
    return [each for each in suffered if cards[each.card].is_cured_by(task.bacteria, task.virus)]


def treat_unless_choice(run: AgendaRun, task: Task) -> bool:
    options = treatable(run.state, run.cards, task)
    if len(options) > (task.amount if task.do == "cure" else 1):
        return True
    if options:
        treat(run, task, options[0])
    return False


def treat(run: AgendaRun, task: Task, infection: Infection) -> None:
    if task.do == "cure":
        run.emit(facts.Cured(task.seat, infection.card, infection.number, task.card, task.by))
        if task.amount > 1:
            run.first(replace(task, amount=task.amount - 1))
        return
    timers = infection.cases[task.seat].timers or 0
    timers = timers + task.amount if task.do == "prolong" else max(0, timers - task.amount)
    run.emit(facts.TimersChanged(task.seat, infection.card, infection.number, timers))
    expire(run, replace(task, infection=infection.number))
