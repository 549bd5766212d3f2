"""Standings. Every expected figure is worked out in a comment."""

import csv
import io

from python_calamine import CalamineWorkbook

from tests.support.scorekeeper import script
from tests.support.server import ok, refused


def result(app, game, tags=("night",), played_at=None, winners=None, **scores):
    body = {"game": game, "players": list(scores), "scores": list(scores.values()), "tags": tags}
    return ok(app.post("/v1/results", body | {"played_at": played_at, "winners": winners}))["id"]


def table(client, **query):
    rows = ok(client.get("/v1/standings", **query))["rows"]
    return [(row["rank"], row["player"], round(row["points"], 3)) for row in rows]


def test_tied_seats_share_their_places_and_ties_go_by_wins_then_score(app):
    result(app, "domination", A=9, B=5, C=5, D=1)  # 4, (2 + 1) / 2, the same, 0
    result(app, "immunity", E=7, F=3)  # 4, 2
    result(app, "immunity", G=8, F=3)  # 4, 2
    result(app, "immunity", H=7, I=0)  # 4, 2
    result(app, "immunity", tags=["another night"], D=5, A=0)
    assert table(app, tag="night") == [
        *[(1, "G", 4), (2, "A", 4), (3, "E", 4), (3, "H", 4)],  # a win each. 8 beats 7 and 7; A's 9 is another game's
        *[(5, "F", 4), (6, "I", 2), (7, "B", 1.5), (7, "C", 1.5), (9, "D", 0)],
    ]
    assert table(app, game="domination", points="3, 0.5") == [(1, "A", 3), (2, "B", 0.25), (2, "C", 0.25), (4, "D", 0)]


def test_a_team_shares_its_places_if_it_wins_and_gets_nothing_if_it_loses(app):
    result(app, "immunomon", winners=[0, 1, 2], A=0, B=0, C=0)  # (4 + 2 + 1) / 3
    result(app, "immunomon", winners=[], A=0, D=0)
    assert table(app) == [(1, "A", 2.333), (1, "B", 2.333), (1, "C", 2.333), (4, "D", 0)]


def test_a_forfeit_earns_nothing_and_a_resignation_its_place(app):
    game = app.new_game(players=["A", "B", "C"])
    ok(game.command(game.seats[0], "resign"))
    ok(game.command(game.referee, "forfeits", seat=1, reason="left"))
    assert table(app) == [(1, "C", 4), (2, "A", 2), (3, "B", 0)]


def test_standings_are_right_at_once_after_an_adjustment_a_void_and_a_merge(app):
    first, _ = result(app, "immunity", A=5, B=3), result(app, "immunity", C=5, B=0)
    assert table(app) == [(1, "A", 4), (1, "C", 4), (3, "B", 4)]
    ok(app.post(f"/v1/games/{first}/adjustments", {"seat": 1, "points": 3, "reason": "miscounted"}))
    assert table(app) == [(1, "B", 6), (2, "C", 4), (3, "A", 2)]
    ok(app.post("/v1/players/A/merge", {"into": "C"}))
    assert table(app) == [(1, "C", 6), (2, "B", 6)]  # a win each, and 10 against 6
    ok(app.post(f"/v1/games/{first}/void", {"reason": "a practice"}))
    assert table(app) == [(1, "C", 4), (2, "B", 2)]


def test_a_game_entered_twice_counts_once_and_one_with_a_bot_never(app):
    script().entered(app), script().entered(app)
    with_bot = app.new_game(players=["Ana", {"id": "b", "name": "Bot", "bot": "greedy"}])
    ok(with_bot.command(with_bot.seats[0], "resign"))
    answer = ok(app.get("/v1/standings"))
    assert (answer["games"], answer["excluded"]["duplicate_games"], len(answer["rows"])) == (1, 1, 2)


def test_a_period_is_in_local_days_and_bad_points_are_refused(app):
    result(app, "immunity", played_at="2025-03-07T21:30:00-06:00", A=1, B=0)
    day = {"from": "2025-03-07", "to": "2025-03-07"}
    assert (table(app, **day), table(app, tz="America/Chicago", **day)) == ([], [(1, "A", 4), (2, "B", 2)])
    for points in ("1,2", "x", "-1,0", "1e9", "nan"):
        assert refused(app.get("/v1/standings", points=points)) == (400, "invalid_field")


