"""Finding, renaming and merging players."""

from urllib.parse import quote

import pytest

from service.club.doubles import likely_doubles
from tests.support.server import ok, refused


def beats(app, winner, loser, **fields):
    return ok(app.post("/v1/results", {"game": "immunity", "players": [winner, loser], "scores": [1, 0], **fields}))


def games_of(app, **query):
    return {each["id"]: each["games"] for each in ok(app.get("/v1/players", **query))["players"]}


def merge(app, player, into, **query):
    return app.post(f"/v1/players/{quote(player, safe='')}/merge", {"into": into}, **query)


def unmerge(app, player):
    return app.request("DELETE", f"/v1/players/{quote(player, safe='')}/merge")


def wins(app, **query):
    rows = ok(app.get("/v1/stats/immunity/leaderboard", fresh="true", **query))["rows"]
    return {row["player"]: row["wins"] for row in rows}


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("Zoë", "ZOE", True),
        ("Ana", "Anna", True),
        ("Ana Berg", "Berg, Ana", True),
        ("Ana Berg", "Ana B.", True),
        ("Ana Berg", "Ana", True),
        ("Marie", "Maria", True),
        ("Brian", "Brain", True),
        ("Татьяна", "татяна", True),
        ("Bo", "Jo", False),
        ("Tim", "Tom", False),
        ("Ana Berg", "Ana Costa", False),
        ("Player 1", "Player 2", False),
    ],
)
def test_likely_doubles(one, other, alike):
    both = [("1", one), ("2", other)]
    assert likely_doubles(both, both) == ({"1": ["2"], "2": ["1"]} if alike else {"1": [], "2": []})


def test_the_list_is_searched_and_paged_and_points_out_doubles_who_never_met(app):
    beats(app, "Ana", "Zoë", played_at="2025-01-02T10:00:00Z")
    beats(app, "Anna", "Zoe")
    beats(app, "Zoe", "Zoë", played_at="2025-01-03T10:00:00Z")
    first = ok(app.get("/v1/players", limit=3))
    listed = first["players"] + ok(app.get("/v1/players", after=first["next"]))["players"]
    assert {each["id"]: each["similar"] for each in listed} == {"Ana": ["Anna"], "Anna": ["Ana"], "Zoe": [], "Zoë": []}
    assert (len(listed), listed[0]["last_played_at"]) == (4, "2025-01-02T10:00:00Z")
    assert games_of(app, q="OË") == {"Zoe": 2, "Zoë": 2}
    assert refused(app.get("/v1/players", after="?")) == (400, "invalid_field")


def test_a_merge_counts_past_and_future_games_for_one_player_and_can_be_taken_back(app):
    odd = "club/100%25"
    first = beats(app, {"id": odd, "name": "Bob"}, "Cy")["id"]
    beats(app, "Robert", "Cy")
    record = app.get(f"/v1/games/{first}/record").content
    assert ok(merge(app, odd, "Robert", dry_run="true"))["games"] == 2
    assert wins(app) == {odd: 1, "Robert": 1, "Cy": 0}
    assert (
        ok(merge(app, odd, "Robert"))["merged"]
        == ok(merge(app, odd, "Robert"))["merged"]
        == [{"id": odd, "name": "Bob"}]
    )
    beats(app, "BOB", "Cy")
    assert (games_of(app, q="bob"), wins(app), wins(app, player=odd)) == (
        {"Robert": 3},
        {"Robert": 3, "Cy": 0},
        {"Robert": 3},
    )
    assert len(ok(app.get("/v1/games", player=odd))["games"]) == 3
    assert app.get(f"/v1/games/{first}/record").content == record
    assert ok(unmerge(app, odd))["games"] == 2
    assert wins(app) == {odd: 2, "Robert": 1, "Cy": 0}
    assert refused(unmerge(app, odd)) == (422, "not_merged")


def test_merges_of_merged_players_come_apart_one_by_one(app):
    for name in "ABC":
        beats(app, name, "Z")
    ok(merge(app, "A", "B"))
    ok(merge(app, "B", "C"))
    assert games_of(app) == {"C": 3, "Z": 3}
    assert refused(merge(app, "C", "A")) == (422, "same_player")
    assert refused(merge(app, "A", "Z")) == (422, "already_merged")
    assert refused(merge(app, "Z", "A")) == (422, "same_game")
    ok(unmerge(app, "B"))
    assert games_of(app) == {"B": 2, "C": 1, "Z": 3}
    ok(unmerge(app, "A"))
    assert games_of(app) == {"A": 1, "B": 1, "C": 1, "Z": 3}


def test_erasing_a_merged_player_erases_all_of_their_names(app, database):
    games = [
        beats(app, name, "Cy", tags=["Quentin cup", "Quirin cup", "Quinto cup"])["id"] for name in ("Quirin", "Quin")
    ]
    for name in ("Quinto", "Quentin"):
        ok(app.request("PATCH", "/v1/players/Quin", json={"name": name}))
    ok(merge(app, "Quirin", "Quin"))
    assert ok(app.request("DELETE", "/v1/players/Quirin"))["games"] == 2
    assert database.execute("SELECT name FROM players WHERE app = %s", (app.app,)).fetchall() == [("Cy",)]
    for game in games:
        assert b"Qu" not in app.get(f"/v1/games/{game}/record").content
        assert ok(app.get(f"/v1/games/{game}/audit"))["ok"]


def test_only_the_app_and_an_admin_change_its_players(server, app):
    beats(app, "A", "Z"), beats(app, "B", "Z")
    referee, other = server.admin.new_key("referee", app=app.app), server.admin.new_key("app")
    assert games_of(referee) == {"A": 1, "B": 1, "Z": 2}
    assert refused(merge(referee, "A", "B"))[0] == refused(unmerge(referee, "A"))[0] == 403
    assert refused(referee.request("PATCH", "/v1/players/A", json={"name": "Al"}))[0] == 403
    assert (games_of(other), refused(merge(other, "A", "B"))) == ({}, (404, "player_not_found"))
    assert refused(other.get("/v1/players", app=app.app))[0] == 403
    ok(server.admin.post("/v1/players/A/merge", {"into": "B"}, app=app.app))


def test_a_new_name_outlasts_games_under_the_old_one(app):
    app.new_game(players=["Bo", "Cy"])
    assert ok(app.request("PATCH", "/v1/players/Bo", json={"name": " Bo  Lind"}))["name"] == "Bo Lind"
    app.new_game(players=["Bo", "Cy"])
    assert beats(app, "bo lind", "Cy")["results"][0]["players"][0]["id"] == "Bo"
    assert [each["name"] for each in ok(app.get("/v1/players"))["players"]] == ["Bo Lind", "Cy"]


def test_a_typed_name_finds_its_one_player_and_asks_between_several(app):
    app.new_game(players=[{"id": "u1", "name": "Jürgen Groß"}, {"id": "u2", "name": "Иван"}])
    assert [each["id"] for each in beats(app, "JÜRGEN  GROSS", "иван")["results"][0]["players"]] == ["u1", "u2"]
    app.new_game(players=["Иван", "Cy"])
    asked = app.post("/v1/results", {"game": "immunity", "players": ["Иван", "Cy"], "winners": [0]})
    assert refused(asked) == (422, "ambiguous_player")
    assert "'Иван [u2]' or 'Иван [Иван]'" in asked.json()["detail"]
    assert [each["id"] for each in beats(app, "Иван [u2]", "Иван [Иван]")["results"][0]["players"]] == ["u2", "Иван"]
