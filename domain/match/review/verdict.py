"""The verdict on one move: a first search, and for a move that may be costly, a second on fresh deals.

The best of many noisy estimates is too high, so only the fresh deals give the figure for such a move.
"""

from math import sqrt
from operator import sub
from statistics import fmean
from typing import NamedTuple

from domain.match.review.report import INACCURACY, MISTAKE
from domain.match.review.search import Line, Search, Weighed, log_odds

FRESH_DEALS = (6, 12, 24, 48, 96)  # more are added while it is in doubt whether the move was a mistake
SHORTLIST = 6  # other moves that are tried on them
NO_SKILL = 0.25  # the loss in log-odds at which a move scores 0: about 6 points in an even game
_ERRORS = 2.0  # a difference is in doubt within this many standard errors
_SLIGHT = 0.002  # a plan that could beat the leader by no more than this is dropped
_NO_LOSS = 1e-6


class Verdict(NamedTuple):
    loss: float = 0.0
    line: Line = ()  # the better one; empty if there is no loss
    skill: float | None = None  # None if every move came to the same
    fresh_trials: int = 0
    forced: bool = False


class _Gap(NamedTuple):
    """By how much one plan beats another on the same deals."""

    mean: float
    error: float  # its standard error

    @property
    def low(self) -> float:
        return self.mean - _ERRORS * self.error

    @property
    def high(self) -> float:
        return self.mean + _ERRORS * self.error


def verdict_on(search: Search, made: Line, chance: float) -> Verdict | None:
    """`made` is the move and the seat's later moves in that turn. No loss exceeds the `chance` that the seat had.

    None if the move cannot be judged.
    """
    weighed = search.weigh(made[0])
    if weighed is None or not weighed.worth:
        return Verdict(forced=True) if weighed else None
    worth = weighed.worth
    others: list[Line] = [(move,) for move in sorted(worth, key=lambda move: -worth[move]) if move != made[0]]
    if not others:
        return Verdict(skill=1.0)
    line, own = search.line(others[0]), made[:1]
    if worth[line[0]] > worth[made[0]]:
        own = max(_ways_on(made, line), key=lambda plan: fmean(search.chances(plan)))
    gaps = [_gap(search.chances(plan), search.chances(own)) for plan in others]
    # Skill is from the first search alone: only open games get a second, and they must be measured like the rest.
    verdict = Verdict(gaps[0].mean, line, _skill(weighed, worth[line[0]], fmean(search.chances(own))))
    if min(chance, max(gap.mean + gap.error for gap in gaps)) >= INACCURACY:
        looked_at = sorted(weighed.first_look, key=weighed.first_look.__getitem__, reverse=True)
        shortlist = dict.fromkeys([*others, *((move,) for move in looked_at if move != made[0])])
        verdict = _on_fresh_deals(search, list(shortlist)[:SHORTLIST], made, chance)._replace(skill=verdict.skill)
    loss = min(verdict.loss, chance)
    return verdict._replace(loss=loss) if loss >= _NO_LOSS else verdict._replace(loss=0.0, line=())


def _skill(weighed: Weighed, best: float, own: float) -> float | None:
    """A loss in chance vanishes once a game is as good as decided, but one in log-odds does not."""
    looks = [[log_odds(chance) for chance in each.values()] for each in (weighed.worth, weighed.first_look) if each]
    if all(max(each) - min(each) < _NO_LOSS for each in looks):
        return None
    return 1 - min(1, max(0, log_odds(best) - log_odds(own)) / NO_SKILL)


def _ways_on(made: Line, better: Line) -> list[Line]:
    """A move costs nothing if the better line is still open after it, or if the seat went on to do as well."""
    rest = list(better)
    if made[0] in rest:
        rest.remove(made[0])
    return list(dict.fromkeys([made[:1], (made[0], *rest), made]))


def _on_fresh_deals(search: Search, others: list[Line], made: Line, chance: float) -> Verdict:
    """A race: the plans that fall behind are dropped, and the rest go on to more deals."""
    samples = _Samples(search)
    own: list[Line] = []
    tried: set[Line] = set()
    for deals in FRESH_DEALS:
        samples.add(deals)
        others = samples.contenders(others)
        line = samples.searches[-1].line(others[0])
        untried = [plan for plan in _ways_on(made, line) if plan not in tried]
        tried.update(untried)
        own = samples.contenders(own + untried)
        loss, is_first = samples.gap(others[0], own[0]), len(samples.searches) == 1
        if all(samples.gap(others[0], plan).low >= MISTAKE for plan in own) and not (is_first and loss.error):
            break
        # A few deals can miss the one card that wins, and then they agree, and the error looks small.
        draws = [plan for plan in others if is_first and search.draws(plan[0]) != search.draws(made[0])]
        others = [plan for plan in others if samples.gap(plan, own[0]).high >= MISTAKE or plan in draws]
        if not others or chance < MISTAKE:
            break
    return Verdict(loss.mean, line, fresh_trials=sum(each.played for each in samples.searches))


class _Samples:
    """Each plan's chances on the fresh deals so far."""

    def __init__(self, first: Search) -> None:
        self._last = first
        self.searches: list[Search] = []

    def add(self, deals: int) -> None:
        self._last = self._last.afresh(deals if self._last.evaluator.deals else 1)
        self.searches.append(self._last)

    def of(self, plan: Line) -> list[float]:
        return [chance for search in self.searches for chance in search.chances(plan)]

    def gap(self, one: Line, other: Line) -> _Gap:
        return _gap(self.of(one), self.of(other))

    def contenders(self, plans: list[Line]) -> list[Line]:
        """The leader, and then those that may yet pass it."""
        leader, *rest = sorted(plans, key=lambda plan: -fmean(self.of(plan)))
        return [leader, *(plan for plan in rest if self.gap(plan, leader).high > _SLIGHT)]


def _gap(one: list[float], other: list[float]) -> _Gap:
    gaps = list(map(sub, one, other))
    mean = fmean(gaps)
    return _Gap(mean, sqrt(sum((gap - mean) ** 2 for gap in gaps) / max(1, len(gaps) - 1) / len(gaps)))
