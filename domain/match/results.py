"""A result as people wrote it down: scores, places and winners. It needs a `WinRule`, and no rules of play."""

from collections.abc import Collection, Sequence
from math import inf
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from domain.match.exact_scores import DECIMALS, Score, as_logged, from_texts, plus
from domain.match.facts import ResultEntered
from domain.match.state import State
from domain.match.winning import Sides, WinRule, Wins
from domain.refusal import Refusal

if TYPE_CHECKING:
    from domain.match.rules import Rules


class Result(Struct, frozen=True):
    """`scores` or `places` is empty if it was not written down.

    Those who did not finish come after all who did, and the disqualified last. Each takes their side with them.
    """

    rule: WinRule
    scores: Sequence[Score] = ()
    places: Sequence[int] = ()
    winners: tuple[int, ...] = ()
    unfinished: tuple[int, ...] = ()
    disqualified: tuple[int, ...] = ()
    overrides_scores: bool = False

    @property
    def contenders(self) -> list[int]:
        return self.rule.contenders((*self.unfinished, *self.disqualified))

    @property
    def on_points(self) -> bool:
        return self.rule.on_points and not self.overrides_scores

    def decided(self, title: str, winners: Sequence[int] | None, *, may_override: bool = False) -> "Result":
        """Refuses parts that disagree, and works out the winners if none are named. A winner's partners win too.

        With `may_override`, the places or winners stand even against the scores, and nobody need win.
        """
        rule, contenders = self.rule, self.contenders
        self._check_parts(title, winners or ())
        named = None if winners is None else rule.with_partners(winners)
        if rule.wins == "together":
            placed = {self.places[seat] for seat in contenders} if self.places else set()
            if named is None or (named and not set(contenders) <= set(named)) or len(placed) > 1:
                said = "In {game} all win or all lose, so the winners must be every player or none."
                raise Refusal("invalid_result", said, game=title)
            return replace(self, winners=tuple(contenders) if named else ())
        if out := sorted(set(named or ()).difference(contenders)):
            raise Refusal("result_differs", "{Seat} is out of the result, and so cannot win.", seat=out[0])
        first = rule.best([-place for place in self.places], contenders) if self.places else ()
        result = replace(self, winners=named if named is not None else first or self._clear_winners())
        if not result.winners and not (may_override and (named == () or not contenders)):
            lacks = "every player's score" if self.scores and named is None else "its scores"
            raise Refusal(
                "invalid_result", "A result of {game} needs " + lacks + ", its places or a winner.", game=title
            )
        if first and first != result.winners:
            raise Refusal("result_differs", "The winners are not the players in first place.")
        if result.on_points and self.scores and not result._scores_agree():
            if may_override:
                return replace(result, overrides_scores=True)
            said = "{game} goes by the {best} score, but the winners or places do not."
            raise Refusal("result_differs", said, game=title, best="lowest" if rule.wins == "low" else "highest")
        return result

    def _check_parts(self, title: str, winners: Sequence[int]) -> None:
        rule = self.rule
        for name, given in (("scores", self.scores), ("places", self.places)):
            if given and len(given) != rule.seats:
                said = "{field} must have one number for each of the {players} players, not {given}."
                raise Refusal("invalid_result", said, field=name, players=rule.seats, given=len(given))
        for name, seats in (("winners", winners), ("unfinished", self.unfinished), ("disqualified", self.disqualified)):
            if seats and max(seats) >= rule.seats:
                said = "{field} are seats, which run from 0 to {last}."
                raise Refusal("invalid_result", said, field=name, last=rule.seats - 1)
        for side in rule.partnerships:
            if self.places and side[0] in self.contenders and len({self.places[seat] for seat in side}) > 1:
                said = "In {game} {seats:seat and} are partners, so `places` must give them the same place."
                raise Refusal("invalid_result", said, game=title, seats=side)

    def _clear_winners(self) -> tuple[int, ...]:
        """By the scores if every side that finished has one, or as the only side that did. Else none."""
        contenders = self.contenders
        if self.scores and -inf not in map(self._merits().__getitem__, contenders):
            return self._leaders()
        is_last_side = 0 < len(contenders) < self.rule.seats and len(contenders) == len(
            self.rule.side_of(contenders[0])
        )
        return tuple(contenders) if is_last_side else ()

    def _merits(self) -> list[float]:
        """Higher is better. A side has the mean of the scores written for it, and the worst if there is none."""
        scale = 10**DECIMALS * (-1 if self.rule.wins == "low" else 1)  # whole numbers, so that equal means are equal
        merits: dict[int, float] = {}
        for side in self.rule.sides:
            known = [round(score * scale) for seat in side if (score := self.scores[seat]) is not None]
            merits |= dict.fromkeys(side, sum(known) / len(known) if known else -inf)
        return [merits[seat] for seat in range(self.rule.seats)]

    def _leaders(self) -> tuple[int, ...]:
        return self.rule.best(self._merits(), self.contenders)

    def _scores_agree(self) -> bool:
        """A table may break a tie in its own way, but a worse score never comes before a better one."""
        merits = self._merits()
        placed = [(self.places[seat], merits[seat]) for seat in self.contenders] if self.places else []
        overtaken = any(place <= other and merit < theirs for place, merit in placed for other, theirs in placed)
        return not overtaken and bool(self.winners) and set(self.winners) <= set(self._leaders())

    def _decided_by_scores(self) -> bool:
        if self.rule.wins == "together" or not self.scores:
            return False
        return self.on_points or (not self.places and self.winners == self._leaders())

    def new_winners(self, scores: Sequence[Score]) -> tuple[int, ...] | None:
        """Who wins once the scores are changed to these, if scores decided the result and the lead changes.

        Winners who were only named stay, and so does a tie that the table broke in its own way.
        """
        if not self._decided_by_scores():
            return None
        after = replace(self, scores=scores)._leaders()
        return after if after != self._leaders() else None

    def amended(self, title: str, change: "Amendment", *, may_override: bool) -> "Result":
        """What the change leaves out stays, unless it followed from what has changed."""
        new = replace(
            self,
            scores=self.scores if change.scores is None else change.scores,
            unfinished=self.unfinished if change.unfinished is None else change.unfinished,
            disqualified=self.disqualified if change.disqualified is None else change.disqualified,
            overrides_scores=False,
        )
        new._check_parts(title, ())
        may_override = may_override or change.scores is None or self.overrides_scores
        if self.rule.wins == "together":
            won = range(self.rule.seats) if self.winners else ()
            winners = won if change.winners is None else change.winners
            return replace(new, places=change.places or ()).decided(title, winners)
        if change.places is not None or change.winners is not None:
            return replace(new, places=change.places or ()).decided(title, change.winners, may_override=may_override)
        kept = tuple(seat for seat in self.winners if seat in new.contenders)
        stands = bool(kept or not self.winners) and set(new.contenders) <= set(self.contenders)
        if self._decided_by_scores() and new.scores:
            stands = stands and set(new._leaders()) == set(self._leaders()).intersection(new.contenders)
            if not replace(new, winners=new._leaders())._scores_agree():
                new = replace(new, places=())  # they followed the old scores
        return new.decided(title, kept if stands else None, may_override=may_override)

    def standing(self) -> list[int]:
        """The number of seats that each seat beat."""
        rule, level = self.rule, [0] * self.rule.seats
        unfinished, disqualified = rule.with_partners(self.unfinished), rule.with_partners(self.disqualified)
        scores = self._merits() if self.scores and (self.on_points or not self.places) else level
        places = rule.by_side(self.places or level)
        merits = [
            (seat not in disqualified, seat not in unfinished, scores[seat], -places[seat])
            for seat in range(rule.seats)
        ]
        return [sum(merit > other for other in merits) for merit in merits]

    def final_places(self) -> list[int]:
        """Each seat's place among the sides, from 1, with the winners first. Empty where all win or lose together."""
        if self.rule.wins == "together":
            return []
        merits = [(seat in self.winners, beaten) for seat, beaten in enumerate(self.standing())]
        sides = [merits[side[0]] for side in self.rule.sides]
        return [1 + sum(other > merit for other in sides) for merit in merits]

    def as_fact(self) -> ResultEntered:
        whole, exact = as_logged(self.scores)
        return ResultEntered(
            whole, tuple(self.places), exact, self.unfinished, self.disqualified, self.overrides_scores
        )


