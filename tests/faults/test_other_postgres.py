"""Postgres as other people set it up: with a standby, with odd defaults, behind PgBouncer, and under long locks."""

import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from projections.connecting import connect, host_choice
from tests.support.holding import Sent, commits_held, waiting_commits
from tests.support.pgbouncer import pgbouncer
from tests.support.postgres import fresh_database, temporary_cluster
from tests.support.proxy import Proxy
from tests.support.server import ok, refused, running_server, tablelog
from tests.support.standby import caught_up, standby_of
from tests.support.watching import eventually

ODD_DEFAULTS = {
    "datestyle": "SQL, DMY",
    "timezone": "Pacific/Chatham",
    "intervalstyle": "sql_standard",
    "standard_conforming_strings": "off",
    "bytea_output": "escape",
    "extra_float_digits": "-3",
    "client_encoding": "LATIN1",
    "default_transaction_isolation": "serializable",
}
WAITING = "SELECT FROM pg_locks WHERE NOT granted AND relation IN ('summaries'::regclass, 'events'::regclass)"


def finished_game(app):
    game = app.new_game(players=["Zoë", "Ян\\"])
    ok(game.command(game.seats[0], "resign"))
    return game


@pytest.mark.parametrize("through", [nullcontext, pgbouncer])
def test_odd_defaults_change_nothing_and_a_query_that_times_out_is_cancelled(cluster, tmp_path, through):
    direct = fresh_database(cluster)
    with psycopg.connect(direct, autocommit=True) as connection:
        for name, value in ODD_DEFAULTS.items():
            connection.execute(f"ALTER DATABASE {connection.info.dbname} SET {name} = '{value}'")
    with through(direct) as url, running_server(url, tmp_path, lake_interval_s=3600) as server:
        app = server.admin.new_key("app")
        done, game = finished_game(app), app.new_game()
        assert ok(app.get("/v1/stats/immunity/immunity-rate", fresh=True))["games"] == 1
        assert ok(done.referee.get(f"{done.path}/audit"))["ok"]
        assert [each["name"] for each in done.view()["players"]] == ["Zoë", "Ян\\"]
        assert all(each["created_at"].endswith("Z") for each in ok(app.get("/v1/games"))["games"])
        # A commit that waited for the lock must see what its holder wrote. Any stricter level would fail it.
        with commits_held(direct) as holder:
            holder.execute("UPDATE summaries SET version = version WHERE game = %s", [game.id])
            with ThreadPoolExecutor(1) as threads:
                resigning = threads.submit(game.command, game.seats[0], "resign")
                waiting_commits(holder)
                holder.commit()
        ok(resigning.result())

    with through(direct) as url, running_server(url, tmp_path, lake_interval_s=3600, database_timeout_s=1) as server:
        game = server.admin.new_game()
        move = game.next_move()
        with psycopg.connect(direct) as holder:
            holder.execute("LOCK TABLE summaries, events")
            sent = Sent(server.url, game, *move)
            assert refused(server.admin.get("/v1/games")) == (503, "database_unavailable")
            assert sent.answer()[0] == 503
            others = WAITING + " AND pid NOT IN (SELECT pid FROM pg_stat_activity WHERE application_name ~ 'lake')"
            assert holder.execute(others).rowcount == 0
        assert ok(game.move(*move))["version"] == 2


def test_writes_find_the_primary_after_a_standby_and_a_replica_can_be_exported(tmp_path):
    with temporary_cluster() as primary, standby_of(primary) as standby:
        hosts = ",".join(conninfo_to_dict(url)["host"] for url in (standby, primary))
        with running_server(make_conninfo(primary, host=hosts), tmp_path / "data") as server:
            finished_game(server.admin)
            server.admin.new_game()
            assert ok(server.admin.get("/v1/stats/immunity/immunity-rate", fresh=True))["games"] == 1
            caught_up(primary, standby)
            exported = tablelog("export", tmp_path / "out", database_url=standby, data_dir=tmp_path / "analyst")
            assert "games.parquet: 1 rows" in exported.stdout, exported.stderr
            assert "events.parquet: 2 rows" in exported.stdout
            query = "SELECT count(*) AS games FROM games"
            asked = tablelog("sql", query, "--format", "json", database_url=standby, data_dir=tmp_path / "analyst")
            assert json.loads(asked.stdout) == [{"games": 1}], asked.stderr

            # The standby is promoted, and the old primary takes no more writes.
            with psycopg.connect(standby, autocommit=True) as new, psycopg.connect(primary, autocommit=True) as old:
                old.execute("ALTER SYSTEM SET default_transaction_read_only = on")
                old.execute("SELECT pg_reload_conf()")
                eventually(lambda: old.execute("SHOW transaction_read_only").fetchone() == ("on",), "the reload")
                new.execute("SELECT pg_promote()")
                body = {"game": "immunity", "players": ["Ana", "Bo"]}
                eventually(lambda: server.admin.post("/v1/games", body, "once").status_code == 201, "a write")
                assert [each.execute("SELECT count(*) FROM games").fetchone() for each in (old, new)] == [(2,), (3,)]


@pytest.mark.parametrize(
    ("url", "chosen"),
    [
        ("postgresql://one,two/games", {"target_session_attrs": "read-write"}),
        ("postgresql://one,two/games?target_session_attrs=standby", {}),
        ("postgresql://one/games", {}),
    ],
)
def test_only_a_choice_of_hosts_that_the_url_leaves_open_is_made(url, chosen):
    assert host_choice(url) == chosen


@pytest.mark.skipif(not hasattr(socket, "TCP_USER_TIMEOUT"), reason="only Linux has it")
def test_a_connection_gives_up_within_a_minute_on_data_that_is_never_acknowledged(cluster):
    with (
        Proxy.to_postgres(cluster) as proxy,
        connect(proxy.url) as connection,
        socket.socket(fileno=os.dup(connection.fileno())) as same,
    ):
        assert same.getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT) == 60_000
