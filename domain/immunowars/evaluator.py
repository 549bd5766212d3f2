"""What decides a game of ImmunoWars: the life that a seat has beyond its infections, its ATP, and its cards."""

from collections.abc import Collection, Hashable, Mapping
from math import log, sqrt
from typing import NamedTuple

from domain.immunowars import moves
from domain.immunowars.cards import SPRUNG
from domain.immunowars.play import ImmunoWarsPlay
from domain.immunowars.redeal import redeal
from domain.immunowars.state import ACTIONS, AWAKENING_ATP, HAND_LIMIT, ImmunoWarsState
from domain.immunowars.worth import CHRONIC_TURNS, Worth, damage, total, worths
from domain.match.chance import CardRequest
from domain.match.moves import CardMove, Move
from domain.match.parts.review import Evaluator, Features

_HORIZON = 5
_MAX_REMEMBERED = 128
_PLAYS = (moves.Infect, moves.PlayCard, moves.Equip, moves.Activate, moves.DiscardCard, moves.Sell, moves.Unequip)


class _Prognosis(NamedTuple):
    life: float  # HP and armour, less damage that is about to land
    outlook: float  # life, less what its infections will still do
    timed: float  # that part of it which ends by itself
    chronic: float  # at each Countdown
    curable: float  # the most damage that one of its cards can stop
    contagion: float
    death: float  # in how many rounds its infections will kill it, at most `_HORIZON`


