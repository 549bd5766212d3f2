from tests.support.server import Game, ok, refused


def rematch(client, earlier, key=None, **fields):
    return client.post("/v1/games", {"rematch_of": earlier.id, **fields}, key)


def test_it_keeps_the_players_and_options_and_turns_the_seats(app):
    players = ["Ana", {"id": "7", "name": "Bo"}, {"id": "b", "name": "Bot", "bot": "random"}]
    game = app.new_game("immunomon", players, options={"difficulty": "hard"}, turn_s=90, tags=["round-1"])
    created = ok(rematch(app, game, "k"))
    assert ok(rematch(app, game, "k")) == created
    old, new = game.view(), created["view"]
    assert new["players"] == [*old["players"][1:], old["players"][0]]
    for kept in ("game", "options", "card_set", "dealing", "turn_s", "rules_version"):
        assert new[kept] == old[kept]
    assert new["commitment"] != old["commitment"]
    assert ok(app.get(f"/v1/games/{new['id']}/tags")) == {"tags": []}
    third = ok(rematch(app, Game(app, created), game="immunomon", players=players, turn_s=5))["view"]
    assert ([each["id"] for each in third["players"]], third["turn_s"]) == (["b", "Ana", "7"], 5)


def test_it_is_refused_with_other_players_for_another_app_or_after_an_erasure(server, app):
    game = app.new_game(dealing="table")
    assert ok(rematch(app, game))["view"]["dealing"] == "table"
    for fields in ({"players": ["Ana", "Cy"]}, {"game": "domination"}):
        assert refused(rematch(app, game, **fields)) == (400, "invalid_field")
    assert refused(rematch(server.admin.new_key("app"), game)) == (404, "game_not_found")
    assert refused(rematch(server.admin, game)) == refused(rematch(game.seats[0], game)) == (403, "forbidden")
    ok(app.request("DELETE", "/v1/players/Bo"))
    assert refused(rematch(app, game)) == (422, "player_erased")
