"""A player's token, a joiner's token, an invitation's code and a receipt, against every route and hidden cards."""

import random
import re

import pytest

from domain.registry import GAMES
from tests.support.apps import feed_stream, invite, player_token, whole_feed
from tests.support.server import Game, ok, refused
from tests.support.watching import next_event, stream

FOR_PLAYERS = {
    "get_player",
    "export_player",
    "list_games",
    "get_feed",
    "stream_feed",
    "list_statistics",
    "get_statistic",
}
FOR_ANY_TOKEN = {"list_rules", "get_rules"}
FIELDS = {
    "move": {"type": "end_turn"},
    "moves": [{"move": {"type": "end_turn"}}],
    "edits": [{"version": 2, "drop": True}],
    "changes": {"hp": 1},
    "players": ["Ana", "Bo"],
    "game": "immunity",
    "holder": "seat:1",
    "role": "admin",
    "accept": True,
    "tags": [],
    "seats": 2,
    "metadata": {},
    "title": "Orchard Run",
    "wins": "high",
    "url": "http://127.0.0.1/hook",
    "after": "now",
    **dict.fromkeys(("seat", "version", "to_version", "points"), 1),
    **dict.fromkeys(("reason", "name", "into"), "Bo"),
}


@pytest.fixture(scope="module")
def document(server):
    return ok(server.http.get("/openapi.json"))


def requests(document, game, invitation):
    """One for each route, with real names in its path and the fields that its body must have."""
    names = {"id": game.id, "player": "Ana", "game": "immunity", "statistic": "game-length", "table": "games.parquet"}
    names |= {"code": invitation.rpartition("/")[2], "card_set": "immunomon-starter"}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            schema = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
            name = schema.get("anyOf", [schema])[0].get("$ref", "").rpartition("/")[2]
            required = document["components"]["schemas"].get(name, {}).get("required", ())
            required = ("game", "players") if name == "NewGame" else required  # unless it is a rematch
            body = {field: FIELDS.get(field) for field in required} if method != "get" else None
            concrete = re.sub(r"\{(\w+)\}", lambda found: names.get(found[1], "1"), path)
            dry_run = any(each["name"] == "dry_run" for each in operation["parameters"])
            if operation["security"] == [{"bearer": []}]:
                yield operation["operationId"], method.upper(), concrete + "?dry_run=true" * dry_run, body


def status(client, method, path, body):
    return client.request("HEAD" if path.endswith("/stream") else method, path, json=body).status_code


def joined_game(app, name="immunity"):
    """Ana joins with her player's token and Bo as a guest."""
    issued = ok(app.post("/v1/invitations", {"game": name, "seats": 2}))
    path, ana = f"/v1/invitations/{issued['code']}", player_token(app, "Ana")
    seats = [ok(ana.post(f"{path}/join")), ok(app.server.client(None).post(f"{path}/join", {"name": "Bo"}))]
    return Game(app, issued | {"id": seats[1]["game_id"], "seat_tokens": [each["token"] for each in seats]}), ana, path


def test_on_its_own_game_each_token_does_what_a_seats_does_and_elsewhere_only_what_is_listed(app, document):
    (game, ana, _), ordinary, invitation = joined_game(app), app.new_game(), invite(app)
    ok(app.get("/v1/stats/immunity/game-length", fresh=True))
    routes = list(requests(document, game, invitation))
    assert len(routes) > 50
    for name, method, path, body in routes:
        usual = status(ordinary.seats[0], method, path.replace(game.id, ordinary.id), body)
        assert status(game.seats[0], method, path, body) == usual, name
        got = status(ana, method, path, body)
        if name in FOR_PLAYERS | FOR_ANY_TOKEN:
            assert got in (200, 201), name
        elif game.id in path:
            assert got == usual, name
        else:
            assert got in (401, 403), name
    assert game.view()["version"] == 1


def test_no_route_of_a_game_opens_to_a_player_who_has_no_seat_there(server, app, document):
    game, (joined, _, invitation) = app.new_game(players=["Cy", "Di"], dealing="table"), joined_game(app)
    namesake = player_token(server.admin.new_key("app"), "Cy")
    outsiders = {player_token(app, "Ana"): 404, namesake: 404, joined.seats[1]: 403}
    for name, method, path, body in requests(document, game, invitation):
        for client, expected in outsiders.items() if game.id in path else ():
            assert status(client, method, path, body) == expected, name


def test_a_code_a_receipt_and_a_revoked_or_early_token_open_no_route(server, app, document):
    game, invitation, revoked = app.new_game(), invite(app), player_token(app, "Ana")
    ok(revoked.get(game.path))
    assert app.request("DELETE", revoked.token_path).is_success
    early = ok(server.client(None).post(f"{invitation}/join", {"name": "Ana"}))["token"]
    receipt = ok(app.get(f"{game.path}/receipt"))["receipt"]
    for credential in (invitation.rpartition("/")[2], receipt, revoked.credential, early):
        for name, method, path, body in requests(document, game, invitation):
            assert status(server.client(credential), method, path, body) == 401, name


@pytest.mark.parametrize("name", [name for name, rules in GAMES.items() if rules.hidden_cards])
def test_a_players_token_sees_its_own_seats_cards_and_the_feed_nobodys(app, name):
    game, ana, _ = joined_game(app, name)
    bo = player_token(app, game.view()["players"][1]["id"])
    game.play(14, random.Random(3).choice)
    assert game.view()["status"] == "playing"
    public = [event["sentence"] for event in game.events()]
    for seat, player in enumerate((ana, bo)):
        own = game.seats[seat]
        assert game.view(player) == game.view(own) != game.view(game.seats[1 - seat])
        assert game.view(player, at_version=9) == game.view(own, at_version=9)
        assert game.events(player) == game.events(own)
        assert [event["sentence"] for event in game.events(own)] != public
        assert game.record(player) == game.record(own)
        with stream(player, game) as events, feed_stream(player) as feed:
            assert [next_event(events) for _ in public] == game.events(own)
            assert [next_event(feed)["sentence"] for _ in public] == public
        for route in ("", "/events", "/record", "/stream"):
            assert refused(player.get(game.path + route, seat=1 - seat)) == (403, "forbidden")
        ok(player.get(f"/v1/card-sets/{game.view()['card_set']['hash']}"))
    signed = game.spectator.get(f"{game.path}/record", signed=True).content
    assert signed.splitlines()[1:] == game.record().splitlines()[1:]
    assert [event["sentence"] for event in whole_feed(app)] == public
