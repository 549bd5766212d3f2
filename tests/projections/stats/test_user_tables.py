"""The tables with which SQL can reproduce a statistic."""

import json

import polars as pl
import pytest

from domain.match import commands
from projections.lake import tables
from projections.lake.caps import Caps
from projections.lake.reading import reading
from projections.stats.download import write_table
from projections.stats.own_query import run_query
from projections.stats.question import Selection
from service.access.callers import ADMIN_APP
from tests.projections.stats.test_reviewed import review_all, short


def asked(log, query):
    return json.loads(run_query(log.connection, log.folder, query, "json", Caps(threads=1))[0])["rows"]


def downloaded(log, table, file, **filters):
    with reading(log.connection, log.folder, Caps(threads=1)) as reader:
        write_table(log.connection, reader, table, Selection(filters=filters), file)
    return pl.read_parquet(file)


def test_sql_marks_copies_and_gives_the_figures_of_reviews(log, tmp_path):
    first, other, copy = short(log, seed=1), short(log, seed=2), short(log, seed=1, tags=["again"])
    log.start("immunowars").play(2).command(commands.Resign(), seat=1)
    log.connection.execute("UPDATE card_sets SET private = true, app = %s", [ADMIN_APP])
    log.catch_up()
    assert asked(log, "FROM reviews") == []
    review_all(log)
    marks = asked(log, "SELECT id, counted FROM all_games ORDER BY game")
    assert [tuple(row.values()) for row in marks] == [(first.id, True), (other.id, True), (copy.id, False)]
    assert downloaded(log, "all_games", tmp_path / "t.parquet", tag=["again"])["counted"].to_list() == [True]
    for table in tables.VIEWS:
        described = asked(log, f"DESCRIBE {table}")
        types = [(row["column_name"], row["column_type"].replace(" WITH TIME ZONE", "TZ")) for row in described]
        assert types == list(tables.columns(table).items())
        assert downloaded(log, table, tmp_path / "t.parquet")["game"].n_unique() == 3  # and no private one

    query = """SELECT player AS player_key, avg(luck) AS luck, sum(skill) / sum(skill_decisions) AS skill
               FROM all_games JOIN all_seats USING (game) JOIN reviews USING (game, seat) WHERE counted GROUP BY ALL"""
    expected = {row["player_key"]: row for row in log.rows("immunity/luck-and-play")}
    found = asked(log, query)
    assert len(found) == len(expected) == 2
    for row in found:
        assert row == pytest.approx({name: expected[row["player_key"]][name] for name in row}, abs=1e-8)