class Amendment(Struct, frozen=True):
    """None is for a part that it leaves alone."""

    scores: Sequence[Score] | None
    places: Sequence[int] | None
    winners: Sequence[int] | None
    unfinished: tuple[int, ...] | None
    disqualified: tuple[int, ...] | None


class ResultView(Struct):
    """A result as it stands, with its adjustments and amendments.

    `title` is null unless the game is one of the app's titles. `exact_scores` is empty if no score was written down,
    and `places`, which count sides, if all win or lose together. `sides` has those of more than one seat.
    """

    title: str | None
    wins: Wins
    exact_scores: list[Score]
    places: list[int]
    sides: Sides
    unfinished: tuple[int, ...]
    disqualified: tuple[int, ...]
    bye: bool


def with_blanks_last(places: Sequence[int | None], may_be_blank: Collection[int] | None) -> tuple[int, ...]:
    """The seats with no place share the one after all the others. With None, any seat's may be blank."""
    for seat, place in enumerate(places):
        if place is None and may_be_blank is not None and seat not in may_be_blank:
            raise Refusal("invalid_result", "{Seat} finished, and so needs a place like the others.", seat=seat)
    known = [place for place in places if place is not None]
    return tuple(place or min(max(known) + 1, 100) for place in places) if known else ()


def is_result_only(state: State) -> bool:
    """Whether only the result is known, so that there is no table to read, show or review."""
    return state.ended == "result_only"


