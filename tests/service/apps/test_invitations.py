from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from tests.support.apps import invite, player_token, whole_feed
from tests.support.server import ok, refused
from tests.support.watching import eventually


@pytest.fixture
def anyone(server):
    return server.client(None)


def join(client, path, name=None, key=None):
    return client.post(f"{path}/join", {"name": name} if name else {}, key)


def test_friends_join_and_the_game_starts_when_the_table_is_full(server, app, anyone):
    wanted = {"game": "immunity", "seats": 2, "options": {"rounds": 1}, "tags": ["friday"], "turn_s": 60}
    issued = ok(app.post("/v1/invitations", wanted, key="k"))
    assert ok(app.post("/v1/invitations", wanted, key="k")) == issued
    path = f"/v1/invitations/{issued['code']}"
    ana = ok(join(anyone, path, " Ana "))
    assert (ana["seat"], ana["game_id"]) == (0, None)
    typed = issued["code"].lower().replace("-", " ").replace("0", "o").replace("1", "l")
    lobby = ok(anyone.get(f"/v1/invitations/{typed}"))
    assert (lobby["status"], lobby["players"]) == ("open", [{"seat": 0, "name": "Ana", "bot": None}])
    bo = ok(join(player_token(app, "u2", player_name="Bo"), path))
    assert (bo["seat"], bo["game_id"]) == (1, ok(anyone.get(path))["game_id"])
    game = f"/v1/games/{bo['game_id']}"
    for joined in (ana, bo):
        view = ok(server.client(joined["token"]).get(game))
        assert (view["seat"], view["options"]["rounds"], view["turn_s"]) == (joined["seat"], 1, 60)
    assert ([each["name"] for each in view["players"]], view["players"][1]["id"]) == (["Ana", "Bo"], "u2")
    assert ok(server.client(issued["spectator_token"]).get(f"{game}/tags")) == {"tags": ["friday"]}
    ok(server.client(issued["referee_token"]).post(f"{game}/pause"))
    assert ok(app.get(f"{game}/audit"))["ok"]
    assert [event["type"] for event in whole_feed(app)] == ["create", "pause"]
    assert refused(join(anyone, path, "Cy")) == refused(app.request("DELETE", path)) == (409, "table_full")


def test_of_many_who_join_at_once_exactly_the_free_seats_get_in(server, second_server, app):
    path = invite(app, 4, "immunowars")
    clients = [each.client(None) for each in (server, second_server)] * 15
    with ThreadPoolExecutor(30) as pool:
        answers = list(pool.map(lambda each: (f"P{each[0]}", join(each[1], path, f"P{each[0]}")), enumerate(clients)))
    assert sorted(answer.status_code for _, answer in answers) == [201] * 4 + [409] * 26
    [game] = ok(app.get("/v1/games"))["games"]
    for name, answer in answers:
        if answer.is_success:
            view = ok(server.client(answer.json()["token"]).get(f"/v1/games/{game['id']}"))
            assert (view["seat"], view["players"][view["seat"]]["name"]) == (answer.json()["seat"], name)


def test_a_join_whose_answer_was_lost_keeps_its_one_seat(app, anyone):
    path, key, phone = invite(app, 3), str(uuid4()), player_token(app, "Cy")
    ana = ok(join(anyone, path, "Ana", key))
    assert ok(join(anyone, path, "Ana", key)) == ana
    assert ok(join(phone, path)) == ok(join(phone, path))
    assert refused(join(player_token(app, "Cy"), path)) == (409, "already_joined")
    bo = ok(join(anyone, path, "Bo", key))
    assert (bo["seat"], bo["token"] == ana["token"]) == (2, False)
    assert ok(join(anyone, path, "Ana", key)) == ana | {"game_id": bo["game_id"]}
    assert refused(join(anyone, path, "Ana", str(uuid4()))) == (409, "table_full")


