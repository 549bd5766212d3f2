"""Games known only by their result."""

import io
import json
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from domain.record.verify import verify_record
from tests.support.server import ok, refused
from tests.support.workbooks import ods, xlsx

BY_PLAYER = """Spring league

Date,Game,Table,Player,Score
2025-03-07,Domination,1,Ida,40
2025-03-07,Domination,1,Jon,17
2025-03-07,Domination,1,Kai,17
2025-03-07,Immunity,2,Lea,-2
2025-03-07,Immunity,2,Max,9
"""
BY_GAME = """Date;Game;Player 1;Score 1;Player 2;Score 2;Player 3;Score 3
7.3.2025;Domination;Ida;40;Jon;17;Kai;17
7.3.2025;Immunity;Lea;-2;Max;9;;
"""
RIGHT = [("domination", ["Ida", "Jon", "Kai"], [40, 17, 17], [0]), ("immunity", ["Lea", "Max"], [-2, 9], [1])]


def send(app, file, **query):
    return app.post("/v1/results", file.encode() if isinstance(file, str) else file, **query)


def enter(app, game="immunity", players=("Ida", "Jon"), **fields):
    return app.post("/v1/results", {"game": game, "players": players, **fields})


def stored(app, **query):
    games = ok(app.get("/v1/games", **query))["games"][::-1]
    return [(each["game"], [p["name"] for p in each["players"]], each["scores"], each["winners"]) for each in games]


@pytest.mark.parametrize(
    ("game", "given", "winners"),
    [
        ("immunity", {"scores": [3, 8]}, [1]),
        ("immunity", {"scores": [8, 8]}, [0, 1]),
        ("domination", {"players": ["Ida", "Jon", "Kai"], "scores": [8, 8, 0], "winners": ["jon"]}, [1]),
        ("immunowars", {"places": [2, 1]}, [1]),
        ("immunowars", {"winners": [0]}, [0]),
        ("immunomon", {"winners": [0, 1]}, [0, 1]),
        ("immunomon", {"winners": []}, []),
    ],
)
def test_a_result_is_a_finished_game_that_verifies_and_imports(app, game, given, winners):
    path = f"/v1/games/{ok(enter(app, game, **given))['id']}"
    view = ok(app.get(path))
    assert (view["status"], view["ended"], view["winners"]) == ("finished", "result_only", winners)
    assert view["scores"] == given.get("scores", [0, 0])
    assert sum(entry["points"] for entry in ok(app.get(f"{path}/scores"))["entries"]) == sum(view["scores"])
    assert ok(app.get(f"{path}/audit"))["ok"]
    record = app.get(f"{path}/record").content
    assert verify_record(record.splitlines()).header.format_version == 2
    assert ok(app.post("/v1/records", record))["created"] is False


@pytest.mark.parametrize(
    ("game", "given", "code"),
    [
        ("immunity", {}, "invalid_result"),
        ("immunity", {"scores": [1]}, "invalid_result"),
        ("immunity", {"winners": [2]}, "invalid_result"),
        ("immunity", {"scores": [1, 2], "winners": [0]}, "result_differs"),
        ("immunowars", {"places": [1, 2], "winners": [1]}, "result_differs"),
        ("immunomon", {"scores": [1, 2]}, "invalid_result"),
        ("immunomon", {"winners": [0]}, "invalid_result"),
        ("immunity", {"winners": ["Kai"]}, "invalid_field"),
        ("immunity", {"winners": [0], "played_at": "2999-01-01"}, "invalid_field"),
        ("immunity", {"winners": [0], "players": ["Ida", "ida "]}, "duplicate_player"),
        ("chess", {"winners": [0]}, "unknown_game"),
    ],
)
def test_a_result_that_cannot_be_is_refused(app, game, given, code):
    assert refused(enter(app, game, **given))[1] == code
    assert stored(app) == []


def test_a_result_is_adjusted_and_voided_but_never_reopened(app):
    path = f"/v1/games/{ok(enter(app, scores=[5, 3]))['id']}"
    named = f"/v1/games/{ok(enter(app, winners=[0]))['id']}"
    adjustment = {"seat": 1, "points": 4, "reason": "added up wrongly"}
    assert ok(app.post(f"{path}/adjustments", adjustment))["view"]["winners"] == [1]
    assert ok(app.post(f"{named}/adjustments", adjustment))["view"]["winners"] == [0]
    assert ok(app.post(f"{path}/void", {"reason": "never played"}))["view"]["voided"]
    assert refused(app.post(f"{path}/undo", {"to_version": 1, "reason": "a test"})) == (422, "result_only")
    assert ok(app.post(f"{path}/undo", {"to_version": 2, "reason": "a test"}))["view"]["winners"] == [0]
    assert ok(app.get(f"{path}/audit"))["ok"]


def test_two_alike_results_are_two_games_unless_the_request_is_a_retry(app):
    body = {"game": "immunity", "players": ["Ida", "Jon"], "scores": [1, 0]}
    ids = [ok(app.post("/v1/results", body, key))["id"] for key in (None, None, "k", "k")]
    assert (len(set(ids)), ids[2], len(stored(app))) == (3, ids[3], 3)