class ImmunoWarsEvaluator(Evaluator[ImmunoWarsState]):
    feature_names = (
        *("outlook", "log_outlook", "armour", "timed_damage", "chronic_damage", "curable", "contagion"),
        *("death_near", "dies_first", "dies_this_turn", "weakest"),
        *("atp", "root_atp", "harm_in_reach", "harm_affordable", "can_kill"),
        *("held_harm", "held_damage", "held_healing", "held_atp", "held_cures", "held_armour"),
        *("held_income", "held_vaccines", "held_draws", "held_sale", "hand", "worn_damage", "worn_cures", "income"),
        *("vaccine_cover", "turns_to_wait", "actions", "draws_due", "discards_due"),
    )
    deals, width, margin = 6, 3, 0.01

    def __init__(self, rules: ImmunoWarsPlay) -> None:
        super().__init__(rules)
        self.cards = rules.cards
        self._worths = worths(self.cards)
        self._totals: dict[tuple[str, ...], Worth] = {}
        self._sprung = frozenset(card.id for card in self.cards.values() if card.type in SPRUNG)
        # The search spreads its deals over the kinds in their order, so cards that can end a game are kept together.
        self._kinds = {
            card: f"{worth.direct_damage:05.2f} {worth.harm:05.2f} {card}" for card, worth in self._worths.items()
        }
        # By card, ability and symptoms: the damage at the first Countdown, and at each.
        self._damage = {
            (card.id, number, heavy): (damage(ability.once(heavy)), damage(ability.each_turn(heavy)))
            for card in self.cards.values()
            for number, ability in enumerate(card.abilities)
            for heavy in (False, True)
        }

    def features(self, state: ImmunoWarsState) -> Features:
        seats = state.living(state.active + (state.phase == "countdown"))
        undecided = state.phase == "opening" and all(task.do != "put_back" for task in state.agenda)
        waits = {seat: 0.5 if undecided else place / len(seats) for place, seat in enumerate(seats)}
        prognoses = {seat: self._prognosis(state, seat, wait) for seat, wait in waits.items()}
        rows = {}
        for seat, health in prognoses.items():
            rivals = [each for other, each in prognoses.items() if other != seat] or [health]
            rows[seat] = self._row(state, seat, waits[seat], health, rivals)
        to_lose = sum([max(0, each.outlook) for each in prognoses.values()]) / max(1, len(seats))
        return Features("two" if len(seats) == 2 else "more", 1 / sqrt(to_lose + 2), rows)

    def _prognosis(self, state: ImmunoWarsState, seat: int, wait: float) -> _Prognosis:
        board = state.boards[seat]
        life = board.hp + sum([worn.armour for worn in board.equipped]) - self._landing(state, seat)
        first = curable = contagion = 0.0
        ticks: list[tuple[float, int | None]] = []  # damage at each Countdown, and for how many
        for infection in state.infections:
            if case := infection.cases.get(seat):
                card = self.cards[infection.card]
                once, each = self._damage[card.id, infection.ability, case.heavy]
                once, each = once * case.fresh, each + infection.mutated
                first += once
                ticks.append((each, case.timers))
                contagion += card.biohazard / 3
                cures = self._total_of(board.hand + [worn.card for worn in board.equipped])
                treats = cures.virus_cured if card.type == "virus" else cures.bacteria_cured
                if treats and treats >= card.severity:
                    curable = max(curable, once + each * (CHRONIC_TURNS if case.timers is None else case.timers))
        for lasting in state.lasting:
            if case := lasting.cases.get(seat):
                ticks.append((self._damage[lasting.card, lasting.ability, case.heavy][1], case.timers))
        timed = first + sum([each * timers for each, timers in ticks if timers])
        chronic = sum([each for each, timers in ticks if timers is None])
        outlook = life - timed - (CHRONIC_TURNS - wait) * chronic + 0.7 * curable
        death, left = 0.0 if life <= 0 else _HORIZON, life - first + curable
        if life > 0 and life + curable <= timed + _HORIZON * chronic:
            for turn in range(_HORIZON):
                left -= sum([each for each, timers in ticks if timers is None or timers > turn])
                if left <= 0:
                    death = turn + wait
                    break
        return _Prognosis(life, outlook, timed, chronic, curable, contagion, death)

    def _landing(self, state: ImmunoWarsState, seat: int) -> float:
        """The damage that waits on the agenda, or that a die will decide."""
        landing = 0.0
        for task in state.agenda:
            if task.seat == seat and task.do == "damage":
                landing += task.amount
            elif task.seat == seat and task.do == "ability_roll":
                low = self.cards[task.card].abilities[task.ability].heavy_up_to / 6
                mild, heavy = (self._damage[task.card, task.ability, each][0] for each in (False, True))
                landing += mild + (heavy - mild) * low
        return landing

    def _total_of(self, cards: list[str]) -> Worth:
        """A search meets the same hands again and again."""
        key = tuple(cards)
        if key not in self._totals:
            if len(self._totals) >= _MAX_REMEMBERED:
                self._totals.clear()
            self._totals[key] = total([self._worths[card] for card in cards])
        return self._totals[key]

    def _row(
        self, state: ImmunoWarsState, seat: int, wait: float, health: _Prognosis, rivals: list[_Prognosis]
    ) -> list[float]:
        board = state.boards[seat]
        held = self._total_of(board.hand)
        worn = self._total_of([each.card for each in board.equipped] + board.face_down + board.face_up)
        acting = not wait and state.phase == "tactical"
        atp = max(0, board.atp) + (0 if acting else AWAKENING_ATP + worn.income)
        affordable = max([each.harm for card in board.hand if (each := self._worths[card]).price <= atp], default=0)
        draws = discards = 0
        for task in state.agenda:
            if task.seat == seat:
                draws += max(1, task.amount) if task.do in ("draw", "take", "deal", "opening_draw") else 0
                discards += task.amount if task.do == "discard" else 0
        weakest_rival = min([each.outlook for each in rivals])
        return [
            max(-3, health.outlook),
            log(max(0, health.outlook + 1) + 1),
            sum([each.armour for each in board.equipped]),
            min(health.timed, max(0, health.life)),
            min(health.chronic, 3),
            min(health.curable, 6),
            health.contagion,
            1 / (1 + health.death) - 1 / (1 + _HORIZON),
            health.death < min([each.death for each in rivals]),
            health.death == 0,
            health.outlook < weakest_rival,
            min(atp, 10),
            sqrt(min(atp, 20)),
            held.harm * min(1, (atp + 2) / (held.price or 1)),
            affordable,
            0 < weakest_rival <= affordable + held.direct_damage,
            held.harm,
            *held[2:11],
            len(board.hand),
            worn.direct_damage,
            worn.cures,
            worn.income,
            min(worn.vaccine_cover, 6),
            wait,
            state.actions_left if acting else ACTIONS,
            min(draws, 7),
            min(discards, len(board.hand)),
        ]

    def kind_of_card(self, card: str) -> str:
        return self._kinds[card]

    def kind_of_move(self, state: ImmunoWarsState, seat: int, move: Move) -> Hashable | None:
        # A bargain and a manual card depend on people, and a real table reports a vaccine rather than choosing it.
        if isinstance(move, moves.Offer | moves.EnterEffect | moves.FinishEntry | moves.ShowVaccine):
            return None
        if isinstance(move, CardMove) and isinstance(move, _PLAYS) and self.cards[move.card].manual:
            return None
        if isinstance(move, moves.DrawCard):
            deck = state.decks[move.deck]
            return "draw", move.deck if seat in deck.peeked_by else None
        return "peek" if isinstance(move, moves.PeekAt) else move

    def worth_trying(self, state: ImmunoWarsState, seat: int, legal: list[Move]) -> list[Move]:
        """Nothing is thrown away but to make room."""
        hand = state.boards[seat].hand
        pointless: list[type[Move]] = []
        if not state.agenda and len(hand) < HAND_LIMIT:
            pointless.append(moves.DiscardCard)
        if not any(self.cards[card].body_part for card in hand):
            pointless.append(moves.Unequip)
        return [move for move in legal if type(move) not in pointless]

    def always_named(self, request: CardRequest) -> Collection[str]:
        return () if request.to == "peek" else self._sprung

    def redeal(self, state: ImmunoWarsState, seat: int, order: Mapping[str, float]) -> bool:
        return redeal(state, self.cards, seat, order)