def test_typing_a_name_takes_over_no_player(server, app, anyone):
    earlier, ana, path = app.new_game(players=["Ana", "Bo"]), player_token(app, "Ana"), invite(app)
    assert refused(anyone.post(f"{path}/join", {"name": "Ana", "id": "Ana"})) == (400, "invalid_field")
    assert refused(join(anyone, path)) == (400, "invalid_field")
    assert refused(join(player_token(server.admin.new_key("app"), "Ana"), path)) == (403, "forbidden")
    assert refused(join(server.client("tlt_player_unknown"), path, "Ana")) == (401, "unauthorized")
    ok(join(anyone, path, "Ana"))
    joined = ok(join(anyone, path, "Ana"))
    ids = {each["id"] for each in ok(app.get(f"/v1/games/{joined['game_id']}"))["players"]}
    assert len(ids - {"Ana"}) == 2
    assert [each["id"] for each in ok(ana.get("/v1/games"))["games"]] == [earlier.id]
    assert refused(server.client(joined["token"]).get(earlier.path))[0] == 403


def test_bots_take_the_last_seats_or_fill_the_free_ones_and_play(server, app, anyone):
    path = invite(app, 4, bots=["random"])
    assert refused(app.post(f"{path}/bots")) == (422, "nobody_joined")
    ana = ok(join(anyone, path, "Ana"))
    started = ok(app.post(f"{path}/bots"))
    assert [each["bot"] for each in started["players"]] == [None, "greedy", "greedy", "random"]
    ok(server.client(ana["token"]).post(f"/v1/games/{started['game_id']}/resign"))
    eventually(lambda: any(event["type"] == "move" for event in whole_feed(app)), "a bot's move")


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"seats": 13}, "invalid_player_count"),
        ({"game": "chess"}, "unknown_game"),
        ({"options": {"rounds": 0}}, "invalid_options"),
        ({"game": "immunowars", "card_set": "nothing@1"}, "unknown_card_set"),
        ({"bots": ["greedy"], "dealing": "table"}, "bots_need_server_dealing"),
        ({"bots": ["greedy", "greedy"]}, "invalid_field"),
        ({"turn_s": 0}, "invalid_field"),
    ],
)
def test_the_host_hears_of_a_game_that_could_not_start(app, fields, code):
    assert refused(app.post("/v1/invitations", {"game": "immunity", "seats": 2} | fields))[1] == code


def test_it_can_be_cancelled_by_its_host_alone_and_expires(server, app, anyone):
    path, brief = invite(app), invite(app, expires_s=1)
    joined = server.client(ok(join(anyone, path, "Ana"))["token"])
    for client, status in ((anyone, 401), (joined, 401), (server.admin.new_key("app"), 404)):
        assert refused(client.request("DELETE", path))[0] == refused(client.post(f"{path}/bots"))[0] == status
    assert app.request("DELETE", path).status_code == 204
    assert refused(join(anyone, path, "Bo")) == (410, "invitation_cancelled")
    eventually(lambda: ok(anyone.get(brief))["status"] == "expired", "the expiry")
    assert refused(join(anyone, brief, "Bo")) == (410, "invitation_expired")


def test_erasure_reaches_an_invitation(app, anyone, database):
    waiting, started, name = invite(app), invite(app, tags=["Zebedee-cup"]), "Zebedee"
    ok(join(player_token(app, "z", player_name=name), waiting))
    ok(join(anyone, started, name))
    game = ok(app.get(f"/v1/games/{ok(join(anyone, started, 'Bo'))['game_id']}"))
    for player in ("z", game["players"][0]["id"]):
        ok(app.request("DELETE", f"/v1/players/{player}"))
    assert ok(anyone.get(waiting))["players"] == []
    assert [each["name"] for each in ok(anyone.get(started))["players"]] == ["Erased player 0", "Bo"]
    for table in ("invitations", "invited_seats"):
        for secret in (name, started.rpartition("/")[2]):
            assert not database.execute(f"SELECT FROM {table} t WHERE strpos(t::text, %s) > 0", (secret,)).fetchall()


def test_guessing_is_limited_for_each_address_even_all_at_once(second_server, app):
    path = invite(app)

    def ask(path, address):
        return second_server.http.get(path, headers={"X-Forwarded-For": address}).status_code

    with ThreadPoolExecutor(20) as pool:
        guesses = list(pool.map(lambda n: ask(f"/v1/invitations/{n:012}", f"2001:db8::{n}"), range(20)))
    assert set(guesses) == {404, 429}
    assert guesses.count(404) in (5, 6)  # one more every 12 s
    assert [ask(path, "2001:db8:1::1") for _ in range(10)] == [200] * 10
    eventually(lambda: ask("/v1/invitations/0", "2001:db8::99") == ask(path, "2001:db8::99") == 429, "a refusal")
