"""How each fact changes the state. Nothing here reads the card set."""

from collections import Counter
from collections.abc import Callable

from domain.immunowars import facts
from domain.immunowars.naming import secret_reports
from domain.immunowars.state import PILE, Board, Case, Deck, ImmunoWarsState, Infection, LastingCard, Worn
from domain.match.facts import Drawn, Fact, Rolled, SeatLeft
from domain.match.moves import UNNAMED


def evolve(state: ImmunoWarsState, fact: Fact) -> None:
    fold = _FOLDS.get(type(fact))
    if fold is not None:
        fold(state, fact)


def _turns(state: ImmunoWarsState, fact: Fact) -> None:
    match fact:
        case facts.AgendaChanged():
            state.agenda[fact.keep :] = fact.tasks
        case facts.Awakened():
            state.phase, state.offered = "tactical", []
            state.actions_left = state.actions_given = fact.actions
            state.boards[fact.seat].atp += fact.atp
        case facts.TurnEnded():
            state.phase, state.actions_left = "countdown", 0
        case facts.DeckChosen():
            _spend(state, fact.seat, actions=fact.action)
        case facts.ActionsGained():
            state.actions_left += fact.amount
            state.actions_given += fact.amount
        case Rolled(why="opening"):
            state.opening_rolls[fact.seat] = fact.value
        case facts.OpeningTied():
            state.opening_rolls = {}
        case facts.StarterChosen():
            state.active = fact.seat
        case facts.Prepared():
            for board in state.boards:
                board.hp, board.atp = fact.hp, fact.atp


def _spend(state: ImmunoWarsState, seat: int, *, actions: int, atp: int = 0) -> None:
    """Under a waiver a seat may have less. It pays what it has, and owes nothing."""
    state.actions_left = max(state.actions_left - actions, 0)
    state.boards[seat].atp = max(state.boards[seat].atp - atp, 0)


def _decks(state: ImmunoWarsState, fact: Fact) -> None:
    match fact:
        case Drawn(to="peek"):
            state.decks[fact.bottom].top = fact.card
        case Drawn():
            _draw(state, fact.seat, int(fact.bottom), fact.card)
        case facts.TopDrawn():
            _draw(state, fact.seat, fact.deck, fact.card)
        case facts.Peeked() if fact.seat not in state.decks[fact.deck].peeked_by:
            state.decks[fact.deck].peeked_by.append(fact.seat)
        case facts.TopReleased():
            state.decks[fact.deck].top = None
            state.piles[PILE].unnamed -= 1
        case facts.SetAside():
            state.aside.append((state.boards[fact.seat].hand.pop(), fact.deck))
        case facts.PutBack():
            for _, deck in state.aside:
                state.decks[deck].size += 1
            state.aside = []
        case facts.DecksSplit():
            _bound_unnamed_cards(state)
            state.decks = [Deck(size) for size in fact.sizes]
            state.discards, state.reshuffled_turn = [], state.turn
        case facts.MassMutationBegan():
            state.mass_mutation = True
        case facts.Unnamed():
            _unname(state, fact)


def _draw(state: ImmunoWarsState, seat: int, deck: int, card: str) -> None:
    state.decks[deck] = Deck(state.decks[deck].size - 1)
    state.boards[seat].hand.append(card)
    if card == UNNAMED:
        state.boards[seat].could_hold = None


def _bound_unnamed_cards(state: ImmunoWarsState) -> None:
    """The discards have just joined the pile, but no card that was drawn before can be one of them."""
    for board in state.boards:
        if board.could_hold is None and UNNAMED in board.hand + board.face_down:
            unaccounted = Counter(state.piles[PILE].cards()) - Counter(state.discards)
            board.could_hold = sorted({*unaccounted, *(report.card for report in secret_reports(state))})


def _unname(state: ImmunoWarsState, fact: facts.Unnamed) -> None:
    board, pile = state.boards[fact.seat], state.piles[PILE]
    if fact.deck is None:
        place = board.hand if fact.card in board.hand else board.face_down
        place[place.index(fact.card)] = UNNAMED
        board.could_hold = None
    else:
        state.decks[fact.deck].top = UNNAMED
    pile.instances.append(fact.card)
    pile.unnamed += 1