def test_a_share_reads_its_own_standings_and_nothing_else_until_it_is_revoked(server, app):
    other = server.admin.new_key("app")
    game = result(app, "immunity", A=1, B=0)
    result(app, "immunity", tags=["private"], C=1, D=0), result(other, "immunity", E=1, F=0)
    share = ok(app.post("/v1/standings/shares", {"tag": "night", "points": [3, 1]}))
    reader = server.client(share["token"])
    assert table(reader) == table(reader, tag="night") == [(1, "A", 3), (2, "B", 1)]
    for path in ("/v1/standings?tag=private", "/v1/players", "/v1/games", f"/v1/games/{game}", "/v1/standings/shares"):
        assert refused(reader.get(path))[0] == 403, path
    assert refused(app.new_game().referee.get("/v1/standings"))[0] == 403
    assert refused(other.request("DELETE", f"/v1/standings/shares/{share['id']}"))[0] == 404
    assert [each["id"] for each in ok(app.get("/v1/standings/shares"))["shares"]] == [share["id"]]
    assert app.request("DELETE", f"/v1/standings/shares/{share['id']}").status_code == 204
    assert refused(reader.get("/v1/standings"))[0] == 401


def test_standings_follow_a_correction_and_run_on_through_a_new_version_of_the_rules(app):
    game = app.new_game("domination", ["A", "B", "C"], rules_version=1)
    ok(game.command(game.seats[0], "resign")), ok(game.command(game.seats[1], "resign"))  # C 4, B 2, A 1
    result(app, "domination", A=9, B=5, C=1)  # under version 2
    assert table(app) == [(1, "A", 5), (2, "C", 5), (3, "B", 4)]

    game = script().entered(app, 2, players=["D", "E"], tags=["late"])
    ended = ok(game.command(game.referee, "forfeits", seat=0, reason="left"))["version"]
    assert table(app, tag="late") == [(1, "E", 4), (2, "D", 0)]
    ok(game.command(game.referee, "corrections", edits=[{"version": ended, "drop": True}], reason="It was E"))
    assert table(app, tag="late") == []
    ok(game.command(game.referee, "forfeits", seat=1, reason="left"))
    assert table(app, tag="late") == [(1, "D", 4), (2, "E", 0)]


def test_a_tie_break_adds_no_scores_of_different_games(app):
    result(app, "domination", A=30, X=0, Y=0), result(app, "domination", B=20, X=0, Y=0)
    result(app, "immunomon", winners=[], B=2_000)
    result(app, "immunomon", winners=[], A=10)
    a, b, *_ = ok(app.get("/v1/standings"))["rows"]
    assert [(row["rank"], row["player"], row["total_score"]) for row in (a, b)] == [(1, "A", 40), (2, "B", 2_020)]


def test_draws_byes_and_negative_points(app):
    result(app, "domination", A=9, B=9, C=5, D=3, E=1)
    ok(app.post("/v1/results", {"game": "domination", "players": ["F"], "bye": True}))
    # A and B share 45 and 5. E is past the list, and gets no more than the last place on it.
    assert table(app, points="45,5,−15,-35") == [
        *[(1, "F", 45), (2, "A", 25), (2, "B", 25), (4, "C", -15), (5, "D", -35), (6, "E", -35)]
    ]
    result(app, "immunomon", winners=[0, 1], G=0, H=0)  # a team's win is no draw: (3 + 0) / 2
    assert table(app, points="3,0", draw=1)[:5] == [(1, "F", 3), (2, "G", 1.5), (2, "H", 1.5), (4, "A", 1), (4, "B", 1)]
    assert [row["player"] for row in ok(app.get("/v1/standings"))["rows"] if row["byes"]] == ["F"]
    for query in ({"draw": "nan"}, {"draw": 10_000}, {"best": 0}, {"per": "week"}, {"format": "pdf"}):
        assert refused(app.get("/v1/standings", **query)) == (400, "invalid_field"), query


