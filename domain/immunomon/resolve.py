"""Carrying out a card's effects. None starts another, and none puts a card back within the same turn."""

from collections.abc import Sequence

from domain.cardsets.effects import Damage, Discard, Draw, Effect, Heal
from domain.immunomon import effects, facts
from domain.immunomon.cards import ImmunomonCard
from domain.immunomon.combat import can_harm, hurt, wound
from domain.immunomon.options import MAX_FIGURE
from domain.immunomon.state import Cards, ImmunomonState, Unit, deck_of
from domain.match.facts import Taken
from domain.match.step import Step

MAX_ENTRIES = 6  # effects that a player may enter each time a manual card acts
MAX_CAPTIVES = 20
_HOSTS = ("cell", "lab_mouse")
_LAST = frozenset({Draw, Discard, effects.Release})


class Resolver:
    """One card acting. `unit` is its name on the battlefield, if it is there."""

    def __init__(self, cards: Cards, state: ImmunomonState, step: Step, card: ImmunomonCard, unit: str = "") -> None:
        self.cards, self.state, self.step, self.card, self.unit = cards, state, step, card, unit
        self.seat = state.active

    def resolve(self, listed: Sequence[Effect], target: str | None = None, *, manual: bool = False) -> None:
        for effect in sorted(listed, key=lambda each: type(each) in _LAST) if len(listed) > 1 else listed:
            if self.card.type == "pathogen":
                self._pathogens(effect)
            elif type(effect) not in effects.AIMS:
                self._players(effect)
            elif isinstance(effect, effects.Search):
                self._search(target)
            elif target in self.state.units:  # an earlier effect may have defeated it
                self._aimed(effect, self.state.units[target])
        if manual:
            self._owe("effects", MAX_ENTRIES)

    def _either_side(self, effect: Effect) -> None:
        match effect:
            case Discard(count):
                self._owe("discard", count)
            case effects.Release(count):
                self._owe("pathogen", count)
            case effects.Grow(amount) if self.unit in self.state.units:
                self.step.emit(facts.Strengthened((self.unit,), amount, True))
            case effects.AddNumber(number) if number not in self.state.pathogen_numbers():
                self.step.emit(facts.NumberAdded(number, self.card.id))

    def _players(self, effect: Effect) -> None:
        state, step = self.state, self.step
        match effect:
            case Draw(count):
                self._owe("draw", count)
            case Heal(amount):
                self._heal(self.seat, amount)
            case effects.HealAll(amount):
                for seat in state.fighting():
                    self._heal(seat, amount)
            case effects.Fortify(amount):
                self._heal(self.seat, amount, beyond=amount)
            case effects.DamageAll(amount):
                self._wound(state.enemies(), amount)
            case effects.Boost(amount, trait):
                if names := tuple(unit.name for unit in self._army(trait) if unit.attack):
                    step.emit(facts.Strengthened(names, amount, False))
            case effects.Recycle(trait):
                if found := tuple(card for card in state.areas[self.seat].discards if self.cards[card].is_a(trait)):
                    step.emit(facts.ShuffleDue(self.seat, found))
            case effects.RemoveNumber() if state.added_numbers:
                step.emit(facts.NumberRemoved(state.added_numbers[-1], self.card.id))
            case _:
                self._either_side(effect)

    def _aimed(self, effect: Effect, target: Unit) -> None:
        match effect:
            case Damage(amount):
                self._wound([target], amount)
            case effects.Mend(amount):
                self._mend(target, amount)
            case effects.Tap() if not target.tapped:
                self.step.emit(facts.Tapped((target.name,)))
            # Only once a turn. Otherwise two cards that untap each other could make a turn endless.
            case effects.Untap() if target.tapped and not target.untapped_by_card:
                self.step.emit(facts.Untapped(target.name))
            case effects.Repel():
                self.step.emit(facts.Repelled(target.card, target.name))

    def _pathogens(self, effect: Effect) -> None:
        state, step = self.state, self.step
        match effect:
            case Damage(amount):
                hurt(state, self.seat, amount, self.card.id, step)
            case effects.DamageAll(amount):
                for seat in state.fighting():
                    hurt(state, seat, amount, self.card.id, step)
            case effects.DamageArmy(amount):
                self._wound(state.army(self.seat), amount)
            case Heal(amount) if self.unit in state.units:  # a manual card may be gone before its entry
                self._mend(state.units[self.unit], amount)
            case effects.Suppress(trait):
                reached = (unit for unit in self._army(trait) if can_harm(self.cards, self.card, unit))
                if names := tuple(unit.name for unit in reached if not unit.tapped):
                    step.emit(facts.Tapped(names))
            case effects.Infect(amount) if self.unit in state.units:
                hosts = [(seat, unit) for seat, unit in self._helpless() if self.cards[unit.card].type in _HOSTS]
                if hosts:
                    seat, host = hosts[0]
                    step.emit(facts.Infected(seat, host.card, host.name, self.card.id))
                    step.emit(facts.Strengthened((self.unit,), amount, True))
            case effects.Capture():
                helpless = self._helpless()
                if helpless and sum(unit.captured for unit in state.units.values()) < MAX_CAPTIVES:
                    seat, captive = max(helpless, key=lambda each: each[1].attack)
                    step.emit(facts.Captured(seat, captive.card, captive.name, self.card.id))
            case _:
                self._either_side(effect)

    def _helpless(self) -> list[tuple[int, Unit]]:
        """The cards of defeated armies that this pathogen can still take, oldest first."""
        return [
            (unit.owner, unit)
            for unit in self.state.units.values()
            if unit.owner is not None and not self.state.areas[unit.owner].hp
            if not unit.enemy and not unit.infected and can_harm(self.cards, self.card, unit)
        ]

    def _army(self, trait: str | None) -> list[Unit]:
        return [unit for unit in self.state.army(self.seat) if self.cards[unit.card].is_a(trait)]

    def _owe(self, what: facts.Due, count: int) -> None:
        if self.state.is_fighting(self.seat):
            self.step.emit(facts.Owed(self.seat, what, count, "card", self.card.id, self.unit))

    def _search(self, card: str | None) -> None:
        if card is not None:
            self.step.emit(Taken(self.seat, deck_of(self.seat), card, "hand"))
        self.step.emit(facts.ShuffleDue(self.seat, ()))

    def _wound(self, units: list[Unit], amount: int) -> None:
        wound([unit for unit in units if can_harm(self.cards, self.card, unit)], amount, self.card.id, self.step)

    def _mend(self, unit: Unit, amount: int) -> None:
        if mended := min(amount, self.cards[unit.card].hp - unit.hp):
            self.step.emit(facts.Mended(unit.name, mended))

    def _heal(self, seat: int, amount: int, beyond: int = 0) -> None:
        area = self.state.areas[seat]
        full = min(area.full_hp + beyond, MAX_FIGURE)
        if gained := min(amount, full - area.hp):
            self.step.emit(facts.Healed(seat, gained, area.hp + gained, full, self.card.id))
