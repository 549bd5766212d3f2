import pytest

from tests.support.apps import feed_stream, player_token
from tests.support.server import ok, refused
from tests.support.watching import eventually, next_event, stream


def listed(client, **params):
    return ok(client.get("/v1/games", **params))["games"]


def test_each_device_plays_the_players_seat_in_all_their_games(app):
    first, second = app.new_game(players=["Ana", "Bo"]), app.new_game(players=["Cy", "Ana"])
    phone, tablet = player_token(app, "Ana", name="Phone"), player_token(app, "Ana")
    for device in (phone, tablet):
        assert first.view(device) == first.view(first.seats[0])
        assert second.view(device) == second.view(second.seats[1])
    assert first.view()["version"] == 1
    for device in (phone, tablet, first.seats[0]):
        ok(device.post(f"{first.path}/moves", {"move": first.next_move()[1]}))
    assert {event["actor"] for event in first.events()[1:]} == {"seat:0"}
    assert ok(app.get(f"{first.path}/audit"))["ok"]
    assert refused(phone.post(f"{second.path}/moves", {"seat": 0, "move": second.next_move()[1]}))[0] == 403
    assert [each["name"] for each in ok(app.get("/v1/players/Ana/tokens"))["tokens"]] == ["Phone", None]


def test_a_token_can_come_before_the_first_game_and_is_issued_once(app):
    body = {"player_name": "Ana"}
    issued = ok(app.post("/v1/players/users%2F7/tokens", body, key="k"))
    assert ok(app.post("/v1/players/users%2F7/tokens", body, key="k")) == issued
    assert len(ok(app.get("/v1/players/users%2F7/tokens"))["tokens"]) == 1
    ana = app.server.client(issued["token"])
    assert listed(ana) == []
    game = app.new_game(players=["Bo", {"id": "users/7", "name": "Ana"}])
    assert game.view(ana)["seat"] == 1
    assert refused(app.post(f"/v1/players/{'x' * 101}/tokens")) == (400, "invalid_field")
    assert refused(app.get("/v1/players/nobody/tokens")) == (404, "player_not_found")


def test_my_games_say_whose_turn_it_is(server, app):
    mine, waiting, paused = (app.new_game(players=names) for names in (["Ana", "Bo"], ["Bo", "Ana"], ["Ana", "Cy"]))
    app.new_game(players=["Bo", "Cy"])
    server.admin.new_key("app").new_game(players=["Ana", "Bo"])
    ok(paused.command(paused.referee, "pause"))
    mine.play(1)
    ana = player_token(app, "Ana")
    rows = listed(ana)
    assert [(row["id"], row["seat"], row["to_act"]) for row in rows] == [
        (paused.id, 0, [0]),
        (waiting.id, 1, [0]),
        (mine.id, 0, [0]),
    ]
    assert rows[2]["last_event_at"] == mine.events()[-1]["recorded_at"]
    assert [row["id"] for row in listed(ana, to_act=True)] == [mine.id]
    assert [row["id"] for row in listed(app, player="Ana", to_act=False)] == [paused.id, waiting.id]
    assert [row["id"] for row in listed(ana, player="Cy")] == [paused.id]
    assert refused(app.get("/v1/games", to_act=True)) == (400, "invalid_field")


def test_a_player_reads_their_own_statistics_alone(server, app):
    for owner, names in ((app, ["Ana", "Bo"]), (app, ["Bo", "Cy"]), (server.admin.new_key("app"), ["Ana", "Bo"])):
        game = owner.new_game(players=names)
        game.play(1)
        ok(game.command(game.seats[1], "resign"))
    ana = player_token(app, "Ana")
    answer = ok(ana.get("/v1/stats/immunity/player-history", fresh=True))
    assert (answer["games"], [row["player"] for row in answer["rows"]]) == (1, ["Ana"])
    assert {row["player"] for row in ok(ana.get("/v1/stats/immunity/leaderboard"))["rows"]} == {"Ana"}
    assert refused(ana.get("/v1/stats/immunity/player-history", player="Bo")) == (403, "forbidden")


@pytest.mark.parametrize("how", ["revoked", "erased", "merged"])
def test_a_token_dies_at_once_and_soon_on_other_servers_and_in_its_streams(second_server, app, how):
    game, other = app.new_game(players=["Ana", "Bo"]), app.new_game(players=["Anna", "Bo"])
    phone, tablet, anna = player_token(app, "Ana"), player_token(app, "Ana"), player_token(app, "Anna")
    elsewhere = second_server.client(phone.credential)
    assert game.view(phone) == game.view(elsewhere)
    shared = second_server.client(ok(phone.post(f"{game.path}/shares"))["token"])
    with feed_stream(elsewhere) as feed, stream(elsewhere, game) as events:
        assert next_event(feed)["version"] == next_event(events)["version"] == 1
        if how == "merged":
            ok(app.post("/v1/players/Ana/merge", {"into": "Anna"}))
        else:
            assert app.request("DELETE", phone.token_path if how == "revoked" else "/v1/players/Ana").is_success
        assert refused(phone.get(game.path)) == refused(phone.get("/v1/games")) == (401, "unauthorized")
        for following in (feed, events):
            assert len(list(zip(range(100), following, strict=False))) < 100
    eventually(lambda: elsewhere.get(game.path).status_code == 401, "the other server to refuse it")
    assert refused(shared.get(game.path)) == (401, "unauthorized")
    assert tablet.get(game.path).status_code == (200 if how == "revoked" else 401)
    if how == "merged":
        assert game.view(anna)["seat"] == other.view(anna)["seat"] == 0
        assert refused(app.post("/v1/players/Ana/tokens")) == (409, "player_merged")
        assert app.request("DELETE", "/v1/players/Ana/merge").is_success
        assert (refused(anna.get(game.path))[0], refused(phone.get(game.path))[0]) == (404, 401)


def test_replacing_a_seats_token_shuts_players_tokens_out_of_that_seat_alone(second_server, app):
    game, other = app.new_game("immunowars"), app.new_game()
    ana, bo = player_token(app, "Ana"), player_token(app, "Bo")
    elsewhere = second_server.client(ana.credential)
    assert game.view(ana) == game.view(elsewhere)
    ok(game.command(app, "tokens", holder="seat:0"))
    for device in (ana, elsewhere, player_token(app, "Ana")):
        assert refused(game.command(device, "resign")) == refused(device.get(game.path)) == (403, "forbidden")
    assert (game.view(bo)["seat"], other.view(ana)["seat"]) == (1, 0)


def test_only_the_players_own_app_manages_their_tokens(server, app):
    ana, stranger = player_token(app, "Ana"), server.admin.new_key("app")
    for client in (ana, server.admin.new_key("referee", app=app.app), app.new_game().referee):
        assert refused(client.post("/v1/players/Ana/tokens"))[0] == 403
        assert refused(client.request("DELETE", ana.token_path))[0] == 403
    assert refused(stranger.request("DELETE", ana.token_path)) == (404, "token_not_found")
    assert refused(stranger.post("/v1/players/Ana/tokens", app=app.app))[0] == 403
    assert listed(player_token(stranger, "Ana")) == []
    assert len(ok(server.admin.get("/v1/players/Ana/tokens", app=app.app))["tokens"]) == 1
