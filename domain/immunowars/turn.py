"""What each move does, once it has passed its checks."""

from msgspec.structs import replace

from domain.immunowars import abilities, facts, health, infections, moves, responses
from domain.immunowars.awaited import choices
from domain.immunowars.cards import Cards
from domain.immunowars.naming import name_if_unnamed
from domain.immunowars.run import AgendaRun
from domain.immunowars.tasks import Task
from domain.match.moves import UNNAMED, CardMove, Move

_FROM_HAND = (moves.Infect, moves.PlayCard, moves.Equip, moves.DiscardCard, moves.Sell, moves.Offer)


def make(run: AgendaRun, seat: int, move: Move) -> None:
    if isinstance(move, _FROM_HAND):
        name_if_unnamed(run, seat, run.state.boards[seat].hand, move.card, secret=is_secret(run.cards, move))
    if run.agenda and not isinstance(move, moves.PlayCard):
        _answer(run, run.agenda.pop(), move)
    elif isinstance(move, CardMove):
        _use_card(run, seat, move)
    elif isinstance(move, moves.DrawCard):
        run.emit(facts.DeckChosen(seat, move.deck, action=True))
        run.first(Task("take", seat, deck=move.deck))
    else:
        run.emit(facts.TurnEnded(seat))
        run.first(
            *(Task("count_down", seat, infection=each.number) for each in run.state.infections_on(seat)),
            *(Task("count_down", seat, each.card, infection=each.number) for each in run.state.lasting_on(seat)),
        )


def is_secret(cards: Cards, move: Move) -> bool:
    return isinstance(move, moves.Equip) and (move.card == UNNAMED or cards[move.card].type == "vaccine")


def _use_card(run: AgendaRun, seat: int, move: CardMove) -> None:
    if is_secret(run.cards, move):
        run.emit(facts.Played(seat, move.card, "vaccine", None, None, 0))
        return
    if isinstance(move, moves.DiscardCard):
        run.emit(facts.Discarded(seat, move.card, "hand", "chosen"))
        return
    card = run.cards[move.card]
    match move:
        case moves.Infect():
            run.emit(
                facts.Played(seat, card.id, card.type, move.ability, move.target, card.abilities[move.ability].atp)
            )
            infections.attack(run, seat, card.id, move.ability, move.target)
        case moves.PlayCard():
            run.emit(
                facts.Played(seat, card.id, card.type, move.ability, move.target, card.abilities[move.ability].atp)
            )
            abilities.use(run, seat, card, move.ability, move.target, spend=True)
        case moves.Equip():
            run.emit(facts.Played(seat, card.id, card.type, None, None, 0))
            run.emit(facts.Equipped(seat, card.id, card.armour))
        case moves.Activate():
            ability = card.abilities[move.ability]
            run.emit(facts.Activated(seat, card.id, move.ability, move.target, ability.atp))
            if ability.discard_after_use:
                board = run.state.boards[seat]
                weakest = min((worn for worn in board.equipped if worn.card == card.id), key=lambda worn: worn.armour)
                run.emit(facts.Discarded(seat, card.id, "equipped", "used", board.copy_of(weakest)))
            abilities.use(run, seat, card, move.ability, move.target, spend=False)
        case moves.Unequip():
            run.emit(facts.Discarded(seat, card.id, "equipped", "chosen", move.copy))
        case moves.Sell():
            run.emit(facts.Sold(seat, card.id, card.sale_atp, None))
        case moves.Offer():
            run.emit(facts.Offered(seat, card.id, move.target, move.price))
            run.first(Task("offer", move.target, card.id, seat, move.price))


def _answer(run: AgendaRun, task: Task, move: Move) -> None:
    seat, board = task.seat, run.state.boards[task.seat]
    match move:
        case moves.DrawCard():
            run.emit(facts.DeckChosen(seat, move.deck, action=False))
            _use_up(run, task, move.count)
            run.first(Task("deal" if task.do == "opening_draw" else "take", seat, amount=move.count, deck=move.deck))
        case moves.PeekAt():
            run.emit(facts.DeckChosen(seat, move.deck, action=False))
            _use_up(run, task)
            run.first(Task("look", seat, deck=move.deck))
        case moves.DiscardCard():
            run.emit(facts.Discarded(seat, move.card, "hand", "forced"))
            _use_up(run, task)
        case moves.AssignDamage():
            worn = board.worn(move.card, move.copy)
            if worn and move.amount:
                health.damage_armour(run, task, worn, move.amount)
            else:
                health.damage_health(run, task)
        case moves.Choose() if task.do == "break_equipment":
            health.break_piece(run, task, move.card, move.copy)
        case moves.Choose():
            index = choices(run.state, run.cards, task).index(move)
            infections.treat(run, task, infections.treatable(run.state, run.cards, task)[index])
        case moves.ShowVaccine():
            name_if_unnamed(run, seat, board.face_down, move.card)
            infections.block(run, task, move.card)
        case moves.Pass() if responses.is_window(run.state, task):
            responses.let_through(run, task)
        case moves.Pass():
            run.emit(facts.Passed(seat, task.card))
            infections.infect(run, task)
        case moves.AcceptOffer() if task.by is not None:
            run.emit(facts.Sold(task.by, task.card, task.amount, seat))
        case moves.DeclineOffer() if task.by is not None:
            run.emit(facts.OfferClosed(task.by, task.card, seat, "declined"))
        case moves.EnterEffect():
            run.emit(facts.EffectEntered(seat, task.card, move.effect, move.amount, move.target))
            _use_up(run, task)
            entered = Task(move.effect, move.target, task.card, seat, move.amount)
            if move.effect == "cure":
                entered = replace(entered, amount=1, bacteria=move.amount, virus=move.amount)
            run.first(entered)
        case moves.FinishEntry():
            run.emit(facts.EntryFinished(seat, task.card))


def _use_up(run: AgendaRun, task: Task, amount: int = 1) -> None:
    if task.amount > amount:
        run.first(replace(task, amount=task.amount - amount))
