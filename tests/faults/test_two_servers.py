"""Two servers on one Postgres, directly and behind PgBouncer, each with a data folder of its own."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.support.holding import Sent, commits_held, waiting_commits
from tests.support.pgbouncer import pgbouncer
from tests.support.postgres import fresh_database
from tests.support.server import Game, Server, ok, refused
from tests.support.watching import eventually, log_lines, next_event, stream


@pytest.fixture(scope="module", params=["direct", "pgbouncer"])
def pair(request, cluster, tmp_path_factory):
    """They start together on an empty database, and so race to migrate it."""
    direct = fresh_database(cluster)
    with ExitStack() as stack, ThreadPoolExecutor() as threads:
        url = stack.enter_context(pgbouncer(direct)) if request.param == "pgbouncer" else direct
        starting = [threads.submit(Server, url, tmp_path_factory.mktemp("data"), heartbeat_s=0.1) for _ in range(2)]
        servers = [each.result() for each in starting if not each.exception()]
        for server in servers:
            server.direct_url = direct
            stack.callback(server.stop)
        yield [each.result() for each in starting]
        assert [line for server in servers for line in log_lines(server) if line["level"] != "info"] == []


@pytest.fixture
def app(pair):
    return pair[0].admin.new_key("app")


def on_both(pair, app, **fields):
    """One new game, as each server's clients see it, and already in both caches."""
    created = app.new_game(options={"rounds": 1}, **fields).created
    games = [Game(server.client(app.credential), created) for server in pair]
    assert games[0].view() == games[1].view()
    return games


def test_they_take_alternate_moves_of_one_game_and_each_streams_the_others(pair, app):
    games = on_both(pair, app)
    receipts = []
    with (
        stream(games[0].spectator, games[0], after=1) as first,
        stream(games[1].spectator, games[1], after=1) as second,
    ):
        view = games[0].view(games[0].seats[games[0].view()["to_act"][0]])
        while view["status"] == "playing":
            # The move comes from the other server's answer, so this one's cache is always a version behind.
            here, there = games[len(receipts) % 2], games[1 - len(receipts) % 2]
            if view["seat"] != view["to_act"][0]:
                view = there.view(there.seats[view["to_act"][0]])
            answer = ok(here.move(view["seat"], view["legal_moves"][0]))
            receipts.append((answer["version"], answer["hash"]))
            view = answer["view"]
        for events in (first, second):
            assert [(event["version"], event["hash"]) for event in (next_event(events) for _ in receipts)] == receipts
    assert [version for version, _ in receipts] == list(range(2, len(receipts) + 2))
    assert games[0].view() == games[1].view()
    assert all(ok(game.referee.get(f"{game.path}/audit"))["ok"] for game in games)
    rates = [ok(game.owner.get("/v1/stats/immunity/immunity-rate", fresh=True)) for game in games]
    assert rates[0]["games"] == 1
    assert rates[0]["rows"] == rates[1]["rows"]


def test_of_two_racing_appends_one_is_acknowledged_and_that_one_is_stored(pair, app):
    games = on_both(pair, app)
    seat, move = games[0].next_move()
    with commits_held(pair[0].direct_url) as holder:
        sent = [Sent(s.url, games[0], seat, move, expected_version=1, client_id=s.url) for s in pair]
        waiting_commits(holder, 2)
    (won, receipt), (lost, problem) = sorted((each.answer() for each in sent), key=lambda answer: answer[0])
    assert (won, lost, problem["code"]) == (201, 409, "version_conflict")
    assert [event["hash"] for event in games[1].events()[1:]] == [receipt["hash"]]


def test_one_key_sent_to_both_at_once_is_one_move(pair, app):
    games = on_both(pair, app)
    seat, move = games[0].next_move()
    with commits_held(pair[0].direct_url) as holder:
        sent = [Sent(server.url, games[0], seat, move, "once") for server in pair]
        waiting_commits(holder, 2)
    first, second = (each.answer() for each in sent)
    assert (first[0], first) == (201, second)
    assert len(games[0].events()) == 2


def test_a_batch_that_loses_its_first_version_lands_none_of_the_rest(pair, app):
    games = on_both(pair, app)
    seat = games[0].view()["to_act"][0]
    water = games[0].view()["table"]["seats"][seat]["water"]
    moves = [{"move": {"type": "waste", "card": card}} for card in water[:3]]
    with ThreadPoolExecutor() as threads, commits_held(pair[0].direct_url) as holder:
        single = Sent(pair[0].url, games[0], seat, moves[0]["move"])
        waiting_commits(holder, 1)  # the lock is granted in order
        batch = threads.submit(games[1].seats[seat].post, f"{games[1].path}/moves/batch", {"moves": moves})
        waiting_commits(holder, 2)
    status, receipt = single.answer()
    assert (status, refused(batch.result())) == (201, (422, "card_not_held"))
    assert [event["hash"] for event in games[1].events()[1:]] == [receipt["hash"]]
    assert ok(games[1].referee.get(f"{games[1].path}/audit"))["ok"]


def test_a_token_replaced_on_one_is_refused_by_the_other(pair, app):
    here, there = on_both(pair, app)
    seat, move = there.next_move()
    with stream(there.seats[seat], there, after=1) as events:
        token = ok(here.command(here.referee, "tokens", holder=f"seat:{seat}"))["token"]
        assert refused(there.move(seat, move)) == (401, "unauthorized")
        assert [event for _, event in zip(range(200), events, strict=False) if event] == []
        assert next(events, "ended") == "ended"
    assert ok(pair[1].client(token).post(f"{there.path}/moves", {"move": move}))["version"] == 3


def test_a_key_revoked_on_one_soon_stops_working_on_the_other(pair, app):
    there = pair[1].client(app.credential)
    ok(there.get("/v1/games"))
    assert pair[0].admin.request("DELETE", f"/v1/keys/{app.key_id}").status_code == 204
    eventually(lambda: there.get("/v1/games").status_code == 401, "the key to stop working", 10)


def test_a_player_erased_on_one_is_gone_from_the_other(pair, app):
    here, there = on_both(pair, app, players=["Bo", "Cy", {"id": "p-17", "name": "Zephyrine"}])
    seat, move = 0, there.view(there.seats[0])["legal_moves"][-1]
    assert move["type"] == "waste"  # which stays legal when the erased seat leaves
    assert b"Zephyrine" in there.record()
    ok(app.request("DELETE", "/v1/players/p-17"))
    shown = there.move(seat, move)  # first, while its cache still holds the name
    assert shown.status_code == 201
    assert refused(there.seats[2].get(there.path)) == (401, "unauthorized")
    for text in (shown.text, str(there.view()), there.record().decode(), str(there.events())):
        assert "Zephyrine" not in text
        assert "p-17" not in text
    assert ok(here.referee.get(f"{here.path}/audit"))["ok"]
