"""How each fact changes the state."""

from collections.abc import Callable

from msgspec.structs import asdict

from domain.immunomon import facts
from domain.immunomon.options import MAX_FIGURE, ImmunomonOptions
from domain.immunomon.state import PATHOGENS, Cards, Debt, ImmunomonState, Unit, deck_of
from domain.match.facts import Drawn, Fact, Named, Rolled, SeatLeft, Shuffled, Taken, TurnBegan
from domain.match.moves import UNNAMED


def evolve(cards: Cards, state: ImmunomonState, fact: Fact) -> None:
    _FOLDS.get(type(fact), _in_the_game)(cards, state, fact)


def _on_the_battlefield(cards: Cards, state: ImmunomonState, fact: Fact) -> None:
    units = state.units
    match fact:
        case facts.Attacked() if cards[fact.card].attacks_without_tapping:
            units[fact.unit].attacked = True
        case facts.Attacked() | facts.Used() | facts.PathogenAttacked():
            units[fact.unit].tapped = True
        case facts.Wounded():
            for name in fact.units:
                units[name].hp -= fact.amount
        case facts.CardDefeated():
            _remove(state, fact.unit, state.beaten)
        case facts.Deployed():
            card = cards[fact.card]
            units[fact.unit] = Unit(fact.unit, card.id, fact.seat, False, fact.tapped, card.hp, card.attack)
        case facts.PathogenEntered():
            card = cards[fact.card]
            units[fact.unit] = Unit(fact.unit, card.id, None, True, fact.tapped, card.hp, card.attack)
            _pay(state)
        case facts.Defended():
            units[fact.unit].tapped = True
            units[fact.target].defender = fact.unit
        case facts.Mended():
            units[fact.unit].hp += fact.amount
        case facts.Strengthened():
            for unit in map(units.__getitem__, fact.units):
                if fact.lasting:
                    unit.attack = min(unit.attack + fact.amount, MAX_FIGURE)
                else:
                    unit.boost = min(unit.boost + fact.amount, MAX_FIGURE)
        case facts.Tapped():
            for name in fact.units:
                units[name].tapped = True
        case facts.Untapped():
            units[fact.unit].tapped, units[fact.unit].untapped_by_card = False, True
        case facts.Repelled():
            _remove(state, fact.unit, [] if units[fact.unit].captured else state.to_shuffle.setdefault(PATHOGENS, []))
        case facts.Infected():
            units[fact.unit].infected = True
        case facts.Captured():
            units[fact.unit].enemy = units[fact.unit].tapped = True


def _in_a_hand(cards: Cards, state: ImmunomonState, fact: Fact) -> None:
    match fact:
        case Drawn(to="hand"):
            state.areas[fact.seat].hand.append(fact.card)
            _pay(state)
        case Taken():
            state.areas[fact.seat].hand.append(fact.card)
            _drop_lapsed(state)
        case Named():
            hand = state.areas[fact.seat].hand
            hand[hand.index(UNNAMED)] = fact.card
        case facts.Played():
            area = state.areas[fact.seat]
            for card in (fact.card, *fact.paid):
                area.hand.remove(card)
            area.discards += fact.paid
            if fact.precursor:
                _remove(state, fact.precursor, [])
            if not cards[fact.card].is_permanent:
                area.discards.append(fact.card)
        case facts.Discarded():
            state.areas[fact.seat].hand.remove(fact.card)
            state.areas[fact.seat].discards.append(fact.card)
            _pay(state)
        case facts.ShuffleDue():
            for card in fact.cards:
                state.areas[fact.seat].discards.remove(card)
            state.to_shuffle.setdefault(deck_of(fact.seat), []).extend(fact.cards)
        case Shuffled():
            state.to_shuffle.pop(fact.pile, None)


