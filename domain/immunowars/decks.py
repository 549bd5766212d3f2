"""The two decks: the opening, draws, peeks and mass mutation. A task's handler returns True if it must wait."""

from msgspec.structs import replace

from domain.immunowars import abilities, facts
from domain.immunowars.cards import SPRUNG
from domain.immunowars.run import AgendaRun
from domain.immunowars.state import HAND_LIMIT, MODES, OPENING_HAND, PILE
from domain.immunowars.tasks import Task
from domain.match.facts import Shuffled
from domain.match.moves import UNNAMED


def prepare(run: AgendaRun, mode: str) -> None:
    run.emit(facts.Prepared(*MODES[mode]))
    run.step.shuffle(PILE, run.step.rules.stock())
    _split(run, reshuffle=False)
    _roll_for_start(run, run.state.living())


def _split(run: AgendaRun, *, reshuffle: bool) -> None:
    size = run.state.piles[PILE].size
    run.emit(facts.DecksSplit((size - size // 2, size // 2), reshuffle))


def _roll_for_start(run: AgendaRun, seats: list[int]) -> None:
    run.first(*(Task("opening_roll", seat) for seat in seats), Task("pick_starter", 0))


def pick_starter(run: AgendaRun, task: Task) -> None:
    state = run.state
    rolls = {seat: roll for seat, roll in state.opening_rolls.items() if state.alive(seat)}
    highest = sorted(seat for seat, roll in rolls.items() if roll == max(rolls.values())) or state.living()
    if len(highest) > 1:
        run.emit(facts.OpeningTied(tuple(highest)))
        _roll_for_start(run, highest)
        return
    run.emit(facts.StarterChosen(highest[0]))
    for seat in reversed(state.living(highest[0])):
        run.first(Task("opening_draw", seat, amount=OPENING_HAND), Task("put_back", seat))


def deal(run: AgendaRun, task: Task) -> bool:
    if run.state.decks[task.deck].size:
        return True
    run.first(replace(task, deck=1 - task.deck))  # a checked set has cards enough in the two together
    return False


def dealt(run: AgendaRun, task: Task, card: str) -> None:
    # Holding traps aside until the hand is full means that each is met at most once.
    if _springs(run, card):
        run.emit(facts.SetAside(task.seat, card, task.deck))
        run.first(task)
    elif task.amount > 1:
        run.first(replace(task, amount=task.amount - 1))


def put_back(run: AgendaRun, task: Task) -> None:
    cards = [card for card, _ in run.state.aside]
    if cards:
        run.emit(facts.PutBack(task.seat, len(cards)))
        run.step.shuffle_in(PILE, cards)


def _springs(run: AgendaRun, card: str) -> bool:
    return card != UNNAMED and run.cards[card].type in SPRUNG


def may_peek(run: AgendaRun, task: Task) -> bool:
    return any(deck.size for deck in run.state.decks)


def may_draw(run: AgendaRun, task: Task) -> bool:
    return len(run.state.boards[task.seat].hand) < HAND_LIMIT and may_peek(run, task)


def take(run: AgendaRun, task: Task) -> bool:
    top = _fixed_top(run, task.deck)
    if top is not None:
        run.emit(facts.TopDrawn(task.seat, top, task.deck))
        taken(run, task, top)
    return top is None


def taken(run: AgendaRun, task: Task, card: str) -> None:
    if _springs(run, card):
        run.emit(facts.Sprung(task.seat, card, run.cards[card].type))
        abilities.use(run, task.seat, run.cards[card], 0, None, spend=True)


def look(run: AgendaRun, task: Task) -> bool:
    top = _fixed_top(run, task.deck)
    if top is not None:
        looked(run, task, top)
    return top is None


def looked(run: AgendaRun, task: Task, card: str) -> None:
    run.emit(facts.Peeked(task.seat, card, task.deck))


def _fixed_top(run: AgendaRun, deck: int) -> str | None:
    top = run.state.decks[deck].top
    if top is None:
        return None
    run.step.reach_hidden()
    if top == UNNAMED:  # it may be a trap, so the table has to report it afresh
        run.emit(facts.TopReleased(deck))
        return None
    return top


def restock(run: AgendaRun) -> None:
    state = run.state
    if state.decks[0].size or state.decks[1].size or state.phase == "opening":
        return
    if not state.mass_mutation:
        run.emit(facts.MassMutationBegan(state.turn))
    # Once a turn at most: otherwise a card that draws could draw itself for ever.
    if state.discards and state.reshuffled_turn != state.turn:
        named = [card for card in state.discards if card != UNNAMED]
        run.emit(Shuffled(PILE, len(state.discards), tuple(sorted(state.piles[PILE].cards() + named))))
        _split(run, reshuffle=True)
