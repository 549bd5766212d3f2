"""What decides a game of Immunomon: how fast the armies kill, against how fast the pathogens hurt.

Every feature is a ratio of attack to HP, so that it means the same in a set with other figures.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from math import log
from typing import NamedTuple

from domain.cardsets.effects import Damage, Effect, Heal
from domain.immunomon import advice, effects, moves
from domain.immunomon.cards import ImmunomonCard
from domain.immunomon.play import ImmunomonPlay
from domain.immunomon.state import PATHOGENS, Cards, ImmunomonState, Unit, deck_of
from domain.match.moves import UNNAMED, Move
from domain.match.parts.review import Evaluator, Features
from domain.match.state import Pile, instances

_STALLED_ROUNDS = 40
_MAX_REMEMBERED = 64


class _Worth(NamedTuple):
    attack: float  # that it adds to an army, beyond its precursor's
    cost: float
    pays: float  # 1 if it is spent on other cards
    healing: float
    damage: float
    engine: float  # 1 if it works turn after turn without attacking


class _Sums(NamedTuple):
    army: float
    hand: _Worth
    deck: _Worth


def _amount(listed: Iterable[Effect], *kinds: type[Effect]) -> int:
    return sum(getattr(effect, "amount", 0) for effect in listed if isinstance(effect, kinds))


def _worth(cards: Cards, card: ImmunomonCard, paid_with: set[str]) -> _Worth:
    replaced = min((each.attack for each in cards.values() if each.is_any(card.precursors)), default=0)
    return _Worth(
        max(0, card.attack - replaced),
        len(card.cost),
        card.id in paid_with,
        _amount(card.effects, Heal, effects.HealAll, effects.Fortify),
        _amount(card.effects, Damage, effects.DamageAll, effects.Boost),
        bool(card.each_turn or card.abilities or card.defends),
    )


def _total(worths: Iterable[_Worth]) -> _Worth:
    return _Worth(*map(sum, zip(_Worth(0, 0, 0, 0, 0, 0), *worths, strict=True)))


class ImmunomonEvaluator(Evaluator[ImmunomonState]):
    feature_names = (
        *("constant", "seats", "alone", "fallen", "pathogens_left", "log_pathogens_left", "log_army", "log_army_soon"),
        *("log_army_in_the_end", "log_hp", "log_least_hp", "log_full_hp", "arrivals", "arrivals_while_weak", "enemies"),
        *("turns_to_clear", "damage_this_turn", "damage_to_clear", "log_damage_to_clear", "overrun", "damage_to_come"),
        *("log_damage_in_all", "weakest_army", "healing", "damage_held", "engines", "spare_payment", "rounds_gone"),
        *("pathogens_due", "early", "tappers", "left_alone", "left_by_seats", "left_late", "late_alone"),
        "worst_to_come",
    )
    deals, width, margin = 2, 2, 0.15
    first_look_ends_turn = False

    def __init__(self, rules: ImmunomonPlay) -> None:
        super().__init__(rules)
        cards = self.cards = rules.cards
        # Sets differ in ways that the features miss, so the one that most tables play has weights of its own.
        self._stage = "starter" if rules.card_set and rules.card_set.name == "immunomon-starter" else "any"
        paid_with = {paid for card in cards.values() for paid in card.cost}
        self._worths = {card.id: _worth(cards, card, paid_with) for card in cards.values()}
        self._by_instance = {
            each: self._worths[card.id] for card in cards.values() for each in instances([card.id] * card.copies)
        }
        self._tappers = {
            card.id for card in cards.values() if any(advice.stops(each.effects) for each in card.abilities)
        }
        self._totals: dict[tuple[str, ...], _Worth] = {}
        every_deck = [self._worths[card] for deck in rules.decks.values() for card in deck]
        self._any_deck = _Worth(*(figure / len(rules.decks) for figure in _total(every_deck)))
        self._any_deck_size = len(every_deck) // len(rules.decks)
        # By pathogen: its HP, and what it does each turn to the seat whose turn it is and to all seats.
        self._pathogens = {
            card.id: (card.hp, _amount(card.each_turn, Damage), _amount(card.each_turn, effects.DamageAll))
            for card in cards.values()
        }
        self._usual_hp = sum(cards[each].hp for each in rules.pathogens) / len(rules.pathogens)
        self._usual_damage = 1 + sum(self._damage(each, cards[each].attack, 1) for each in rules.pathogens) / len(
            rules.pathogens
        )

    def _damage(self, card: str, attack: int, seats: int) -> float:
        """To the mean seat, in one turn."""
        _, to_one, to_all = self._pathogens[card]
        return to_all + (to_one + attack * (0.5 if self.cards[card].attacks_army else 1)) / seats

    def features(self, state: ImmunomonState) -> Features:
        seats = state.fighting()
        if not seats:
            return Features(self._stage, 1, {})
        count, usual = len(seats), self._usual_hp
        armies, ready, engines, enemies = self._battlefield(state)
        tappers = Counter(
            [unit.owner for unit in state.units.values() if unit.card in self._tappers and not unit.enemy]
        )
        sums = [self._sums(state, seat, armies[seat]) for seat in seats]
        hand, deck = _total(each.hand for each in sums), _total(each.deck for each in sums)
        floor = usual / 20
        army = floor + sum(each.army for each in sums) / count
        soon = army + sum(e.hand.attack * min(1, (e.hand.pays + 1) / (e.hand.cost + 1)) for e in sums) / count / 2
        in_the_end = army + (hand.attack + deck.attack) / count
        health = [state.areas[seat].hp for seat in seats]
        hp = sum(health) / count
        now, to_clear, turns = self._fight(state, enemies, ready, (army + soon) / 2, count)
        waiting = state.piles[PATHOGENS].cards() + state.to_shuffle.get(PATHOGENS, [])
        pace = (soon + in_the_end) / 2
        threats = [
            self._damage(card, self.cards[card].attack, count) * max(0.05, self.cards[card].hp / pace - 0.7)
            for card in waiting
        ]
        to_come, gone = sum(threats), min(1, state.turn / len(state.areas) / 14)
        arrivals = len(state.pathogen_numbers()) / 20 if waiting else 0
        left = (len(waiting) + len(enemies)) / len(self.rules.pathogens)
        weak = min(4, usual / soon)
        row = [
            1,
            log(count),
            count == 1,
            1 - count / len(state.areas),
            left,
            log(left + 0.05),
            log(army / usual),
            log(soon / usual),
            log(in_the_end / usual),
            log(hp / self._usual_damage + 0.1),
            log(min(health) / hp + 0.1),
            log(sum(state.areas[seat].full_hp for seat in seats) / count / self._usual_damage + 0.1),
            arrivals,
            arrivals * weak * min(count, 8) ** 0.5,
            min(len(enemies), 4),
            log(1 + turns),
            min(1.5, now / hp),
            min(2, to_clear / hp),
            log(0.1 + to_clear / hp),
            to_clear > max(health) + hand.healing / count,
            min(4, to_come / hp),
            log(0.05 + (to_clear + to_come) / (hp + hand.healing / count)),
            log((floor + min(each.army for each in sums)) / army),
            min(1, hand.healing / count / hp),
            min(1, hand.damage / count / usual),
            min(engines / count, 8) / 4,
            min(hand.pays / count, 10) / 5,
            gone,
            weak * sum(debt.count for debt in state.debts if debt.what == "pathogen"),
            not state.turn,
            sum([min(2, tappers[seat]) for seat in seats]) / count,
            left * (count == 1),
            left * min(count, 8) / 8,
            left * gone,
            gone * (count == 1),
            min(2, max(threats, default=0) / hp),
        ]
        return Features(self._stage, 1, {0: row})

    def _battlefield(self, state: ImmunomonState) -> tuple[list[float], float, float, list[Unit]]:
        """Each army's attack, the attack that is left in this turn, the armies' engines, and the enemies."""
        armies, ready, engines, enemies = [0.0] * len(state.areas), 0.0, 0.0, []
        may_attack = state.phase in ("roll", "draw", "main")
        for unit in state.units.values():
            if unit.enemy or unit.owner is None:
                enemies.append(unit)
            elif state.areas[unit.owner].hp:
                strength = 1.3 if self.cards[unit.card].strong_against else 1
                armies[unit.owner] += unit.attack * strength
                engines += self._worths[unit.card].engine
                if may_attack and unit.owner == state.active and not unit.tapped and not unit.attacked:
                    ready += unit.power * strength
        return armies, ready, engines, enemies

    def _sums(self, state: ImmunomonState, seat: int, army: float) -> _Sums:
        """A `?`, and a card that is about to be drawn, count as the deck's mean card."""
        area, pile = state.areas[seat], state.piles.get(deck_of(seat))
        if pile is None:
            unseen, listed, size = self._any_deck, self._any_deck_size, self._any_deck_size
        else:
            unseen = self._total_of(pile.instances)
            listed, size = len(pile.instances), pile.size
        due = sum(debt.count for debt in state.debts if debt.what == "draw" and debt.seat == seat)
        due += state.options.opening_hand if state.phase == "decks" else 0
        due += state.options.draw if state.phase == "roll" and state.active == seat else 0
        share = (listed - size + min(due, size)) / max(1, listed)
        named = self._total_of([card for card in area.hand if card != UNNAMED])
        if not share:
            return _Sums(army, named, unseen)
        hand = _Worth(*[held + figure * share for held, figure in zip(named, unseen, strict=True)])
        return _Sums(army, hand, _Worth(*(figure * (1 - share) for figure in unseen)))

    def _total_of(self, cards: list[str]) -> _Worth:
        """A search meets the same hands and decks again and again."""
        key = tuple(cards)
        if key not in self._totals:
            if len(self._totals) >= _MAX_REMEMBERED:
                self._totals.clear()
            self._totals[key] = _total(map(self._by_instance.__getitem__, cards))
        return self._totals[key]

    def _fight(
        self, state: ImmunomonState, enemies: list[Unit], ready: float, army: float, seats: int
    ) -> tuple[float, float, float]:
        """The damage in this turn, the damage until the battlefield is clear, and the turns that takes."""
        hurting = [(self._damage(e.card, e.power, seats) if not e.captured else e.power / seats, e) for e in enemies]
        now = in_all = 0.0
        hp_ahead = -ready
        for damage, enemy in sorted(hurting, key=lambda each: -each[0] / max(1, each[1].hp)):
            hp_ahead += enemy.hp
            if hp_ahead > 0:
                now += 0 if enemy.tapped else damage
                turns = hp_ahead / army
                in_all += damage * (turns - 0.5 if turns > 1.5 else turns**2 / 2.25)
        return now, now + in_all, max(0, hp_ahead) / army

    def kind_of_card(self, card: str) -> str:
        if self.cards[card].type == "pathogen":
            return f"{self.cards[card].hp:06} {card}"
        return str(self._worths[card])

    def kind_of_move(self, state: ImmunomonState, seat: int, move: Move) -> Hashable | None:
        match move:
            case moves.EnterEffect() | moves.EndEffects():
                return None
            case moves.ChooseDeck() | moves.PickNumber():
                return "a matter of taste"
            case moves.Play():
                kind = "play", move.card, _alike(state, move.target), _alike(state, move.precursor)
                return None if self.cards[move.card].manual else kind
            case moves.Use():
                return (
                    ("use", _alike(state, move.card), move.ability, _alike(state, move.target))
                    if move.ability
                    else None
                )
            case moves.Attack():  # the order in which cards attack one enemy seldom matters
                return "attack", _alike(state, move.target)
            case moves.Defend():
                return "defend", _alike(state, move.card), _alike(state, move.target)
        return move

    def worth_trying(self, state: ImmunomonState, seat: int, legal: list[Move]) -> list[Move]:
        return legal if advice.may_call_pathogen(state, seat) else advice.without_offensive(legal)

    def sensible(self, state: ImmunomonState, seat: int, legal: list[Move]) -> list[Move]:
        return legal if self.is_stalled(state) else advice.sensible(self.cards, state, seat, legal)

    def is_stalled(self, state: ImmunomonState) -> bool:
        return state.turn > _STALLED_ROUNDS * len(state.areas)

    def redeal(self, state: ImmunomonState, seat: int, order: Mapping[str, float]) -> bool:
        """No other hand is played in this seat's turn, so those go back to being `?`."""
        for other, area in enumerate(state.areas):
            if (pile := state.piles.get(deck_of(other))) is not None:
                named = [card for card in area.hand if card != UNNAMED and other != seat]
                unseen = instances(sorted(pile.cards() + named))
                state.piles[deck_of(other)] = Pile(pile.shuffles, unseen, pile.unnamed + len(named))
                area.hand = area.hand if other == seat else [UNNAMED] * len(area.hand)
        return UNNAMED not in state.areas[seat].hand


def _alike(state: ImmunomonState, name: str | None) -> Hashable:
    unit = state.units.get(name or "")
    return (unit.card, unit.hp, unit.power, unit.tapped, unit.enemy) if unit else name
