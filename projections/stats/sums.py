"""A ratio statistic as sums over the games of one part of the lake, and the merging of such sums.

In each frame the columns whose names begin with Σ add up, and the others tell its rows apart.
Products of sums, for the intervals, are taken over independent units: games or, where tables share them, deals.
"""

from collections.abc import Iterable, Sequence

import polars as pl

from domain.extras.statistic import Measure
from projections.lake.caps import too_many_rows
from projections.lake.duck import Duck
from projections.lake.parts import Frames
from projections.lake.reading import Reader
from projections.stats import formats, reviewed
from projections.stats.catalogue import STRATA, query_of
from projections.stats.formats import frame_of
from projections.stats.question import Question
from projections.stats.scope import Scope, names_table

SUMS = pl.selectors.starts_with("Σ")
_BASELINE_KEYS = ("simulated", "ruleset", "stratum player_count")
_MERGE_AT_ROWS = 100_000
_STRATA_PER_ROW = 10  # on average, in an answer of the greatest length
_ROUNDING = 1e-12  # a sum of squares below this share of its terms is rounding error


def split_values(reader: Reader, question: Question, name: str) -> Frames:
    query = query_of(question.game, question.statistic, name)
    Scope(reader, question).open_tables(query)
    return {"values": frame_of(reader.duck.sql(query))}


def sums_in_part(reader: Reader, question: Question, values: Sequence[Sequence[object]]) -> Frames:
    """`values` are those of `split_values`, over all parts. The question's players and cards are keys and ids."""
    duck, statistic, query = reader.duck, question.statistic, question.sql
    _guide_planner(duck, query)
    scope = Scope(reader, question)
    scope.open_tables(query)
    if "split_values" in query:
        duck.execute(
            """CREATE TABLE split_values AS SELECT unnest($1::BOOLEAN[]) AS simulated,
               unnest($2::VARCHAR[]) AS ruleset, unnest($3::VARCHAR[]) AS value""",
            [[row[place] for row in values] for place in range(3)],
        )
    own = [name for name in question.dimensions if name not in scope.cell_columns]
    per_game = _per_game(question, scope, own)
    if question.compare or statistic.quantiles or scope.shared_deals:
        duck.execute(f"CREATE TABLE per_game AS {per_game}")
        per_game = "FROM per_game"
    totals = {"games": 'sum("the games")::BIGINT', **{name: f'sum("sum {name}")' for name in statistic.counts}}
    totals |= {f"{name} per deal": f'sum("sum {name}" / "the games")' for name in statistic.counts_per_deal}
    for measure in statistic.measures:
        totals |= _moments(measure)
    found, per_unit = {}, per_game
    if scope.shared_deals:
        # A deal's games can lie in several strata. Only `mixed` reads those apart: the intervals need the deal whole.
        first_cell = f'min(cell) OVER (PARTITION BY {_quoted(scope.cell_columns)} "stratum player_count")'
        duck.execute(f'CREATE VIEW answer_rows AS SELECT cell, {first_cell} AS "the row" FROM cells')
        found["strata"] = _grouped(duck, question, _per_deal(own, "cell"), own, totals)
        per_unit = _per_deal(own, '"the row"')
    found["totals"] = _grouped(duck, question, per_unit, own, totals)
    if question.compare:
        found["shared"] = _shared(duck, question, per_unit)
    elif statistic.quantiles:
        headline = statistic.measures[0]
        y, x = f'"sum {headline.numerator}"', f'"sum {headline.denominator}"'
        size = f'count(*) OVER (PARTITION BY {_quoted(own)} "the unit", "the row")' if scope.shared_deals else "1"
        source = "per_game JOIN answer_rows USING (cell)" if scope.shared_deals else "per_game"
        valued = f'SELECT *, {y} / {x} AS "the value", {size} AS "the size" FROM {source} WHERE {x} > 0'
        counts = {"games": "count(*)", "deal sizes": 'sum("the size")::DOUBLE', "deals": 'sum(1 / "the size")'}
        found["values"] = _grouped(duck, question, valued, [*own, "the value"], counts)
    if statistic.baseline:
        baselines = f"""SELECT simulated, ruleset, player_count AS "stratum player_count",
                               sum(outcome)::DOUBLE AS "Σoutcome", count(*) AS "Σoutcomes"
                        FROM games JOIN ({statistic.baseline}) USING (game) GROUP BY ALL"""
        found["baselines"] = frame_of(duck.sql(baselines))
    if statistic.needs_odds:
        found["unseen"] = frame_of(duck.sql(_UNSEEN))
    elif statistic.needs_reviews:
        found["unseen"] = frame_of(duck.sql(reviewed.LEFT_OUT))
    return found


