"""How a statistic is declared. Nothing here loads DuckDB or polars, so the server can list and check them cheaply."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    import polars as pl

    from domain.match.rules import Rules

SHARE = "share"  # the unit of a value between 0 and 1
WIN_CHANCE = "win_chance"  # the unit of a change in the chance of winning, between −1 and 1
LOSS = "win_chance_lost"  # the same for an amount that is small, and never below 0


@dataclass(frozen=True)
class Measure:
    """Σ numerator ÷ Σ denominator, two columns of the statistic's SQL, with an interval clustered by game or deal."""

    name: str
    title: str
    numerator: str
    denominator: str
    unit: str = SHARE
    evidence: str | None = None  # a game counts towards an interval if this column, or the denominator, is above 0
    signed: bool = False  # it can be below 0
    descriptive: bool = False  # an association, not to be read as cause and effect
    less_baseline: str | None = None  # this column, times the statistic's baseline, is taken off the numerator


IMPACT = Measure(
    "impact", "Change in win chance", "lift", "variance", WIN_CHANCE, "draws", signed=True, less_baseline="surplus"
)


class Quantile(NamedTuple):
    """Of the first measure's value in each game."""

    name: str
    title: str
    share: float


@dataclass(frozen=True)
class Split:
    """A column of the SQL that rows are split by only on `by=`. The SQL can ask `getvariable('by_<name>')`."""

    name: str
    title: str
    replaces: str | None = None  # the dimension that it stands in for
    sql: str | None = None  # another query to run for it
    # A query whose rows, from every part of the lake, the SQL can read as `split_values (simulated, ruleset, value)`.
    values_sql: str | None = None
    # If its groups are different rulesets: a ruleset less this part of it, by which `compare=` pairs them.
    rest_of_ruleset: Callable[[str], str] | None = None


@dataclass(frozen=True)
class Parameter:
    """A query parameter of one statistic's own. Its SQL reads it with `getvariable('<name>')`."""

    name: str
    title: str
    kind: Literal["choice", "integer", "player"] = "choice"  # a player becomes a list of `seats.player` values
    choices: tuple[str, ...] = ()
    minimum: int = 0
    maximum: int = 1_000_000
    default: str | None = None
    required: bool = False


@dataclass(frozen=True)
class Statistic:
    """Its SQL reads the lake's tables, which hold only the games that pass the filters.

    With `measures`, each row of the SQL has `game`, `seat` if `per_seat`, the dimensions, and numbers to add up
    (null counts as 0). The engine filters, groups and adds them, and works out intervals and comparisons.

    With none, the SQL's rows are the answer, in their order. The table `picked (game, seat, cell)` has the seats that
    pass the filters, each with its group; a `cell` column in the rows becomes `simulated`, `ruleset` and the `by=`s.
    """

    name: str
    title: str
    definition: str  # in plain words
    sql: str  # a statement in the game's `analysis.sql`; for a shared statistic, one in sql/stats.sql
    games: tuple[str, ...] | None = None  # for a shared statistic that only some games have
    per_seat: bool = True  # if not, `player` and `bot` pick the games that such a seat was in
    dimensions: tuple[str, ...] = ()
    splits: tuple[Split, ...] = ()
    measures: tuple[Measure, ...] = ()  # the first is the headline, bounded by `low` and `high`
    counts: tuple[str, ...] = ()  # columns whose totals are shown
    parameters: tuple[Parameter, ...] = ()
    chart: Literal["bar", "line", "table"] = "bar"
    no_effect: float | None = None  # rows then get `q_value` and `significant`: whether the headline differs from this
    needs_odds: bool = False  # leave out the games with unnamed draws, and report the draws that were seen beforehand
    # Only reviewed games between people count, and the SQL can read `reviews` (projections/stats/reviewed.py).
    needs_reviews: bool = False
    player_columns: tuple[str, ...] = ("player", "opponent")  # these hold `seats.player`, and get ids and names
    # The last step, before names are joined. It should import what it needs when it is called.
    finish: Callable[[pl.DataFrame], pl.DataFrame] | None = field(default=None, repr=False)
    # For a statistic with no measures: what a chart shows, as (column, title, unit). Its bounds are `low` and `high`.
    value: tuple[str, str, str] | None = None
    # The SQL's rows are games' seats. Their players are rated game by game (`ratings.py`) or at once (`strength.py`).
    rated: Literal["in_order", "at_once"] | None = None
    # Of `results` and `abandoned`: games that `games` and `seats` then hold too.
    also_counts: tuple[str, ...] = ()
    lead: str | None = None  # the measure that a page opens with, if the headline alone could mislead
    quantiles: tuple[Quantile, ...] = ()
    # A query for (game, outcome). The baseline is the mean outcome for a game's `simulated`, ruleset and table size.
    baseline: str | None = None
    # The SQL's rows for a game depend on no other game, so it is run on each part of the lake, and the sums are kept.
    in_parts: bool = False
    # For `finish`: columns `<name> per deal`, which add up each deal's mean where several games share one.
    counts_per_deal: tuple[str, ...] = ()
    # As `games`, by what a game declares.
    applies_to: Callable[[type[Rules[Any]]], bool] = field(default=lambda game: True, repr=False)
    # Leave out the games with no move and no result, such as a no-show's. They say nothing of skill or of a seat.
    needs_play: bool = False

    def split(self, name: str) -> Split | None:
        return next((split for split in self.splits if split.name == name), None)


def in_parts(*statistics: Statistic) -> tuple[Statistic, ...]:
    return tuple(replace(statistic, in_parts=True) for statistic in statistics)
