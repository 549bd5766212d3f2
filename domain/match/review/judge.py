"""Judging a game's moves in their order, so that one chance missed is one mistake."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from domain.match.moves import Move
from domain.match.review.report import BLUNDER, DIGITS, GRADES, MISTAKE, ReviewedEvent
from domain.match.review.search import Line, Search
from domain.match.review.trials import pack
from domain.match.review.verdict import Verdict, verdict_on
from domain.match.rules import Rules
from domain.match.state import State


@dataclass
class _Miss:
    counted: ReviewedEvent
    open_in: int  # the seat's last turn in which the better move could be made
    repeats: list[ReviewedEvent] = field(default_factory=list)


class Judge:
    def __init__(self, rules: Rules[Any], seed: int = 0) -> None:
        """The made-up deals depend on `seed` and the version alone: never on the game's seed, a hash or a card."""
        self.rules, self.seed = rules, seed
        self.fresh_trials = 0
        self._misses: dict[int, dict[Move, _Miss]] = defaultdict(dict)  # by seat and better move
        self._turns: dict[int, list[int]] = defaultdict(list)  # in which each seat has moved

    def judge(self, state: State, made: Line, chance: float, reviewed: ReviewedEvent) -> None:
        """Fill in the judgement of the first of `made`, the seat's moves from `state` to the end of its turn."""
        seat = reviewed.seat
        assert seat is not None
        verdict = self.verdict(state, seat, made, chance, reviewed.version)
        self._forget_past_misses(state, seat)
        if verdict is None or verdict.forced:
            reviewed.judgement = "forced" if verdict else "unknown"
            return
        self.fresh_trials += verdict.fresh_trials
        reviewed.judgement = "best"
        reviewed.skill = None if verdict.skill is None else round(verdict.skill, DIGITS)
        if verdict.line:
            reviewed.best, reviewed.line = verdict.line[0], list(verdict.line)
            reviewed.loss = round(verdict.loss, DIGITS)
            reviewed.judgement = next((grade for least, grade in GRADES if reviewed.loss >= least), "good")
        self._misses[seat].pop(made[0], None)
        if reviewed.loss >= MISTAKE:
            self._count_once(seat, verdict.line[0], reviewed)

    def verdict(self, state: State, seat: int, made: Line, chance: float, version: int) -> Verdict | None:
        evaluator = self.rules.review_evaluator
        if evaluator is None or seat not in self.rules.to_act(state):
            return None
        search = Search(evaluator, pack(state), seat, (self.seed << 52) + (version << 32), evaluator.deals)
        return verdict_on(search, made, chance)

    def _forget_past_misses(self, state: State, seat: int) -> None:
        """A miss lasts for its turn. That of a card lasts for as long as the same move is open turn after turn."""
        turns, misses = self._turns[seat], self._misses[seat]
        if state.turn not in turns[-1:]:
            turns.append(state.turn)
        legal = self.rules.legal_moves(state, seat) if misses else []
        for move, miss in list(misses.items()):
            if miss.open_in < len(turns) - hasattr(move, "card"):
                del misses[move]
            elif move in legal:
                miss.open_in = len(turns)

    def _count_once(self, seat: int, better: Move, reviewed: ReviewedEvent) -> None:
        """At the first time that it was missed, unless a mistake has now grown into a blunder."""
        miss = self._misses[seat].setdefault(better, _Miss(reviewed, len(self._turns[seat])))
        if miss.counted is reviewed:
            return
        repeat = reviewed
        if miss.counted.loss < BLUNDER <= reviewed.loss:
            repeat, miss.counted = miss.counted, reviewed
            for earlier in miss.repeats:
                earlier.counted_at = reviewed.version
        miss.repeats.append(repeat)
        repeat.judgement, repeat.best, repeat.line, repeat.loss = "good", None, [], 0.0
        repeat.counted_at = miss.counted.version
