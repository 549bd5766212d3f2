"""What can go wrong around one commit."""

import asyncio
import http.client
import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import polars
import psycopg
import pytest

from service.app.runtime import Runtime
from service.games.commands.simulation import Simulation, simulate_game
from service.settings import Settings
from service.store.appends import APPEND, payload
from tests.support.holding import Sent, commits_held, waiting_commits
from tests.support.postgres import fresh_database
from tests.support.proxy import COMMIT, MOVE, Proxy
from tests.support.server import ok, refused, running_server
from tests.support.watching import next_event, stream


@pytest.fixture(scope="module")
def proxy(cluster):
    with Proxy.to_postgres(fresh_database(cluster)) as running:
        yield running


@pytest.fixture(scope="module")
def server(proxy, tmp_path_factory):
    with running_server(proxy.url, tmp_path_factory.mktemp("data"), pool_size=2, heartbeat_s=0.05) as running:
        yield running


def finished_game(seed):
    return simulate_game(Simulation("immunity", 2, ["random"], seed, {"rounds": 1}), None, 0).to_append()


def logged(game):
    assert ok(game.referee.get(f"{game.path}/audit"))["ok"]
    return [(event["version"], event["hash"]) for event in game.events()[1:]]


@pytest.mark.parametrize(("moment", "stored"), [("before", 0), ("after", 1)])
def test_a_retry_after_an_ambiguous_commit_is_applied_once(app, proxy, moment, stored):
    game = app.new_game()
    seat, move = game.next_move()
    proxy.trap(COMMIT, moment)
    assert refused(game.move(seat, move, "once")) == (503, "database_unavailable")
    assert len(logged(game)) == stored
    receipt = ok(game.move(seat, move, "once"))
    assert logged(game) == [(2, receipt["hash"])]


def test_a_commit_that_lands_after_its_retry_was_decided_is_applied_once(server, app, proxy):
    game = app.new_game()
    seat, move = game.next_move()
    with commits_held(proxy.url) as holder:
        proxy.trap(COMMIT, "during", lambda: waiting_commits(holder))
        assert refused(game.move(seat, move, "once")) == (503, "database_unavailable")
        retry = Sent(server.url, game, seat, move, "once")
        waiting_commits(holder, 2)
    status, receipt = retry.answer()
    assert status == 201
    assert logged(game) == [(2, receipt["hash"])]


def test_a_retry_after_a_lost_answer_gets_that_answer(server, app):
    game = app.new_game()
    seat, move = game.next_move()
    with Proxy.to_server(server) as network:
        network.trap(MOVE, "after")
        with pytest.raises((ConnectionError, http.client.HTTPException)):
            Sent(network.url, game, seat, move, "once").answer()
    [(version, receipt)] = logged(game)
    game.play(2)
    again = ok(game.move(seat, move, "once"))
    assert (again["version"], again["hash"], len(logged(game))) == (version, receipt, 3)


def test_nothing_is_streamed_or_shown_before_it_is_stored(server, app, proxy):
    game = app.new_game()
    seat, move = game.next_move()
    with stream(game.spectator, game, after=1) as events, ThreadPoolExecutor() as threads:
        with commits_held(proxy.url) as holder:
            doomed = Sent(server.url, game, seat, move, client_id="never stored")
            [backend] = waiting_commits(holder)
            view = threads.submit(game.view)
            assert [next(events) for _ in range(4)] == [None] * 4
            holder.execute("SELECT pg_terminate_backend(%s, 5000)", (backend,))
        assert doomed.answer()[0] == 503
        assert view.result()["version"] == 1
        receipt = ok(game.move(seat, move))
        assert next_event(events)["hash"] == receipt["hash"]


@pytest.mark.parametrize("bad", ["a NUL \0", "".join(f"{hash((n, n)):x}" for n in range(1000))], ids=["NUL", "huge"])
def test_a_bad_value_does_not_fail_its_neighbours_in_a_batch(server, database, bad):
    """The API refuses such values at the door, so this goes straight to the appender."""
    games = [finished_game(100 * len(bad) + number) for number in range(3)]
    games[1].side_writes.game.players[0].id = bad

    async def append_together():
        runtime = Runtime(Settings(database_url=server.database_url, data_dir=str(server.data_dir)))
        try:
            return await asyncio.gather(*map(runtime.appender.append, games), return_exceptions=True)
        finally:
            await runtime.appender.close()
            await runtime.database.close()

    first, error, last = asyncio.run(append_together())
    assert (first, isinstance(error, psycopg.Error), last) == (True, True, True)
    stored = "SELECT DISTINCT game::text FROM events WHERE game = ANY(%s::uuid[])"
    assert set(database.execute(stored, ([each.game for each in games],))) == {(games[0].game,), (games[2].game,)}


def test_the_lake_neither_stalls_on_a_gap_nor_skips_a_slow_commit(server, database):
    def in_lake():
        table = server.admin.get("/v1/lake/games.parquet", fresh=True).content
        return set(polars.read_parquet(io.BytesIO(table))["id"]) & {lost.game, early.game, slow.game, quick.game}

    lost, early, slow, quick = map(finished_game, range(4))
    with database.transaction(force_rollback=True):  # its positions are never used again
        database.execute(APPEND, payload([lost]))
    database.execute(APPEND, payload([early]))
    with ThreadPoolExecutor() as threads, psycopg.connect(server.database_url) as slow_writer:
        assert in_lake() == {early.game}
        slow_writer.execute(APPEND, payload([slow]))
        overtaking = threads.submit(database.execute, APPEND, payload([quick]))
        waiting_commits(slow_writer)
        assert not overtaking.done()  # or a reader could pass the slow one's positions before they show
        slow_writer.commit()
        overtaking.result()
    assert in_lake() == {early.game, slow.game, quick.game}


def test_a_writer_that_falls_silent_cannot_keep_the_append_lock_for_ever(database):
    limit = "SHOW idle_in_transaction_session_timeout"
    with database.transaction():
        database.execute(APPEND, payload([]))
        assert database.execute(limit).fetchone() == ("15s",)
    assert database.execute(limit).fetchone() == ("0",)  # nothing is left in a session that PgBouncer shares


def test_open_streams_hold_no_connection(server, app):
    game = app.new_game()
    with ExitStack() as stack:
        streams = [stack.enter_context(stream(game.spectator, game, after=1)) for _ in range(60)]  # the pool has 2
        [receipt] = game.play(1)
        assert {next_event(events, 2000)["hash"] for events in streams} == {receipt["hash"]}
        assert app.new_game().view()["version"] == 1