def _cards(state: ImmunoWarsState, fact: Fact) -> None:
    match fact:
        case facts.Played():
            board = state.boards[fact.seat]
            _spend(state, fact.seat, actions=fact.kind != "action", atp=fact.atp)
            if fact.kind == "vaccine":
                _remove(board.hand, fact.card)
                board.face_down.append(fact.card)
            else:
                _show(board, board.hand, fact.card)
                state.resolving.append(fact.card)
        case facts.Discarded():
            _discard(state, state.boards[fact.seat], fact)
        case facts.Equipped():
            state.resolving.remove(fact.card)
            state.boards[fact.seat].equipped.append(Worn(fact.card, fact.armour))
        case facts.Activated():
            _spend(state, fact.seat, actions=1, atp=fact.atp)
        case facts.Sprung():
            state.resolving.append(state.boards[fact.seat].hand.pop())
        case facts.VaccineBlocked() if fact.vaccine not in state.boards[fact.seat].face_up:
            board = state.boards[fact.seat]
            _show(board, board.face_down, fact.vaccine)
            board.face_up.append(fact.vaccine)
        case facts.Offered():
            board = state.boards[fact.seat]
            if fact.card not in board.hand:
                board.hand[board.hand.index(UNNAMED)] = fact.card
            if fact.card not in board.known:
                board.known.append(fact.card)
            state.offered.append(fact.card)
        case facts.Sold():
            _sell(state, fact)


def _remove(place: list[str], card: str) -> None:
    """A card that is not there by name is an unnamed one that has just been named."""
    place.remove(card if card in place else UNNAMED)


def _show(board: Board, place: list[str], card: str) -> None:
    _remove(place, card)
    if card in board.known:
        board.known.remove(card)


def _discard(state: ImmunoWarsState, board: Board, fact: facts.Discarded) -> None:
    if fact.source == "resolving":
        state.resolving.remove(fact.card)
    elif fact.source == "hand":
        _show(board, board.hand, fact.card)
    elif fact.source == "equipped":
        gone = board.worn(fact.card, fact.copy)
        board.equipped = [worn for worn in board.equipped if worn is not gone]
    elif fact.card in board.face_up:
        board.face_up.remove(fact.card)
    else:
        _show(board, board.face_down, fact.card)
    state.discards.append(fact.card)


def _sell(state: ImmunoWarsState, fact: facts.Sold) -> None:
    seller = state.boards[fact.seat]
    _show(seller, seller.hand, fact.card)
    seller.atp += fact.price
    if fact.buyer is None:
        state.discards.append(fact.card)
        return
    buyer = state.boards[fact.buyer]
    buyer.atp -= fact.price
    buyer.hand.append(fact.card)
    buyer.known.append(fact.card)
    state.offered.remove(fact.card)


def _infections(state: ImmunoWarsState, fact: Fact) -> None:
    match fact:
        case facts.Infected():
            if fact.cause == "attack":
                state.resolving.remove(fact.card)
                state.infections.append(Infection(fact.infection, fact.card, fact.ability, fact.source, fact.mutated))
                state.infections_played = fact.infection
            _cases(state, fact.infection)[fact.seat] = Case(fact.timers)
        case facts.SymptomsRolled() if fact.infection is not None:
            _cases(state, fact.infection)[fact.seat].heavy = fact.heavy
        case facts.CountedDown():
            case = _cases(state, fact.infection)[fact.seat]
            case.timers, case.fresh = fact.timers, False
        case facts.TimersChanged():
            _cases(state, fact.infection)[fact.seat].timers = fact.timers
        case facts.Recovered() | facts.Cured():
            del _cases(state, fact.infection)[fact.seat]
            _discard_bare_infections(state)


def _cases(state: ImmunoWarsState, number: int) -> dict[int, Case]:
    infection = state.infection(number)
    assert infection is not None
    return infection.cases


