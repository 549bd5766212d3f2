"""Places added up to a league table, and that table as a file."""

from collections import defaultdict
from datetime import date

import polars as pl
from msgspec.structs import asdict

from domain.registry import GAMES
from projections import sql
from projections.lake import tables
from projections.lake.caps import Caps, PastCap
from projections.lake.folder import Folder
from projections.lake.reading import private_game_numbers
from projections.lake.source import Connection
from projections.local_time import zone_named
from projections.standings import DayPlayed, League, Standing, Standings
from projections.stats.census import private_games
from projections.stats.finishes import finishes_of
from projections.stats.formats import as_file

MAX_PLAYERS = 10_000
MAX_DAY_CELLS = 500_000  # players × days
_DECIMALS = 9  # so that thirds of a point which add up to the same are a tie
_MILLIONTHS = 10**6  # an exact score has six decimals, and is added up as a whole number
_COUNTED = tables.endings_of(("results", "byes"))
_MERIT = ("points", "wins")


def standings(
    connection: Connection, folder: Folder, league: League, caps: Caps, *, lake_is_fresh: bool = False
) -> Standings | None:
    """None if the lake must catch up first."""
    finishes = finishes_of(connection, folder, league.games, caps, lake_is_fresh=lake_is_fresh)
    if finishes is None:
        return None
    seats, excluded = finishes.seats, {"unreadable_games": finishes.unreadable}
    if not league.with_private and (hidden := private_game_numbers(connection)):
        seats = seats.filter(~pl.col("game").is_in(hidden))
        excluded |= private_games(connection, league.games.game, league.games.app)
    if league.games.game is None:
        wanted = asdict(league.games) | {"kinds": list(GAMES)}
        [(count,)] = connection.execute(sql.read("standings/count_not_installed"), wanted).fetchall()
        excluded |= {"not_installed": count} if count else {}
    games, left_out = _games_that_count(seats)
    seats = _scored(seats.lazy().join(games.lazy(), on="game", how="semi"), league)
    rows, days = _rows(connection, seats, league)
    asked = {"title": league.games.title, "draw": league.draw, "best": league.best, "per": league.per}
    return Standings(rows, games.height, league.points, left_out | excluded, finishes.as_of, days=days, **asked)  # type: ignore[arg-type]


def _games_that_count(seats: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, int]]:
    """Of copies, the one last refereed counts, or else the first that was recorded here, as in a statistic."""
    games = seats.filter(pl.col("seat") == 0).select("game", "ended", "fingerprint", "refereed_at", "imported")
    games = games.sort("refereed_at", "imported", "game", descending=[True, False, False], nulls_last=True)
    first, finished = pl.col("fingerprint").is_first_distinct(), pl.col("ended").is_in(_COUNTED)
    left_out = games.select(
        duplicate_games=(~first & finished).sum(),
        **{f"{ended}_games": (first & (pl.col("ended") == ended)).sum() for ended in tables.BY_ENDING["abandoned"][1]},
    )
    return games.filter(first & finished).select("game"), left_out.row(0, named=True)


def _scored(seats: pl.LazyFrame, league: League) -> pl.DataFrame:
    """An erased player keeps their place, and has no row. Whoever earns nothing is no better off than last place."""
    least, listed = min(league.points[-1], 0), len(league.points)
    totals = pl.Series([0.0, *league.points]).cum_sum()

    def up_to(place: pl.Expr) -> pl.Expr:
        return pl.lit(totals).gather(place.clip(upper_bound=listed)) + least * (place - listed).clip(lower_bound=0)

    place, tied = pl.col("place").cast(pl.Int64), pl.col("tied").cast(pl.Int64)
    points = (up_to(place - 1 + tied) - up_to(place - 1)) / tied
    if league.draw is not None:
        points = pl.when((place == 1) & (tied > 1) & ~pl.col("cooperative")).then(league.draw).otherwise(points)
    exact = (pl.coalesce("exact_score", "score") * _MILLIONTHS).round().cast(pl.Int128)
    bye, team_lost = pl.col("ended") == tables.BYE, pl.col("cooperative") & (pl.col("win") == 0)
    return (
        seats.filter(pl.col("player").is_not_null())
        .select(
            *("player", "game", "finished_at", "kind", "is_title", "lowest_wins", "score"),
            points=pl.when("earns").then(points).otherwise(least),
            wins="win",
            exact=exact,
            bye=bye,
            breaks_ties=pl.col("exact_score").is_not_null() & ~bye & ~team_lost,
        )
        .collect()
    )


