import os
import stat
import subprocess

import psycopg
import pytest

from service.games.commands.simulation import Simulation, simulate_game
from service.postgres.binaries import find_program
from service.store.appends import APPEND, payload
from service.store.backups import BackupFailed, back_up, restore_into
from service.store.migrate import WrongDatabase, migrate
from tests.support.pgbouncer import pgbouncer
from tests.support.postgres import fresh_database
from tests.support.server import TABLELOG, Game, environment, ok, running_server, tablelog
from tests.support.watching import eventually

RATE = "/v1/stats/immunity/immunity-rate"


def tables(url):
    with psycopg.connect(url) as connection:
        return connection.execute("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'").fetchone()[0]


def simulated(number):
    return payload([simulate_game(Simulation("immunity", 2, ["random"], 1, {"rounds": 1}), None, number).to_append()])


@pytest.fixture
def source(cluster):
    migrate(url := fresh_database(cluster))
    with psycopg.connect(url) as connection:
        connection.execute(APPEND, simulated(0))
    return url


def test_an_empty_server_plays_on_from_a_backup_with_the_old_tokens(start_server, tmp_path):
    old = start_server()
    app = old.admin.new_key("app")
    finished, live = app.new_game(options={"rounds": 1}), app.new_game(options={"rounds": 1})
    finished.play()
    seat, move = live.next_move()
    receipt = ok(live.move(seat, move, "before the backup"))
    rate, records = ok(app.get(RATE, fresh=True)), [finished.record(), live.record()]
    file, folder = tmp_path / "my games.backup", tmp_path / "new"
    assert old.run("backup", file).returncode == 0
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert list(tmp_path.iterdir()) == [file]

    restored = tablelog("restore", file, data_dir=folder)  # into a Postgres of its own
    assert restored.stdout == f"Restored 2 games and {len(finished.events()) + 2} events.\n", restored.stderr
    with running_server(None, folder, admin_key=None) as new:
        app = new.client(app.credential)
        finished, live = Game(app, finished.created), Game(app, live.created)
        assert [finished.record(), live.record()] == records
        assert ok(app.get(RATE))["rows"] == rate["rows"]
        assert ok(live.move(seat, move, "before the backup")) == receipt
        live.play()
        assert ok(live.referee.get(f"{live.path}/audit"))["ok"]
        assert ok(app.get(RATE, fresh=True))["games"] == 2


def test_a_backup_holds_no_part_of_a_commit_in_flight_and_the_restored_log_is_append_only(source, cluster, tmp_path):
    with psycopg.connect(source) as writer:
        [(events,)] = writer.execute("SELECT count(*) FROM events")
        writer.execute(APPEND, simulated(1))
        back_up(source, tmp_path / "backup")
    target = fresh_database(cluster)
    assert restore_into(target, tmp_path / "backup") == (1, events)
    with psycopg.connect(target) as connection, pytest.raises(psycopg.errors.RestrictViolation):
        connection.execute("DELETE FROM events")


def test_a_restore_that_is_refused_or_fails_changes_nothing(source, cluster, tmp_path):
    whole, cut, newer, empty = tmp_path / "whole", tmp_path / "cut", tmp_path / "newer", fresh_database(cluster)
    back_up(source, whole)
    with pytest.raises(BackupFailed, match="not empty"):
        restore_into(source, whole)
    # In its data. The end of an archive from Postgres 18 can repeat the table of contents, which is not read.
    cut.write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    with pytest.raises(BackupFailed, match="pg_restore failed"):
        restore_into(empty, cut)
    with psycopg.connect(source) as connection:
        connection.execute("INSERT INTO migrations (number) VALUES (9999)")
    back_up(source, newer)
    with pytest.raises(WrongDatabase, match="The backup is at migration 9999"):
        restore_into(empty, newer)
    assert tables(empty) == 0


def test_a_backup_that_fails_leaves_the_last_one(source, tmp_path):
    (file := tmp_path / "backup").write_bytes(b"the last one")
    with psycopg.connect(source, autocommit=True) as connection:
        role = f"reader_{connection.info.dbname}"
        connection.execute(f"CREATE ROLE {role} LOGIN")  # it may read no table
    with pytest.raises(BackupFailed, match="permission denied"):
        back_up(f"{source}&user={role}", file)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"the last one"]


def test_a_backup_that_is_stopped_fails_and_leaves_no_file(source, tmp_path):
    command = [*TABLELOG, "backup", tmp_path / "backup"]
    waiting = "SELECT FROM pg_locks WHERE NOT granted AND relation = 'events'::regclass"
    with psycopg.connect(source) as holder:
        holder.execute("LOCK TABLE events")
        with subprocess.Popen(command, env=environment(database_url=source, data_dir=tmp_path)) as process:
            eventually(lambda: holder.execute(waiting).rowcount, "pg_dump to wait")
            process.terminate()
    assert (process.returncode, list(tmp_path.iterdir())) == (143, [])


def test_a_pooler_is_refused(source, tmp_path):
    with pgbouncer(source) as url, pytest.raises(BackupFailed, match="pooler"):
        back_up(url, tmp_path / "backup")


@pytest.mark.parametrize(
    ("command", "name", "said"),
    [("backup", "notes", "exists"), ("backup", "new", "holds no database"), ("restore", "notes", "is not a backup")],
)
def test_a_slip_on_the_command_line_is_explained_and_makes_nothing(tmp_path, command, name, said):
    (tmp_path / "notes").write_text("mine")
    done = tablelog(command, tmp_path / name, data_dir=tmp_path / "mistyped")
    assert (done.returncode, said in done.stderr, "Traceback" in done.stderr) == (1, True, False)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]


@pytest.mark.skipif(not os.environ.get("TABLELOG_TEST_DOWNLOADS"), reason="set TABLELOG_TEST_DOWNLOADS=1")
def test_a_backup_taken_with_newer_programs_restores_into_the_version_that_it_came_from(
    source, cluster, tmp_path, monkeypatch
):
    awkward = "a\n\\.\nCOPY events FROM stdin;\n\\restrict x\nSET nothing = 0;\n"
    with psycopg.connect(source) as connection:
        if connection.info.server_version >= 170_000:
            pytest.skip("This machine's Postgres is not older than the archive's format.")
        connection.execute("UPDATE games SET tags = %s", [[awkward]])
        [(events,)] = connection.execute("SELECT count(*) FROM events")
    with monkeypatch.context() as patch:
        patch.setenv("TABLELOG_POSTGRES_BIN", "conda-forge")
        patch.setenv("TABLELOG_POSTGRES_BIN", str(find_program("pg_dump", at_least=18).parent))  # as in the image
        back_up(source, tmp_path / "backup")
        assert restore_into(fresh_database(cluster), tmp_path / "backup") == (1, events)
    target = fresh_database(cluster)
    assert restore_into(target, tmp_path / "backup") == (1, events)
    with psycopg.connect(target) as connection:
        assert connection.execute("SELECT tags FROM games").fetchall() == [([awkward],)]
