"""Which commands upgrade a database, and how an upgrade gets on with whoever else is using it."""

import json
import logging
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from projections import sql
from service.store import migrate as schema
from tests.support.postgres import fresh_database
from tests.support.server import ok, tablelog
from tests.support.watching import eventually

NEWEST = max(sql.migrations())


def database_at(cluster, number):
    with pytest.MonkeyPatch.context() as patch:
        earlier = {each: name for each, name in sql.migrations().items() if each <= number}
        patch.setattr(sql, "migrations", lambda: earlier)
        schema.migrate(url := fresh_database(cluster))
    return url


def migration_of(url):
    with psycopg.connect(url) as connection:
        return connection.execute("SELECT max(number) FROM migrations").fetchone()[0]


def test_only_a_command_that_says_so_upgrades_a_database(cluster, tmp_path):
    url = database_at(cluster, 14)
    for command in (
        ["sql", "SELECT 1"],
        ["simulate", "immunity", "--games=1"],
        ["worth", "immunomon", "--card-set=mine"],
    ):
        done = tablelog(*command, database_url=url, data_dir=tmp_path)
        assert (done.returncode, "tablelog migrate" in done.stderr, migration_of(url)) == (1, True, 14), done.stderr
    done = tablelog("migrate", database_url=url, data_dir=tmp_path)
    assert (done.stdout, migration_of(url)) == (f"The database is now at migration {NEWEST}.\n", NEWEST)
    assert "Applied migration 0015_imports in" in done.stderr


def test_reading_needs_only_a_role_that_may_read(start_server, tmp_path):
    server, role = start_server(), f"reader_{uuid4().hex}"
    game = server.admin.new_game()
    ok(game.command(game.seats[0], "resign"))
    with psycopg.connect(server.database_url) as connection:
        connection.execute(f"CREATE ROLE {role} LOGIN IN ROLE pg_read_all_data")
    reader = {"database_url": make_conninfo(server.database_url, user=role), "data_dir": tmp_path}
    asked = tablelog("sql", "SELECT count(*) AS games FROM games", "--format", "json", **reader)
    assert json.loads(asked.stdout or "[]") == [{"games": 1}], asked.stderr
    exported = tablelog("export", tmp_path / "out", **reader)
    assert "games.parquet: 1 rows" in exported.stdout, exported.stderr
    saved = tablelog("backup", tmp_path / "backup", **reader)
    assert saved.returncode == 0, saved.stderr


@pytest.mark.parametrize(("first", "then"), [("events", "summaries"), ("summaries", "events")])
def test_an_upgrade_outwaits_a_server_and_the_timeouts_of_its_role(cluster, caplog, monkeypatch, first, then):
    url = database_at(cluster, 3)
    monkeypatch.setattr(schema, "PROGRESS_S", 0.05)
    caplog.set_level(logging.INFO, schema.log.name)
    with ThreadPoolExecutor(1) as threads, psycopg.connect(url) as server:
        for name in ("statement_timeout", "lock_timeout"):
            server.execute(f"ALTER DATABASE {server.info.dbname} SET {name} = '300ms'")
        server.commit()
        server.execute(f"LOCK TABLE {first} IN ROW EXCLUSIVE MODE")  # as in the middle of a commit
        upgrade = threads.submit(schema.migrate, url)
        blocked = "SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))"
        eventually(lambda: upgrade.done() or server.execute(blocked).rowcount, "the upgrade to wait")
        server.execute(f"LOCK TABLE {then} IN ROW EXCLUSIVE MODE; SELECT take_append_lock()")
        eventually(lambda: upgrade.done() or "let go of the tables: 1 s" in caplog.text, "word of the wait")
        server.commit()
        assert upgrade.result() == range(4, NEWEST + 1)
    assert migration_of(url) == NEWEST


def test_a_migration_may_take_longer_than_a_statement_of_its_role(cluster, caplog, monkeypatch):
    url, read = database_at(cluster, NEWEST - 1), sql.read
    with psycopg.connect(url) as connection:
        connection.execute(f"ALTER DATABASE {connection.info.dbname} SET statement_timeout = '300ms'")
    last = sql.migrations()[NEWEST]
    monkeypatch.setattr(sql, "read", lambda name: "SELECT pg_sleep(0.7);" * (name == last) + read(name))
    monkeypatch.setattr(schema, "PROGRESS_S", 0.05)
    caplog.set_level(logging.INFO, schema.log.name)
    schema.migrate(url)
    assert migration_of(url) == NEWEST
    assert f"Applying migration {last.removeprefix('migrations/')}: " in caplog.text
