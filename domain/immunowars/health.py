"""HP, armour and ATP, death, and the end of the game."""

from msgspec.structs import replace

from domain.immunowars import facts
from domain.immunowars.run import AgendaRun
from domain.immunowars.state import Worn
from domain.immunowars.tasks import Task
from domain.match.facts import Finished, RoundScored


def damage_unless_armoured(run: AgendaRun, task: Task) -> bool:
    if run.state.boards[task.seat].armoured():
        return True
    damage_health(run, task)
    return False


def damage_health(run: AgendaRun, task: Task) -> None:
    hp = run.state.boards[task.seat].hp
    lost = min(hp, task.amount)
    run.emit(facts.Damaged(task.seat, task.card, task.by, lost, hp - lost))
    if lost == hp:
        _die(run, task)


def damage_armour(run: AgendaRun, task: Task, worn: Worn, amount: int) -> None:
    copy = run.state.boards[task.seat].copy_of(worn)
    run.emit(facts.ArmourDamaged(task.seat, task.card, task.by, amount, worn.card, worn.armour - amount, copy))
    if not worn.armour:
        run.emit(facts.Discarded(task.seat, worn.card, "equipped", "broken", copy))
    if amount < task.amount:
        run.first(replace(task, amount=task.amount - amount))


def break_unless_choice(run: AgendaRun, task: Task) -> bool:
    pieces = run.state.boards[task.seat].armoured()
    if len(pieces) > task.amount:
        return True
    if pieces:
        break_piece(run, task, pieces[0].card)
    return False


def break_piece(run: AgendaRun, task: Task, card: str, copy: int = 1) -> None:
    run.emit(facts.Discarded(task.seat, card, "equipped", "broken", copy))
    if task.amount > 1:
        run.first(replace(task, amount=task.amount - 1))


def heal(run: AgendaRun, task: Task) -> None:
    run.emit(facts.Healed(task.seat, task.card, task.amount, run.state.boards[task.seat].hp + task.amount))


def change_atp(run: AgendaRun, task: Task) -> None:
    change = task.amount if task.do == "gain_atp" else -min(task.amount, run.state.boards[task.seat].atp)
    if change:
        run.emit(facts.AtpChanged(task.seat, task.card, change))


def _die(run: AgendaRun, task: Task) -> None:
    seat, board = task.seat, run.state.boards[task.seat]
    run.emit(facts.Died(seat, task.card, task.by))
    if board.hand or board.face_down:
        run.step.reach_hidden()
    places: dict[facts.Place, list[str]] = {
        "equipped": [worn.card for worn in board.equipped],
        "vaccines": board.face_up + board.face_down,
        "hand": board.hand.copy(),
    }
    for place, cards in places.items():
        for card in cards:
            run.emit(facts.Discarded(seat, card, place, "died"))
    finish_if_one_is_left(run)


def finish_if_one_is_left(run: AgendaRun) -> None:
    living = run.state.living()
    if len(living) == 1:
        run.emit(RoundScored(1, tuple(board.hp for board in run.state.boards)))
        run.emit(Finished((living[0],)))
