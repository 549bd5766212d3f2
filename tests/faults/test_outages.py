"""Postgres down, hung, read-only or full: callers get 503, and the first request afterwards is served."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import psycopg
import pytest

from service.postgres.embedded import own_postgres
from tests.support.holding import Sent
from tests.support.proxy import Proxy
from tests.support.server import ok, refused, running_server
from tests.support.watching import (
    children,
    eventually,
    is_running,
    log_lines,
    needs_proc,
    next_event,
    postmaster,
    scrape,
    stream,
)

pytestmark = needs_proc
UNAVAILABLE = (503, "database_unavailable")


@pytest.fixture(scope="module")
def disk(tmp_path_factory):
    """A small file system for Postgres and the lake, where this user may mount one."""
    folder = tmp_path_factory.mktemp("disk")
    with suppress(FileNotFoundError):
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=128m", "tmpfs", folder], capture_output=True)
    yield folder
    if folder.is_mount():
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(scope="module")
def postgres(disk):
    with own_postgres(disk) as url:
        yield url


@pytest.fixture(scope="module")
def proxy(postgres):
    with Proxy.to_postgres(postgres) as running:
        yield running


@pytest.fixture(scope="module")
def server(proxy, disk):
    settings = {"database_timeout_s": 2, "metrics_key": "for-prometheus", "heartbeat_s": 0.1, "lake_interval_s": 3600}
    with running_server(proxy.url, disk, **settings) as running:
        yield running
        assert [line for line in log_lines(running) if "errors" in line or line.get("status") == 500] == []


@pytest.fixture
def game(app):
    """With every connection of the pool opened, so that each has the chance to go stale."""
    game = app.new_game()
    game.play(1)
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda _: ok(app.get("/v1/games")), range(32)))
    return game


def accepts_connections(url):
    with suppress(psycopg.OperationalError), psycopg.connect(url):
        return True


def is_served_again(server, game, seat, move):
    receipt = ok(game.move(seat, move, "retried"))
    for _ in range(10):
        assert game.events()[-1]["hash"] == receipt["hash"]
    assert server.http.get("/readyz").status_code == 200
    assert ok(game.referee.get(f"{game.path}/audit"))["ok"]
    return receipt


def test_while_it_is_down_callers_get_503_and_streams_wait(server, proxy, game):
    seat, move = game.next_move()
    with stream(game.spectator, game, after=2) as events:
        proxy.refusing = True
        try:
            proxy.cut_all()
            for _ in range(3):
                response = game.move(seat, move, "retried")
                assert (refused(response), response.headers["retry-after"]) == (UNAVAILABLE, "1")
                assert refused(game.spectator.get(game.path)) == UNAVAILABLE
            assert refused(server.http.get("/readyz")) == UNAVAILABLE
            assert server.http.get("/healthz").status_code == 200
            assert scrape(server.client("for-prometheus"))("database_up") == 0
        finally:
            proxy.refusing = False
        receipt = is_served_again(server, game, seat, move)
        assert (receipt["version"], next_event(events)["hash"]) == (3, receipt["hash"])


def test_a_crash_and_restart_between_requests_goes_unnoticed(server, disk, postgres, game):
    seat, move = game.next_move()
    doomed = [postmaster(disk), *children(postmaster(disk))]
    for pid in doomed:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    eventually(lambda: not any(map(is_running, doomed)) and accepts_connections(postgres), "Postgres")
    assert is_served_again(server, game, seat, move)["version"] == 3


def test_while_it_hangs_a_queue_of_callers_gets_503_without_a_timeout_each(server, disk, game):
    seat, move = game.next_move()
    os.kill(leader := postmaster(disk), signal.SIGSTOP)
    stopped = [leader, *children(leader)]
    try:
        for pid in stopped:
            os.kill(pid, signal.SIGSTOP)
        # They take the game in turn. At a timeout each, the last would outlast its client's 60 s.
        queue = [Sent(server.url, game, seat, move, "retried") for _ in range(100)]
        answers = [sent.answer() for sent in reversed(queue)]
        assert {(status, problem["code"]) for status, problem in answers} == {UNAVAILABLE}
        assert refused(server.http.get("/readyz")) == UNAVAILABLE
    finally:
        for pid in stopped:
            os.kill(pid, signal.SIGCONT)
    eventually(lambda: server.http.get("/readyz").status_code == 200, "Postgres to wake")
    assert is_served_again(server, game, seat, move)["version"] == 3


def test_while_it_is_read_only_tables_can_be_seen_but_the_server_is_not_ready(server, postgres, game):
    def set_read_only(value):
        with psycopg.connect(postgres, autocommit=True) as connection:
            connection.execute(f"ALTER SYSTEM SET default_transaction_read_only = {value}")
            connection.execute("SELECT pg_reload_conf()")
            eventually(lambda: connection.execute("SHOW transaction_read_only").fetchone() == (value,), "the reload")
        # Postgres signals its sessions one by one, and takes the next connection only when it has told them all.
        psycopg.connect(postgres).close()

    seat, move = game.next_move()
    set_read_only("on")
    try:
        assert refused(server.http.get("/readyz")) == (503, "database_read_only")
        assert refused(game.move(seat, move, "retried")) == (503, "database_read_only")
        assert refused(server.admin.post("/v1/keys", {"role": "app", "name": "x"})) == (503, "database_read_only")
        assert game.view()["version"] == 2
    finally:
        set_read_only("off")
    assert is_served_again(server, game, seat, move)["version"] == 3


@contextmanager
def full(disk):
    if not disk.is_mount():
        pytest.skip("This user may not mount a small tmpfs to fill.")
    try:
        with (disk / "ballast").open("wb", buffering=0) as ballast, pytest.raises(OSError, match="No space"):  # noqa: PT012
            for _ in range(256):
                ballast.write(bytes(2**20))
        yield
    finally:
        (disk / "ballast").unlink()


def test_while_its_tables_cannot_grow_moves_get_503_and_none_is_lost(server, disk, game):
    with full(disk):
        for version in range(3, 100):  # until the last page of the log is full too
            seat, move = game.next_move()
            response = game.move(seat, move, f"move {version}")
            if response.status_code != 201:
                break
        assert refused(response) == (503, "database_full")
        assert refused(server.http.get("/readyz")) == (503, "database_full")
        assert game.view()["version"] == version - 1
    assert server.http.get("/readyz").status_code == 200  # with no move to show it, as a balancer sends none
    assert is_served_again(server, game, seat, move)["version"] == version


def test_while_the_lake_cannot_grow_statistics_get_503_and_then_count_every_game(server, disk, app):
    def finish_a_game():
        ok((game := app.new_game()).command(game.seats[0], "resign"))

    rate = "/v1/stats/immunity/immunity-rate"
    finish_a_game()
    assert ok(app.get(rate, fresh=True))["games"] == 1
    finish_a_game()
    with full(disk):
        assert refused(app.get(rate, fresh=True)) == (503, "lake_unavailable")
        assert refused(app.get("/v1/lake/events.parquet")) == (503, "lake_unavailable")
    assert ok(app.get(rate, fresh=True))["games"] == 2


def test_when_a_full_disk_brings_postgres_down_it_comes_back_once_there_is_room(server, disk, postgres, game):
    seat, move = game.next_move()
    with psycopg.connect(postgres, autocommit=True) as connection, full(disk):
        with pytest.raises(psycopg.OperationalError):  # noqa: PT012
            for _ in range(16):  # use up the write-ahead log's spare files
                connection.execute("SELECT pg_logical_emit_message(true, 'filler', ''), pg_switch_wal()")
        assert game.move(seat, move, "retried").status_code == 503
        assert server.http.get("/readyz").status_code == 503
    eventually(lambda: accepts_connections(postgres), "Postgres")
    assert is_served_again(server, game, seat, move)["version"] == 3
