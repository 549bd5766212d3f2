import re

import pytest

from tests.support.server import ok, refused

PUBLIC = {
    "/healthz",
    "/readyz",
    "/openapi.json",
    "/openapi-open.json",
    "/.well-known/jwks.json",
    "/v1/invitations/{code}/join",
}


def operations(server, game_id):
    for path, methods in ok(server.http.get("/openapi.json"))["paths"].items():
        if path not in PUBLIC:
            concrete = re.sub(r"\{\w+\}", "1", path.replace("/games/{id}", f"/games/{game_id}"))
            yield from (
                (method.upper(), concrete) for method in methods if (method, path) != ("get", "/v1/invitations/{code}")
            )


@pytest.mark.parametrize("credential", [None, "wrong", "tlt_wrong", "tlk_" + "x" * 5000])
def test_every_route_refuses_a_missing_or_unknown_credential(server, app, credential):
    game = app.new_game()
    for method, path in operations(server, game.id):
        response = server.client(credential).request(method, path)
        assert refused(response) == (401, "unauthorized"), path
        assert response.headers["www-authenticate"] == "Bearer"


def test_no_route_of_a_game_opens_to_another_games_token_another_app_or_an_analyst(server, app):
    game, other = app.new_game(dealing="table"), app.new_game()
    bodies = {
        "moves": {"seat": 0, "move": {"type": "end_turn"}},
        "batch": {"moves": [{"seat": 0, "move": {"type": "end_turn"}}]},
        "undo": {"to_version": 1, "reason": "r"},
        "votes": {"accept": True},
        "corrections": {"edits": [{"version": 2, "drop": True}], "reason": "r"},
        "rulings": {"version": 1, "reason": "r"},
        "adjustments": {"seat": 0, "points": 1, "reason": "r"},
        "abandon": {"reason": "r"},
        "finish": {"reason": "r"},
        "void": {"reason": "r"},
        "forfeits": {"seat": 0, "reason": "r"},
        "claims": {"seat": 0, "by": 1},
        "removals": {"seat": 0, "reason": "r"},
        "house-rules": {"changes": {"hp": 1}},
        "tokens": {"holder": "referee"},
        "tags": {"tags": []},
        "metadata": {"metadata": {}},
        "result": {"scores": [1, 0], "reason": "r"},
    }
    outsiders = {other.referee: 403, server.admin.new_key("app"): 404, server.admin.new_key("analyst"): 403}
    routes = [(method, path) for method, path in operations(server, game.id) if game.id in path]
    assert len(routes) > 20
    for method, path in routes:
        body = None if method == "GET" else bodies.get(path.rpartition("/")[2], {})
        for outsider, status in outsiders.items():
            assert refused(outsider.request(method, path, json=body))[0] == status, path
    assert game.view()["version"] == 1


def test_who_may_move(server, app):
    game = app.new_game()
    seat, move = game.next_move()
    named_referee = server.admin.new_key("referee", app=app.app)
    for client in (game.seats[1], game.spectator, game.referee, named_referee):
        assert refused(client.post(f"{game.path}/moves", {"seat": seat, "move": move})) == (403, "forbidden")
    assert refused(game.move(1, move)) == (422, "not_your_turn")
    assert refused(app.post(f"{game.path}/moves", {"move": move})) == (400, "invalid_field")
    assert ok(app.post(f"{game.path}/moves", {"seat": seat, "move": move}))["view"]["seat"] == seat
    ok(game.command(named_referee, "pause"))
    assert [(event["actor"], event["actor_name"]) for event in game.events()[1:]] == [
        (f"app:{app.key_id}", "a test's app"),
        (f"referee:{named_referee.key_id}", "a test's referee"),
    ]


def test_seats_and_spectators_cannot_referee(app):
    game = app.new_game()
    for client in (game.seats[0], game.spectator):
        assert refused(game.command(client, "pause"))[0] == 403
        assert refused(game.command(client, "tokens", holder="seat:1"))[0] == 403
        assert refused(client.get(f"{game.path}/refusals"))[0] == 403
        assert refused(client.get(game.path, seat=1))[0] == 403
    assert refused(game.command(game.spectator, "undo", to_version=1, reason="r"))[0] == 403


