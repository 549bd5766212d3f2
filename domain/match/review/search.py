"""What each of a seat's moves is worth, from what that seat can see.

A move is played on made-up deals that fit the seat's view, the turn is finished, and the model judges the result.
All moves meet the same deals, cards and dice, so that chance cancels out between them.
"""

from collections.abc import Hashable, Iterator
from itertools import takewhile
from math import log
from statistics import fmean
from typing import Any, NamedTuple

from domain.match.chance import CardRequest, ChanceRequest
from domain.match.moves import Move, Reveal, Roll
from domain.match.parts.bots import RandomSource
from domain.match.parts.review import Evaluator
from domain.match.play import pending_chance
from domain.match.review.chances import win_chances
from domain.match.review.trials import Shuffle, Stream, make, pack, unpacker
from domain.match.rules import Rules
from domain.match.state import State

MAX_STEPS = 120  # moves, cards and dice in one trial
MAX_CANDIDATES = 60  # kinds of move that get a first look
_TIE = 1e-12

# A seat's moves in one turn. As a plan, each is made as soon as it is legal, and the quick choice fills the gaps.
Line = tuple[Move, ...]


class Weighed(NamedTuple):
    worth: dict[Move, float]  # the seat's chance of winning after each move that was followed up; empty if forced
    quick: Move  # the choice without a search
    first_look: dict[Move, float]  # the same, roughly, for every kind of move; empty if all were followed up


class _Trial(NamedTuple):
    chance: float
    line: Line


def expert_move(rules: Rules[Any], state: State, seat: int, moves: list[Move], rng: RandomSource) -> Move | None:
    """The best move that the search finds. Where it cannot search, and out of turn, the greedy bot's."""
    evaluator = rules.review_evaluator
    if evaluator and len(moves) > 1 and seat in rules.to_act(state) and not evaluator.is_stalled(state):
        weighed = weigh_moves(rules, state, seat, int(rng.random() * 2**53))
        if weighed is not None:
            worth, quick, _ = weighed
            best = max(worth, key=worth.__getitem__, default=quick)
            gain = log_odds(worth[best]) - log_odds(worth[quick]) if worth else 0
            return best if gain > evaluator.margin + _TIE else quick
    return rules.greedy_move(state, seat, moves, rng)


def weigh_moves(rules: Rules[Any], state: State, seat: int, key: int, made: Move | None = None) -> Weighed | None:
    """For a seat that the game waits for. `key` fixes the made-up deals, and `made` is always followed up.

    None if there is no judging: the game has no model, the seat's own cards are `?`, or `made` is beyond the model.
    """
    evaluator = rules.review_evaluator
    return Search(evaluator, pack(state), seat, key, evaluator.deals).weigh(made) if evaluator else None


def positions_along(rules: Rules[Any], state: State, seat: int, line: Line) -> Iterator[tuple[State, Move]]:
    """Each move of a line with the state that it is made from, on a made-up deal and for as long as that allows."""
    if evaluator := rules.review_evaluator:
        played = zip(Search(evaluator, pack(state), seat, 0, 1).positions(line), line, strict=False)
        yield from (position for position, _ in takewhile(lambda pair: pair[0][1] == pair[1], played))


def log_odds(chance: float) -> float:
    return log((chance + 1e-15) / (1 - chance + 1e-15))


