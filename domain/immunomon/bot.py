"""The greedy bot builds an army, then takes on the pathogens one at a time. It reads no hand but its own."""

from collections.abc import Callable, Sequence
from typing import Any

from domain.cardsets.effects import Damage, Draw, Effect, Heal
from domain.immunomon import effects, moves
from domain.immunomon.cards import ImmunomonCard
from domain.immunomon.combat import blow, can_harm
from domain.immunomon.play import ImmunomonPlay
from domain.immunomon.state import Cards, ImmunomonState, Unit
from domain.match.moves import Move
from domain.match.parts.bots import BotPart, RandomSource, best_move

_PATIENCE_ROUNDS = 10  # turns of its own that it spends building, at most
_STALEMATE_TURNS = 150
# The order of a turn: what strengthens an attack, the attacks, new cards, then the next pathogen.
_PREPARE, _STRIKE, _BUILD, _PRESS_ON, _PASS, _NEVER = 5.0, 4.0, 2.0, 1.0, 0.0, -1.0
_ON_A_CARD = frozenset({Damage, effects.Tap, effects.Repel, effects.Untap, effects.Mend})
_ALWAYS_GOOD = frozenset({Draw, effects.Fortify, effects.Grow})


def greedy_move(cards: Cards, state: ImmunomonState, seat: int, legal: list[Move], rng: RandomSource) -> Move:
    if len(legal) == 1:
        return rng.choice(legal)
    ranker = _MoveRanker(cards, state, seat)
    return best_move(legal, [_RANKINGS.get(type(move), _passing)(ranker, move) for move in legal], rng)


def _fraction(figure: float) -> float:
    """Ranks moves within one step of the turn."""
    return figure / (figure + 1000)


class _MoveRanker:
    def __init__(self, cards: Cards, state: ImmunomonState, seat: int) -> None:
        self.cards, self.state, self.seat, self.area = cards, state, seat, state.areas[seat]
        self.enemies = state.enemies()
        self._strikes = False  # once there is an attack to make, no effect but a boost can be the best move
        self._ready: list[Unit] | None = None
        self._known: dict[tuple[str, str | None, str | None], float] = {}  # copies of a card are worth the same

    @property
    def ready(self) -> list[Unit]:
        if self._ready is None:
            army = self.state.army(self.seat)
            self._ready = [unit for unit in army if not unit.tapped and not unit.attacked and unit.power]
        return self._ready

    def attack(self, move: moves.Attack) -> float:
        unit, target = self.state.units[move.card], self.state.units[move.target]
        damage, card = blow(self.cards, unit, target), self.cards[unit.card]
        gives_up_defence = card.defends and not card.attacks_without_tapping
        if gives_up_defence and not target.tapped and target.hp > sum([each.power for each in self.ready]):
            return _NEVER if target.power > damage else _STRIKE
        self._strikes = True
        return _STRIKE + _fraction(1000 * (target.power + 1) * min(damage, target.hp) / target.hp / unit.power)

    def play(self, move: moves.Play) -> float:
        card = self.cards[move.card]
        if not card.is_permanent:
            return self._effects(card, card.effects, move.target)
        early = not card.enters_tapped and not move.precursor
        return (_PREPARE if early else _BUILD) + _fraction(card.attack + 500 * len(card.each_turn + card.precursors))

    def use(self, move: moves.Use) -> float:
        key = self.state.units[move.card].card, move.ability, move.target
        if key not in self._known:
            card = self.cards[key[0]]
            self._known[key] = self._effects(card, card.uses[move.ability], move.target)
        return self._known[key]

    def offensive(self, move: moves.Offensive) -> float:
        return _PRESS_ON if self._time_to_press_on() else _NEVER

    def defend(self, move: moves.Defend) -> float:
        return _PRESS_ON + _fraction(self.state.units[move.target].power)

    def discard(self, move: moves.DiscardCard) -> float:
        return -_fraction(self.cards[move.card].attack + self.cards[move.card].hp)

    def _effects(self, card: ImmunomonCard, listed: Sequence[Effect], target: str | None) -> float:
        best, unit = _NEVER, self.state.units.get(target) if target else None
        for effect in listed:
            if self._strikes and type(effect) is not effects.Boost:
                continue
            worth = self._on_a_card(effect, unit) if type(effect) in _ON_A_CARD else self._effect(card, effect, target)
            if worth > best:
                best = worth
        return best

    def _on_a_card(self, effect: Effect, unit: Unit | None) -> float:
        if unit is None:
            return _NEVER
        if type(effect) is effects.Mend:
            return _BUILD if unit.hp < self.cards[unit.card].hp else _NEVER
        if type(effect) is effects.Untap:
            helps = unit.tapped and not unit.untapped_by_card and unit.power > 0 and bool(self.enemies)
        else:
            helps = not unit.tapped
        return _BUILD + 1 + _fraction(unit.power) if helps else _NEVER

    def _effect(self, card: ImmunomonCard, effect: Effect, target: str | None) -> float:
        cards, area = self.cards, self.area
        if type(effect) is effects.Search:
            return _BUILD + _fraction(cards[target].attack) if target else _NEVER
        if type(effect) is Heal or type(effect) is effects.HealAll:
            return _BUILD if area.full_hp - area.hp >= effect.amount else _NEVER
        if type(effect) is effects.Boost:
            helps = self._outmatched() and any(cards[each.card].is_a(effect.trait) for each in self.ready)
            return _PREPARE if helps else _NEVER
        if type(effect) is effects.DamageAll:
            return _BUILD + 1 if any(can_harm(cards, card, enemy) for enemy in self.enemies) else _NEVER
        if type(effect) is effects.Recycle:
            return _BUILD if sum([cards[each].is_a(effect.trait) for each in area.discards]) > 2 else _NEVER
        if type(effect) is effects.RemoveNumber:
            return _BUILD if self.state.added_numbers else _NEVER
        return _BUILD if type(effect) in _ALWAYS_GOOD else _NEVER

    def _outmatched(self) -> bool:
        to_beat = sum([enemy.hp for enemy in self.enemies])
        return to_beat > 0 and to_beat > sum([unit.power for unit in self.ready])

    def _time_to_press_on(self) -> bool:
        state = self.state
        if state.turn > _STALEMATE_TURNS:
            return True  # stop defending, so that a stalled game ends
        built = state.offensive_turn is not None or state.turn > _PATIENCE_ROUNDS * len(state.areas)
        return built and not self.enemies


def _passing(ranker: _MoveRanker, move: Move) -> float:
    """The bot cannot read a manual card, so it enters no effect."""
    return _NEVER if type(move) is moves.EnterEffect else _PASS


_RANKINGS: dict[type[Move], Callable[[_MoveRanker, Any], float]] = {
    moves.Attack: _MoveRanker.attack,
    moves.Play: _MoveRanker.play,
    moves.Use: _MoveRanker.use,
    moves.Offensive: _MoveRanker.offensive,
    moves.Defend: _MoveRanker.defend,
    moves.DiscardCard: _MoveRanker.discard,
}


class ImmunomonBots(ImmunomonPlay, BotPart[ImmunomonState]):
    def greedy_move(self, state: ImmunomonState, seat: int, legal: list[Move], rng: RandomSource) -> Move:
        return greedy_move(self.cards, state, seat, legal, rng)
