"""What each of a seat's moves is worth, from what that seat can see.

A move is played on made-up deals that fit the seat's view, the turn is finished, and the model judges the result.
All moves meet the same deals, cards and dice, so that chance cancels out between them.
"""

from collections.abc import Hashable
from math import log
from typing import Any, NamedTuple

from domain.match.chance import CardRequest, ChanceRequest
from domain.match.moves import Move, Reveal, Roll
from domain.match.parts.bots import RandomSource
from domain.match.parts.review import Evaluator
from domain.match.review.chances import win_chances
from domain.match.review.trials import Shuffle, Stream, make, pack, unpacker
from domain.match.rules import Rules
from domain.match.state import State

MAX_STEPS = 120  # moves, cards and dice in one trial
MAX_CANDIDATES = 60  # kinds of move that get a first look
_TIE = 1e-12


class Weighed(NamedTuple):
    worth: dict[Move, float]  # the seat's chance of winning after each move that was followed up; empty if forced
    quick: Move  # the choice without a search


def expert_move(rules: Rules[Any], state: State, seat: int, moves: list[Move], rng: RandomSource) -> Move | None:
    """The best move that the search finds. Where it cannot search, and out of turn, the greedy bot's."""
    evaluator = rules.review_evaluator
    if evaluator and len(moves) > 1 and seat in rules.to_act(state) and not evaluator.is_stalled(state):
        weighed = weigh_moves(rules, state, seat, int(rng.random() * 2**53))
        if weighed is not None:
            worth, quick = weighed
            best = max(worth, key=worth.__getitem__, default=quick)
            gain = _log_odds(worth[best]) - _log_odds(worth[quick]) if worth else 0
            return best if gain > evaluator.margin + _TIE else quick
    return rules.greedy_move(state, seat, moves, rng)


def weigh_moves(rules: Rules[Any], state: State, seat: int, key: int, made: Move | None = None) -> Weighed | None:
    """For a seat that the game waits for. `key` fixes the made-up deals, and `made` is always followed up.

    None if there is no judging: the game has no model, the seat's own cards are `?`, or `made` is beyond the model.
    """
    evaluator = rules.review_evaluator
    if evaluator is None:
        return None
    search = _Search(rules, evaluator, pack(state), seat, key)
    seen = search.deal(0)
    return search.weigh(search.unpack(seen), made) if seen else None


def _log_odds(chance: float) -> float:
    return log((chance + 1e-15) / (1 - chance + 1e-15))


