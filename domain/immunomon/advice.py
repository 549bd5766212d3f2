"""Rules of thumb whose gain lies beyond the end of the turn, or that the greedy bot lacks."""

from collections.abc import Iterable

from domain.cardsets.effects import Damage, Effect
from domain.immunomon import effects, moves
from domain.immunomon.combat import blow, can_harm
from domain.immunomon.state import Cards, ImmunomonState, Unit, deck_of
from domain.match.moves import Move

_PATIENCE_ROUNDS = 14  # turns of its own that a seat spends building, at most


def sensible(cards: Cards, state: ImmunomonState, seat: int, legal: list[Move]) -> list[Move]:
    if isinstance(legal[0], moves.DiscardCard):
        return _spare_cards(cards, state, seat, legal)
    if state.phase != "main":
        return legal
    if any(unit.enemy and not unit.tapped for unit in state.units.values()):
        return _stopping(cards, state, seat, legal) or without_offensive(legal)
    return legal if may_call_pathogen(state, seat) else without_offensive(legal)


def without_offensive(legal: list[Move]) -> list[Move]:
    return [move for move in legal if type(move) is not moves.Offensive]


def may_call_pathogen(state: ImmunomonState, seat: int) -> bool:
    """Only once the deck has given what it can, and while most of the army has yet to attack."""
    pile = state.piles.get(deck_of(seat))
    if pile is None or (pile.size and state.turn <= _PATIENCE_ROUNDS * len(state.areas)) or state.enemies():
        return False
    army = state.army(seat)
    return 2 * sum([unit.power for unit in _ready(army)]) >= sum([unit.power for unit in army])


def stops(listed: Iterable[Effect]) -> bool:
    return any(type(effect) in (effects.Tap, effects.Repel) for effect in listed)


def _ready(army: list[Unit]) -> list[Unit]:
    return [unit for unit in army if not unit.tapped and not unit.attacked]


def _threat(cards: Cards, enemy: Unit) -> int:
    each_turn = () if enemy.captured else cards[enemy.card].each_turn
    return enemy.power + sum([2 * each.amount for each in each_turn if isinstance(each, Damage | effects.DamageAll)])


def _stopping(cards: Cards, state: ImmunomonState, seat: int, legal: list[Move]) -> list[Move]:
    """Before any attack, the moves that tap or repel the worst enemy which the army cannot defeat in this turn."""
    by_target: dict[str, list[Move]] = {}
    for move in legal:
        if type(move) is moves.Use and move.target and stops(cards[state.units[move.card].card].uses[move.ability]):
            by_target.setdefault(move.target, []).append(move)
    if not by_target:
        return []
    ready, spent, survivors = _ready(state.army(seat)), 0.0, []
    for enemy in sorted(state.enemies(), key=lambda each: -(each.power + 1) / each.hp if each.hp else 0):
        power = sum([blow(cards, unit, enemy) for unit in ready if can_harm(cards, cards[unit.card], enemy)])
        spent += enemy.hp / power if power else 2
        if spent > 0.9 and not enemy.tapped and enemy.name in by_target:
            survivors.append(enemy)
    return by_target[max(survivors, key=lambda each: _threat(cards, each)).name] if survivors else []


def _spare_cards(cards: Cards, state: ImmunomonState, seat: int, legal: list[Move]) -> list[Move]:
    """Not those that pay for other cards, unless the hand has more of them than it can spend."""
    hand = state.areas[seat].hand
    owed = [paid for card in hand if card in cards for paid in cards[card].cost]
    payments = {paid for card in cards.values() for paid in card.cost}
    discards = [move for move in legal if isinstance(move, moves.DiscardCard)]
    spare = [m for m in discards if m.card not in payments or hand.count(m.card) > owed.count(m.card) + 2]
    return [*(spare or discards)]
