"""Results of games that have no rules here, and byes."""

import io
import json

import polars as pl
import psycopg
import pytest

from domain.record.format import Fault
from domain.record.verify import verify_record
from service.club.titles import Titles
from service.store.backups import restore_into
from tests.support.postgres import fresh_database
from tests.support.server import ok, refused, tablelog


def name(app, slug="orchard-run", title="Orchard Run", wins="high"):
    return app.request("PUT", f"/v1/titles/{slug}", json={"title": title, "wins": wins})


def enter(app, players="ABC", game="orchard-run", **fields):
    return app.post("/v1/results", {"game": game, "players": list(players), **fields})


def entered(app, *arguments, **fields):
    return ok(app.get(f"/v1/games/{ok(enter(app, *arguments, **fields))['id']}"))


def points(client, **query):
    return {row["player"]: row["points"] for row in ok(client.get("/v1/standings", **query))["rows"]}


def statistic(client, which, game="orchard-run", **query):
    return ok(client.get(f"/v1/stats/{game}/{which}", fresh=True, **query))


def record(app, view):
    return app.get(f"/v1/games/{view['id']}/record").content


def test_a_title_is_named_listed_and_changed_and_a_slip_is_refused(server, app):
    assert refused(enter(app, scores=[1, 2, 3])) == (422, "unknown_game")
    assert name(app).status_code == 201
    high = entered(app, game="ORCHARD run", scores=[1, 2, 3])
    assert name(app, title="Orchard Run II", wins="low").status_code == 200
    assert (high["game"], high["winners"], entered(app, scores=[1, 2, 3])["winners"]) == ("orchard-run", [2], [0])
    assert ok(app.get(f"/v1/games/{high['id']}")) == high
    assert refused(enter(app, game="Imunity", scores=[1, 2, 3])) == (422, "unknown_game")
    [title] = ok(app.get("/v1/titles"))["titles"]
    assert title == {"name": "orchard-run", "title": "Orchard Run II", "wins": "low", "app": app.app}
    assert refused(name(server.admin.new_key("analyst"))) == (403, "forbidden")
    assert refused(app.post("/v1/games", {"game": "orchard-run", "players": ["A", "B"]})) == (422, "unknown_game")


@pytest.mark.parametrize(
    ("slug", "title", "refusal"),
    [
        ("immunity", "Mine", (409, "title_taken")),
        ("immuno-wars", "Mine", (409, "title_taken")),
        ("mine", "Immuno Wars", (409, "title_taken")),
        ("other", "orchard  run", (409, "title_taken")),
        ("Orchard", "Mine", (400, "invalid_field")),
        ("_titles", "Mine", (400, "invalid_field")),
        ("it's", "Mine", (400, "invalid_field")),
        ("mine", "\u200b", (400, "invalid_field")),
    ],
)
def test_a_name_is_a_slug_that_means_nothing_else(app, slug, title, refusal):
    ok(name(app))
    assert refused(name(app, slug, title)) == refusal


def test_titles_in_any_script_get_names_of_their_own():
    titles = Titles("app")
    names = [titles.add(text, "high") for text in ("Zoë's Café!", "囲碁", "将棋", "Ходы 2", "Игры 2")]
    assert names[0] == "zoes-cafe"
    assert len(set(names)) == 5
    assert titles.find("将棋") == names[2]


def test_a_game_installed_under_a_titles_name_changes_no_result(server, app, database):
    played = entered(app, "AB", "immunity", scores=[1, 2])
    # As if the title had been named before the game was installed.
    database.execute("INSERT INTO titles VALUES (%s, 'immunity', 'Ours', 'low')", (app.app,))
    database.commit()
    ours = entered(app, "AC", "immunity", scores=[1, 2.5])
    assert (ours["winners"], ours["result"]["title"], ours["table"]) == ([0], "Ours", {})
    assert ok(app.get(f"/v1/games/{played['id']}")) == played
    assert points(app, game="immunity") == {"A": 6, "B": 4, "C": 2}
    assert {row["player"] for row in statistic(app, "strength", "immunity")["rows"]} == {"A", "C"}
    assert statistic(app, "game-length", "immunity")["excluded"]["result_only_games"] == 1
    assert name(app, "immunity", "Still ours").status_code == 200
    assert refused(server.admin.new_key("app").post("/v1/records", record(app, ours))) == (409, "title_taken")