def _in_the_game(cards: Cards, state: ImmunomonState, fact: Fact) -> None:
    match fact:
        case facts.PhaseBegan():
            state.phase = fact.phase
        case facts.Owed():
            _owe(state, Debt(fact.seat, fact.what, fact.count, fact.cause, fact.card, fact.unit))
        case TurnBegan():
            state.phase, state.roll = "roll", None
            for unit in state.units.values():
                unit.tapped, unit.untapped_by_card, unit.boost, unit.defender = False, False, 0, ""
                unit.attacked = False
        case Rolled():
            state.roll = fact.value
        case facts.Hurt():
            state.areas[fact.seat].hp = fact.hp
        case facts.Healed():
            state.areas[fact.seat].hp, state.areas[fact.seat].full_hp = fact.hp, fact.full_hp
        case facts.WentOnOffensive(first=True):
            state.offensive_turn = fact.turn
        case facts.NumberAdded():
            state.added_numbers.append(fact.number)
        case facts.NumberRemoved():
            state.added_numbers.remove(fact.number)
        case facts.EffectEntered():
            _pay(state)
        case facts.EffectsEnded():
            state.debts.pop(0)
            _drop_lapsed(state)
        case facts.DeckChosen():
            state.areas[fact.seat].deck = fact.deck
        case facts.NumberPicked():
            state.areas[fact.seat].number = fact.number
        case facts.HouseRulesAdopted():
            _adopt(state, fact)
        case facts.SeatDefeated():
            _forgive(state, fact.seat)
        case SeatLeft():
            for name in [name for name, unit in state.units.items() if unit.owner == fact.seat]:
                _remove(state, name, [])
            _forgive(state, fact.seat)


def _remove(state: ImmunomonState, name: str, pathogens_go_to: list[str]) -> None:
    unit = state.units.pop(name)
    (pathogens_go_to if unit.owner is None else state.areas[unit.owner].discards).append(unit.card)


def _adopt(state: ImmunomonState, fact: facts.HouseRulesAdopted) -> None:
    change = fact.hp - (state.options.hp or 0)
    for area in state.areas:
        if area.hp:  # a vote neither defeats a seat nor brings one back
            area.hp, area.full_hp = (max(1, min(hp + change, MAX_FIGURE)) for hp in (area.hp, area.full_hp))
    state.options = ImmunomonOptions(**asdict(fact))


def _owe(state: ImmunomonState, debt: Debt) -> None:
    # What a manual card's entry calls for is settled before its next entry.
    waiting = (place for place, each in enumerate(state.debts) if each.what == "effects" and debt.what != "effects")
    state.debts.insert(next(waiting, len(state.debts)), debt)
    _drop_lapsed(state)


def _pay(state: ImmunomonState) -> None:
    state.debts[0].count -= 1
    _drop_lapsed(state)


def _forgive(state: ImmunomonState, seat: int) -> None:
    state.debts = [debt for debt in state.debts if debt.seat != seat]
    _drop_lapsed(state)


def _drop_lapsed(state: ImmunomonState) -> None:
    while state.debts and not payable(state, state.debts[0]):
        state.debts.pop(0)


def payable(state: ImmunomonState, debt: Debt) -> int:
    """How many of the draws or discards that are due can be made: a short deck or hand gives what it has."""
    if debt.what == "effects":
        return debt.count
    if debt.what == "discard":
        return min(debt.count, len(state.areas[debt.seat].hand))
    return min(debt.count, state.piles[PATHOGENS if debt.what == "pathogen" else deck_of(debt.seat)].size)


_FOLDS: dict[type[Fact], Callable[[Cards, ImmunomonState, Fact], None]] = {
    fact_type: fold
    for fold, fact_types in (
        (_on_the_battlefield, (facts.Attacked, facts.Used, facts.PathogenAttacked, facts.Wounded, facts.CardDefeated)),
        (_on_the_battlefield, (facts.Deployed, facts.PathogenEntered, facts.Defended, facts.Mended, facts.Repelled)),
        (_on_the_battlefield, (facts.Strengthened, facts.Tapped, facts.Untapped, facts.Infected, facts.Captured)),
        (_in_a_hand, (Taken, Named, facts.Played, facts.Discarded, facts.ShuffleDue, Shuffled, Drawn)),
    )
    for fact_type in fact_types
}
