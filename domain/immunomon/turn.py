"""What happens between decisions: the setup, the phases of a turn and the two endings."""

from domain.immunomon import combat, facts
from domain.immunomon.fold import payable
from domain.immunomon.resolve import MAX_ENTRIES, Resolver
from domain.immunomon.state import PATHOGENS, Cards, ImmunomonState, Unit, deck_of
from domain.match.chance import CardRequest, ChanceRequest, DieRequest
from domain.match.facts import Drawn, Finished, Rolled, RoundScored
from domain.match.step import Step

DIE_SIDES = 20


def chance(state: ImmunomonState) -> ChanceRequest | None:
    if not state.debts:
        return DieRequest(state.active, DIE_SIDES, "turn") if state.phase == "roll" and state.roll is None else None
    debt = state.debts[0]
    if debt.what == "draw":
        count, opening = payable(state, debt), state.phase == "deal"
        return CardRequest(debt.seat, deck_of(debt.seat), "hand", count, secret=True, opening=opening)
    if debt.what == "pathogen":
        # One at a time, since each may defeat the seat and so end its turn.
        return CardRequest(debt.seat, PATHOGENS, "battlefield", label="pathogen deck")
    return None


def on_chance(cards: Cards, state: ImmunomonState, outcome: Drawn | Rolled, step: Step) -> None:
    if isinstance(outcome, Rolled):
        if outcome.value in state.pathogen_numbers() and state.piles[PATHOGENS].size:
            step.emit(facts.Owed(outcome.seat, "pathogen", 1, "roll"))
    elif outcome.pile == PATHOGENS:
        card, unit = cards[outcome.card], state.free_name(outcome.card)
        step.emit(facts.PathogenEntered(card.id, unit, not card.enters_untapped, state.debts[0].cause))
        Resolver(cards, state, step, card, unit).resolve(card.effects, manual=card.manual)


class Turns:
    """Takes the game from one decision to the next."""

    def __init__(self, cards: Cards) -> None:
        self.cards = cards

    def advance(self, state: ImmunomonState, step: Step) -> None:
        # Each pass moves to a later phase or taps an enemy, and a new turn stops for its roll.
        while state.status == "playing" and not self._finish_if_over(state, step) and not state.debts:
            if state.turn and not state.is_fighting(state.active):
                self.go_on_without_the_seat(state, step)
            elif not (_go_on(self.cards, state, step) if state.turn else _set_up(state, step)):
                return

    def still_to_defeat(self, state: ImmunomonState) -> list[Unit]:
        """The cards on the battlefield that stand between the players and their win."""
        return [unit for unit in state.enemies() if not unit.captured]

    def go_on_without_the_seat(self, state: ImmunomonState, step: Step) -> None:
        """A seat that falls in the last phase leaves the remaining pathogens nothing to attack, but their effects."""
        enemy = _next_attacker(state)
        if enemy is None or state.phase != "attack" or state.active in state.left:
            next_turn(state, step)
            return
        step.emit(facts.PathogenAttacked(state.active, enemy.card, enemy.name))
        if not enemy.captured:
            card = self.cards[enemy.card]
            Resolver(self.cards, state, step, card, enemy.name).resolve(card.each_turn)
            if card.manual and state.fighting():
                step.emit(facts.Owed(_next_seat(state), "effects", MAX_ENTRIES, "card", card.id, enemy.name))

    def _finish_if_over(self, state: ImmunomonState, step: Step) -> bool:
        if not state.is_fighting(state.active) and not state.fighting():
            winners: list[int] = []
        elif state.piles[PATHOGENS].size or state.to_shuffle.get(PATHOGENS) or self.still_to_defeat(state):
            return False
        else:
            winners = step.rules.seated(state)
        step.emit(RoundScored(1, tuple(state.health())))
        step.emit(Finished(tuple(winners)))
        return True


def undecided(state: ImmunomonState) -> list[int]:
    """In the setup, the seats that have yet to choose."""
    areas = state.areas
    return [s for s in state.fighting() if (areas[s].deck if state.phase == "decks" else areas[s].number) is None]


def _set_up(state: ImmunomonState, step: Step) -> bool:
    if state.phase == "deal":
        step.emit(facts.PhaseBegan("numbers"))
    elif undecided(state):
        return False
    elif state.phase == "decks":
        step.emit(facts.PhaseBegan("deal"))
        for seat in state.fighting():
            step.emit(facts.Owed(seat, "draw", state.options.opening_hand, "rules"))
    else:
        step.begin_turn(state.fighting()[0])
    return True


def _go_on(cards: Cards, state: ImmunomonState, step: Step) -> bool:
    if state.phase == "roll" and state.roll is not None:
        _draw_phase(cards, state, step)
    elif state.phase == "draw":
        step.emit(facts.PhaseBegan("main"))
    elif state.phase == "shuffle":
        _shuffle(state, step)
        step.emit(facts.PhaseBegan("defence" if combat.defences(cards, state) else "attack"))
    elif state.phase == "defence" and not combat.defences(cards, state):
        step.emit(facts.PhaseBegan("attack"))
    elif state.phase == "attack":
        _next_attack(cards, state, step)
    else:
        return False
    return True


def _draw_phase(cards: Cards, state: ImmunomonState, step: Step) -> None:
    seat = state.active
    step.emit(facts.PhaseBegan("draw"))
    if state.roll == state.areas[seat].number:
        step.emit(facts.Owed(seat, "draw", state.options.lucky_draw, "own_number"))
    else:
        step.emit(facts.Owed(seat, "draw", state.options.draw, "rules"))
    for unit in state.army(seat):
        if (card := cards[unit.card]).each_turn:
            Resolver(cards, state, step, card, unit.name).resolve(card.each_turn)


def _shuffle(state: ImmunomonState, step: Step) -> None:
    for pile, cards in list(state.to_shuffle.items()):
        step.shuffle_in(pile, cards)


def _next_attacker(state: ImmunomonState) -> Unit | None:
    return next((unit for unit in state.units.values() if unit.enemy and not unit.tapped), None)


def _next_attack(cards: Cards, state: ImmunomonState, step: Step) -> None:
    enemy = _next_attacker(state)
    if enemy is None:
        next_turn(state, step)
        return
    combat.enemy_attack(cards, state, enemy, step)
    if enemy.hp > 0 and not enemy.captured:
        card = cards[enemy.card]
        Resolver(cards, state, step, card, enemy.name).resolve(card.each_turn, manual=card.manual)


def next_turn(state: ImmunomonState, step: Step) -> None:
    _shuffle(state, step)  # a turn that was cut short has not had its shuffle phase
    step.begin_turn(_next_seat(state))


def _next_seat(state: ImmunomonState) -> int:
    seats = state.fighting()
    return next((seat for seat in seats if seat > state.active), seats[0])
