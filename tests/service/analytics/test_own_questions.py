"""SQL and filtered downloads, through a real server."""

import csv
import io
import sys

import polars as pl
import pytest

from tests.service.analytics.test_stats_api import resigned, table
from tests.support.server import ok, refused


def test_admins_and_analysts_ask_in_sql(server, app):
    game, analyst = resigned(app, tags=["=1+1"]), server.admin.new_key("analyst")
    query = f"SELECT tags[1] AS tag, winners FROM games WHERE id = '{game.id}'"
    for key in (analyst, server.admin):
        answer = ok(key.post("/v1/sql", {"sql": query, "fresh": True}))
        assert (answer["rows"], answer["columns"]) == ([{"tag": "=1+1", "winners": [1]}], ["tag", "winners"])
    assert analyst.post("/v1/sql", {"sql": query, "format": "csv"}).text == "\ufefftag,winners\r\n'=1+1,[1]\r\n"
    assert pl.read_parquet(analyst.post("/v1/sql?format=parquet", {"sql": query}).content).to_dicts() == answer["rows"]
    for key in (app, server.admin.new_key("referee", app=app.app), game.referee):
        assert refused(key.post("/v1/sql", {"sql": query})) == (403, "forbidden")
    assert refused(analyst.post("/v1/sql", {"sql": "DROP VIEW games"})) == (400, "invalid_sql")
    assert refused(analyst.post("/v1/sql", {"sql": "SELECT 1\0"}))[0] == 400
    assert refused(analyst.post("/v1/sql", {"query": "SELECT 1"})) == (400, "invalid_field")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a process's memory")
def test_a_value_too_large_for_the_cap_is_refused_and_the_next_query_runs(server):
    too_large = server.admin.post("/v1/sql", {"sql": "SELECT length(repeat('x', 2000000000 + range)) FROM range(2)"})
    assert refused(too_large) == (422, "query_too_large")
    assert ok(server.admin.post("/v1/sql", {"sql": "SELECT 1 AS one"}))["rows"] == [{"one": 1}]


def test_downloads_take_the_statistics_filters(app):
    spring, autumn = resigned(app, ["Ana", "Bo"], tags=["spring"]), resigned(app, ["Cy", "Bo"], tags=["autumn"])
    assert table(app, "games", tag="spring")["id"].to_list() == [spring.id]
    assert table(app, "events", player="Cy", ended="resignation").height == autumn.view()["version"]
    assert table(app, "seats", player="Bo", game="immunity").height == 4
    assert table(app, "games", to="2020-01-01").height == table(app, "cards", tag="winter").height == 0
    drawn = table(app, "draws")["card"]
    assert table(app, "draws", card=drawn[0].lower()).height == (drawn == drawn[0]).sum()
    assert table(app, "cards").height == 53
    for query, word in [
        ("colour=red", "`colour`"),
        ("from=soon", "`from`"),
        ("card=AS", "`card`"),
        ("fresh=x", "`fresh`"),
    ]:
        response = app.request("GET", f"/v1/lake/games.parquet?{query}")
        assert (response.status_code, word in response.json()["detail"]) == (400, True)


def test_a_table_comes_as_csv_that_a_spreadsheet_runs_nothing_of(app):
    game = resigned(app, tags=["Zoë;=cmd()"])
    response = app.get("/v1/lake/games.csv", fresh="true")
    assert response.content.startswith(b"\xef\xbb\xbfgame,id,")
    assert response.headers["content-type"].startswith("text/csv")
    [row] = csv.DictReader(io.StringIO(response.content.decode("utf-8-sig")))
    assert (row["id"], row["tags"], row["winners"]) == (game.id, '["Zoë;\'=cmd()"]', "[1]")
    assert app.get("/v1/lake/games", format="csv").content == response.content
    assert pl.read_csv(app.get("/v1/lake/facts.csv").content).rows() == table(app, "facts").rows()
