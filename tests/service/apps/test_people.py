"""Players who are erased, wait as guests or look at their own results; and games that wait for a bot."""

import pytest

from domain.registry import GAMES
from tests.support.apps import invite, player_token, whole_feed
from tests.support.server import ok, refused
from tests.support.watching import eventually


def erase(app, player, **params):
    return ok(app.request("DELETE", f"/v1/players/{player}", params=params))


def test_a_players_token_opens_their_own_result_and_no_other(app):
    results = [{"game": "immunity", "players": [name, "Cy"], "scores": [3, 1]} for name in ("Ana", "Ben")]
    own, other = (f"/v1/games/{ok(app.post('/v1/results', result))['id']}" for result in results)
    ana = player_token(app, "Ana")
    assert ok(ana.get(own))["seat"] == 0
    for part in ("events", "scores", "audit", "record", "receipt"):
        assert (ana.get(f"{own}/{part}").status_code, ana.get(f"{other}/{part}").status_code) == (200, 404), part
    assert refused(ana.post(f"{own}/void", {"reason": "Mine"})) == (403, "forbidden")


@pytest.mark.parametrize("name", GAMES)
def test_an_erased_player_is_shut_out_and_their_game_waits_for_them_no_more(app, name):
    game = app.new_game(name, max(3, GAMES[name].min_seats))
    seat, move = game.next_move()
    erase(app, game.view()["players"][seat]["id"])
    assert refused(game.move(seat, move)) == (401, "unauthorized")
    assert seat not in game.view()["to_act"]
    assert len(game.play(1)) == 1
    assert ok(app.get(f"{game.path}/audit"))["ok"]


def test_a_game_that_cannot_go_on_without_an_erased_player_is_abandoned(app):
    game = app.new_game(players=["Ana", "Ben"])
    erase(app, "Ana")
    assert (game.view()["status"], game.view()["winners"]) == ("abandoned", [])


def test_at_a_real_table_the_scorekeeper_goes_on_for_an_erased_player(app):
    game = app.new_game(players=["Ana", "Ben"], dealing="table")
    erase(app, "Ana")
    assert refused(game.seats[0].get(game.path)) == (401, "unauthorized")
    assert (game.view()["status"], game.view()["version"]) == ("playing", 2)


@pytest.mark.parametrize("has_played", [True, False])
def test_a_waiting_guests_name_is_erased_and_their_seat_kept(server, app, has_played):
    if has_played:
        app.new_game(players=["Zelda", "Ben"])
    stranger, other_app = server.client(None), server.admin.new_key("app")
    here, elsewhere = invite(app, 3), invite(other_app, 3)
    for path in (here, elsewhere):
        for name in ("zelda", "Zelda Marsh"):
            ok(stranger.post(f"{path}/join", {"name": name}))
    assert erase(app, "Zelda", dry_run="true")["would_erase"]["guests"] == ["zelda"]
    erase(app, "Zelda")
    names = [[each["name"] for each in ok(stranger.get(path))["players"]] for path in (here, elsewhere)]
    assert names == [["Guest 1", "Zelda Marsh"], ["zelda", "Zelda Marsh"]]


def test_bots_play_on_after_a_restart_though_nobody_reads_their_game(start_server):
    first = start_server(bot_pace_s=3600)
    app = first.admin.new_key("app")
    game = app.new_game(players=[{"id": "bot", "name": "Bot", "bot": "random"}, "Ana"])
    assert (game.created["view"]["to_act"], game.view()["version"]) == ([0], 1)
    first.stop()
    app = start_server(database_url=first.database_url, bot_pace_s=0).client(app.credential)
    eventually(lambda: whole_feed(app)[-1]["to_act"] == [1], "the bot's turn to end")
