"""What a seat could do with its cards if no rule that can be waived stood in the way."""

from collections.abc import Iterator

from domain.immunomon import moves
from domain.immunomon.decisions import awaited
from domain.immunomon.hand import Hand
from domain.immunomon.state import Cards, ImmunomonState
from domain.immunomon.targets import targets
from domain.immunomon.turn import DIE_SIDES
from domain.match.moves import Move


def conceivable_moves(cards: Cards, state: ImmunomonState, seat: int) -> Iterator[Move]:
    match awaited(state):
        case "numbers":
            yield from map(moves.PickNumber, range(1, DIE_SIDES + 1))
        case "defence":
            yield from (moves.Defend(unit.name, enemy.name) for unit in state.army(seat) for enemy in state.enemies())
        case "main":
            yield from _main_phase(cards, state, seat)


def _main_phase(cards: Cards, state: ImmunomonState, seat: int) -> Iterator[Move]:
    army = state.army(seat)
    for card in map(cards.__getitem__, Hand(state, seat).candidates()):
        precursors = [unit.name for unit in army if card.precursors and cards[unit.card].is_any(card.precursors)]
        for target in targets(cards, state, card, card.effects, from_hand=True):
            yield from (moves.Play(card.id, target, precursor) for precursor in (*precursors, None))
    for unit in army:
        yield from (moves.Attack(unit.name, enemy.name) for enemy in state.enemies())
        card = cards[unit.card]
        for name, effects in card.uses.items():
            yield from (moves.Use(unit.name, name, target) for target in targets(cards, state, card, effects))
