"""The greedy bot builds an army, then takes on the pathogens one at a time. It reads no hand but its own."""

from collections.abc import Sequence

from domain.cardsets.effects import Damage, Draw, Effect, Heal
from domain.immunomon import effects, moves
from domain.immunomon.cards import ImmunomonCard
from domain.immunomon.combat import blow, can_harm
from domain.immunomon.main_phase import abilities
from domain.immunomon.play import ImmunomonPlay
from domain.immunomon.state import Cards, ImmunomonState, Unit
from domain.match.moves import Move
from domain.match.parts.bots import BotPart, RandomSource

_PATIENCE_ROUNDS = 10  # turns of its own that it spends building, at most
_STALEMATE_TURNS = 150
# The order of a turn: what strengthens an attack, the attacks, new cards, then the next pathogen.
_PREPARE, _STRIKE, _BUILD, _PRESS_ON, _PASS, _NEVER = 5.0, 4.0, 2.0, 1.0, 0.0, -1.0


def greedy_move(cards: Cards, state: ImmunomonState, seat: int, legal: list[Move], rng: RandomSource) -> Move:
    ranker = _MoveRanker(cards, state, seat)
    worth = [ranker.worth(move) for move in legal]
    best = max(worth)
    return rng.choice([move for move, each in zip(legal, worth, strict=True) if each == best])


def _fraction(figure: float) -> float:
    """Ranks moves within one step of the turn."""
    return figure / (figure + 1000)


class _MoveRanker:
    def __init__(self, cards: Cards, state: ImmunomonState, seat: int) -> None:
        self.cards, self.state, self.area = cards, state, state.areas[seat]
        self.army, self.enemies = state.army(seat), state.enemies()
        self.ready = [unit for unit in self.army if unit.power and not unit.tapped and not unit.attacked]

    def worth(self, move: Move) -> float:
        units = self.state.units
        match move:
            case moves.Attack():
                return self._attack(units[move.card], units[move.target])
            case moves.Play():
                return self._play(self.cards[move.card], move)
            case moves.Use():
                card = self.cards[units[move.card].card]
                return self._effects(card, abilities(card)[move.ability], move.target)
            case moves.Offensive():
                return _PRESS_ON if self._time_to_press_on() else _NEVER
            case moves.Defend():
                return _PRESS_ON + _fraction(units[move.target].power)
            case moves.DiscardCard():
                return -_fraction(self.cards[move.card].attack + self.cards[move.card].hp)
            case moves.EnterEffect():
                return _NEVER  # the bot cannot read a manual card, so it enters no effect
        return _PASS

    def _attack(self, unit: Unit, target: Unit) -> float:
        damage = blow(self.cards, unit, target)
        card = self.cards[unit.card]
        gives_up_defence = card.defends and not card.attacks_without_tapping
        if gives_up_defence and not target.tapped and target.hp > sum(each.power for each in self.ready):
            return _NEVER if target.power > damage else _STRIKE
        return _STRIKE + _fraction(1000 * (target.power + 1) * min(damage, target.hp) / target.hp / unit.power)

    def _play(self, card: ImmunomonCard, move: moves.Play) -> float:
        if not card.is_permanent:
            return self._effects(card, card.effects, move.target)
        early = not card.enters_tapped and not move.precursor
        return (_PREPARE if early else _BUILD) + _fraction(card.attack + 500 * len(card.each_turn + card.precursors))

    def _effects(self, card: ImmunomonCard, listed: Sequence[Effect], target: str | None) -> float:
        return max((self._effect(card, effect, target) for effect in listed), default=_NEVER)

    def _effect(self, card: ImmunomonCard, effect: Effect, target: str | None) -> float:
        unit = self.state.units.get(target or "")
        match effect:
            case Draw() | effects.Fortify() | effects.Grow():
                return _BUILD
            case effects.Search() if target:
                return _BUILD + _fraction(self.cards[target].attack)
            case effects.Recycle(trait) if sum(self.cards[each].is_a(trait) for each in self.area.discards) > 2:
                return _BUILD
            case Heal(amount) | effects.HealAll(amount) if self.area.full_hp - self.area.hp >= amount:
                return _BUILD
            case effects.RemoveNumber() if self.state.added_numbers:
                return _BUILD
            case effects.Boost(_, trait) if self._outmatched():
                return _PREPARE if any(self.cards[each.card].is_a(trait) for each in self.ready) else _NEVER
            case Damage() | effects.Tap() | effects.Repel() if unit and not unit.tapped:
                return _BUILD + 1 + _fraction(unit.power)
            case effects.DamageAll() if any(can_harm(self.cards, card, enemy) for enemy in self.enemies):
                return _BUILD + 1
            case effects.Untap() if unit and self.enemies and unit.tapped and unit.power and not unit.untapped_by_card:
                return _BUILD + 1 + _fraction(unit.power)
            case effects.Mend() if unit and unit.hp < self.cards[unit.card].hp:
                return _BUILD
        return _NEVER

    def _outmatched(self) -> bool:
        return sum(enemy.hp for enemy in self.enemies) > sum(unit.power for unit in self.ready)

    def _time_to_press_on(self) -> bool:
        state = self.state
        if state.turn > _STALEMATE_TURNS:
            return True  # stop defending, so that a stalled game ends
        built = state.offensive_turn is not None or state.turn > _PATIENCE_ROUNDS * len(state.areas)
        return built and not self.enemies


class ImmunomonBots(ImmunomonPlay, BotPart[ImmunomonState]):
    def greedy_move(self, state: ImmunomonState, seat: int, legal: list[Move], rng: RandomSource) -> Move:
        return greedy_move(self.cards, state, seat, legal, rng)