def _guide_planner(duck: Duck, query: str) -> None:
    """DuckDB would add up each seat's rows ahead of their join to the cells, though a seat seldom has two.

    It also takes the filtered rows of `card_odds` for few, and would hash those. So their joins run as written.
    """
    off = "partial_aggregate_pushdown" + ",join_order,build_side_probe_side" * names_table(query, "card_odds")
    duck.execute(f"SET disabled_optimizers = '{off}'")


_UNSEEN = """SELECT count(*) FILTER (unnamed_draws > 0) AS "Σgames_with_unnamed_draws",
                    coalesce(sum(peeked_draws) FILTER (unnamed_draws = 0), 0) AS "Σpeeked_draws",
                    coalesce(sum(foreseen_draws) FILTER (unnamed_draws = 0), 0) AS "Σforeseen_draws"
             FROM passing"""


def _quoted(names: Iterable[str], prefix: str = "") -> str:
    return "".join(f'{prefix}"{name}", ' for name in names)


def _per_game(question: Question, scope: Scope, own: Sequence[str]) -> str:
    """One row for each game in each row of the answer."""
    statistic = question.statistic
    summed = {*statistic.counts, *statistic.counts_per_deal}
    for measure in statistic.measures:
        summed |= {*_terms(measure).values(), measure.evidence or measure.denominator}
    sums = ", ".join(f'coalesce(sum(m."{name}"::DOUBLE), 0) AS "sum {name}"' for name in sorted(summed))
    cards = "WHERE list_contains(getvariable('cards'), m.card)" if "cards" in question.variables else ""
    rows = f"{scope.in_cells(question.sql)} {cards}"
    return (
        f"""SELECT p.game, "the unit", p.cell, {_quoted(own, "m.")} 1 AS "the games", {sums} FROM {rows} GROUP BY ALL"""
    )


def _per_deal(own: Sequence[str], within: str) -> str:
    """The rows of `per_game`, added up over each deal."""
    return f"""SELECT "the unit", min(cell) AS cell, {_quoted(own)} sum(COLUMNS('^(sum .*|the games)$'))
               FROM per_game JOIN answer_rows USING (cell) GROUP BY {_quoted(own)} "the unit", {within}"""


def _terms(measure: Measure) -> dict[str, str]:
    """A game's numerator is y − baseline · c, and its denominator x."""
    terms = {"y": measure.numerator, "x": measure.denominator}
    return terms | {"c": measure.less_baseline} if measure.less_baseline else terms


def _moments(measure: Measure) -> dict[str, str]:
    term = {letter: f'"sum {name}"' for letter, name in _terms(measure).items()}
    wanted = ("y", "x", "yy", "xy", "xx", *(("c", "cc", "yc", "xc") if measure.less_baseline else ()))
    sums = {name: " * ".join(term[letter] for letter in name) for name in wanted}
    sums["n"] = f"""({term["x"]} > 0 AND "sum {measure.evidence or measure.denominator}" > 0)::DOUBLE"""
    return {f"{measure.name} {name}": f"sum({product})" for name, product in sums.items()}


def _grouped(duck: Duck, question: Question, per_game: str, own: Sequence[str], sums: dict[str, str]) -> pl.DataFrame:
    listed = ", ".join(f'{total} AS "Σ{name}"' for name, total in sums.items())
    query = f"""SELECT * EXCLUDE (cell)
                FROM cells JOIN (SELECT cell, {_quoted(own)} {listed} FROM ({per_game}) GROUP BY ALL) USING (cell)"""
    if question.compare:
        query = f"""SELECT *, {_side(question)} AS side FROM ({query}) WHERE side IS NOT NULL"""
    return _bounded(frame_of(duck.sql(f"FROM ({query}) LIMIT {_STRATA_PER_ROW * formats.MAX_ROWS + 1}")))


def _side(question: Question) -> str:
    return f"""list_position(getvariable('compared'), "{question.by[0]}"::VARCHAR)"""


