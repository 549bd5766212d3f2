"""Attacks, defenders and damage."""

from collections.abc import Sequence

from domain.immunomon import facts
from domain.immunomon.cards import ImmunomonCard
from domain.immunomon.moves import Attack, Defend
from domain.immunomon.state import Cards, ImmunomonState, Unit
from domain.match.step import Step
from domain.refusal import Refusal


def can_harm(cards: Cards, source: ImmunomonCard, unit: Unit) -> bool:
    if not cards[unit.card].hp:
        return False  # a resource or a cytokine that stays, and has no HP to lose
    # Any card can harm a captured one. Otherwise a set in which every cell has `only` could not be won.
    return not source.only or unit.captured or cards[unit.card].is_any(source.only)


def blow(cards: Cards, striker: Unit, struck: Unit) -> int:
    strong_against = cards[striker.card].strong_against
    double = strong_against and not striker.captured and cards[struck.card].is_any(strong_against)
    return striker.power * (2 if double else 1)


def wound(units: Sequence[Unit], amount: int, by: str, step: Step) -> None:
    if units and amount:
        step.emit(facts.Wounded(tuple(unit.name for unit in units), amount, by))
        for unit in units:
            if unit.hp <= 0:
                step.emit(facts.CardDefeated(unit.card, unit.name, unit.enemy, by))


def hurt(state: ImmunomonState, seat: int, amount: int, by: str, step: Step) -> None:
    hp = state.areas[seat].hp
    if lost := min(amount, hp):
        step.emit(facts.Hurt(seat, lost, hp - lost, by))
        if lost == hp:
            step.emit(facts.SeatDefeated(seat, by))


def _fight(cards: Cards, attacker: Unit, target: Unit, step: Step) -> None:
    wound([target], blow(cards, attacker, target), attacker.card, step)
    card = cards[target.card]
    # The two blows fall together, so a card strikes back even as it is defeated.
    if card.strikes_back and not target.captured and can_harm(cards, card, attacker):
        wound([attacker], blow(cards, target, attacker), target.card, step)


def ready_unit(state: ImmunomonState, seat: int, name: str, step: Step) -> Unit:
    unit = state.units.get(name)
    if unit is None or unit.enemy or unit.owner != seat:
        raise Refusal("not_in_army", "{Seat}'s army holds no {card:own_card}.", seat=seat, card=name)
    if unit.tapped:
        step.refuse_unless_waived(Refusal("card_tapped", "{card} is tapped until the next turn begins.", card=name))
    return unit


def _enemy(state: ImmunomonState, name: str) -> Unit:
    unit = state.units.get(name)
    if unit is None or not unit.enemy:
        raise Refusal("invalid_target", "No enemy on the battlefield is called {card}.", card=name)
    return unit


def _guards(cards: Cards, enemies: list[Unit]) -> list[Unit]:
    return [unit for unit in enemies if cards[unit.card].defends and not unit.tapped and not unit.captured]


def attacks(cards: Cards, state: ImmunomonState, army: list[Unit]) -> list[Attack]:
    enemies = state.enemies()
    if not enemies:
        return []
    targets = _guards(cards, enemies) or enemies
    return [
        Attack(unit.name, target.name)
        for unit in army
        if not unit.tapped and not unit.attacked and unit.power
        for target in targets
        if can_harm(cards, cards[unit.card], target)
    ]


def attack(cards: Cards, state: ImmunomonState, seat: int, move: Attack, step: Step) -> None:
    unit = ready_unit(state, seat, move.card, step)
    if not unit.power:
        raise Refusal("cannot_attack", "{card} has no attack.", card=unit.name)
    if unit.attacked:
        step.refuse_unless_waived(
            Refusal("already_attacked", "{card} attacks without tapping, but only once a turn.", card=unit.name)
        )
    target, card = _enemy(state, move.target), cards[unit.card]
    if not can_harm(cards, card, target):
        step.refuse_unless_waived(
            Refusal("invalid_target", "{card} can harm only: {kinds:card}.", card=unit.name, kinds=card.only)
        )
    guards = _guards(cards, state.enemies())
    if guards and target not in guards:
        step.refuse_unless_waived(
            Refusal("target_defended", "{card} defends the pathogens while it is untapped.", card=guards[0].name)
        )
    step.emit(facts.Attacked(seat, unit.card, unit.name, target.name))
    _fight(cards, unit, target, step)


def _is_threat(unit: Unit) -> bool:
    return unit.power > 0 and not unit.tapped and not unit.defender


def defences(cards: Cards, state: ImmunomonState) -> list[Defend]:
    threats = [unit for unit in state.enemies() if _is_threat(unit)]
    defenders = [unit for unit in state.army(state.active) if cards[unit.card].defends and not unit.tapped]
    return [Defend(unit.name, threat.name) for unit in defenders for threat in threats]


def defend(cards: Cards, state: ImmunomonState, seat: int, move: Defend, step: Step) -> None:
    unit = ready_unit(state, seat, move.card, step)
    if not cards[unit.card].defends:
        step.refuse_unless_waived(Refusal("cannot_defend", "{card} is not a defender.", card=unit.name))
    if not _is_threat(_enemy(state, move.target)):
        raise Refusal("invalid_target", "{card} is not about to attack, or already faces a defender.", card=move.target)
    step.emit(facts.Defended(seat, unit.card, unit.name, move.target))


def enemy_attack(cards: Cards, state: ImmunomonState, enemy: Unit, step: Step) -> None:
    card, seat = cards[enemy.card], state.active
    target = state.units.get(enemy.defender)
    if target is None and card.attacks_army and enemy.power:
        prey = (unit for unit in state.army(seat) if can_harm(cards, card, unit))
        target = min(prey, key=lambda unit: unit.hp, default=None)
    step.emit(facts.PathogenAttacked(seat, enemy.card, enemy.name, target.name if target else ""))
    if target is None:
        hurt(state, seat, enemy.power, enemy.card, step)
    else:
        _fight(cards, enemy, target, step)