def test_roles_of_keys(server, app):
    game = app.new_game()
    new_game = {"game": "immunity", "players": ["Ana", "Bo"]}
    referee, analyst = server.admin.new_key("referee", app=app.app), server.admin.new_key("analyst")
    for client in (app, referee, analyst, game.referee):
        assert refused(client.post("/v1/keys", {"role": "admin", "name": "me"}))[0] == 403
        assert refused(client.get("/v1/keys"))[0] == 403
        assert refused(client.request("DELETE", f"/v1/keys/{app.key_id}"))[0] == 403
    for client in (referee, analyst, game.referee):
        assert refused(client.post("/v1/games", new_game))[0] == 403
        assert refused(client.request("DELETE", "/v1/players/Ana"))[0] == 403
    assert [each["id"] for each in ok(referee.get("/v1/games"))["games"]] == [game.id]
    assert ok(server.admin.new_key("app").get("/v1/games"))["games"] == []
    assert ok(server.admin.get(game.path))["id"] == game.id


def test_a_revoked_key_stops_at_once_and_its_app_lives_on(server, app):
    game = app.new_game()
    successor = server.admin.new_key("app", app=app.app)
    assert server.admin.request("DELETE", f"/v1/keys/{app.key_id}").status_code == 204
    assert refused(app.get(game.path)) == (401, "unauthorized")
    assert game.view(successor) == game.view()
    [listed] = [key for key in ok(server.admin.get("/v1/keys"))["keys"] if key["id"] == app.key_id]
    assert listed["revoked_at"] is not None


def test_a_leaked_token_is_replaced(server, app):
    game = app.new_game()
    seat, move = game.next_move()
    answer = ok(game.command(game.referee, "tokens", key="k", holder="seat:0", reason="It was posted in a chat"))
    assert (
        ok(game.command(game.referee, "tokens", key="k", holder="seat:0", reason="It was posted in a chat")) == answer
    )
    assert refused(game.move(seat, move)) == refused(game.seats[0].get(game.path)) == (401, "unauthorized")
    game.seats[0] = server.client(answer["token"])
    ok(game.move(seat, move))
    game.undo(1)
    assert game.view(game.seats[0])["seat"] == 0


def test_only_digests_of_keys_and_tokens_are_stored(app, database):
    game = app.new_game()
    tables = database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
    for secret in (app.credential, game.referee.credential, game.seats[0].credential):
        for (table,) in tables:
            query = f"SELECT count(*) FROM {table} t WHERE strpos(t::text, %s) + strpos(t::text, %s) > 0"
            assert database.execute(query, (secret, secret.encode().hex())).fetchone() == (0,)


def test_a_referees_look_at_a_hand_is_logged_for_all_to_see(app):
    game = app.new_game("immunowars")
    game.play(8)
    own = game.view(game.seats[1])
    assert game.view(game.referee)["table"] == game.view()["table"] != own["table"]
    assert ok(game.seats[1].get(f"{game.path}/looks")) == {"looks": []}
    assert game.view(game.referee, seat=1)["table"] == own["table"]
    ok(game.referee.get(f"{game.path}/events", seat=0))
    looks = ok(game.seats[1].get(f"{game.path}/looks"))["looks"]
    assert [(look["version"], look["seat"], look["actor"]) for look in looks] == [(9, 1, "referee"), (9, 0, "referee")]
    assert refused(game.command(game.referee, "tokens", holder="seat:1")) == (403, "forbidden")


def test_a_dry_run_of_resigning_does_not_turn_the_cards_over(app):
    game = app.new_game("immunowars")
    game.play(8)
    answer = ok(game.seats[0].post(f"{game.path}/resign", dry_run=True))
    assert answer["view"]["table"] == game.view(game.seats[0])["table"]


def test_trying_a_seats_move_to_learn_its_hand_is_a_look_too(server, app):
    game = app.new_game("immunowars")
    game.play(8)
    other = 1 - game.view()["to_act"][0]
    tried = {"seat": other, "move": {"type": "end_turn"}}
    assert refused(server.admin.post(f"{game.path}/moves", tried, dry_run=True))[0] == 422
    looks = ok(game.spectator.get(f"{game.path}/looks"))["looks"]
    assert [(look["seat"], look["actor"].partition(":")[0]) for look in looks] == [(other, "admin")]


def test_the_referees_token_is_replaced_by_a_key_and_then_opens_nothing(app):
    game = app.new_game("immunowars")
    card_set = f"/v1/card-sets/{game.view()['card_set']['hash']}"
    ok(game.referee.get(card_set))
    assert refused(game.command(game.referee, "tokens", holder="referee")) == (403, "forbidden")
    ok(game.command(app, "tokens", holder="referee"))
    assert refused(game.referee.get(card_set))[0] == 403
