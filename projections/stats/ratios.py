"""From a ratio statistic's merged sums to its rows, with intervals."""

from collections.abc import Mapping

import polars as pl

from projections.lake.parts import Frames
from projections.lake.ruleset import CARD_SET_PART
from projections.stats.catalogue import bounds_of
from projections.stats.formats import bounded
from projections.stats.intervals import Difference, Estimate, flag_discoveries, p_values
from projections.stats.quantiles import quantiles_of
from projections.stats.question import Question
from projections.stats.sums import SUMS, over_strata

_FRACTIONAL_COUNTS = ("wins", "expected")


def estimated(question: Question, sums: Frames) -> pl.DataFrame:
    statistic, totals = question.statistic, bounded(over_strata(sums["totals"]))
    headline, *others = (Estimate(totals, measure) for measure in statistic.measures)
    keys = ["simulated", "ruleset", *question.dimensions]
    columns = {statistic.measures[0].name: headline.value, "low": headline.low, "high": headline.high}
    rows = _tested(totals, headline, keys, {"games": pl.col("Σgames"), **columns}, statistic.no_effect)
    beside: dict[str, pl.Expr | pl.Series] = {name: _count(name) for name in statistic.counts}
    beside |= {f"{name} per deal": pl.col(f"Σ{name} per deal") for name in statistic.counts_per_deal}
    for measure, estimate in zip(statistic.measures[1:], others, strict=True):
        low, high = bounds_of(statistic, measure)
        beside |= {measure.name: estimate.value, low: estimate.low, high: estimate.high}
    rows = rows.hstack(totals.select(**beside)) if beside else rows
    if statistic.quantiles:
        quantiles = quantiles_of(over_strata(sums["values"]), keys, statistic.quantiles)
        rows = rows.join(quantiles, on=keys, how="left", nulls_equal=True)
    return rows


def _count(name: str) -> pl.Expr:
    total = pl.col(f"Σ{name}")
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


def compared(question: Question, sums: Frames) -> pl.DataFrame:
    assert question.compare is not None
    statistic, grouping, totals = question.statistic, question.by[0], over_strata(sums["totals"])
    measure = statistic.measures[0]
    keys = [name for name in ("simulated", "ruleset", *question.dimensions) if name != grouping]
    a, b = (bounded(totals.filter(side=side)) for side in (1, 2))
    shared = sums["shared"].group_by(keys).agg(SUMS.sum())
    if grouping == "card_set":
        a, b = (side.with_columns(pl.col("ruleset").str.replace(CARD_SET_PART, "")) for side in (a, b))
    elif (split := statistic.split(grouping)) and (rest := split.rest_of_ruleset):
        a, b = (side.with_columns(ruleset=pl.Series(map(rest, side["ruleset"]), dtype=pl.String)) for side in (a, b))
    pairs = a.join(b, on=keys, suffix=" b", nulls_equal=True).join(shared, on=keys, how="left", nulls_equal=True)
    first, second = Estimate(pairs, measure), Estimate(pairs, measure, " b")
    difference = Difference(pairs, first, second)
    columns: dict[str, pl.Expr | pl.Series] = {
        "a": pl.lit(question.compare[0]),
        "b": pl.lit(question.compare[1]),
        "games_a": pl.col("Σgames"),
        "games_b": pl.col("Σgames b"),
        "value_a": first.value,
        "value_b": second.value,
        "difference": difference.value,
        "low": difference.low,
        "high": difference.high,
    }
    return _tested(pairs, difference, keys, columns, None if statistic.no_effect is None else 0.0)
