import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.support.scorekeeper import script
from tests.support.server import ADMIN_KEY, Game, ok, refused, running_server


def at_once(count, call):
    barrier = threading.Barrier(count)

    def go(number):
        barrier.wait()
        return call(number)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(go, range(count)))


def test_of_fifty_posts_with_one_expected_version_exactly_one_wins(app):
    game = app.new_game()
    water = game.view()["table"]["seats"][0]["water"]
    responses = at_once(50, lambda n: game.move(0, {"type": "waste", "card": water[n % 4]}, expected_version=1))
    [winner] = [response for response in responses if response.status_code == 201]
    assert {refused(response) for response in responses if response is not winner} == {(409, "version_conflict")}
    assert [event["hash"] for event in game.events()[1:]] == [winner.json()["hash"]]


def test_of_fifty_posts_with_one_key_one_is_written_and_all_get_its_answer(app):
    game = app.new_game()
    seat, move = game.next_move()
    responses = at_once(50, lambda _: game.move(seat, move, key="once"))
    assert len({(response.status_code, response.content) for response in responses}) == 1
    assert (responses[0].status_code, len(game.events())) == (201, 2)


def test_a_retry_gets_the_first_answer_whatever_has_happened_since(app):
    game = app.new_game()
    seat, move = game.next_move()
    first = game.move(seat, move, key="k", expected_version=None)
    game.play(7)
    game.undo(1)  # so the move would be legal again
    assert game.move(seat, dict(reversed(move.items())), key="k").content == first.content
    ok(game.command(game.referee, "abandon", reason="Closing time"))
    assert game.move(seat, move, key="k").content == first.content
    assert len(game.events()) == 11


def test_a_key_with_another_body_is_refused_whether_or_not_that_move_is_legal(app):
    game = app.new_game()
    ok(game.move(*game.next_move(), key="k"))
    before = game.view()
    assert refused(game.move(*game.next_move(), key="k")) == (422, "idempotency_key_reused")
    assert refused(game.move(0, {"type": "end_turn"}, key="k")) == (422, "idempotency_key_reused")
    assert game.view() == before


def test_only_a_committed_success_uses_a_key_up(app):
    game = app.new_game()
    seat, move = game.next_move()
    ok(game.seats[seat].post(f"{game.path}/moves", {"move": move}, key="k", dry_run=True))
    assert refused(game.move(seat, {"type": "end_turn"}, key="k")) == (422, "water_remaining")
    assert ok(game.move(seat, move, key="k"))["version"] == 2


def test_a_key_is_scoped_to_its_credential_and_url(app):
    game = app.new_game()
    ok(game.move(*game.next_move(), key="k"))
    seat, move = game.next_move()
    ok(app.post(f"{game.path}/moves", {"seat": seat, "move": move}, key="k"))
    ok(game.command(app, "pause", key="k"))
    assert game.view()["version"] == 4


def test_a_retried_batch_is_answered_with_all_its_hashes(app):
    game = script().start(app)
    body = {"moves": script().bodies[:20]}
    first = game.referee.post(f"{game.path}/moves/batch", body, key="k")
    assert game.referee.post(f"{game.path}/moves/batch", body, key="k").content == first.content
    assert len(ok(first)["hashes"]) == len(game.events()) - 1 == 20


def test_a_retried_creation_gives_the_same_game_and_tokens(server, app):
    body = {"game": "immunity", "players": ["Ana", "Bo"]}
    responses = at_once(10, lambda _: app.post("/v1/games", body, key="k"))
    Game(app, ok(responses[0])).play(2)
    assert {response.content for response in responses} == {app.post("/v1/games", body, key="k").content}
    for other in ({"players": ["Ana", "Cy"]}, {"players": []}):
        assert refused(app.post("/v1/games", body | other, key="k")) == (422, "idempotency_key_reused")
    assert len(ok(app.get("/v1/games"))["games"]) == 1
    assert ok(server.admin.new_key("app").post("/v1/games", body, key="k"))["id"] != responses[0].json()["id"]


def test_a_retried_request_for_a_key_gives_the_same_key(server):
    body = {"role": "analyst", "name": "retried"}
    assert len({r.content for r in at_once(5, lambda _: server.admin.post("/v1/keys", body, key="new key"))}) == 1
    assert refused(server.admin.post("/v1/keys", body | {"role": "app"}, key="new key"))[1] == "idempotency_key_reused"
    assert [key["name"] for key in ok(server.admin.get("/v1/keys"))["keys"]].count("retried") == 1


@pytest.mark.parametrize("statement", ["UPDATE events SET body = '{}'", "DELETE FROM events", "TRUNCATE events"])
def test_the_database_refuses_to_change_the_log(app, database, statement):
    app.new_game()
    with pytest.raises(psycopg.errors.RestrictViolation, match="append-only"):
        database.execute(statement)


def test_a_game_that_left_the_cache_comes_back_the_same(start_server):
    admin = start_server(cached_games=1).admin
    long_game = script(seats=3, rounds=2).start(admin)
    other = admin.new_game()
    for start in range(0, 400, 50):  # past a snapshot
        answer = ok(
            long_game.referee.post(f"{long_game.path}/moves/batch", {"moves": script(3, 2).bodies[start:][:50]})
        )
        other.play(1)
        assert long_game.view(long_game.referee) == answer["view"]


def test_with_its_own_postgres_it_shows_a_key_once_and_comes_back_after_a_stop_or_a_kill(tmp_path):
    with running_server(None, tmp_path, admin_key=None) as server:
        key = server.output.split("only this once: ")[1].split()[0]
        game = server.client(key).new_game()
        game.play(3)
        view = game.view()
        assert server.stop() == 0
    assert not list(tmp_path.rglob("postmaster.pid"))
    with running_server(None, tmp_path, admin_key=None) as server:
        assert "key" not in server.output
        game = Game(server.client(key), game.created)
        assert game.view() == view
        last = game.play(3)[-1]
        server.stop(signal.SIGKILL)
    with running_server(None, tmp_path) as server:
        game = Game(server.client(ADMIN_KEY), game.created)
        assert game.events()[-1]["hash"] == last["hash"]
        assert game.play(1)[0]["version"] == 8
    assert not list(tmp_path.rglob("postmaster.pid"))
