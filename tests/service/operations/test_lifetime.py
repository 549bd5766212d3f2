"""Settings, starting and stopping."""

import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import msgspec
import psycopg
import pytest

from projections import sql
from service.settings import BadSetting, Settings, load_settings
from service.store.migrate import migrate, take_schema_lock, warn_unless_durable
from tests.support.holding import Sent, commits_held, waiting_commits
from tests.support.postgres import fresh_database
from tests.support.proxy import Proxy
from tests.support.server import ROOT, refused, tablelog
from tests.support.watching import eventually, is_running, log_lines, needs_proc, stream, workers


def test_the_manual_lists_every_setting_with_its_default():
    rows = dict(
        re.findall(r"(?m)^\| `TABLELOG_(\w+)` \| ([^|]*)\|", (ROOT / "docs/reference/operations.md").read_text())
    )
    fields = msgspec.structs.fields(Settings)
    assert rows.keys() == {field.name.upper() for field in fields}
    for field in fields:
        if field.default != "":
            stated = rows[field.name.upper()].strip("` ")
            assert msgspec.convert(stated, field.type, strict=False) == field.default, field.name


@pytest.mark.parametrize(
    ("name", "value"),
    [("KEY_RATE_PER_S", "fast"), ("LOG_LEVEL", "loud"), ("CORS_ORIGINS", "example.org"), ("REQUEST_TIMEOUT_S", "0")],
)
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"TABLELOG_{name}", value)
    with pytest.raises(BadSetting, match=f"^TABLELOG_{name}: "):
        load_settings()


def test_migrations_that_start_together_are_applied_once(cluster):
    url = fresh_database(cluster)
    with ThreadPoolExecutor(4) as threads, psycopg.connect(url) as holder:
        holder.execute(f"ALTER DATABASE {holder.info.dbname} SET default_transaction_isolation = 'serializable'")
        holder.commit()
        take_schema_lock(holder)
        racing = [threads.submit(migrate, url) for _ in range(4)]
        waiting_commits(holder, 4)
        holder.commit()
        assert [each.exception() for each in racing] == [None] * 4
        assert [number for (number,) in holder.execute("SELECT number FROM migrations ORDER BY 1")] == [
            *sql.migrations()
        ]


def test_a_database_newer_than_the_code_is_refused(cluster, tmp_path):
    migrate(url := fresh_database(cluster))
    with psycopg.connect(url) as connection:
        connection.execute("INSERT INTO migrations (number) VALUES (9999)")
    done = tablelog("serve", database_url=url, data_dir=tmp_path, port=0)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("Error: The database is at migration 9999")


def test_a_postgres_that_can_lose_commits_is_warned_of(cluster, caplog):
    warn_unless_durable(cluster)
    assert caplog.messages == []
    warn_unless_durable(f"{cluster}&options=-csynchronous_commit%3Doff")
    assert "synchronous_commit off" in caplog.text


def refuses_connections(server):
    try:
        httpx.get(f"{server.url}/healthz", trust_env=False)
    except httpx.TransportError as error:
        return isinstance(error, httpx.ConnectError)


@pytest.mark.parametrize("count", [1, 2])
def test_a_stop_ends_streams_and_answers_the_commands_in_flight(start_server, count):
    server = start_server(workers=count)
    game = server.admin.new_game()
    seat, move = game.next_move()
    with stream(game.spectator, game, after=1) as events, commits_held(server.database_url) as holder:
        in_flight = Sent(server.url, game, seat, move)
        waiting_commits(holder)
        server.process.terminate()
        assert not any(events)  # it ends in good order, or this would raise
    status, receipt = in_flight.answer()
    assert (status, server.process.wait(60)) == (201, 0)
    with psycopg.connect(server.database_url) as connection:
        assert connection.execute("SELECT hash FROM events WHERE version = 2").fetchone()[0].hex() == receipt["hash"]
    assert {line["level"] for line in log_lines(server)} == {"info"}


def test_while_it_drains_it_is_not_ready_but_takes_moves(start_server):
    server = start_server(drain_s=600)
    try:
        game = server.admin.new_game()
        server.process.terminate()
        eventually(lambda: server.http.get("/readyz").status_code == 503, "it to hear the signal")
        assert refused(server.http.get("/readyz")) == (503, "shutting_down")
        assert game.play(1)[0]["version"] == 2
    finally:
        server.stop(signal.SIGKILL)


@needs_proc
def test_a_worker_is_replaced_even_during_an_outage_and_all_stop_with_a_killed_parent(start_server, cluster):
    def has_started(count):
        return sum(line["message"] == "Serving." for line in log_lines(server)) == count

    with Proxy.to_postgres(fresh_database(cluster)) as proxy:
        server = start_server(database_url=proxy.url, workers=2)
        eventually(lambda: has_started(2), "both workers")
        proxy.refusing = True
        os.kill(workers(server)[0], signal.SIGKILL)
        eventually(lambda: has_started(3) or server.process.poll(), "a new worker")
    orphans = workers(server)
    assert len(orphans) == 2
    try:
        server.process.kill()
        eventually(lambda: not any(map(is_running, orphans)), "the workers to stop")
        assert refuses_connections(server)
    finally:
        for pid in filter(is_running, orphans):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
