import json
from datetime import datetime, timedelta

import pytest

from domain.record.format import Fault
from domain.record.verify import verify_record
from domain.registry import GAMES
from tests.support.records import parsed, rehashed, written
from tests.support.scorekeeper import script
from tests.support.server import ok, refused
from tests.support.watching import eventually
from tests.web.console import Forms


def moment(text):
    return datetime.fromisoformat(text)


def last_time(game):
    return moment(game.events()[-1]["recorded_at"])


def claim(game, claimant, seat, **params):
    return game.seats[claimant].post(f"{game.path}/claims", {"seat": seat}, **params)


def wait_until_overdue(game, claimant, seat):
    eventually(lambda: claim(game, claimant, seat, dry_run=True).is_success, "the deadline")


def test_a_move_and_an_undo_restart_it_a_pause_stops_it_and_talk_does_neither(second_server, app):
    game, hour = app.new_game(turn_s=3600), timedelta(hours=1)
    elsewhere = second_server.client(game.spectator.credential)

    def deadline():
        assert game.view()["deadline"] == game.view(elsewhere)["deadline"]
        return game.view()["deadline"] and moment(game.view()["deadline"])

    assert deadline() == last_time(game) + hour
    ok(game.move(*game.next_move(), played_at="2026-01-01T00:00:00Z"))
    due = last_time(game) + hour
    ok(game.command(game.seats[0], "undo", to_version=1, reason="Stalling"))
    ok(game.command(game.referee, "adjustments", seat=0, points=1, reason="r"))
    assert deadline() == due
    assert refused(claim(game, 1, 0)) == (422, "not_overdue")
    ok(game.command(game.referee, "pause"))
    paused = last_time(game)
    assert (deadline(), refused(claim(game, 1, 0))) == (None, (422, "not_overdue"))
    ok(game.command(game.referee, "resume"))
    assert deadline() == due + (last_time(game) - paused)
    game.undo(1)
    assert deadline() == last_time(game) + hour
    assert moment(game.view(at_version=2)["deadline"]) == due
    ok(game.command(game.referee, "pause"))
    game.undo(2)
    ok(game.command(game.referee, "resume"))
    assert deadline() == last_time(game) + hour
    assert ok(app.get(f"{game.path}/audit"))["ok"]


def test_an_overdue_seat_forfeits_in_every_game_and_only_the_referee_undoes_it(app):
    games = [app.new_game(name, max(rules.min_seats, 2), turn_s=1) for name, rules in GAMES.items()]
    for game in games:
        while len(game.view()["to_act"]) > 1:
            game.play(1)
    for game in games:
        [late] = game.view()["to_act"]
        other = (late + 1) % len(game.seats)
        wait_until_overdue(game, other, late)
        for claimant, seat in ((late, late), (late, other)):
            assert refused(claim(game, claimant, seat)) == (422, "not_overdue")
        assert refused(game.command(game.spectator, "claims", seat=late))[0] == 403
        assert refused(game.command(app, "claims", seat=late)) == (400, "invalid_field")
        answer = ok(claim(game, other, late))
        assert {"type": "seat_left", "seat": late, "how": "forfeited"} in answer["facts"]
        assert "had run out of time" in game.events()[-1]["sentence"]
        if game.view()["game"] in ("immunity", "immunowars"):  # in the others, those who are left play on
            assert [answer["view"][name] for name in ("ended", "winners", "deadline")] == ["forfeit", [other], None]
        undo = game.command(game.seats[other], "undo", to_version=answer["version"] - 1, reason="r")
        assert refused(undo) == (422, "referee_only")
        assert game.undo(answer["version"] - 1)["view"]["left"] == []
        assert ok(app.get(f"{game.path}/audit"))["ok"]


def test_a_late_move_counts_until_somebody_claims_and_verify_checks_the_times(app):
    game = app.new_game(turn_s=1)
    wait_until_overdue(game, 1, 0)
    game.play(1)
    wait_until_overdue(game, 1, 0)
    ok(game.command(app, "claims", seat=0, by=1))
    lines = parsed(game.record())
    assert lines[0]["record"]["format_version"] == 2
    assert verify_record(game.record().splitlines()).checked.match.state.ended == "forfeit"
    lines[2]["recorded_at"] = game.view(at_version=2)["deadline"]
    with pytest.raises(Fault, match=r"Version 3.*not_overdue"):
        verify_record(written(rehashed(lines)).splitlines())


def test_a_correction_restarts_the_clock_and_keeps_a_forfeit(app):
    game = script(3).entered(app, 5, turn_s=1)
    wait_until_overdue(game, 1, 0)
    ok(claim(game, 1, 0))
    ok(game.command(game.referee, "corrections", edits=[{"version": 6, "drop": True}], reason="Never played"))
    [corrected] = [moment(each["recorded_at"]) for each in game.events() if each["type"] == "correction"]
    assert (game.view()["left"], moment(game.view()["deadline"])) == ([0], corrected + timedelta(seconds=1))
    assert ok(app.get(f"{game.path}/audit"))["ok"]


def test_no_clock_no_claim_and_a_bot_is_never_late(app):
    plain = app.new_game()
    assert (plain.view()["deadline"], refused(claim(plain, 1, 0))) == (None, (422, "not_overdue"))
    assert parsed(plain.record())[0]["record"]["format_version"] == 1
    game = app.new_game(players=[{"id": "b", "name": "Bot", "bot": "random"}, "Bo"], turn_s=1)
    assert "is a bot" in claim(game, 1, 0).json()["detail"]
    for turn_s in (0, 30 * 86_400 + 1, 1.5):
        wanted = {"game": "immunity", "players": ["Ana", "Bo"], "turn_s": turn_s}
        assert refused(app.post("/v1/games", wanted)) == (400, "invalid_field")


@pytest.mark.parametrize("edit", ["drop", "replace"])
def test_the_console_corrects_a_claim(server, app, edit):
    game = script(3).entered(app, 5, turn_s=1)
    late, move = game.next_move()
    wait_until_overdue(game, 1 - late, late)
    version = ok(claim(game, 1 - late, late))["version"]
    console = Forms(server, game.referee)
    assert f'name="edit" value="{edit}"' in console.page("/disputes", v=version)
    ok(console.do("correction", seen=version, version=version, edit=edit, seat=late, move=json.dumps(move), reason="r"))
    assert (game.view()["status"], game.view()["left"]) == ("playing", [])
    assert (game.events()[-1]["move"] == move) == (edit == "replace")
    assert ok(app.get(f"{game.path}/audit"))["ok"]
