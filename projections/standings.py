"""A league table: what is asked for, and how places add up to its rows."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from msgspec import Struct


class League(Struct, frozen=True):
    app: str | None  # None for every app's games
    games: list[str]
    tags: list[str]
    every_tag: list[str]
    since: datetime | None
    before: datetime | None
    points: list[Fraction]  # for first place, second place and so on; later places get none
    with_private: bool = True  # games with a private card set count too
    title: str | None = None  # of the titles, only this one


class Finishes(NamedTuple):
    """The games in which a player finished in one way."""

    player: str
    earns: bool
    place: int
    tied: int  # how many sides had that place
    win: float
    games: int
    score: int
    lowest_wins: bool
    exact_score: Decimal


class Standing(Struct):
    """`player` is the app's id. Each of k shared winners gets 1/k of a win. `total_score` adds up rounded scores."""

    rank: int
    player: str
    player_name: str
    points: float
    games: int
    wins: float
    total_score: int
    exact_total_score: float


class Standings(Struct):
    """`games` is how many were counted, and `points` what each place earns."""

    rows: list[Standing]
    games: int
    points: list[float]
    excluded: dict[str, int]
    as_of: datetime
    title: str | None = None  # if `game` is one of the app's titles


class _Total(Struct):
    # Exact, so that thirds of a point which add up to the same are a tie.
    points: Fraction = Fraction(0)
    wins: Fraction = Fraction(0)
    score: int = 0
    exact_score: Decimal = Decimal(0)
    tie_break: Decimal = Decimal(0)  # the score, counted against the player where the lowest wins
    games: int = 0

    @property
    def merit(self) -> tuple[Fraction, Fraction, Decimal]:
        return self.points, self.wins, self.tie_break


def ranked(
    finishes: Iterable[Finishes], points: Sequence[Fraction], people: dict[str, tuple[str, str]]
) -> list[Standing]:
    """`people` has the id and name for each key. One who is not there has just been erased."""
    totals = {key: _Total() for key in sorted(people, key=lambda key: (people[key][1].casefold(), people[key][0]))}
    for each in finishes:
        if (total := totals.get(each.player)) is None:
            continue
        if each.earns:
            total.points += (
                each.games * sum(points[each.place - 1 : each.place - 1 + each.tied], Fraction(0)) / each.tied
            )
        total.wins += each.games * Fraction(each.win).limit_denominator(1000)
        total.score += each.score
        total.exact_score += each.exact_score
        total.tie_break += -each.exact_score if each.lowest_wins else each.exact_score
        total.games += each.games
    rows, rank, last = [], 0, None
    for number, (key, total) in enumerate(sorted(totals.items(), key=lambda item: item[1].merit, reverse=True), 1):
        if total.merit != last:
            rank, last = number, total.merit
        scores = total.score, float(total.exact_score)
        rows.append(Standing(rank, *people[key], _plain(total.points), total.games, _plain(total.wins), *scores))
    return rows


def _plain(number: Fraction) -> float:
    return round(float(number), 9)
