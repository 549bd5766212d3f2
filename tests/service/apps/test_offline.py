from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from tests.support.scorekeeper import script
from tests.support.server import ok, refused

QUEUE = [body | {"client_id": f"phone-{number}"} for number, body in enumerate(script().bodies)]


def sync(game, moves, client=None, key=None, dry_run=False, **fields):
    body = {"moves": moves, "skip_stored": True, **fields}
    return (client or game.referee).post(f"{game.path}/moves/batch", body, key, dry_run=dry_run)


def test_a_phone_chooses_the_id_and_nobody_else_gets_that_game(server, app):
    chosen = str(uuid4())
    wanted = {"game": "immunity", "players": ["Ana", "Bo"], "id": chosen.upper()}
    created = ok(app.post("/v1/games", wanted, key="k"))
    assert created["id"] == chosen
    assert ok(app.post("/v1/games", wanted, key="k")) == created
    for client, key in ((app, None), (app, "other"), (server.admin.new_key("app"), "k")):
        assert refused(client.post("/v1/games", wanted | {"players": ["Cy", "Di"]}, key)) == (409, "game_exists")
    assert ok(server.client(created["seat_tokens"][0]).get(f"/v1/games/{chosen}")) == created["view"] | {
        "seat": 0,
        "legal_moves": ok(app.get(f"/v1/games/{chosen}", seat=0))["legal_moves"],
    }
    assert refused(app.post("/v1/games", wanted | {"id": "table-7"})) == (400, "invalid_field")


def test_a_grown_queue_lands_each_move_once(app):
    game = script().start(app)
    for length, skipped in ((5, 0), (5, 5), (3, 3), (60, 5), (len(QUEUE), 60), (len(QUEUE), len(QUEUE))):
        tried = ok(sync(game, QUEUE[:length], dry_run=True))
        answer = ok(sync(game, QUEUE[:length], expected_version=1))
        assert (tried["skipped"], answer["skipped"], len(answer["hashes"])) == (skipped, skipped, length - skipped)
        assert answer["version"] == answer["view"]["version"] == max(length, 5) + 1
    assert [event["client_id"] for event in game.events()[1:]] == [body["client_id"] for body in QUEUE]
    assert game.view()["scores"] == script().scores


def test_queues_that_race_on_two_servers_land_once(server, second_server, app):
    game = script().start(app)
    clients = [each.client(game.referee.credential) for each in (server, second_server)]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda n: ok(sync(game, QUEUE[: 10 + 3 * n], clients[n % 2])), range(8)))
    assert sum(len(answer["hashes"]) for answer in answers) == 31
    assert [event["client_id"] for event in game.events()[1:]] == [body["client_id"] for body in QUEUE[:31]]
    assert {ok(sync(game, QUEUE[:3], client))["version"] for client in clients} == {32}


def test_a_retry_gets_its_first_answer_and_an_undone_move_stays_undone(app):
    game = script().start(app)
    ok(sync(game, QUEUE[:3]))
    first = ok(sync(game, QUEUE[:6], key="k"))
    game.undo(4)
    assert ok(sync(game, QUEUE[:6], key="k")) == first
    assert ok(sync(game, QUEUE[:6]))["version"] == 8
    again = QUEUE[3] | {"client_id": "again"}
    assert refused(sync(game, [*QUEUE[:6], again], expected_version=1)) == (409, "version_conflict")
    assert ok(sync(game, [*QUEUE[:6], again], expected_version=8))["version"] == 9


@pytest.mark.parametrize(
    ("last", "code", "index"),
    [
        (QUEUE[4] | {"client_id": None}, "invalid_field", None),
        (QUEUE[4] | {"client_id": "phone-3"}, "invalid_field", None),
        (QUEUE[4] | {"move": {"type": "roll", "value": 1}}, "no_chance_pending", 3),
        (QUEUE[4] | {"client_id": "phone-0", "seat": 0}, "client_id_reused", 3),
    ],
)
def test_a_doubtful_queue_is_refused_whole(app, last, code, index):
    game = script().start(app)
    ok(sync(game, QUEUE[:3]))
    problem = sync(game, [*QUEUE[1:4], last]).json()
    assert (problem["code"], problem.get("index"), game.view()["version"]) == (code, index, 4)


def test_another_seats_id_makes_no_move_vanish(app):
    game = app.new_game()
    while game.view()["to_act"] == [0]:
        ok(game.move(*game.next_move(), client_id="1"))
    answer = ok(sync(game, [{"move": game.next_move()[1], "client_id": "1"}], game.seats[1]))
    assert (answer["skipped"], len(answer["hashes"])) == (0, 1)
