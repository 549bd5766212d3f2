"""Closing a table game with the result on its paper, and amending a result."""

import pytest

from domain.record.verify import verify_record
from tests.support.server import ok, refused


def entered(app, game="domination", players="ABC", **fields):
    return f"/v1/games/{ok(app.post('/v1/results', {'game': game, 'players': list(players), **fields}))['id']}"


def amend(app, path, **fields):
    return app.post(f"{path}/result", {"reason": "the paper", **fields})


def outcome(app, path):
    view = ok(app.get(path))
    return view["winners"], view["result"]["places"]


def points(app):
    return {row["player"]: row["points"] for row in ok(app.get("/v1/standings"))["rows"]}


SCORES, PLACES = {"scores": [9, 5, 1]}, {"game": "immunowars", "places": [1, 2, 3]}


@pytest.mark.parametrize(
    ("given", "change", "after"),
    [
        (PLACES, {"places": [2, 1, 3]}, ([1], [2, 1, 3])),
        (PLACES, {"disqualified": [0]}, ([1], [3, 1, 2])),
        (PLACES, {"scores": [0, 5, 1]}, ([0], [1, 2, 3])),
        (SCORES, {"disqualified": [0]}, ([1], [3, 1, 2])),
        (SCORES, {"disqualified": [1], "unfinished": [0]}, ([2], [2, 3, 1])),
        (SCORES, {"scores": [9, 5, 10]}, ([2], [2, 3, 1])),
        (SCORES, {"places": [3, 2, 1]}, ([2], [3, 2, 1])),
        (SCORES, {"winners": [1]}, ([1], [2, 1, 3])),
        (SCORES | {"places": [1, 2, 3]}, {"scores": [1, 5, 9]}, ([2], [3, 2, 1])),
        ({"scores": [9, 9, 1], "winners": [1]}, {"scores": [9, 9, 2]}, ([1], [2, 1, 3])),
        ({"scores": [9, 9, 1], "winners": [1]}, {"disqualified": [2]}, ([1], [2, 1, 3])),
        ({"game": "immunity", "players": "AB", "winners": [0]}, {"disqualified": [0]}, ([1], [2, 1])),
        (SCORES | {"sides": [[0, 1]]}, {"disqualified": [1]}, ([2], [2, 2, 1])),
        ({"game": "immunomon", "winners": [0, 1, 2]}, {"disqualified": [1]}, ([0, 2], [])),
        ({"game": "immunomon", "winners": [0, 1, 2]}, {"winners": []}, ([], [])),
    ],
)
def test_an_amendment_changes_what_follows_from_it_and_an_undo_takes_it_back(app, given, change, after):
    path = entered(app, **given)
    before = outcome(app, path)
    ok(amend(app, path, **change))
    assert outcome(app, path) == after
    assert verify_record(app.get(f"{path}/record").content.splitlines()).header.format_version == 3
    ok(app.post(f"{path}/undo", {"to_version": 2, "reason": "wrong game"}))
    assert outcome(app, path) == before
    assert ok(app.get(f"{path}/audit"))["ok"]


def test_a_cheat_earns_nothing_stays_out_through_adjustments_and_can_be_reinstated(app):
    path = entered(app, scores=[9, 5, 1], played_at="2025-03-07")
    [dated] = [game["dated_at"] for game in ok(app.get("/v1/games"))["games"]]
    ok(app.post(f"{path}/adjustments", {"seat": 2, "points": 5, "reason": "miscounted"}))
    ok(amend(app, path, disqualified=[0]))
    ok(app.post(f"{path}/adjustments", {"seat": 0, "points": 50, "reason": "miscounted"}))
    assert (ok(app.get(path))["scores"], points(app)) == ([59, 5, 6], {"C": 4, "B": 2, "A": 0})
    assert sum(entry["points"] for entry in ok(app.get(f"{path}/scores"))["entries"]) == 70
    assert ok(app.get("/v1/games"))["games"][0]["dated_at"] == dated
    assert ok(app.get("/v1/standings", to="2025-03-08"))["games"] == 1
    ok(amend(app, path, disqualified=[]))
    assert points(app) == {"A": 4, "C": 2, "B": 1}