def _shared(duck: Duck, question: Question, per_unit: str) -> pl.DataFrame:
    """The products that the covariance of a comparison's two sides needs, from the units that are on both."""
    keys = [name for name in (*_BASELINE_KEYS, *question.dimensions) if name != question.by[0]]
    terms = _terms(question.statistic.measures[0]).items()
    products = ", ".join(
        f'sum(a."sum {first}" * b."sum {second}") AS "Σshared {one}{other}"'
        for one, first in terms
        for other, second in terms
    )
    same_row = "".join(f' AND a."{key}" IS NOT DISTINCT FROM b."{key}"' for key in keys)
    a, b = (f"FROM ({per_unit}) JOIN cells USING (cell) WHERE {_side(question)} = {side}" for side in (1, 2))
    shown = dict.fromkeys((*_BASELINE_KEYS, *keys))
    both = f'({a}) a JOIN ({b}) b ON a."the unit" = b."the unit" {same_row}'
    query = f"SELECT {_quoted(shown, 'a.')} {products} FROM {both}"
    return frame_of(duck.sql(f"{query} GROUP BY ALL"))


def _bounded(sums: pl.DataFrame) -> pl.DataFrame:
    if sums.height > _STRATA_PER_ROW * formats.MAX_ROWS:
        raise too_many_rows(formats.MAX_ROWS)
    return sums


def added(sums: pl.DataFrame, without: Iterable[str] = ()) -> pl.DataFrame:
    """One row for all that differ only in their sums and in the columns `without`."""
    keys = sums.drop(SUMS).drop(without, strict=False).columns
    return sums.group_by(keys).agg(SUMS.sum()) if keys else sums.select(SUMS.sum())


def merged(parts: Iterable[Frames]) -> Frames:
    """It merges as they come, so that it holds little more than one answer however many parts there are."""
    held: dict[str, list[pl.DataFrame]] = {}
    for part in parts:
        for name, sums in part.items():
            own = held.setdefault(name, [])
            own.append(sums)
            if sum(each.height for each in own[1:]) > _MERGE_AT_ROWS:
                held[name] = [_bounded(added(pl.concat(own)))]
    return {name: own[0] if len(own) == 1 else added(pl.concat(own, rechunk=True)) for name, own in held.items()}


def with_baselines(sums: Frames, measures: Iterable[Measure]) -> Frames:
    """Puts y − baseline · c in the place of y, now that every game has gone into the baselines."""
    if "baselines" not in sums:
        return sums
    baselines = sums["baselines"].select(*_BASELINE_KEYS, baseline=pl.col("Σoutcome") / pl.col("Σoutcomes"))
    b = pl.col("baseline")

    def put_in(frame: pl.DataFrame, name: str, formulas: dict[str, pl.Expr]) -> pl.DataFrame:
        changed = [formula.alias(f"Σ{name} {term}") for term, formula in formulas.items()]
        return frame.join(baselines, on=_BASELINE_KEYS).with_columns(changed).drop("baseline")

    found = dict(sums)
    for measure in measures:
        if measure.less_baseline:
            y, yy, xy, c, cc, yc, xc = (
                pl.col(f"Σ{measure.name} {t}") for t in ("y", "yy", "xy", "c", "cc", "yc", "xc")
            )
            squares = yy - 2 * b * yc + b * b * cc
            squares = pl.when(squares > _ROUNDING * (yy + b * b * cc)).then(squares).otherwise(0.0)
            for name in found.keys() & {"totals", "strata"}:
                found[name] = put_in(found[name], measure.name, {"y": y - b * c, "yy": squares, "xy": xy - b * xc})
    if "shared" in sums and "Σshared cc" in sums["shared"].columns:
        yy, yx, xy, yc, cy, cc, cx, xc = (
            pl.col(f"Σshared {term}") for term in ("yy", "yx", "xy", "yc", "cy", "cc", "cx", "xc")
        )
        formulas = {"yy": yy - b * (yc + cy) + b * b * cc, "yx": yx - b * cx, "xy": xy - b * xc}
        found["shared"] = put_in(sums["shared"], "shared", formulas)
    return found


def over_strata(sums: pl.DataFrame) -> pl.DataFrame:
    return added(sums, [f"stratum {name}" for name in STRATA])
