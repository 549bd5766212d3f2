"""Plays that broke a rule and stood: live, in a correction and in a sheet."""

import json

import pytest

from domain.record.verify import verify_record
from tests.support.server import ok, refused

WHY = "Noticed three turns later"
# Ana's water is 8D 6C 3C 5H, and Bo's camps are 7S 9H JD 2H.
DEAL = ["6S KS 4H JS 8D 6C 3C 5H", "7S 9H JD 2H 7H JS KC 8D"]
SHEET = f"""game,immunity
players,Ana,Bo

seat,type,card,from,target,camp,waiver,reason
,reveal,{DEAL[0]}
,reveal,{DEAL[1]}
Ana,play,5H,water,Bo,1,{WHY}
Ana,play,6C,water,Bo,1,no
"""


def play(card, camp):
    return {"type": "play", "card": card, "from": "water", "target": 1, "camp": camp}


def enter(game, move, **fields):
    return game.referee.post(f"{game.path}/moves", {"move": move, **fields})


def correct(game, *edits, **fields):
    return game.command(game.referee, "corrections", edits=edits, reason="Entered wrongly", **fields)


def waivers(game):
    audit = ok(game.referee.get(f"{game.path}/audit"))
    assert audit["problems"] == []
    return [(each["version"], each["codes"], each["reason"], each["undone"]) for each in audit["waivers"]]


@pytest.fixture
def game(app):
    game = app.new_game(dealing="table")
    for cards in DEAL:
        ok(enter(game, {"type": "reveal", "cards": cards.split()}))
    return game


def test_a_play_stands_and_so_does_a_legal_card_on_it(game):
    assert enter(game, play("5H", 1)).json()["waivable"] is True
    tried = ok(game.referee.post(f"{game.path}/moves", {"move": play("5H", 1), "waiver": WHY}, dry_run=True))
    assert game.view()["version"] == 3
    made = ok(enter(game, play("5H", 1), waiver=WHY))
    assert made["facts"] == tried["facts"]
    assert made["facts"][0] == {"type": "waived", "code": "rank_not_adjacent"}
    assert ok(game.move(0, play("6C", 1)))["view"]["table"]["seats"][0]["round_score"] == 2
    assert game.events()[3]["reason"] == WHY
    assert waivers(game) == [(4, ["rank_not_adjacent"], WHY, False)]
    assert verify_record(game.record().splitlines()).header.format_version == 2
    assert refused(game.command(game.seats[1], "undo", to_version=3, reason="No")) == (422, "referee_only")
    game.undo(3)
    assert waivers(game) == [(4, ["rank_not_adjacent"], WHY, True)]


def test_what_cannot_be_waived(app, game):
    absent = enter(game, play("QH", 1), waiver=WHY)
    assert (refused(absent), absent.json().get("waivable")) == ((422, "card_not_held"), None)
    assert refused(game.move(0, play("5H", 1), waiver=WHY)) == (403, "forbidden")
    assert refused(enter(game, play("5H", 1), waiver=" ")) == (400, "invalid_field")
    dealt = app.new_game()
    assert "waivable" not in dealt.move(0, {"type": "end_turn"}).json()
    body = {"move": {"type": "end_turn"}, "seat": 0, "waiver": WHY}
    assert refused(app.post(f"{dealt.path}/moves", body)) == (422, "not_a_table_game")
    assert refused(app.post(f"{dealt.path}/moves/batch", {"moves": [body]})) == (422, "not_a_table_game")


def test_a_legal_move_with_a_waiver_waives_nothing(game):
    ok(enter(game, play("8D", 0), waiver=WHY))
    assert waivers(game) == []
    assert json.loads(game.record().splitlines()[0])["record"]["format_version"] == 1