def _discard_bare_infections(state: ImmunoWarsState) -> None:
    state.discards += [each.card for each in state.infections if not each.cases]
    state.infections = [each for each in state.infections if each.cases]


def _lasting(state: ImmunoWarsState, fact: Fact) -> None:
    match fact:
        case facts.EffectBegan():
            if fact.lasting > state.lasting_played:
                state.lasting.append(LastingCard(fact.lasting, fact.card, fact.ability, fact.by))
                state.lasting_played = fact.lasting
            _lasting_card(state, fact.lasting).cases[fact.seat] = Case(fact.timers, fact.heavy)
        case facts.LeftOnTable():
            state.resolving.remove(fact.card)
            _lasting_card(state, fact.lasting).on_table = True
        case facts.EffectCountedDown():
            _lasting_card(state, fact.lasting).cases[fact.seat].timers = fact.timers
        case facts.EffectEnded():
            del _lasting_card(state, fact.lasting).cases[fact.seat]
            _discard_bare_lasting_cards(state)


def _lasting_card(state: ImmunoWarsState, number: int) -> LastingCard:
    lasting = state.lasting_card(number)
    assert lasting is not None
    return lasting


def _discard_bare_lasting_cards(state: ImmunoWarsState) -> None:
    state.discards += [each.card for each in state.lasting if each.on_table and not each.cases]
    state.lasting = [each for each in state.lasting if each.cases]


def _health(state: ImmunoWarsState, fact: Fact) -> None:
    match fact:
        case facts.Damaged() | facts.Healed():
            state.boards[fact.seat].hp = fact.hp
        case facts.AtpChanged():
            state.boards[fact.seat].atp += fact.amount
        case facts.ArmourDamaged():
            worn = state.boards[fact.seat].worn(fact.equipment, fact.copy)
            assert worn is not None
            worn.armour = fact.armour
        case facts.Died():
            state.boards[fact.seat].condition = "dead"
            _take_out(state, fact.seat)
        case SeatLeft() if state.alive(fact.seat):
            # Its hidden cards stay where they are, hidden and out of play.
            board = state.boards[fact.seat]
            state.out += [worn.card for worn in board.equipped] + board.face_up
            board.condition, board.equipped, board.face_up = "left", [], []
            _take_out(state, fact.seat)


def _take_out(state: ImmunoWarsState, seat: int) -> None:
    state.boards[seat].hp = state.boards[seat].atp = 0
    for infection in state.infections:
        infection.cases.pop(seat, None)
    for lasting in state.lasting:
        lasting.cases.pop(seat, None)
    _discard_bare_infections(state)
    _discard_bare_lasting_cards(state)


_FOLDS: dict[type[Fact], Callable[[ImmunoWarsState, Fact], None]] = {
    fact_type: fold
    for fold, fact_types in (
        (_turns, (facts.AgendaChanged, facts.Awakened, facts.TurnEnded, facts.DeckChosen, facts.ActionsGained)),
        (_turns, (Rolled, facts.OpeningTied, facts.StarterChosen, facts.Prepared)),
        (_decks, (Drawn, facts.TopDrawn, facts.Peeked, facts.TopReleased, facts.SetAside, facts.PutBack)),
        (_decks, (facts.DecksSplit, facts.MassMutationBegan, facts.Unnamed)),
        (_cards, (facts.Played, facts.Discarded, facts.Equipped, facts.Activated, facts.Sprung)),
        (_cards, (facts.VaccineBlocked, facts.Offered, facts.Sold)),
        (_infections, (facts.Infected, facts.SymptomsRolled, facts.CountedDown, facts.TimersChanged)),
        (_infections, (facts.Recovered, facts.Cured)),
        (_lasting, (facts.EffectBegan, facts.LeftOnTable, facts.EffectCountedDown, facts.EffectEnded)),
        (_health, (facts.Damaged, facts.Healed, facts.AtpChanged, facts.ArmourDamaged, facts.Died, SeatLeft)),
    )
    for fact_type in fact_types
}
