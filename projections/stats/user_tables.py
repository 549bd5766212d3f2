"""The tables that users query and download: the lake's own, and those that let SQL reproduce a statistic."""

from domain.registry import GAMES
from projections.lake import tables
from projections.lake.reading import Reader
from projections.lake.source import Connection
from projections.stats import reviewed
from projections.stats.scope import UNPLAYED

_FINISHED = f"ended IN {tables.endings_of(['results'])}"


def user_rows(
    connection: Connection, reader: Reader, table: str, kind: str | None = None, among: str | None = None
) -> str:
    """A query for any documented table but `cards`. `among` names a table of the only games that are wanted."""

    def wanted(rows: str) -> str:
        return f"FROM ({rows}) SEMI JOIN {among} USING (game)" if among else rows

    if table not in tables.VIEWS:
        return wanted(reader.rows(table, kind))
    games = wanted(reader.stored("games", kind))
    if table == "all_seats":
        seats = reader.stored("seats", kind)
        return f"FROM ({seats}) SEMI JOIN (FROM ({games}) WHERE {_FINISHED}) USING (game)"
    if table == "all_games":
        # The order is that of `_later_copies` in census.py.
        order = "PARTITION BY fingerprint ORDER BY refereed_at DESC NULLS LAST, imported, game"
        copies = f"SELECT game AS copy FROM ({games}) QUALIFY row_number() OVER ({order}) > 1"
        return f"""SELECT * EXCLUDE (copy), copy IS NULL AS counted, {UNPLAYED} AS no_move
                   FROM ({games}) LEFT JOIN ({copies}) ON game = copy WHERE {_FINISHED}"""
    texts = [reviewed.reviews_of(connection, each, None) for each in GAMES if kind in (None, each)]
    stored = reviewed.parsed("text", "FROM unnest($1::VARCHAR[]) listed (text)")
    figures = ", ".join(f"unnest({name}) AS {name}" for name in list(tables.columns("reviews"))[2:])
    reader.duck.execute(
        f"""CREATE OR REPLACE TABLE "hidden: reviews" AS
            SELECT * EXCLUDE (unnamed_draws) REPLACE (if(unnamed_draws = 0, luck, NULL) AS luck)
            FROM (SELECT game, unnamed_draws, unnest(range(player_count))::INTEGER AS seat, {figures}
                  FROM ({games}) JOIN ({stored}) USING (id, version) WHERE luck IS NOT NULL)""",
        [texts],
    )
    return 'FROM "hidden: reviews"'
