"""From a question to its rows: the statistic's SQL, added up by game and by group, with intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec
import polars as pl

import sql
from projections.lake.caps import Caps, PastCap
from projections.lake.duck import Duck
from projections.lake.folder import Folder
from projections.lake.reading import reading
from projections.lake.ruleset import CARD_SET_PART
from projections.lake.source import Connection
from projections.stats import ratings, strength
from projections.stats.catalogue import bounds_of
from projections.stats.formats import as_file, frame_of
from projections.stats.intervals import Difference, Estimate, flag_discoveries, moments, p_values
from projections.stats.people import keys_of, with_names
from projections.stats.question import BadQuestion, Question
from projections.stats.scope import Scope

MAX_ROWS = 100_000
# Sums of fractions depend on their order, which DuckDB's threads do not keep. Rounding makes answers repeatable.
_DECIMALS = 9
_FRACTIONAL_COUNTS = ("wins", "expected")


@dataclass(frozen=True)
class Answer:
    rows: pl.DataFrame
    games: int
    excluded: dict[str, int]
    as_of: datetime

    def rendered(self, format_name: str) -> bytes:
        if format_name != "json":
            return as_file(self.rows, format_name)
        about = {"games": self.games, "excluded": self.excluded, "as_of": self.as_of}
        return msgspec.json.encode({"rows": self.rows.to_dicts(), **about})


def answer(connection: Connection, folder: Folder, question: Question, caps: Caps) -> Answer:
    statistic = question.statistic
    variants = [split.sql for split in statistic.splits if split.sql and split.name in question.by]
    query = sql.read(f"stats/{variants[0] if variants else statistic.sql}")
    with reading(connection, folder, caps, with_private=question.with_private) as reader:
        scope = Scope(connection, reader, ratings.of_whole_tables(question) if statistic.rated else question)
        scope.open_tables(query)
        if statistic.rated:
            rows = _rated(connection, reader.duck, question, query)
        elif not statistic.measures:
            rows = _listed(reader.duck, query)
        elif question.compare:
            rows = _compared(reader.duck, question, _per_game(question, scope, query), _groups(connection, question))
        else:
            rows = _estimated(reader.duck, question, _per_game(question, scope, query))
    if statistic.finish and not question.compare:
        rows = statistic.finish(rows)
    # Adding 0 turns −0 into 0.
    rows = rows.with_columns(pl.selectors.float().round(_DECIMALS).fill_nan(None) + 0.0)
    rows = with_names(connection, rows, statistic.player_columns)
    if statistic.measures:
        rows = rows.sort(rows.columns[: rows.columns.index("a" if question.compare else "games")], nulls_last=True)
    return Answer(rows, scope.games, scope.excluded, reader.as_of)


def _fetch(duck: Duck, query: str, values: dict[str, Any] | None = None) -> pl.DataFrame:
    duck.execute(f"CREATE OR REPLACE TABLE result AS FROM ({query}\n) LIMIT {MAX_ROWS + 1}", values)
    return _bounded(frame_of(duck.sql("FROM result")))


def _bounded(rows: pl.DataFrame) -> pl.DataFrame:
    if rows.height > MAX_ROWS:
        raise PastCap("too_many_rows", f"The answer has over {MAX_ROWS} rows. Use a filter, or fewer groupings.")
    return rows


def _listed(duck: Duck, query: str) -> pl.DataFrame:
    rows = _fetch(duck, query)
    if "cell" not in rows.columns:
        return rows
    cells = frame_of(duck.sql("FROM cells"))
    rows = rows.drop(name for name in cells.columns[1:] if name in rows.columns)
    return cells.join(rows.cast({"cell": pl.Int32}), on="cell", maintain_order="right").drop("cell")


def _rated(connection: Connection, duck: Duck, question: Question, query: str) -> pl.DataFrame:
    given = question.filters.get("player")
    players = given and keys_of(connection, question.app, given)
    at_once = question.statistic.rated == "at_once"
    if at_once and question.compare:
        return _bounded(strength.compared(duck, query, question.compare, _groups(connection, question)))
    rows = (strength.strengths if at_once else ratings.leaderboard)(duck, query)
    rows = ratings.picked(rows, players, question.filters.get("bot"))
    if question.compare:
        rows = ratings.compared(rows, question.compare, _groups(connection, question))
    return _bounded(rows)


def _quoted(names: Sequence[str], prefix: str = "") -> str:
    return "".join(f'{prefix}"{name}", ' for name in names)


def _per_game(question: Question, scope: Scope, query: str) -> str:
    """One row for each game in each row of the answer."""
    statistic = question.statistic
    own = [name for name in question.dimensions if name not in scope.cell_columns]
    summed = {*statistic.counts}
    for measure in statistic.measures:
        summed |= {measure.numerator, measure.denominator, measure.evidence or measure.denominator}
    sums = ", ".join(f'coalesce(sum(m."{name}"::DOUBLE), 0) AS "sum {name}"' for name in sorted(summed))
    picked = (
        "picked p USING (game, seat)"
        if statistic.per_seat
        else "(SELECT DISTINCT game, cell FROM picked) p USING (game)"
    )
    return f"SELECT game, p.cell, {_quoted(own, 'm.')} {sums} FROM ({query}\n) m JOIN {picked} GROUP BY ALL"


def _totals(question: Question, per_game: str, own: Sequence[str]) -> str:
    statistic = question.statistic
    totals = {"games": "count(*)"}
    for name in statistic.counts:
        totals[f"total {name}"] = f'sum("sum {name}")'
    for measure in statistic.measures:
        totals |= moments(measure)
    listed = ", ".join(f'{total} AS "{name}"' for name, total in totals.items())
    return f"FROM cells JOIN (SELECT cell, {_quoted(own)} {listed} FROM ({per_game}) GROUP BY ALL) USING (cell)"


def _own_dimensions(duck: Duck, question: Question) -> list[str]:
    return [name for name in question.dimensions if name not in duck.table("cells").columns]


def _estimated(duck: Duck, question: Question, per_game: str) -> pl.DataFrame:
    statistic = question.statistic
    totals = _fetch(duck, _totals(question, per_game, _own_dimensions(duck, question)))
    headline, *others = (Estimate(totals, measure) for measure in statistic.measures)
    keys = ["simulated", "ruleset", *question.dimensions]
    columns = {statistic.measures[0].name: headline.value, "low": headline.low, "high": headline.high}
    rows = _tested(totals, headline, keys, {"games": pl.col("games"), **columns}, statistic.no_effect)
    beside: dict[str, pl.Expr | pl.Series] = {name: _count(name) for name in statistic.counts}
    for measure, estimate in zip(statistic.measures[1:], others, strict=True):
        low, high = bounds_of(statistic, measure)
        beside |= {measure.name: estimate.value, low: estimate.low, high: estimate.high}
    return rows.hstack(totals.select(**beside)) if beside else rows


def _count(name: str) -> pl.Expr:
    total = pl.col(f"total {name}")
    return total if name in _FRACTIONAL_COUNTS else total.round().cast(pl.Int64)


def _tested(
    totals: pl.DataFrame,
    estimate: Estimate | Difference,
    keys: list[str],
    columns: Mapping[str, pl.Expr | pl.Series],
    no_effect: float | None,
) -> pl.DataFrame:
    columns = {**columns, "reason": estimate.reason}
    if no_effect is None:
        return totals.select(*keys, **columns)
    rows = totals.select(*keys, **columns, p_value=p_values(estimate, no_effect))
    # All the rows that one would look through for a finding are one family.
    return flag_discoveries(rows, [name for name in ("simulated", "ruleset") if name in keys])


def _groups(connection: Connection, question: Question) -> list[str]:
    """The two groups of a comparison, as the lake writes them."""
    assert question.compare is not None
    if question.by[0] not in question.statistic.player_columns:
        return list(question.compare)
    groups = []
    for given in question.compare:
        keys = keys_of(connection, question.app, [given])
        if len(keys) > 1:
            raise BadQuestion("compare", f"several apps have a player {given[:40]!r}; give a `player_key` instead")
        groups.append(keys[0] if keys else "")
    return groups


def _compared(duck: Duck, question: Question, per_game: str, groups: list[str]) -> pl.DataFrame:
    assert question.compare is not None
    statistic, compared, own = question.statistic, question.by[0], _own_dimensions(duck, question)
    measure, values = statistic.measures[0], {"a": groups[0], "b": groups[1]}
    keys = [name for name in ("simulated", "ruleset", *question.dimensions) if name != compared]
    duck.execute(
        f"""CREATE TABLE per_game AS SELECT *, "{compared}"::VARCHAR = $a AS is_a
            FROM ({per_game}) JOIN cells USING (cell) WHERE "{compared}"::VARCHAR IN ($a, $b)""",
        values,
    )
    a, b = (_fetch(duck, _totals(question, f"FROM per_game WHERE {side}", own)) for side in ("is_a", "NOT is_a"))
    y, x = f'"sum {measure.numerator}"', f'"sum {measure.denominator}"'
    same_row = "".join(f' AND a."{key}" IS NOT DISTINCT FROM b."{key}"' for key in keys)
    shared = _fetch(
        duck,
        f"""SELECT {_quoted(keys, "a.")} sum(a.{y} * b.{y}) AS "shared yy", sum(a.{y} * b.{x}) AS "shared yx",
                   sum(a.{x} * b.{y}) AS "shared xy", sum(a.{x} * b.{x}) AS "shared xx"
            FROM (FROM per_game WHERE is_a) a JOIN (FROM per_game WHERE NOT is_a) b ON a.game = b.game {same_row}
            GROUP BY ALL""",
    )
    if compared == "card_set":
        a, b = (side.with_columns(pl.col("ruleset").str.replace(CARD_SET_PART, "")) for side in (a, b))
    elif (split := statistic.split(compared)) and (rest := split.rest_of_ruleset):
        a, b = (side.with_columns(ruleset=pl.Series(map(rest, side["ruleset"]), dtype=pl.String)) for side in (a, b))
    pairs = a.join(b, on=keys, suffix=" b", nulls_equal=True).join(shared, on=keys, how="left", nulls_equal=True)
    first, second = Estimate(pairs, measure), Estimate(pairs, measure, " b")
    difference = Difference(pairs, first, second)
    columns: dict[str, pl.Expr | pl.Series] = {
        "a": pl.lit(question.compare[0]),
        "b": pl.lit(question.compare[1]),
        "games_a": pl.col("games"),
        "games_b": pl.col("games b"),
        "value_a": first.value,
        "value_b": second.value,
        "difference": difference.value,
        "low": difference.low,
        "high": difference.high,
    }
    return _tested(pairs, difference, keys, columns, None if statistic.no_effect is None else 0.0)