def test_results_count_for_players_and_in_no_statistic_of_play(server, app):
    ok(enter(app, "immunowars", ["Ida", "Jon", "Kai"], places=[3, 1, 2]))
    ok(enter(server.admin.new_key("app"), "immunowars", winners=[0]))

    def answer(name):
        return ok(app.get(f"/v1/stats/immunowars/{name}", fresh="true"))

    assert {row["player"]: row["place"] for row in answer("player-history")["rows"]} == {"Ida": 3, "Jon": 1, "Kai": 2}
    assert [row["player"] for row in answer("leaderboard")["rows"]] == ["Jon", "Kai", "Ida"]
    assert [answer(name)["games"] for name in ("strength", "head-to-head", "game-length", "seat-advantage")] == [
        1,
        1,
        0,
        0,
    ]
    sizes = {"results": 1, "result_seats": 3, "games": 0, "seats": 0, "events": 0}
    assert {
        name: pl.read_parquet(io.BytesIO(app.get(f"/v1/lake/{name}.parquet").content)).height for name in sizes
    } == sizes


CELLS = [line.split(",") for line in BY_PLAYER.splitlines()]
MERGED_CELLS = "Table,Game,Name,Points\n1,DOMINATION,Ida,40\n,,Jon,17.0\n,,Kai,17\n2,immunity,Lea,−2\n,,Max,9\n"
NO_TABLES = (
    "Game,Player,Score\nDomination,Ida,40\nDomination,Jon,17\nDomination,Kai,17\n\nImmunity,Lea,-2\nImmunity,Max,9"
)


@pytest.mark.parametrize(
    "file",
    [BY_PLAYER, BY_GAME, BY_GAME.encode("utf-16"), xlsx(*CELLS), ods(*CELLS), MERGED_CELLS, NO_TABLES],
    ids=["by player", "by game", "utf-16", "xlsx", "ods", "merged cells", "no tables"],
)
def test_every_layout_gives_the_same_games(app, file):
    assert ok(send(app, file, dry_run="true"))["added"] == 2
    assert (stored(app), ok(app.get("/v1/players"))["players"]) == ([], [])
    assert len(ok(send(app, file))["ids"]) == 2
    assert stored(app) == RIGHT


def test_a_file_sent_again_from_another_zone_adds_nothing_and_with_a_new_tag_is_pointed_out(app):
    ids = ok(send(app, BY_PLAYER, tz="America/Chicago"))["ids"]
    assert ok(send(app, BY_PLAYER))["ids"] == ids
    tagged = ok(send(app, BY_GAME, tags="night", dry_run="true"))
    assert [(each["created"], each["like"]) for each in tagged["results"]] == [(True, each) for each in ids]
    assert "rows 2, 3" in tagged["notes"][-1]
    next_day = ok(send(app, BY_GAME.replace("7.3.", "8.3."), tz="America/Chicago"))
    assert [(each["created"], each["like"]) for each in next_day["results"]] == [(True, None)] * 2


def test_a_file_sent_again_adds_nothing_whoever_sends_it_and_however_it_is_laid_out(server, app):
    referee = server.admin.new_key("referee", app=app.app)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda client: ok(send(client, BY_PLAYER)), [app, referee] * 2))
    assert sorted(each["added"] for each in answers) == [0, 0, 0, 2]
    ok(enter(app, players=["Maxim", "Zed"], winners=[0]))
    ok(app.post("/v1/players/Max/merge", {"into": "Maxim"}))
    again = ok(send(referee, BY_GAME.replace("Ida", "IDA")))
    assert (again["added"], again["ids"]) == (0, answers[0]["ids"])
    grown = ok(send(app, BY_GAME + BY_GAME.splitlines()[-1]))  # the same two players again, with the same scores
    assert [each["created"] for each in grown["results"]] == [False, False, True]
    assert ok(send(app, BY_GAME.replace("7.3.", "14.3.")))["added"] == 2


def test_rounds_tags_winners_and_local_times_are_read_and_the_rest_is_reported(app):
    file = """Night three
Date,2025-03-07 21:30
Round,Game,Player 1,Player 2,Winner,Snacks
1,Immuno Wars,Ida,Jon,jon,crisps
2,ImmunoWars,Ida,Jon,Jon,
2,Immunomon,Kai,Lea,lost,
"""
    answer = ok(send(app, file, tz="America/Chicago", tags="spring"))
    assert [(each["winners"], each["tags"]) for each in answer["results"]] == [
        ([1], ["spring", "round-1"]),
        ([1], ["spring", "round-2"]),
        ([], ["spring", "round-2"]),
    ]
    assert (answer["ignored_columns"], answer["new_players"]) == (["snacks"], ["Ida", "Jon", "Kai", "Lea"])
    assert answer["notes"] == ["Row 1 was skipped as a title: 'Night three'."]
    assert ok(app.get("/v1/games"))["games"][0]["dated_at"] == "2025-03-08T03:30:00Z"


@pytest.mark.parametrize(
    ("right", "wrong", "row"),
    [
        ("Max,9", "Max,nine", 8),
        ("Max,9", "Max,", 8),
        ("Max,9", ",9", 8),
        ("Max,9", "Max,9000000", 8),
        ("Kai", "ida", 6),
        ("2025-03-07,Immunity,2,Max", "3/4/2025,Immunity,2,Max", 8),
        ("Immunity,2,Max", "Immunity,3,Max", 7),
        ("Domination,1,Ida", "Domination,l,Ida", 4),
        ("Max,9\n", "Max,9\n2025-03-07,Domination,1,Ned,4\n2025-03-07,Domination,1,Oda,5\n", 9),
    ],
)
def test_a_fault_names_its_row_and_nothing_is_stored(app, right, wrong, row):
    response = send(app, BY_PLAYER.replace(right, wrong))
    assert refused(response)[0] in (400, 422)
    assert (json.loads(response.text)["row"], stored(app)) == (row, [])
