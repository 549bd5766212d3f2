"""A game from an installed package, on a server with two workers."""

import json

import pytest

from tests.packages.plays import dare_at_a_table
from tests.support.dask_cluster import dask_cluster
from tests.support.packages import DARE, install
from tests.support.postgres import fresh_database
from tests.support.reviews import review_of
from tests.support.server import ROOT, ok, refused, running_server, tablelog
from tests.support.watching import eventually


@pytest.fixture(scope="module")
def host(cluster, site, tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    with running_server(fresh_database(cluster), data, site=site, workers=2, bot_pace_s=0) as running:
        yield running


@pytest.fixture
def app(host):
    return host.admin.new_key("app")


def test_moves_undo_and_an_earlier_version(app):
    game = dare_at_a_table(app)
    assert (game.view()["scores"], game.view()["winners"]) == ([12, 6, 9], [2])
    game.undo(game.view()["version"] - 1)
    ok(game.move(2, {"type": "roll", "value": 1}))
    assert game.view()["winners"] == [1]
    assert dare_at_a_table(app, rules_version=1).view()["scores"] == [6, 6, 9]


def test_a_record_names_its_package_and_verifies_only_with_it(host, app, tmp_path):
    game, file = app.new_game("dare", 3), tmp_path / "record.jsonl"
    game.play()
    file.write_bytes(game.record())
    first = json.loads(file.read_bytes().splitlines()[0])
    assert first["move"]["package"] == {"name": "tablelog-dare", "version": "1.4"}
    assert first["record"]["format_version"] == 2
    verified = tablelog("verify", file, site=host.site)
    assert (verified.returncode, "tablelog-dare 1.4" in verified.stdout) == (0, True), verified.stdout
    without = tablelog("verify", file)
    assert without.returncode == 1
    assert "needs the package tablelog-dare, which is not installed" in without.stdout
    assert ok(app.post("/v1/records", file.read_bytes()))["created"] is False


def test_a_record_of_tablelogs_own_game_names_no_package(app):
    first = json.loads(app.new_game().record().splitlines()[0])
    assert ("package" in first["move"], first["record"]["format_version"]) == (False, 1)


def test_statistics_standings_and_review(app):
    game = dare_at_a_table(app)

    def rows(statistic):
        return ok(app.get(f"/v1/stats/dare/{statistic}", fresh="true"))["rows"]

    assert [(row["stakes"], row["points"], row["mean_points"]) for row in rows("stakes")] == [(8, 27, 27 / 8)]
    assert {row["face"]: row["times"] for row in rows("dice-fairness")} == {1: 1, 2: 3, 3: 3, 4: 0, 5: 0, 6: 1}
    # Ana has the most points, but went out, so she is last.
    ahead = {(row["player"], row["opponent"]) for row in rows("head-to-head") if row["ahead"]}
    assert ahead == {("cy", "bo"), ("cy", "ana"), ("bo", "ana")}
    listed = ok(app.get("/v1/stats"))["statistics"]
    assert [each["game"] for each in listed if each["name"] == "stakes"] == ["dare", "wager"]
    assert [row["player_name"] for row in ok(app.get("/v1/standings"))["rows"]] == ["Cy", "Bo", "Ana"]
    assert len(review_of(game)["seats"]) == 3


def test_bots_play_it(app):
    game = app.new_game("dare", [{"id": name, "name": name, "bot": name} for name in ("random", "greedy", "expert")])
    eventually(lambda: game.view()["status"] == "finished", "the bots")


def test_its_card_set_is_its_default_and_others_can_be_uploaded(app):
    assert app.new_game("wager").view()["card_set"]["name"] == "chips"
    own = ok(app.get("/v1/card-sets/chips@1")) | {"name": "gold-chips"}
    ok(app.post("/v1/card-sets", own))
    assert app.new_game("wager", card_set="gold-chips").view()["card_set"]["name"] == "gold-chips"


def test_its_rules_page_is_served_whole(host, app):
    assert "## Scoring" in ok(app.get("/v1/rules/dare"))["text"]
    assert "<h2>Scoring</h2>" in host.http.get("/rules/dare").text


def test_its_schemas_have_its_name_and_rename_no_other(host, server):
    def schemas(of):
        return ok(of.http.get("/openapi.json"))["components"]["schemas"]

    plain, found = schemas(server), schemas(host)
    assert plain.keys() <= found.keys()
    # Only what lists every game changes.
    assert {name for name in plain if plain[name] != found[name]} == {"AnyMove", "NewGame", "StatsRow"}
    added = found.keys() - plain.keys()
    assert {"DareStake", "WagerStake", "DareTable", "WagerDareTable", "DareView", "WagerView", "WagerSetup"} <= added
    assert {name for name in added if not name.startswith(("Dare", "Wager"))} == {"Options", "Card"}  # the kernel's own
    assert found["WagerView"]["properties"]["game"]["const"] == "wager"
    assert found["WagerView"]["properties"]["table"] == {"$ref": "#/components/schemas/WagerDareTable"}
    assert "commitment" in found["Setup"]["properties"]


def test_a_package_that_fails_is_explained(host, app):
    answer = app.post("/v1/games", {"game": "faulty", "players": ["Ana", "Bo"], "dealing": "server"})
    assert refused(answer) == (409, "game_not_installed")
    assert "faulty-game, which could not be loaded" in answer.json()["detail"]
    assert "no licence file" in host.log()
    assert "camps" in app.new_game("immunity").view()["table"]["seats"][0]


def test_a_lake_table_that_duckdb_refuses_holds_up_no_other_game(start_server, tmp_path):
    site = install(DARE, tmp_path)
    (site / "tablelog_dare" / "lake.sql").write_text("-- name: dare_stakes\nSELECT colour FROM facts;")
    server = start_server(site=site)
    dare_at_a_table(server.admin)
    server.admin.new_game(options={"rounds": 1}).play()
    assert ok(server.admin.get("/v1/stats/immunity/game-length", fresh="true"))["games"] == 1
    assert ok(server.admin.get("/v1/stats/dare/game-length"))["excluded"]["unreadable_games"] == 1
    assert "colour" in server.log()


def test_the_demo_loads_a_game_that_has_one_size_of_table(start_server, tmp_path):
    server = start_server("--games", 3, command="demo", site=install(ROOT / "docs" / "examples" / "bridge", tmp_path))
    assert len(ok(server.admin.get("/v1/games", game="bridge"))["games"]) == 3


def test_a_cluster_simulates_experiments_and_rebuilds_as_one_machine_does(host):
    experiment = ("experiment", "dare", "--games", 40, "--seed", 1, "--format", "json")
    with dask_cluster(1, host.site) as dask:
        on_cluster = ("--cluster", dask.address)
        for command in (("simulate", "dare", "--games", 12, "--tag", "remote"), ("rebuild", "--reviews")):
            before, ran = dask.tasks_done(), host.run(*command, *on_cluster)
            assert (ran.returncode, dask.tasks_done() > before) == (0, True), ran.stderr
        there = tablelog(*experiment, *on_cluster, site=host.site)
        lacking = tablelog("experiment", "immunity", "--games", 2, *on_cluster)
    assert ok(host.admin.get("/v1/stats/dare/stakes", fresh="true", tag="remote"))["games"] == 12
    here = tablelog(*experiment, "--cores", 2, site=host.site)
    assert json.loads(there.stdout) == json.loads(here.stdout)
    assert lacking.returncode == 1
    assert "other game packages" in lacking.stderr