def _with_days(seats: pl.DataFrame, tz: str) -> pl.DataFrame:
    """By Python's time zones, like every other date. Every zone is a whole number of quarter hours from UTC."""
    zone, quarter = zone_named(tz), seats["finished_at"].dt.truncate("15m")
    quarters = quarter.unique()
    days = pl.Series([each.astimezone(zone).date() for each in quarters], dtype=pl.Date)
    return seats.with_columns(day=quarter.replace_strict(quarters, days, return_dtype=pl.Date))


def _best(seats: pl.DataFrame, unit: str, best: int | None) -> pl.DataFrame:
    """Each player's days or games, with whether each is `counted`. Of two that are as good, the earlier is."""
    units = seats.group_by("player", unit).agg(pl.col(_MERIT).sum().round(_DECIMALS) + 0.0, games=pl.len())
    units = units.sort(*_MERIT, unit, descending=[True, True, False])
    return units.with_columns(counted=pl.int_range(pl.len()).over("player") < (best or units.height))


def _totals(seats: pl.DataFrame) -> pl.DataFrame:
    """Scores of different games are never added to break a tie. Among players who are level, and in each game apart,
    a player's `tie_break` gains one for each of them with a worse total score, and loses one for each with a better.
    """
    totals = seats.group_by("player").agg(
        pl.col(_MERIT).sum().round(_DECIMALS) + 0.0,  # adding 0 turns −0 into 0
        pl.col("score", "exact", "bye").sum(),
        games=pl.len(),
    )
    alike = ("kind", "is_title", "lowest_wins")
    level = (*_MERIT, *alike)
    lead = (2 * pl.col("exact").rank("average") - pl.len() - 1).over(level)
    tie_breaks = (
        seats.lazy()
        .filter("breaks_ties")
        .group_by("player", *alike)
        .agg(pl.col("exact").sum())
        .join(totals.lazy().select("player", *_MERIT), on="player")
        .with_columns(tie_break=pl.when("lowest_wins").then(-lead).otherwise(lead))
        .group_by("player")
        .agg(pl.col("tie_break").sum())
    )
    return totals.lazy().join(tie_breaks, on="player", how="left").fill_null(0).collect()


def _rows(connection: Connection, seats: pl.DataFrame, league: League) -> tuple[list[Standing], list[date]]:
    played = dict(seats["player"].value_counts().iter_rows())
    if len(played) > MAX_PLAYERS:
        raise PastCap("too_many_rows", f"The standings have over {MAX_PLAYERS} players. Choose a tag or a period.")
    days, days_of = list[date](), defaultdict[str, list[DayPlayed]](list)
    if league.per and played:
        seats = _with_days(seats, league.tz) if league.per == "day" else seats
        units = _best(seats, league.per, league.best)
        seats = seats.join(units.filter("counted"), on=["player", league.per], how="semi")
        if league.per == "day":
            days = units["day"].unique().sort().to_list()
            if len(days) * len(played) > MAX_DAY_CELLS:
                detail = (
                    f"{len(played):,} players by {len(days):,} days is too large a table. Choose a tag or a period."
                )
                raise PastCap("too_many_rows", detail)
            for player, *day in units.sort("day").select("player", "day", "points", "games", "counted").iter_rows():
                days_of[player].append(DayPlayed(*day))
    found = connection.execute(sql.read("players/by_ids"), (list(played),))
    people = {key: (player_id, name) for key, player_id, name in found}  # one who is not there has just been erased
    totals = [each for each in _totals(seats).iter_rows(named=True) if each["player"] in people]
    totals.sort(key=lambda each: (people[each["player"]][1].casefold(), people[each["player"]][0]))
    totals.sort(key=_merit, reverse=True)
    rows, rank, last = [], 0, None
    for number, each in enumerate(totals, 1):
        if _merit(each) != last:
            rank, last = number, _merit(each)
        key, games = each["player"], each["games"]
        figures = each["points"], games, each["wins"], each["score"], each["exact"] / _MILLIONTHS, each["bye"]
        rows.append(Standing(rank, *people[key], *figures, played[key] - games, days_of[key]))
    return rows, days


def _merit(total: dict[str, float]) -> tuple[float, ...]:
    return total["points"], total["wins"], total["tie_break"]


def standings_file(table: Standings, format_name: str) -> bytes:
    """Each day is a column of points, which is empty for those who did not play."""
    names = [name for name in Standing.__struct_fields__ if name != "days"]
    columns = {name: [getattr(row, name) for row in table.rows] for name in names}
    points = [{each.day: each.points for each in row.days} for row in table.rows]
    columns |= {day.isoformat(): [own.get(day) for own in points] for day in table.days}
    return as_file(pl.DataFrame(columns), format_name)
