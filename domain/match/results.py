"""A result as people wrote it down: scores, places and winners. It needs a `WinRule`, and no rules of play."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from domain.match.state import State
from domain.match.winning import WinRule
from domain.refusal import Refusal

if TYPE_CHECKING:
    from domain.match.rules import Rules


class Result(Struct, frozen=True):
    """`scores` or `places` is empty if it was not written down."""

    rule: WinRule
    scores: Sequence[int]
    places: Sequence[int]
    winners: tuple[int, ...]

    @classmethod
    def checked(
        cls, rule: WinRule, title: str, scores: Sequence[int], places: Sequence[int], winners: Sequence[int] | None
    ) -> "Result":
        """Refuses parts that disagree, and works out the winners if none are named. A winner's partners win too."""
        for name, given in (("scores", scores), ("places", places)):
            if given and len(given) != rule.seats:
                said = "{field} must have one number for each of the {players} players, not {given}."
                raise Refusal("invalid_result", said, field=name, players=rule.seats, given=len(given))
        named = None if winners is None else rule.with_partners(winners)
        if named and named[-1] >= rule.seats:
            said = "{field} are seats, which run from 0 to {last}."
            raise Refusal("invalid_result", said, field="winners", last=rule.seats - 1)
        if rule.wins == "together":
            if named is None or len(named) not in (0, rule.seats) or len(set(places)) > 1:
                said = "In {game} all win or all lose, so the winners must be every player or none."
                raise Refusal("invalid_result", said, game=title)
            return cls(rule, scores, places, named)
        for side in rule.partnerships:
            if places and len({places[seat] for seat in side}) > 1:
                said = "In {game} {seats:seat and} are partners, so `places` must give them the same place."
                raise Refusal("invalid_result", said, game=title, seats=side)
        first = rule.best([-place for place in places])
        result = cls(
            rule, scores, places, named if named is not None else first or (rule.leaders(scores) if scores else ())
        )
        if not result.winners:
            raise Refusal("invalid_result", "A result of {game} needs its scores, its places or a winner.", game=title)
        if first and first != result.winners:
            raise Refusal("result_differs", "The winners are not the players in first place.")
        if rule.on_points and scores and not result._scores_agree():
            said = "{game} goes by the {best} score, but the winners or places do not."
            raise Refusal("result_differs", said, game=title, best="lowest" if rule.wins == "low" else "highest")
        return result

    def _scores_agree(self) -> bool:
        """A table may break a tie in its own way, but a worse score never comes before a better one."""
        placed = list(zip(self.places, self.rule.merits(self.scores), strict=False))
        overtaken = any(place <= other and merit < theirs for place, merit in placed for other, theirs in placed)
        return not overtaken and set(self.winners) <= set(self.rule.leaders(self.scores))

    def new_winners(self, scores: Sequence[int]) -> tuple[int, ...] | None:
        """Who wins once the scores are changed to these, if scores decided the result and the lead changes.

        Winners who were only named stay, and so does a tie that the table broke in its own way.
        """
        rule = self.rule
        if rule.wins == "together" or not self.scores:
            return None
        before, after = rule.leaders(self.scores), rule.leaders(scores)
        by_scores = rule.on_points or (not self.places and self.winners == before)
        return after if by_scores and after != before else None

    def standing(self) -> list[int]:
        """The number of seats that each seat beat."""
        level = [0] * self.rule.seats
        scores = self.scores if self.scores and (self.rule.on_points or not self.places) else level
        merits = [(merit, -place) for merit, place in zip(self.rule.merits(scores), self.places or level, strict=True)]
        return [sum(merit > other for other in merits) for merit in merits]


def is_result_only(state: State) -> bool:
    """Whether only the result is known, so that there is no table to read, show or review."""
    return state.ended == "result_only"


def entered_result(rule: WinRule, state: State) -> Result | None:
    """With the adjustments made since. None if the game's outcome comes from its play."""
    if not is_result_only(state):
        return None
    return Result(rule, state.totals(rule.seats) if state.round_scores else (), state.places, state.winners)


def adjusted_winners(rules: "Rules[Any]", first: State, totals: Sequence[int]) -> tuple[int, ...] | None:
    """Who wins a game that was `first`, once its scores are `totals`. None if the winners of `first` stand."""
    if result := entered_result(rules.win_rule, first):
        return result.new_winners(totals)
    leaders = leaders_on_points(rules, first, totals)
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
