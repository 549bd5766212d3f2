"""Whoever enters or voids a game that is here twice is told so."""

import json

from tests.support.scorekeeper import script
from tests.support.server import ok
from tests.web.console import Forms, text_of

PLAYERS = ["Ana", "Ben"]


def send_sheet(app, **params):
    heading = {"game": "immunity", "players": PLAYERS, "options": script().options}
    return ok(app.post("/v1/records", "\n".join(map(json.dumps, [heading, *script().bodies])).encode(), **params))


def send_result(app, **changes):
    """With its seats in the other order."""
    result = {"game": "immunity", "players": PLAYERS[::-1], "scores": script().scores[::-1]}
    return ok(app.post("/v1/results", result | changes))


def test_a_sheet_of_a_game_whose_result_is_here_says_so(app):
    result = send_result(app)
    assert [note for note in send_sheet(app)["notes"] if result["id"] in note and "twice" in note]


def test_a_result_of_a_game_whose_moves_are_here_says_so(app):
    game = send_sheet(app)["id"]
    entered = send_result(app)
    assert entered["results"][0]["like"] == game
    assert [note for note in entered["notes"] if game in note and "twice" in note]
    others = [{"scores": [score + 1 for score in script().scores[::-1]]}, {"played_at": "2026-01-01"}]
    for changes in [*others, {"players": ["Cy", "Ana"]}]:
        assert send_result(app, **changes)["results"][0]["like"] is None, changes


def test_voiding_names_the_copy_that_counts_from_then_on(server, app):
    first, copy = script().entered(app), script().entered(app, players=["Anna", "Benn"])
    assert copy.id in text_of(
        Forms(server, first.referee).preview("void", reason="Cheating", seen=first.view()["version"]).text
    )
    [note] = ok(first.command(first.referee, "void", reason="Cheating"))["notes"]
    assert note.startswith(f"Game {copy.id} has the same cards and scores, and counts")
    assert "notes" not in ok(copy.command(copy.referee, "void", reason="The same game"))
