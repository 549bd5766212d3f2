"""What decides a game of ImmunoWars: the life that a seat has beyond its infections, its ATP, and its cards."""

from collections.abc import Collection, Hashable, Mapping
from math import log, sqrt
from typing import NamedTuple

from domain.immunowars import moves, weights
from domain.immunowars.cards import SPRUNG
from domain.immunowars.play import ImmunoWarsPlay
from domain.immunowars.redeal import redeal
from domain.immunowars.state import AWAKENING_ATP, ImmunoWarsState
from domain.immunowars.worth import CHRONIC_TURNS, Worth, damage, worths
from domain.match.chance import CardRequest
from domain.match.moves import CardMove, Move
from domain.match.parts.review import Evaluator, Features

_NOTHING = Worth()
_PLAYS = (moves.Infect, moves.PlayCard, moves.Equip, moves.Activate, moves.DiscardCard, moves.Sell, moves.Unequip)


class _Prognosis(NamedTuple):
    life: float  # HP and armour, less damage that is about to land
    next_countdown: float
    timed: float  # all that its timers will still do
    chronic: float  # at each Countdown
    curable: float  # the most damage that one of its cards can stop
    contagion: float

    @property
    def outlook(self) -> float:
        return self.life - self.timed - CHRONIC_TURNS * self.chronic + 0.7 * self.curable


class ImmunoWarsEvaluator(Evaluator[ImmunoWarsState]):
    feature_names = (
        *("life", "armour", "next_countdown", "timed_damage", "chronic_damage", "curable", "contagion", "log_outlook"),
        *("dying", "dying_now", "doomed", "weakest", "atp", "root_atp", "harm_in_reach", "harm_affordable", "can_kill"),
        *("held_harm", "held_infections", "held_damage", "held_healing", "held_atp", "held_cures", "held_armour"),
        *("held_income", "held_vaccines", "held_draws", "held_sale", "hand", "worn_damage", "worn_cures", "income"),
        *("vaccine_cover", "turns_to_wait", "actions", "draws_due", "discards_due"),
    )
    weights, sharpness = weights.WEIGHTS, weights.SHARPNESS
    deals, width, margin = 6, 3, 0.01

    def __init__(self, rules: ImmunoWarsPlay) -> None:
        super().__init__(rules)
        self.cards = rules.cards
        self._worths = worths(self.cards)
        self._sprung = frozenset(card.id for card in self.cards.values() if card.type in SPRUNG)
        self._kinds = {card: f"{worth.harm:05.2f} {card}" for card, worth in self._worths.items()}
        # By card, ability and symptoms: the damage at the first Countdown, and at each.
        self._damage = {
            (card.id, number, heavy): (damage(ability.once(heavy)), damage(ability.each_turn(heavy)))
            for card in self.cards.values()
            for number, ability in enumerate(card.abilities)
            for heavy in (False, True)
        }

    def features(self, state: ImmunoWarsState) -> Features:
        seats = state.living(state.active + (state.phase == "countdown"))
        prognoses = {seat: self._prognosis(state, seat) for seat in seats}
        rows = {}
        for place, seat in enumerate(seats):
            rival = min((each.outlook for other, each in prognoses.items() if other != seat), default=0)
            rows[seat] = self._row(state, seat, place, prognoses[seat], rival)
            rows[seat][33] = 0 if state.phase == "opening" and state.opening_rolls else place / len(seats)
        life = sum(max(0, each.outlook) + max(0, each.life) for each in prognoses.values()) / max(1, 2 * len(seats))
        return Features("two" if len(seats) == 2 else "more", 1 / sqrt(life + 1), rows)

    def _prognosis(self, state: ImmunoWarsState, seat: int) -> _Prognosis:
        board = state.boards[seat]
        life = board.hp + sum(worn.armour for worn in board.equipped)
        life -= sum(task.amount for task in state.agenda if task.do == "damage" and task.seat == seat)
        soon = timed = chronic = curable = contagion = 0.0
        for infection in state.infections:
            if case := infection.cases.get(seat):
                card = self.cards[infection.card]
                once, each = self._damage[card.id, infection.ability, case.heavy]
                once, each = once * case.fresh, each + infection.mutated
                soon += once + each if case.timers != 0 else 0
                timed += once + each * (case.timers or 0)
                chronic += each if case.timers is None else 0
                contagion += card.biohazard / 3
                for held in (*board.hand, *(worn.card for worn in board.equipped)):
                    worth = self._worths[held]
                    treats = worth.virus_cured if card.type == "virus" else worth.bacteria_cured
                    if treats and treats >= card.severity:
                        curable = max(curable, once + each * (CHRONIC_TURNS if case.timers is None else case.timers))
        for lasting in state.lasting:
            if case := lasting.cases.get(seat):
                each = self._damage[lasting.card, lasting.ability, case.heavy][1]
                soon += each
                timed += each * (case.timers or 0)
                chronic += each if case.timers is None else 0
        return _Prognosis(max(-1, life), soon, timed, chronic, curable, contagion)

    def _row(self, state: ImmunoWarsState, seat: int, place: int, health: _Prognosis, rival: float) -> list[float]:
        board, worth_of = state.boards[seat], self._worths
        hand = [worth_of[card] for card in board.hand]
        in_play = [
            worth_of[card] for card in (*(worn.card for worn in board.equipped), *board.face_down, *board.face_up)
        ]
        held, worn = (Worth(*map(sum, zip(_NOTHING, *each, strict=True))) for each in (hand, in_play))
        acting = not place and state.phase == "tactical"
        atp = max(0, board.atp) + (0 if acting else AWAKENING_ATP + worn.income)
        affordable = max((each.harm for each in hand if each.price <= atp), default=0)
        draws = discards = 0
        for task in state.agenda:
            if task.seat == seat:
                draws += max(1, task.amount) if task.do in ("draw", "take", "deal", "opening_draw") else 0
                discards += task.amount if task.do == "discard" else 0
        dying = health.next_countdown - health.curable >= health.life
        return [
            health.life,
            sum(each.armour for each in board.equipped),
            min(health.next_countdown, health.life + 2),
            min(health.timed, health.life + 4),
            health.chronic,
            health.curable,
            health.contagion,
            log(max(0, health.outlook) + 1),
            dying,
            dying and (not place or health.life <= 0),
            health.outlook <= 0,
            health.outlook < rival,
            min(atp, 12),
            sqrt(min(atp, 20)),
            held.harm * min(1, (atp + 2) / (held.price or 1)),
            affordable,
            0 < rival <= affordable + held.direct_damage,
            held.harm,
            *held[2:12],
            len(hand),
            worn.direct_damage,
            worn.cures,
            worn.income,
            min(worn.vaccine_cover, 6),
            0,
            state.actions_left if acting else 0 if state.phase == "opening" else 3,
            min(draws, 7),
            min(discards, len(hand)),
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

    def always_named(self, request: CardRequest) -> Collection[str]:
        return () if request.to == "peek" else self._sprung

    def redeal(self, state: ImmunoWarsState, seat: int, order: Mapping[str, float]) -> bool:
        return redeal(state, self.cards, seat, order)
