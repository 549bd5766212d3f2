"""Calling time, forfeits and voiding over HTTP: in views, the list, records and the audit."""

import json

import pytest

from domain.record.format import Fault
from domain.record.verify import verify_record
from tests.support.server import ok, refused

WHY = {"reason": "The hall closes"}


def listed(app, game):
    rows = ok(app.get("/v1/games"))["games"] + ok(app.get("/v1/games", voided=True))["games"]
    return next((row["status"], row["ended"], row["voided"]) for row in rows if row["id"] == game.id)


@pytest.mark.parametrize(
    ("route", "body", "due"),
    [
        ("finish", {}, ("finished", "time", False)),
        ("forfeits", {"seat": 1}, ("finished", "forfeit", False)),
        ("void", {}, ("abandoned", "abandoned", True)),
    ],
)
def test_the_referee_ends_a_game_and_takes_it_back(app, route, body, due):
    game = app.new_game()
    game.play(3)
    assert refused(game.command(game.seats[0], route, **body, **WHY)) == (403, "forbidden")
    assert refused(game.command(game.referee, route, **body)) == (400, "invalid_field")
    answer = game.command(game.referee, route, **body, **WHY)
    view = ok(answer)["view"]
    assert answer.status_code == 201
    assert (view["status"], view["ended"], view["voided"]) == listed(app, game) == due
    assert ok(app.get(f"{game.path}/audit"))["problems"] == []
    lines = game.record().splitlines()
    assert verify_record(lines).header.format_version == 2
    with pytest.raises(Fault, match="Version 5: The first line says format version 1"):
        verify_record([lines[0].replace(b'"format_version":2', b'"format_version":1'), *lines[1:]])
    game.undo(4)
    assert listed(app, game) == ("playing", None, False)


def test_a_forfeit_in_immunomon_is_a_proposal(app):
    game = app.new_game("immunomon")
    answer = game.command(game.referee, "forfeits", seat=1, **WHY)
    assert (answer.status_code, answer.json()["proposal"]) == (202, 2)
    assert ok(game.command(game.seats[0], "proposals/2/votes", accept=True))["view"]["left"] == [1]


def test_a_game_that_was_stored_without_its_ending_gets_it_from_its_events(app, database):
    def stored():
        return database.execute("SELECT stored_ending(%s)", [game.id]).fetchone()[0]

    game = app.new_game(options={"rounds": 1})
    ok(game.command(game.seats[1], "resign"))
    ok(game.command(game.referee, "adjustments", seat=0, points=1, **WHY))
    assert stored() == "resignation"
    game.undo(1)
    ok(game.command(game.referee, "abandon", **WHY))
    assert stored() == "abandoned"
    game.undo(2)  # restores the resignation, which now lies before an ending that is undone
    assert stored() == game.view()["ended"] == "resignation"
    game.undo(1)
    number = ok(game.command(game.referee, "removals", seat=1, **WHY))["proposal"]
    ok(game.command(game.seats[0], f"proposals/{number}/votes", accept=True))
    assert stored() == game.view()["ended"] == "forfeit"
    assert json.loads(game.record().splitlines()[0])["record"]["format_version"] == 1