@pytest.mark.parametrize(
    ("wins", "given", "winners", "places"),
    [
        ("high", {"scores": [12.4, 12.25, -0.5]}, [0], [1, 2, 3]),
        ("low", {"scores": [2_300_000, 999_999_999, 2_300_000]}, [0, 2], [1, 3, 1]),
        ("high", {"scores": [9, 5, 1], "winners": ["C"]}, [2], [2, 3, 1]),
        ("high", {"scores": [9, 5, 1], "places": [3, 2, 1]}, [2], [3, 2, 1]),
        ("high", {"places": [None, 1, None]}, [1], [2, 1, 2]),
        ("low", {"scores": [None, 70, 3], "unfinished": [0, 2]}, [1], [3, 1, 2]),
        ("high", {"scores": [7, 6, None], "sides": [[1], [2, 0]]}, [0, 2], [1, 2, 1]),
        ("high", {"players": "ABCD", "scores": [0.1, 0.2, 0.3, 0], "sides": [[0, 1], [2, 3]]}, [0, 1, 2, 3], [1] * 4),
        ("high", {"players": "A", "scores": [5]}, [0], [1]),
        ("high", {"players": "A", "scores": [5], "winners": []}, [], [1]),
        ("high", {"players": [None, "B", None], "scores": [3, 2, 1]}, [0], [1, 2, 3]),
        ("together", {"winners": [0, 1, 2], "unfinished": [1]}, [0, 2], []),
        ("together", {"winners": []}, [], []),
    ],
)
def test_a_result_is_ranked_listed_and_verified(app, wins, given, winners, places):
    ok(name(app, wins=wins))
    view = entered(app, **given)
    assert (view["winners"], view["result"]["places"], view["result"]["wins"]) == (winners, places, wins)
    assert view["result"]["exact_scores"] == given.get("scores", [])
    assert all(type(score) is int for score in view["scores"])
    [listed] = ok(app.get("/v1/games", game="orchard-run"))["games"]
    assert (listed["result"], listed["players"]) == (view["result"], view["players"])
    assert ok(app.get(f"/v1/games/{view['id']}/audit"))["ok"]
    verified = verify_record(record(app, view).splitlines())
    assert (verified.header.format_version, list(verified.checked.match.state.winners)) == (3, winners)


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ({"scores": [1, 2, 1e9]}, "invalid_field"),
        ({"scores": [1, 2, 0.1234567]}, "invalid_field"),
        ({"scores": [1, 2, None]}, "invalid_result"),
        ({}, "invalid_result"),
        ({"players": [], "winners": []}, "invalid_player_count"),
        ({"scores": [1, 2, 3], "sides": [[0, 1], [1, 2]]}, "invalid_result"),
        ({"scores": [1, 2, 3], "sides": [[0, 1, 2]]}, "invalid_result"),
        ({"places": [1, 2, 3], "sides": [[0, 1]]}, "invalid_result"),
        ({"scores": [1, 2, 3], "unfinished": [3]}, "invalid_result"),
        ({"winners": [1], "unfinished": [1]}, "result_differs"),
        ({"winners": [1], "card_set": "starter"}, "invalid_card_set"),
        ({"bye": True}, "invalid_player_count"),
        ({"players": "A", "bye": True, "scores": [3]}, "invalid_result"),
        ({"game": "immunity", "scores": [1, 2, 0.5]}, "invalid_field"),
        ({"game": "immunity", "scores": [1, 2, None], "winners": [1]}, "invalid_result"),
    ],
)
def test_a_result_that_is_unclear_is_refused(app, given, code):
    ok(name(app))
    assert refused(enter(app, **given))[1] == code
    assert ok(app.get("/v1/games"))["games"] == []