def entered_result(rule: WinRule, state: State) -> Result | None:
    """With the adjustments made since. None if the game's outcome comes from its play."""
    fact = state.entered_result
    if fact is None:
        return None
    scores = _adjusted(fact, state.adjustments)
    return Result(rule, scores, fact.places, state.winners, fact.unfinished, fact.disqualified, fact.overrides_scores)


def _adjusted(fact: ResultEntered, adjustments: dict[int, int]) -> list[Score]:
    scores = from_texts(fact.exact_scores) or fact.scores
    return [plus(each or 0, adjustments[seat]) if adjustments.get(seat) else each for seat, each in enumerate(scores)]


def result_view(rules: "Rules[Any]", state: State) -> ResultView | None:
    result, setup = entered_result(rules.win_rule, state), rules.setup
    if result is None:
        return None
    return ResultView(
        setup.title.title if setup.title else None,
        result.rule.wins,
        list(result.scores),
        result.final_places(),
        result.rule.partnerships,
        result.unfinished,
        result.disqualified,
        setup.bye,
    )


def adjusted_winners(rules: "Rules[Any]", first: State, now: State) -> tuple[int, ...] | None:
    """Who wins a game that was `first`, with the scores that it has `now`. None if the winners of `first` stand."""
    if (result := entered_result(rules.win_rule, first)) and now.entered_result:
        return result.new_winners(_adjusted(now.entered_result, now.adjustments))
    leaders = leaders_on_points(rules, first, now.totals(rules.seats))
    return leaders if leaders != leaders_on_points(rules, first, first.totals(rules.seats)) else None


def leaders_on_points(rules: "Rules[Any]", state: State, totals: Sequence[int]) -> tuple[int, ...] | None:
    """Among the sides that nobody has left. None if points do not decide this game."""
    rule = rules.win_rule
    seated = set(rules.seated(state)).intersection(rule.contenders(state.left))
    return rule.leaders(totals, seated) if rule.on_points else None


def as_finished(state: State) -> State:
    """A finished game without the adjustments made since."""
    if state.at_finish is None:
        return state
    return replace(state, adjustments=state.at_finish[0], winners=state.at_finish[1])


def standing(rules: "Rules[Any]", state: State) -> list[int]:
    """How the seats rank, with higher better: by the entered result if there is one, and else by the table."""
    result = entered_result(rules.win_rule, state)
    return result.standing() if result else rules.standing(state)
