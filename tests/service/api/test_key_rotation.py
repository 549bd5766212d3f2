import json

import pytest

from tests.support.server import Client, Game, ok, refused

NEW_GAME = {"game": "immunity", "players": ["Ana", "Ben"], "dealing": "server"}


def rotate(old, key=None, **body):
    issued = ok(old.post("/v1/keys/rotate", body, key))
    new = Client(old.server, issued["key"])
    new.key_id, new.app = issued["id"], issued["app"]
    return new


def revoke(server, key, **params):
    assert server.admin.request("DELETE", f"/v1/keys/{key.key_id}", params=params).status_code == 204


def works(key):
    return key.get("/v1/games").status_code == 200


@pytest.mark.parametrize("how", ["rotated", "made by an admin"])
def test_a_retry_with_the_next_key_gets_the_first_answer(server, app, how):
    game = Game(app, ok(app.post("/v1/games", NEW_GAME, "create")))
    seat, move = game.next_move()
    requests = {
        f"{game.path}/moves": {"seat": seat, "move": move},
        f"{game.path}/adjustments": {"seat": 0, "points": 3, "reason": "a test"},
        f"{game.path}/tokens": {"holder": "seat:1"},
        f"{game.path}/shares": {},
        "/v1/standings/shares": {},
        "/v1/invitations": {"game": "immunity", "seats": 2},
        "/v1/players/Ana/tokens": {},
        "/v1/results": {"game": "immunity", "players": ["Ana", "Ben"], "scores": [3, 1]},
    }
    answers = {path: ok(app.post(path, body, "once")) for path, body in requests.items()}
    new = rotate(app, grace_s=0) if how == "rotated" else server.admin.new_key("app", app=app.app)
    assert ok(new.post("/v1/games", NEW_GAME, "create")) == game.created
    for path, body in requests.items():
        again = ok(new.post(path, body, "once"))
        assert again | {"new_players": None} == answers[path] | {"new_players": None}, path
    assert (game.view()["version"], len(ok(new.get("/v1/games"))["games"])) == (4, 2)
    assert refused(new.post("/v1/games", NEW_GAME | {"tags": ["x"]}, "create")) == (422, "idempotency_key_reused")


def test_no_other_key_shares_the_scope(server, app):
    body = NEW_GAME | {"dealing": "table"}
    referees = [server.admin.new_key("referee", app=app.app) for _ in range(2)]
    keys = [app, *referees, server.admin.new_key("app"), server.admin]
    assert len({ok(key.post("/v1/games", body, f"same {app.app}"))["id"] for key in keys}) == 5


def test_rotating_hands_links_on_and_revoking_ends_them(server, app):
    game = app.new_game()
    share = server.client(ok(app.post(f"{game.path}/shares", key="share"))["token"])
    link = server.client(ok(app.post("/v1/standings/shares"))["token"])
    newest = rotate(rotate(app))
    assert not works(app)  # only the last key before the newest has its grace
    revoke(server, app)
    assert share.get(game.path).status_code == link.get("/v1/standings").status_code == 200
    assert [each["token"] for each in ok(newest.get(f"{game.path}/shares"))["shares"]] == [share.credential]
    assert [each["token"] for each in ok(newest.get("/v1/standings/shares"))["shares"]] == [link.credential]
    revoke(server, newest)
    assert link.get("/v1/standings").status_code == 401
    assert ok(game.referee.get(f"{game.path}/shares"))["shares"] == []


def test_a_sheet_that_is_sent_again_after_a_rotation_is_the_same_game(app):
    heading = {"game": "immunity", "players": ["Ana", "Ben"]}
    sheet = "\n".join(map(json.dumps, [heading, {"seat": 1, "move": {"type": "resign"}}])).encode()
    first = ok(app.post("/v1/records", sheet, "first"))
    assert ok(rotate(app).post("/v1/records", sheet)) | {"notes": []} == first | {"created": False, "notes": []}


def test_a_key_is_rotated_once_and_only_it_can_ask_for_the_answer_again(server, app):
    fellow = server.admin.new_key("app", app=app.app)
    new = rotate(app, "rotation")
    assert rotate(app, "rotation").credential == new.credential != rotate(fellow, "rotation").credential
    assert refused(app.post("/v1/keys/rotate")) == (403, "forbidden")
    assert refused(new.new_game().referee.post("/v1/keys/rotate")) == (403, "forbidden")
    assert new.app == app.app
    assert works(app)
    revoke(server, new)
    assert not works(app)
    assert works(fellow)


def test_an_admin_revokes_every_key_that_came_of_a_leaked_one(server, app):
    leaked = server.admin.new_key("admin")
    made = rotate(leaked).new_key("app", app=app.app)
    last = rotate(rotate(made))
    revoke(server, leaked)
    assert works(last)
    revoke(server, leaked, descendants="true")
    assert not works(last)
    assert works(app)
    listed = {key["id"]: key for key in ok(server.admin.get("/v1/keys"))["keys"]}
    assert listed[listed[made.key_id]["parent"]]["parent"] == leaked.key_id