def test_only_a_result_that_needs_it_has_format_3(app):
    plain, partners = (entered(app, "ABCD", "domination", scores=[4, 1, 2, 2], sides=each) for each in ([], [[0, 1]]))
    assert (plain["winners"], partners["winners"]) == ([0], [0, 1])
    lines = [list(map(json.loads, record(app, each).splitlines())) for each in (plain, partners)]
    assert [each[0]["record"]["format_version"] for each in lines] == [2, 3]
    lines[1][0]["record"]["format_version"] = 2
    with pytest.raises(Fault, match="format version 2, which has no such event"):
        verify_record(json.dumps(line).encode() for line in lines[1])


def test_titles_count_in_standings_and_the_statistics_of_players(app):
    ok(name(app)), ok(name(app, "golf", "Golf", "low")), ok(name(app, "rescue", "Rescue", "together"))
    first = entered(app, ["A", None, "B"], scores=[10.5, 10.25, 10])  # 4, 2, 1
    entered(app, "AB", scores=[1, 2.25])  # 2, 4
    entered(app, "A", scores=[3], winners=[])  # nothing
    entered(app, "AB", "golf", scores=[70, 60], unfinished=[1])  # 4, 2
    entered(app, "AB", "rescue", winners=[0, 1])  # 3, 3
    entered(app, "AB", "immunity", scores=[1, 2])  # 2, 4
    assert points(app) == {"A": 15, "B": 14}
    table = ok(app.get("/v1/standings", game="orchard-run"))
    assert [(row["player"], row["points"], row["exact_total_score"]) for row in table["rows"]] == [
        ("A", 6, 14.5),
        ("B", 5, 12.25),
    ]
    for board in ("strength", "leaderboard"):
        assert {row["player"]: row["games"] for row in statistic(app, board)["rows"]} == {"A": 3, "B": 2}
        assert statistic(app, board, "rescue")["games"] == 1
    [pair] = statistic(app, "head-to-head", player="A")["rows"]
    assert (pair["opponent"], pair["ahead"], pair["behind"]) == ("B", 1, 1)
    [lost] = statistic(app, "player-history", "golf", player="B")["rows"]
    assert (lost["place"], lost["left_how"], lost["exact_score"]) == (2, "unfinished", 60)
    for path in ("orchard-run/win-rate", "_titles/strength"):
        assert refused(app.get(f"/v1/stats/{path}")) == (404, "statistic_not_found")
    results = pl.read_parquet(io.BytesIO(app.get("/v1/lake/results.parquet", game="golf").content))
    assert results.select("kind", "is_title", "lowest_wins").rows() == [("golf", True, True)]

    ok(app.post(f"/v1/games/{first['id']}/adjustments", {"seat": 2, "points": 1, "reason": "miscounted"}))
    assert ok(app.get(f"/v1/games/{first['id']}"))["result"]["exact_scores"] == [10.5, 10.25, 11]
    assert points(app, game="orchard-run") == {"A": 4, "B": 8}
    ok(app.post(f"/v1/games/{first['id']}/void", {"reason": "a practice"}))
    assert points(app, game="orchard-run") == {"A": 2, "B": 4}


