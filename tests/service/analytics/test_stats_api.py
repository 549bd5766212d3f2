"""Statistics and Parquet tables through a real server and the commands."""

import csv
import io
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import polars as pl

from domain.registry import GAMES
from projections.lake.folder import Folder
from tests.support.server import ok, refused, tablelog

RATE = "/v1/stats/immunity/immunity-rate"


def resigned(app, players=2, **fields):
    """One whole turn, and then seat 1 wins."""
    game = app.new_game(players=players, **fields)
    game.play(5, choose=lambda legal: legal[-1])
    ok(game.command(game.seats[0], "resign"))
    return game


def table(client, name, **query):
    response = client.get(f"/v1/lake/{name}.parquet", fresh="true", **query)
    assert response.status_code == 200, response.text
    return pl.read_parquet(response.content)


def test_fresh_statistics_follow_a_finish_and_an_undo(app):
    game = resigned(app)
    answer = ok(app.get(RATE, fresh="true"))
    assert (answer["games"], answer["rows"][0]["seat_turns"], answer["rows"][0]["low"]) == (1, 2, None)
    assert answer["rows"][0]["reason"]
    assert answer["as_of"] >= game.events()[-1]["recorded_at"]
    game.undo(3)
    assert ok(app.get(RATE, fresh="true"))["rows"] == []


def test_moves_flow_while_a_fresh_statistic_waits_for_the_lake(server, app):
    with ThreadPoolExecutor(1) as pool:
        with Folder(server.data_dir / "lake").writing():
            resigned(app)
            asked = pool.submit(app.get, RATE, fresh="true")
            assert len(app.new_game().play(10)) == 10
            assert not asked.done()
        assert ok(asked.result())["games"] == 1


def test_each_key_counts_the_games_that_it_may(server, app):
    other = server.admin.new_key("app")
    game, _ = resigned(app, tags=[app.app]), resigned(other, tags=[app.app])
    app.new_game(tags=[app.app]).play(2)
    referee, analyst = server.admin.new_key("referee", app=app.app), server.admin.new_key("analyst")
    counted = [ok(key.get(RATE, tag=app.app, fresh="true"))["games"] for key in (app, referee, analyst, server.admin)]
    assert counted == [1, 1, 2, 2]
    assert table(app, "games")["id"].to_list() == [game.id]
    assert table(referee, "events").height == game.view()["version"]
    assert table(app, "draws", game="domination").height == 0
    for path in ("/v1/stats", RATE, "/v1/lake", "/v1/lake/games.parquet"):
        for token in (game.seats[0], game.referee, game.spectator):
            assert refused(token.get(path)) == (403, "forbidden")
        assert refused(server.client(None).get(path)) == (401, "unauthorized")


def test_every_format_has_the_same_rows(app):
    resigned(app, ["=cmd()", "Zoë"])
    rows = ok(app.get(RATE, by="player", fresh="true"))["rows"]
    assert [row["player_name"] for row in rows] == ["=cmd()", "Zoë"]
    assert pl.read_parquet(app.get(RATE, by="player", format="parquet").content).to_dicts() == rows
    assert pl.read_ipc(app.get(RATE, by="player", format="arrow").content).to_dicts() == rows
    sheet = app.request("GET", f"{RATE}?by=player", {"Accept": "application/json;q=0.5, text/csv"})
    assert [row["player"] for row in csv.DictReader(io.StringIO(sheet.content.decode("utf-8-sig")))] == [
        "'=cmd()",
        "Zoë",
    ]
    assert (sheet.headers["content-type"], sheet.headers["tablelog-games"]) == ("text/csv; charset=utf-8", "1")


def test_the_catalogue_names_the_columns_that_a_chart_needs(app):
    entries = ok(app.get("/v1/stats"))["statistics"]
    assert {entry["game"] for entry in entries} == set(GAMES)
    assert all(entry["definition"] for entry in entries)
    resigned(app)
    for entry in entries:
        if entry["game"] == "immunity" and entry["name"] in ("card-impact", "immunity-rate", "game-length", "targets"):
            columns = pl.read_parquet(app.get(entry["path"], format="parquet", fresh="true").content).columns
            values = [value[part] for value in entry["values"] for part in ("column", "low", "high")]
            assert {"simulated", "ruleset", *entry["dimensions"], *entry["counts"], *values} <= set(columns), entry[
                "name"
            ]


def test_what_is_wrong_with_a_request_is_named(app):
    for path, status, word in [
        (f"{RATE}?colour=red", 400, "`colour`"),
        (f"{RATE}?player_count=two", 400, "`player_count`"),
        (f"{RATE}?tag=%FF", 400, "UTF-8"),
        ("/v1/stats?by=seat", 400, "by"),
        ("/v1/stats/chess/card-impact", 404, "immunity"),
        ("/v1/stats/domination/immunity-rate", 404, "card-impact"),
        ("/v1/lake/players.parquet", 404, "seats"),
        ("/v1/lake/games.parquet?game=chess", 400, "`game`"),
    ]:
        response = app.request("GET", path)
        assert refused(response)[0] == status, path
        assert word in response.json()["detail"], path


def test_an_erasure_answers_once_the_files_are_rewritten(server, app):
    def on_disk():
        return {
            tag
            for file in server.data_dir.rglob("games.parquet")
            for tags in pl.read_parquet(file)["tags"]
            for tag in tags
        }

    resigned(app, ["Quentin", "Bo"], tags=["Quentin at home"])
    assert ok(app.get(RATE, tag="Quentin at home", fresh="true"))["games"] == 1
    assert ok(app.request("DELETE", "/v1/players/Quentin")) == {"games": 1, "lake_purged": True}
    assert "Quentin at home" not in on_disk()
    assert [row["player"] for row in ok(app.get(RATE, by="player"))["rows"]] == ["Bo", None]


def test_a_server_follows_the_log_by_itself_and_its_commands_work_beside_it(start_server, tmp_path):
    server = start_server(lake_interval_s=0.05, stats_timeout_s=0.001)
    game = resigned(server.admin)
    deadline = time.monotonic() + 60
    while (lag := ok(server.admin.get("/v1/lake"))["lag"])["games"]:
        assert time.monotonic() < deadline, lag
        time.sleep(0.05)
    assert refused(server.admin.get(RATE)) == (503, "query_timeout")

    assert "Rebuilt 1 games" in server.run("rebuild").stdout
    assert "games.parquet: 1 rows" in server.run("export", tmp_path / "out").stdout
    query = "SELECT id, sum(win) AS wins FROM games JOIN seats USING (game) GROUP BY id"
    exported = tablelog("sql", query, "--from", tmp_path / "out", "--format", "json")
    assert json.loads(exported.stdout) == [{"id": game.id, "wins": 1}]
    mistaken = server.run("sql", "SELECT colour FROM games")
    assert (mistaken.returncode, "colour" in mistaken.stderr, "Traceback" in mistaken.stderr) == (1, True, False)


def test_the_server_itself_loads_neither_duckdb_nor_polars():
    modules = "service.app.factory, service.cli.serve, service.cli.export, service.cli.query, service.cli.rebuild"
    code = f"import sys, {modules}; print({{'duckdb', 'polars'}} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