def test_a_correction_enters_a_waiver_and_a_later_one_keeps_it(game):
    ok(enter(game, play("8D", 0)))
    ok(enter(game, {"type": "waste", "card": "5H"}))
    edit = {"version": 5, "replace": play("5H", 1)}
    assert correct(game, edit).json()["waivable"] is True
    ok(correct(game, edit | {"waiver": WHY}))
    ok(correct(game, {"version": 4, "drop": True}))
    assert waivers(game) == [(7, ["rank_not_adjacent"], WHY, True), (9, ["rank_not_adjacent"], WHY, False)]


@pytest.mark.parametrize(
    ("edits", "fields", "reason"),
    [([{"version": 5, "waiver": WHY}], {}, WHY), ([], {"waive_later": True}, "Entered wrongly")],
)
def test_a_move_that_a_correction_makes_illegal_can_stand(game, edits, fields, reason):
    ok(enter(game, play("8D", 0)))
    ok(enter(game, play("3C", 3)))
    edit = {"version": 4, "replace": play("8D", 3), "waiver": "On the two"}
    problem = correct(game, edit).json()
    assert (problem["version"], problem["waivable"]) == (5, True)
    ok(correct(game, edit, *edits, **fields))
    assert [(version, why) for version, _, why, _ in waivers(game)] == [(7, "On the two"), (8, reason)]


def test_a_correction_keeps_or_drops_the_call_of_time(game):
    ok(enter(game, {"type": "waste", "card": "8D"}))
    ok(game.command(game.referee, "finish", reason="The hall closes"))
    assert refused(correct(game, {"version": 5, "waiver": WHY})) == (422, "not_an_entry")
    view = ok(correct(game, {"version": 4, "replace": play("8D", 0)}))["view"]
    assert (view["ended"], view["scores"], view["winners"]) == ("time", [1, 0], [0])
    assert ok(correct(game, {"version": view["version"], "drop": True}))["view"]["status"] == "playing"


def imported(app, sheet):
    return ok(app.get(f"/v1/games/{ok(app.post('/v1/records', sheet.encode()))['id']}"))


def test_a_sheet_says_how_to_let_a_play_stand(app):
    problem = app.post("/v1/records", SHEET.replace(WHY, "").encode()).json()
    assert (problem["row"], problem["waivable"]) == (7, True)
    assert "`waiver`" in problem["detail"]
    assert imported(app, SHEET)["table"]["seats"][0]["round_score"] == 2


@pytest.mark.parametrize(
    ("row", "due"),
    [
        (",finish,,,,,,Time", ("finished", "time", [0])),
        ("Ana,forfeit,,,,,,Went home", ("finished", "forfeit", [1])),
        (",void,,,,,,Wrong pack", ("abandoned", "abandoned", [])),
    ],
)
def test_a_sheet_ends_as_the_referee_says(app, row, due):
    view = imported(app, SHEET + row)
    assert (view["status"], view["ended"], view["winners"]) == due
    problem = app.post("/v1/records", (SHEET + row.rpartition(",")[0]).encode()).json()
    assert (problem["row"], problem["code"]) == (9, "invalid_field")


def test_two_seats_that_never_came_forfeit_on_a_sheet_of_immunomon(app):
    sheet = "game,immunomon\nplayers,Ana,Bo,Cy,Di\nseat,type,reason\nBo,forfeit,Absent\nCy,forfeit,Absent\n"
    view = imported(app, sheet)
    assert (view["left"], view["proposals"], view["status"]) == ([1, 2], [], "playing")


def test_statistics_count_a_game_with_a_waiver_and_can_leave_it_out(app, game):
    def counted(**filters):
        return ok(app.get("/v1/stats/immunity/immunity-rate", fresh="true", **filters))["games"]

    ok(enter(game, play("5H", 1), waiver=WHY))
    ok(game.command(game.referee, "finish", reason="The hall closes"))
    assert [counted(), counted(waived="true"), counted(waived="false")] == [1, 1, 0]
    assert [counted(ended="time"), counted(ended="played_out")] == [1, 0]
    game.undo(3)
    ok(enter(game, play("8D", 0)))
    ok(game.command(game.referee, "finish", reason="The hall closes"))
    assert [counted(waived="true"), counted(waived="false")] == [0, 1]