def test_a_hundred_players_are_ranked_and_one_is_erased(app):
    ok(name(app))
    view = entered(app, [f"Racer {number}" for number in range(100)], scores=[n // 2 for n in range(100)])
    assert (view["winners"], view["result"]["places"][:2]) == ([98, 99], [99, 99])
    assert len(statistic(app, "strength")["rows"]) == 100
    assert ok(app.request("DELETE", "/v1/players/Racer 99"))["games"] == 1
    assert b"Racer 99" not in record(app, view)
    assert ok(app.get(f"/v1/games/{view['id']}/audit"))["ok"]
    assert points(app, game="orchard-run")["Racer 98"] == 3
    assert len(statistic(app, "leaderboard")["rows"]) == 99


def test_two_apps_titles_are_never_pooled(server, app):
    other, analyst, slug = server.admin.new_key("app"), server.admin.new_key("analyst"), f"ours-{app.app}"
    ok(name(app, slug)), ok(name(other, slug, wins="low"))
    entered(app, "AB", slug, scores=[2, 1]), entered(other, "AC", slug, scores=[2, 1])
    assert (points(app, game=slug), points(other, game=slug)) == ({"A": 4, "B": 2}, {"A": 2, "C": 4})
    for path in (f"/v1/standings?game={slug}", f"/v1/stats/{slug}/strength"):
        assert refused(analyst.request("GET", path)) == (400, "invalid_field")
    assert points(analyst, game=slug, app=other.app) == {"A": 2, "C": 4}
    assert {row["player"] for row in statistic(analyst, "strength", slug, app=app.app)["rows"]} == {"A", "B"}
    assert app.get(f"/v1/stats/{slug}/strength", app=other.app).status_code == 403


@pytest.mark.parametrize("game", ["immunomon", "orchard-run"])
def test_a_bye_earns_a_wins_points_and_no_rating(app, game):
    ok(name(app))
    bye = entered(app, "C", game, bye=True)
    entered(app, "AB", game, winners=[0, 1])
    assert (bye["result"]["bye"], bye["winners"], points(app, game=game)) == (True, [0], {"C": 4, "A": 3, "B": 3})
    for board in ("strength", "leaderboard"):
        found = statistic(app, board, game)
        assert ({row["player"] for row in found["rows"]}, found["excluded"]["bye_games"]) == ({"A", "B"}, 1)
    assert verify_record(record(app, bye).splitlines()).header.format_version == 3
    assert ok(app.get(f"/v1/games/{bye['id']}/events"))["events"][1]["sentence"] == "C had a bye."


@pytest.mark.parametrize("given", [{"scores": [1.5]}, {"game": "immunowars", "bye": True}])
def test_every_route_of_a_game_answers_for_one_with_no_rules(app, given):
    ok(name(app))
    game = entered(app, "A", **given)["id"]
    for path, methods in ok(app.get("/openapi.json"))["paths"].items():
        if path.startswith("/v1/games/{id}") and path.count("{") == 1 and not path.endswith("stream"):
            for method in methods.keys() & {"get", "post"}:
                body = {"json": {"reason": "x"}, "params": {"dry_run": True}} if method == "post" else {}
                answer = app.request(method.upper(), path.replace("{id}", game), **body)
                assert answer.status_code < 500, (method, path)
    assert ok(app.get(f"/v1/games/{game}", at_version=1))["result"] is None
    assert refused(app.post("/v1/games", {"rematch_of": game})) == (422, "result_only")


def test_a_record_brings_its_title_to_another_server_and_a_rebuild_and_a_backup_keep_it(
    app, own_server, cluster, tmp_path
):
    ok(name(app, wins="low"))
    view, file = entered(app, ["A", None], scores=[0.5, 3]), tmp_path / "record.jsonl"
    file.write_bytes(record(app, view))
    checked = tablelog("verify", file)
    assert (checked.returncode, "A won. Scores: A 0.5, Guest 1 3." in checked.stdout) == (0, True)
    there = own_server.admin.new_key("app")
    assert ok(there.post("/v1/records", file.read_bytes()))["created"]
    assert [(each["name"], each["wins"]) for each in ok(there.get("/v1/titles"))["titles"]] == [("orchard-run", "low")]
    rebuilt = own_server.run("rebuild")
    assert (rebuilt.returncode, "orchard-run" in rebuilt.stdout + rebuilt.stderr) == (0, False)
    assert ok(there.get("/v1/games"))["games"][0]["result"] == view["result"]
    assert ok(there.get("/v1/standings"))["excluded"].get("not_installed") is None
    assert points(there, game="orchard-run") == {"A": 4}
    assert own_server.run("backup", tmp_path / "backup").returncode == 0
    restore_into(restored := fresh_database(cluster), tmp_path / "backup")
    with psycopg.connect(restored) as connection:
        assert connection.execute("SELECT name, wins FROM titles").fetchall() == [("orchard-run", "low")]