class Search:
    """One seat's choice in one position, on a number of made-up deals."""

    def __init__(self, evaluator: Evaluator[Any], real: bytes, seat: int, key: int, deals: int) -> None:
        self.rules: Rules[Any] = evaluator.rules
        self.evaluator, self.seat, self.key, self.deals = evaluator, seat, key, max(1, deals)
        self.unpack = unpacker(self.rules)
        self.played = 0  # trials
        self._real = real  # read by `_deal` alone
        self._dealt: list[bytes | None] = []
        self._stream = Stream(key)
        self._points: dict[tuple[bool, int], list[float]] = {}
        self._draws: dict[Move, bool] = {}
        self._piles: dict[tuple[str, ...], list[str]] = {}
        # A trial that met no card or die is kept by its deal alone, since deals are often alike.
        self._trials: dict[tuple[bytes, Line, int | None], _Trial] = {}

    def afresh(self, deals: int) -> "Search":
        """The same choice on other deals."""
        return Search(self.evaluator, self._real, self.seat, int(Stream(~self.key).random() * 2**53), deals)

    def weigh(self, made: Move | None) -> Weighed | None:
        evaluator, seat = self.evaluator, self.seat
        if (dealt := self._deal(0)) is None:
            return None
        seen = self.unpack(dealt)
        legal = self.rules.legal_moves(seen, seat)
        if made is not None and (made not in legal or evaluator.kind_of_move(seen, seat, made) is None):
            return None
        quick = self._quick_move(seen, seat, legal, Stream(0 if made else self.key))
        kinds = self._one_of_each_kind(
            seen, [*([made] if made else []), quick, *evaluator.worth_trying(seen, seat, legal)]
        )
        if len(kinds) < 2:
            return Weighed({}, quick, {})
        # The quick choice has no kind only if it is beyond the model, and then it cannot be compared.
        quick = kinds.get(evaluator.kind_of_move(seen, seat, quick), made or next(iter(kinds.values())))
        candidates = list(kinds.values())[:MAX_CANDIDATES]
        first: dict[Move, float] = {}
        if len(candidates) > evaluator.width:
            first = {move: self._first_look(move, dealt) for move in candidates}
            leading = sorted(candidates, key=first.__getitem__, reverse=True)[: evaluator.width]
            leading += [move for move in candidates if self.draws(move)][: evaluator.width]
            candidates = [move for move in candidates if move in (made, quick) or move in leading]
        return Weighed({move: fmean(self.chances((move,))) for move in candidates}, quick, first)

    def chances(self, plan: Line) -> list[float]:
        """On each deal, the seat's chance once it has followed the plan and its turn is over."""
        return [self._trial(plan, number).chance for number in range(self.deals)]

    def draws(self, move: Move) -> bool:
        """Whether the move brings a card at once, so that one deal says little of it."""
        if move not in self._draws:
            dealt = self._deal(0)
            assert dealt is not None
            self._make(self.unpack(dealt), move)
        return self._draws[move]

    def line(self, plan: Line) -> Line:
        """The seat's moves to the end of its turn, or to the first one that depends on the deal."""
        steps = zip(*(self._trial(plan, number).line for number in range(self.deals)), strict=False)
        return tuple(each[0] for each in takewhile(lambda each: len(set(each)) == 1, steps))

    def positions(self, plan: Line) -> Iterator[tuple[State, Move]]:
        """On the first deal, each of the seat's moves and the state that it is made from."""
        if dealt := self._deal(0):
            state = self.unpack(dealt)
            yield from ((self.unpack(pack(state)), move) for move in self._play(state, plan, 0, [0, 0]))

    def _deal(self, number: int) -> bytes | None:
        while len(self._dealt) <= number:
            state = self.unpack(self._real)
            fits = self.evaluator.redeal(state, self.seat, Shuffle(self._stream))
            self._dealt.append(pack(state) if fits else None)
        return self._dealt[number]

    def _one_of_each_kind(self, state: State, moves: list[Move]) -> dict[Hashable, Move]:
        kinds: dict[Hashable, Move] = {}
        for move in moves:
            kinds.setdefault(self.evaluator.kind_of_move(state, self.seat, move), move)
        kinds.pop(None, None)
        return kinds

    def _first_look(self, move: Move, dealt: bytes) -> float:
        return self._trial((move,), 0).chance if self.evaluator.first_look_ends_turn else self._after(dealt, move)

    def _make(self, state: State, move: Move) -> State:
        request = pending_chance(self.rules, make(self.rules, state, self.seat, move))
        self._draws.setdefault(move, isinstance(request, CardRequest) and self.evaluator.deals > 0)
        return state

    def _after(self, packed: bytes, move: Move) -> float:
        return win_chances(self.rules, self._make(self.unpack(packed), move))[self.seat]

    def _trial(self, plan: Line, number: int) -> _Trial:
        dealt = self._deal(number)
        assert dealt is not None
        trial = self._trials.get((dealt, plan, None)) or self._trials.get((dealt, plan, number))
        if trial is None:
            state, met = self.unpack(dealt), [0, 0]
            line = tuple(self._play(state, plan, number, met))
            trial = _Trial(win_chances(self.rules, state)[self.seat], line)
            self._trials[dealt, plan, number if any(met) else None] = trial
            self.played += 1
        return trial

    def _play(self, state: State, plan: Line, number: int, met: list[int]) -> Iterator[Move]:
        """Plays on in place, and yields each move of the seat's turn before making it. `met` counts dice and cards."""
        rules, seat, ties = self.rules, self.seat, Stream(0)
        turn, rounds, plays_out = state.turn, len(state.round_scores), self.evaluator.is_nearly_over(state)
        first, *planned = plan
        yield first
        self._make(state, first)
        for _ in range(MAX_STEPS):
            if state.status != "playing" or len(state.round_scores) != rounds or (state.turn != turn and not plays_out):
                return
            if (request := rules.chance(state)) is not None:
                if not self.evaluator.deals:
                    return
                make(rules, state, request.seat, self._outcome(state, request, number, met))
                continue
            awaited = rules.to_act(state)
            if seat not in awaited and (state.active != seat or not state.turn) and not plays_out:
                return
            mover = seat if seat in awaited else awaited[0]
            legal = rules.legal_moves(state, mover)
            if mover == seat and state.turn == turn:
                yield (move := self._own_move(state, legal, planned, ties))
            else:
                move = self._quick_move(state, mover, legal, ties)
            make(rules, state, mover, move)

    def _own_move(self, state: State, legal: list[Move], planned: list[Move], ties: Stream) -> Move:
        for move in planned:
            if move in legal and self.evaluator.kind_of_move(state, self.seat, move) is not None:
                planned.remove(move)
                return move
        if len(legal) > 1 and self.evaluator.model_ends_turn:
            packed = pack(state)
            return max(self._one_of_each_kind(state, legal).values(), key=lambda move: self._after(packed, move))
        return self._quick_move(state, self.seat, legal, ties)

    def _quick_move(self, state: State, seat: int, legal: list[Move], ties: Stream) -> Move:
        moves = self.evaluator.sensible(state, seat, legal)
        return (self.rules.greedy_move(state, seat, moves, ties) if len(moves) > 1 else None) or moves[0]

    def _outcome(self, state: State, request: ChanceRequest, number: int, met: list[int]) -> Move:
        """The deals spread evenly over what each card or die can be: six deals roll each face once."""
        is_card = isinstance(request, CardRequest)
        met[is_card] += 1
        if (which := (is_card, met[is_card])) not in self._points:
            stream = Stream(self.key + 2 * met[is_card] + is_card)
            shift, shares = stream.random(), sorted(range(self.deals), key=lambda _: stream.random())
            self._points[which] = [(share + shift) / self.deals for share in shares]
        point = self._points[which][number]
        if not isinstance(request, CardRequest):
            return Roll(1 + int(point * request.sides) % request.sides)
        pile = state.piles[request.pile]
        if (held := tuple(pile.instances)) not in self._piles:
            self._piles[held] = sorted(sorted(pile.cards()), key=self.evaluator.kind_of_card)
        return Reveal((self._piles[held][int(point * len(held)) % len(held)],))
