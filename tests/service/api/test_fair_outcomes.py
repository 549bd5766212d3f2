"""What a referee's or a bystander's command must leave as it was: the winners, the clock and the date."""

from datetime import datetime

import pytest

from domain.match import decide
from domain.match.commands import Pause, ReplaceToken, Void
from domain.refusal import Refusal
from domain.registry import GAMES
from tablelog.checks.table import Table
from tests.support.scorekeeper import enter, script
from tests.support.server import ok


@pytest.mark.parametrize(
    ("result", "steps", "winners"),
    [
        ({"game": "immunity", "scores": [10, 10], "winners": [0]}, [1, -1], [[1], [0]]),
        ({"game": "immunity", "scores": [10, 10], "places": [2, 1]}, [-1, 1], [[0], [1]]),
        ({"game": "immunity", "scores": [10, 10]}, [1, -1], [[1], [0, 1]]),
        ({"game": "immunowars", "scores": [10, 5], "winners": [1]}, [6, -6], [[1], [1]]),
    ],
)
def test_adjustments_that_cancel_leave_the_winners_as_entered(app, result, steps, winners):
    path = f"/v1/games/{ok(app.post('/v1/results', result | {'players': ['Ana', 'Ben']}))['id']}"
    answers = [ok(app.post(f"{path}/adjustments", {"seat": 1, "points": each, "reason": "r"})) for each in steps]
    assert [answer["view"]["winners"] for answer in answers] == winners
    assert ok(app.get(f"{path}/audit"))["ok"]


@pytest.mark.parametrize("how", ["resign", "forfeits"])
def test_a_bystanders_leaving_gives_the_awaited_seat_no_time(app, how):
    game = app.new_game(players=4, turn_s=3600)
    before = game.view()
    [awaited] = before["to_act"]
    ok(game.command(app, how, seat=(awaited + 1) % 4, reason="Gone"))
    assert game.view()["deadline"] == game.view(at_version=2)["deadline"] == before["deadline"]
    ok(game.command(app, how, seat=awaited, reason="Gone"))
    left_at = datetime.fromisoformat(game.events()[-1]["recorded_at"])
    assert (datetime.fromisoformat(game.view()["deadline"]) - left_at).total_seconds() == 3600


def test_an_ending_at_a_real_table_is_dated_by_its_own_time_or_else_the_last_moves(app):
    endings = {"finish": {}, "resign": {"seat": 0}, "forfeits": {"seat": 0}}
    for own_time in ({}, {"played_at": "2026-03-02T20:00:00Z"}):
        for name, body in endings.items():
            game = script().start(app)
            enter(game, [body | {"played_at": "2026-03-01T20:00:00Z"} for body in script().bodies[:6]])
            enter(game, [script().bodies[6] | {"played_at": "2026-03-09T20:00:00Z"}])
            game.undo(7)
            ok(game.command(game.referee, name, reason="The hall closed", **body, **own_time))
    dates = sorted(game["dated_at"] for game in ok(app.get("/v1/games"))["games"])
    assert dates == ["2026-03-01T20:00:00Z"] * 3 + ["2026-03-02T20:00:00Z"] * 3
    for day in ("2026-03-01", "2026-03-02"):
        standings = ok(app.get("/v1/standings", **{"from": day, "to": day}))
        assert [row["games"] for row in standings["rows"]] == [3, 3]


def test_a_full_game_can_still_be_voided_and_have_a_token_replaced(monkeypatch):
    table = Table(GAMES["immunity"], 2)
    monkeypatch.setattr(decide, "MAX_EVENTS", table.match.version)
    with pytest.raises(Refusal, match="at most"):
        table.do(None, Pause())
    table.do(None, ReplaceToken("seat:0"))
    table.do(None, Void())
    assert table.match.state.voided