@pytest.mark.parametrize(
    ("given", "change", "code"),
    [
        (SCORES, {}, "nothing_to_adjust"),
        (SCORES, {"scores": [1, 2]}, "invalid_result"),
        (SCORES, {"scores": [1, 2, 3, 4]}, "invalid_result"),
        (SCORES, {"scores": [1, 2, 0.5]}, "invalid_result"),
        (SCORES, {"scores": [1, 2, 3], "places": [1, 2, 3]}, "result_differs"),
        (SCORES, {"winners": []}, "invalid_result"),
        (SCORES, {"disqualified": [3]}, "invalid_result"),
        (SCORES, {"disqualified": [0], "winners": [0]}, "result_differs"),
        ({"winners": [0]}, {"disqualified": [0]}, "invalid_result"),
        ({"players": "A", "bye": True}, {"scores": [1]}, "invalid_result"),
    ],
)
def test_an_amendment_that_is_unclear_is_refused(app, given, change, code):
    path = entered(app, **given)
    assert refused(amend(app, path, **change))[1] == code
    assert ok(app.get(path))["version"] == 2


@pytest.mark.parametrize("kind", ["immunity", "immunowars", "immunomon"])
def test_a_table_game_is_closed_with_the_papers_result_and_reopened_by_an_undo(app, kind):
    game = app.new_game(kind, players=["A", "B"], dealing="table")
    for _ in range(8):
        seat, move = game.next_move()
        ok(game.move(seat, move))
    before, winners = game.view(), [0, 1] if kind == "immunomon" else [1]
    assert refused(amend(game.seats[0], game.path, winners=winners)) == (403, "forbidden")
    assert refused(amend(game.referee, game.path)) == (422, "invalid_result")
    ok(amend(game.referee, game.path, scores=[3, 8], winners=winners))
    view = game.view()
    assert (view["status"], view["ended"], view["scores"], view["winners"]) == (
        "finished",
        "result_only",
        [3, 8],
        winners,
    )
    assert points(app) == ({"A": 3, "B": 3} if kind == "immunomon" else {"A": 2, "B": 4})
    of_play = ok(app.get(f"/v1/stats/{kind}/game-length", fresh=True))
    assert (of_play["games"], of_play["excluded"]["result_only_games"]) == (0, 1)
    assert verify_record(game.record().splitlines()).checked.match.over
    game.undo(before["version"])
    assert (game.view()["table"], game.view()["status"], points(app)) == (before["table"], "playing", {})


def test_a_game_that_the_server_dealt_or_that_is_void_takes_no_result(app):
    assert refused(amend(app, app.new_game().path, winners=[0])) == (422, "not_a_table_game")
    path = entered(app, **SCORES)
    ok(app.post(f"{path}/void", {"reason": "a practice"}))
    assert refused(amend(app, path, winners=[1]))[1] == "game_voided"


def test_a_result_names_its_card_set(app):
    [balanced] = [
        each
        for each in ok(app.get("/v1/card-sets", game="immunowars"))["card_sets"]
        if each["name"].endswith("balanced")
    ][:1]
    reference = f"{balanced['name']}@{balanced['version']}"
    path = entered(app, **PLACES, card_set=reference)
    assert ok(app.get(path))["card_set"]["name"] == balanced["name"]
    assert ok(app.get("/v1/stats/immunowars/strength", card_set=reference, fresh=True))["games"] == 1
    unknown = {"players": ["A", "B", "C"], "card_set": "no-such-set", **PLACES}
    assert refused(app.post("/v1/results", unknown)) == (422, "unknown_card_set")


def test_a_closed_game_can_be_corrected_and_stops_no_file(app):
    game = app.new_game(players=["A", "B"], dealing="table")
    game.play(8)
    last = game.view()["version"]
    ok(amend(game.referee, game.path, scores=[3, 8]))
    assert ok(app.post("/v1/results", b"Game,Player,Score\nImmunity,A,1\nImmunity,B,2\n"))["added"] == 1
    ok(game.command(game.referee, "corrections", edits=[{"version": last, "drop": True}], reason="not played"))
    assert (game.view()["scores"], game.view()["winners"]) == ([3, 8], [1])
    assert ok(app.get(f"{game.path}/audit"))["ok"]