class _Search:
    def __init__(self, rules: Rules[Any], evaluator: Evaluator[Any], real: bytes, seat: int, key: int) -> None:
        self.rules, self.evaluator, self.seat, self.key = rules, evaluator, seat, key
        self.unpack = unpacker(rules)
        self._real = real  # read by `deal` alone
        self._deals: list[bytes | None] = []
        self._stream = Stream(key)
        self._points: dict[tuple[bool, int], list[float]] = {}
        self._sure: dict[tuple[bytes, Move], float] = {}  # the trials that met no chance

    def deal(self, number: int) -> bytes | None:
        while len(self._deals) <= number:
            state = self.unpack(self._real)
            fits = self.evaluator.redeal(state, self.seat, Shuffle(self._stream))
            self._deals.append(pack(state) if fits else None)
        return self._deals[number]

    def weigh(self, seen: State, made: Move | None) -> Weighed | None:
        evaluator, seat = self.evaluator, self.seat
        legal = self.rules.legal_moves(seen, seat)
        if made is not None and (made not in legal or evaluator.kind_of_move(seen, seat, made) is None):
            return None
        quick = self._quick_move(seen, seat, legal, Stream(self.key))
        kinds = self._one_of_each_kind(
            seen, [*([made] if made else []), quick, *evaluator.worth_trying(seen, seat, legal)]
        )
        if len(kinds) < 2:
            return Weighed({}, quick)
        # The quick choice has no kind only if it is beyond the model, and then it cannot be compared.
        quick = kinds.get(evaluator.kind_of_move(seen, seat, quick), made or next(iter(kinds.values())))
        candidates = list(kinds.values())[:MAX_CANDIDATES]
        first: dict[Move, float] = {}
        if len(candidates) > evaluator.width:
            first = {move: self._trial(move, 0, finish=evaluator.first_look_ends_turn) for move in candidates}
            leading = sorted(candidates, key=first.__getitem__, reverse=True)[: evaluator.width]
            candidates = [move for move in candidates if move in (made, quick) or move in leading]
        deals = max(1, evaluator.deals)
        done = first if evaluator.first_look_ends_turn else {}
        worth = {
            move: sum(self._trial(move, n) if n or not done else done[move] for n in range(deals)) / deals
            for move in candidates
        }
        return Weighed(worth, quick)

    def _one_of_each_kind(self, state: State, moves: list[Move]) -> dict[Hashable, Move]:
        kinds: dict[Hashable, Move] = {}
        for move in moves:
            kinds.setdefault(self.evaluator.kind_of_move(state, self.seat, move), move)
        kinds.pop(None, None)
        return kinds

    def _trial(self, move: Move, number: int, *, finish: bool = True) -> float:
        """The seat's chance once it has made the move on that deal, and its turn is over."""
        rules, seat, dealt = self.rules, self.seat, self.deal(number)
        assert dealt is not None
        if (dealt, move) in self._sure:
            return self._sure[dealt, move]
        state = self.unpack(dealt)
        began = state.turn, len(state.round_scores)
        make(rules, state, seat, move)
        ties, met = Stream(self.key), [0, 0]
        for _ in range(MAX_STEPS if finish else 0):
            if state.status != "playing" or (state.turn, len(state.round_scores)) != began:
                break
            if (request := rules.chance(state)) is not None:
                if not self.evaluator.deals:
                    break
                make(rules, state, request.seat, self._outcome(state, request, number, met))
                continue
            awaited = rules.to_act(state)
            if seat not in awaited and (state.active != seat or not state.turn):
                break
            state = self._go_on(state, seat if seat in awaited else awaited[0], ties)
        chance = win_chances(rules, state)[seat]
        if finish and not any(met):
            self._sure[dealt, move] = chance
        return chance

    def _go_on(self, state: State, mover: int, ties: Stream) -> State:
        rules = self.rules
        legal = rules.legal_moves(state, mover)
        if len(legal) > 1 and mover == self.seat and self.evaluator.model_ends_turn:
            packed, moves = pack(state), self._one_of_each_kind(state, legal).values()
            after = (make(rules, self.unpack(packed), mover, move) for move in moves)
            return max(after, key=lambda each: win_chances(rules, each)[mover])
        return make(rules, state, mover, self._quick_move(state, mover, legal, ties))

    def _quick_move(self, state: State, seat: int, legal: list[Move], ties: Stream) -> Move:
        moves = self.evaluator.sensible(state, seat, legal)
        return (self.rules.greedy_move(state, seat, moves, ties) if len(moves) > 1 else None) or moves[0]

    def _outcome(self, state: State, request: ChanceRequest, number: int, met: list[int]) -> Move:
        """The deals spread evenly over what each card or die can be: six deals roll each face once."""
        is_card = isinstance(request, CardRequest)
        met[is_card] += 1
        if (which := (is_card, met[is_card])) not in self._points:
            stream, deals = Stream(self.key + 2 * met[is_card] + is_card), self.evaluator.deals
            shift, shares = stream.random(), sorted(range(deals), key=lambda _: stream.random())
            self._points[which] = [(share + shift) / deals for share in shares]
        point = self._points[which][number]
        if not isinstance(request, CardRequest):
            return Roll(1 + int(point * request.sides) % request.sides)
        cards = sorted(sorted(state.piles[request.pile].cards()), key=self.evaluator.kind_of_card)
        return Reveal((cards[int(point * len(cards)) % len(cards)],))
