"""A game's row in the list, with its scores by round."""

from collections.abc import Iterable

from msgspec import Struct

from domain.match import facts
from domain.match.match import Match
from domain.match.results import ResultView, result_view
from domain.match.state import Ended

_CHANGES_SUMMARY = frozenset(
    {facts.RoundScored, facts.ScoreAdjusted, facts.Undone, facts.Paused, facts.Resumed, facts.PlayerErased}
)


class Summary(Struct):
    version: int
    kind: str
    dealing: str
    simulated: bool
    status: str
    scores: list[int]
    round_scores: list[tuple[int, ...]]
    winners: tuple[int, ...]
    created_at: str
    ended: Ended | None
    voided: bool
    result: ResultView | None


def changes_summary(match: Match, caused: Iterable[facts.Fact]) -> bool:
    """`match` has the facts folded in. Once it is over every event counts, as the lake follows these rows."""
    return match.version == 1 or match.over or not _CHANGES_SUMMARY.isdisjoint(map(type, caused))


def summarise(match: Match, created_at: str) -> Summary:
    setup, state = match.rules.setup, match.state
    return Summary(
        match.version,
        setup.game,
        setup.dealing,
        any(setup.bots),
        match.status,
        state.totals(setup.seats),
        state.round_scores.copy(),
        state.winners,
        created_at,
        state.ended,
        state.voided,
        result_view(match.rules, state),
    )
