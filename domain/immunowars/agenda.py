"""What happens by itself: tasks are worked off until one needs a decision, a card or a die."""

from collections.abc import Callable

from domain.immunowars import abilities, decks, facts, health, infections, lasting, responses
from domain.immunowars.cards import INFECTIONS, SPRUNG, Cards
from domain.immunowars.effects import AwakeningAtp, FewerActions
from domain.immunowars.run import AgendaRun
from domain.immunowars.state import (
    ACTIONS,
    AWAKENING_ATP,
    HAND_LIMIT,
    MAX_ACTIONS,
    PILE,
    ImmunoWarsState,
    lasting_effects,
)
from domain.immunowars.tasks import Job, Task, manual_entry
from domain.match.chance import CardRequest, ChanceRequest, DieRequest
from domain.match.facts import Drawn, Rolled

# Far above what the largest set can cause: no task leads back to itself without using something up.
MAX_TASKS = 1_000_000
DECK_NAMES = ("first deck", "second deck")
_DICE = {
    "opening_roll": "opening",
    "ability_roll": "symptoms",
    "symptom_roll": "symptoms",
    "co_infection_roll": "co_infection",
}
_CARDS = {"deal": decks.dealt, "take": decks.taken, "look": decks.looked}
CHOICES = frozenset({"cure", "prolong", "shorten", "break_equipment"})
# These tidy up cards or concern the whole table, so they are done even if their seat is out.
_OUTLIVE_THEIR_SEAT = frozenset({"pick_starter", "put_back", "expose", "offer", "spend"})


def settle(run: AgendaRun) -> None:
    state, agenda, boards = run.state, run.agenda, run.state.boards
    for _ in range(MAX_TASKS):
        if state.status != "playing":
            agenda.clear()
            break
        if not state.decks[0].size:
            decks.restock(run)
        if agenda:
            task = agenda.pop()
            due = boards[task.seat].condition == "alive" or task.do in _OUTLIVE_THEIR_SEAT
            if due and _HANDLERS[task.do](run, task):
                agenda.append(task)
                break
        elif state.phase == "tactical" and boards[state.active].condition == "alive":
            break
        else:
            _awaken(run, state.living(state.active + (state.phase != "opening"))[0])
    else:
        raise RuntimeError("the agenda of ImmunoWars did not settle")
    run.save()


def _awaken(run: AgendaRun, seat: int) -> None:
    run.step.begin_turn(seat)
    if run.state.status != "playing":
        return
    atp, actions = AWAKENING_ATP, ACTIONS
    for effect in lasting_effects(run.state, run.cards, seat):
        if type(effect) is AwakeningAtp:
            atp += effect.amount
        elif type(effect) is FewerActions:
            actions -= effect.count
    run.emit(facts.Awakened(seat, atp, max(1, actions)))
    # A manual card with no ability to activate is a passive one, and this is when its result is entered.
    for worn in reversed(run.state.boards[seat].equipped):
        if (card := run.cards[worn.card]).manual and not card.abilities:
            run.first(manual_entry(seat, card.id))


def chance(state: ImmunoWarsState) -> ChanceRequest | None:
    if not state.agenda:
        return None
    task = state.agenda[-1]
    if task.do in _DICE:
        return DieRequest(task.seat, 6, _DICE[task.do])
    if task.do not in _CARDS:
        return None
    return CardRequest(
        task.seat,
        PILE,
        "peek" if task.do == "look" else "hand",
        at_least=max(1, min(task.amount, state.decks[task.deck].size)),
        secret=True,
        bottom=task.deck == 1,
        opening=task.do == "deal",
        label=DECK_NAMES[task.deck],
    )


def on_chance(run: AgendaRun, outcome: Drawn | Rolled) -> None:
    task = run.agenda.pop()
    if isinstance(outcome, Drawn):
        _CARDS[task.do](run, task, outcome.card)
    elif task.do == "co_infection_roll":
        infections.co_infection_rolled(run, task, outcome.value)
    elif task.do != "opening_roll":
        abilities.symptoms_rolled(run, task, outcome.value)


def decider(state: ImmunoWarsState, cards: Cards, task: Task) -> int:
    """Whoever plays a card makes its choices. With a trap, an event or an infection, the seat that it falls on does."""
    played = task.do in CHOICES and cards[task.card].type not in INFECTIONS | SPRUNG
    return task.by if played and task.by is not None and state.alive(task.by) else task.seat


def _waits(run: AgendaRun, task: Task) -> bool:
    return True


def _may_discard(run: AgendaRun, task: Task) -> bool:
    return bool(run.state.boards[task.seat].hand)


def _count_down(run: AgendaRun, task: Task) -> None:
    """An infection is known by its number alone; other timers name their card too."""
    (lasting if task.card else infections).count_down(run, task)


def _expire(run: AgendaRun, task: Task) -> None:
    (lasting if task.card else infections).expire(run, task)


def _gain_actions(run: AgendaRun, task: Task) -> None:
    state = run.state
    amount = min(task.amount, MAX_ACTIONS - state.actions_given)
    if amount and state.phase == "tactical" and state.active == task.seat:
        run.emit(facts.ActionsGained(task.seat, task.card, amount))


def _offer_stands(run: AgendaRun, task: Task) -> bool:
    assert task.by is not None
    seller, buyer = run.state.boards[task.by], run.state.boards[task.seat]
    # Check `known` too: if a second, hidden copy kept the offer open, that would give the copy away.
    held = task.card in seller.known and task.card in seller.hand
    can_buy = buyer.atp >= task.amount and len(buyer.hand) < HAND_LIMIT
    if held and can_buy and seller.condition == buyer.condition == "alive":
        return True
    run.emit(facts.OfferClosed(task.by, task.card, task.seat, "lapsed"))
    return False


# A handler does its task, or returns True to wait. It is called again after any task that interrupts it.
_HANDLERS: dict[Job, Callable[[AgendaRun, Task], bool | None]] = {
    "opening_roll": _waits,
    "pick_starter": decks.pick_starter,
    "opening_draw": _waits,
    "deal": decks.deal,
    "put_back": decks.put_back,
    "draw": decks.may_draw,
    "take": decks.take,
    "peek": decks.may_peek,
    "look": decks.look,
    "ability_roll": _waits,
    "spend": abilities.spend,
    "manual": _waits,
    "discard": _may_discard,
    "extra_actions": _gain_actions,
    "offer": _offer_stands,
    "expose": responses.expose,
    "symptom_roll": _waits,
    "co_infection_roll": infections.still_in_play,
    "count_down": _count_down,
    "expire": _expire,
    "cure": infections.treat_unless_choice,
    "prolong": infections.treat_unless_choice,
    "shorten": infections.treat_unless_choice,
    "damage": responses.damage,
    "cancel": responses.cancel,
    "redirect": responses.redirect,
    "dispel": lasting.dispel,
    "break_equipment": health.break_unless_choice,
    "heal": health.heal,
    "gain_atp": health.change_atp,
    "lose_atp": health.change_atp,
}
