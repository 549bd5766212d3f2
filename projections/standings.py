"""A league table: what is asked for, and what is answered."""

from datetime import date, datetime
from typing import Literal

from msgspec import Struct

Per = Literal["day", "game"]


class LeagueGames(Struct, frozen=True):
    app: str | None  # None for every app's games
    game: str | None  # None for all games and titles
    tags: list[str]
    every_tag: list[str]
    since: datetime | None
    before: datetime | None
    title: str | None = None  # what people call `game`, if it is a title. A game installed under its name counts too.


class League(Struct, frozen=True):
    games: LeagueGames
    points: list[float]  # for first place, second place and so on
    draw: float | None = None  # for each side that shares first place
    best: int | None = None  # each player keeps this many days or games
    per: Per | None = None
    tz: str = "UTC"
    with_private: bool = True  # games with a private card set count too


class DayPlayed(Struct):
    """`counted` is false for a day that is not among the player's best."""

    day: date
    points: float
    games: int
    counted: bool


class Standing(Struct):
    """`player` is the app's id. Each of k shared winners gets 1/k of a win. `total_score` adds up rounded scores.

    With `best`, every figure leaves out the `dropped_games`. `days` is given with `per=day`.
    """

    rank: int
    player: str
    player_name: str
    points: float
    games: int
    wins: float
    total_score: int
    exact_total_score: float
    byes: int = 0  # among the games
    dropped_games: int = 0
    days: list[DayPlayed] = []


class Standings(Struct):
    """`games` is how many were counted, and `points` what each place earns."""

    rows: list[Standing]
    games: int
    points: list[float]
    excluded: dict[str, int]
    as_of: datetime
    title: str | None = None  # if `game` is one of the app's titles
    draw: float | None = None
    best: int | None = None
    per: Per | None = None
    days: list[date] = []