def test_the_best_days_or_games_count_and_each_day_has_a_column(server, app):
    for at, scores in [
        ("07T17:00", {"A": 1, "=B": 0}),
        ("07T21:30", {"A": 0, "=B": 1}),  # in UTC, the 8th
        ("14T12:00", {"A": 2, "=B": 0}),
        ("21T12:00", {"A": 0, "C": 3}),
    ]:
        result(app, "immunity", played_at=f"2025-03-{at}:00-06:00", **scores)
    zone = {"tz": "America/Chicago"}
    assert table(app, best=1, **zone) == [(1, "=B", 6), (1, "A", 6), (3, "C", 4)]
    assert table(app, best=2, per="game") == [(1, "A", 8), (2, "=B", 6), (3, "C", 4)]
    assert len(ok(app.get("/v1/standings", per="day"))["days"]) == 4
    assert ok(app.get("/v1/standings", per="day", tag="none"))["rows"] == []

    reader = server.client(ok(app.post("/v1/standings/shares", {"best": 2, "per": "day", **zone}))["token"])
    found = ok(reader.get("/v1/standings"))
    a = found["rows"][0]
    assert (found["games"], a["points"], a["games"], a["dropped_games"], a["total_score"]) == (4, 10, 3, 1, 3)
    assert [tuple(day.values()) for day in a["days"]] == [
        *[("2025-03-07", 6, 2, True), ("2025-03-14", 4, 1, True), ("2025-03-21", 2, 1, False)]
    ]
    rows = list(csv.DictReader(io.StringIO(reader.get("/v1/standings", format="csv").content.decode("utf-8-sig"))))
    assert [[row[name] for name in ("player", "points", *found["days"])] for row in rows[1:]] == [
        *[["'=B", "8.0", "6.0", "2.0", ""], ["C", "4.0", "", "", "4.0"]]
    ]
    book = CalamineWorkbook.from_filelike(io.BytesIO(reader.get("/v1/standings", format="xlsx").content))
    assert [row[1] for row in book.get_sheet_by_index(0).to_python()] == ["player", "A", "=B", "C"]
    assert ok(app.get("/v1/standings", tag="none"))["rows"] == []
    assert app.get("/v1/standings", tag="none", format="csv").content.decode("utf-8-sig").startswith("rank,player,")


def test_standings_from_the_log_are_those_from_the_lake(app):
    """The first query's games come from the log, one by one. The last is new, so its games come from the lake."""
    assert table(app, tag="night") == []
    first = result(app, "domination", A=9, B=5, C=5)
    script().entered(app, tags=["night"]), script().entered(app, tags=["night"])
    other = result(app, "immunity", tags=["day"], A=1, D=2)
    assert len(table(app, tag="night")) == 5
    for game, tags in ((first, []), (other, ["night"])):
        ok(app.request("PUT", f"/v1/games/{game}/tags", json={"tags": tags}))
    ok(app.request("PATCH", "/v1/players/D", json={"name": "Dee"}))
    from_log = ok(app.get("/v1/standings", tag="night"))
    ok(app.get("/v1/stats/immunity/endings", fresh=True))
    from_lake = ok(app.get("/v1/standings", every_tag="night"))
    assert from_log | {"as_of": None} == from_lake | {"as_of": None}
    assert {row["player_name"] for row in from_log["rows"]} == {"A", "Dee", "Ana", "Bo"}
    ok(app.request("DELETE", "/v1/players/D"))
    assert {row[1] for row in table(app, tag="night")} == {"A", "Ana", "Bo"}


def test_the_leaderboard_puts_shared_winners_first_and_rates_rounds_in_their_order(app):
    def board(game):
        rows = ok(app.get(f"/v1/stats/{game}/leaderboard", fresh=True))["rows"]
        return [(row["rank"], row["player"]) for row in rows]

    result(app, "domination", A=30, B=30, C=20, D=10, E=5)
    assert sorted(board("domination")) == [(1, "A"), (1, "B"), (3, "C"), (4, "D"), (5, "E")]
    for number, scores in ((10, {"A": 0, "B": 1}), (9, {"A": 1, "B": 0})):  # the later game weighs more
        result(app, "immunity", tags=[f"round-{number}"], played_at="2025-03-07T00:00:00Z", **scores)
    assert board("immunity") == [(1, "B"), (2, "A")]
