import os
import pwd
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest

from service.postgres.account import account_for
from service.postgres.binaries import find_program, find_server
from service.postgres.embedded import PostgresUnavailable, own_postgres
from service.postgres.locks import is_held
from tests.support.postgres import fresh_database

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="changes user, which only root can")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")


@pytest.fixture(scope="module")
def data_dir(tmp_path_factory):
    """An awkward one: too long for a socket, with a space and a comma, under a closed folder."""
    closed = tmp_path_factory.mktemp("closed")
    closed.chmod(0o700)
    folder = closed / f"Ana's games, 100% {'é' * 60}"
    with own_postgres(folder) as url, psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE notes (note text)")
    return folder


def ask(url, query, *parameters):
    with psycopg.connect(url) as connection:
        return connection.execute(query, parameters).fetchone()[0]


def write_note(url):
    return ask(url, "INSERT INTO notes VALUES (%s) RETURNING note", uuid.uuid4().hex)


def has_note(url, note):
    return ask(url, "SELECT count(*) FROM notes WHERE note = %s", note) == 1


def url_of(holder):
    url = holder.stdout.readline().strip()
    assert url, holder.stderr.read()
    return url


def pid_file(data_dir):
    return data_dir / "postgres/cluster/postmaster.pid"


def postmaster(data_dir):
    return int(pid_file(data_dir).read_text().split()[0])


def is_running(data_dir):
    return is_held(data_dir / "postgres/server.lock")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        with suppress(psycopg.OperationalError):
            if condition():
                return
        time.sleep(0.01)
    pytest.fail("The condition never held.")


def kill_holder_and_postgres(holder, data_dir):
    holder.kill()
    holder.wait()
    os.kill(postmaster(data_dir), signal.SIGKILL)


def test_it_is_durable_private_and_stopped_afterwards(data_dir):
    expected = {
        "fsync": "on",
        "synchronous_commit": "on",
        "full_page_writes": "on",
        "data_checksums": "on",
        "server_encoding": "UTF8",
        "TimeZone": "UTC",
        "listen_addresses": "",
    }
    with own_postgres(data_dir) as url:
        assert {name: ask(url, "SELECT current_setting(%s)", name) for name in expected} == expected
        assert ask(url, "SELECT current_database()") == "tablelog"
        assert ask(fresh_database(url), "SELECT to_regclass('notes')") is None
        assert is_running(data_dir)
    assert not is_running(data_dir)
    assert not pid_file(data_dir).exists()  # which only a clean shutdown removes
    for folder in (data_dir.parent, data_dir / "postgres", data_dir / "postgres/cluster"):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_the_last_user_stops_it_not_the_first(data_dir, hold):
    first = hold(data_dir)
    url_of(first)
    started = postmaster(data_dir)
    with own_postgres(data_dir) as url:
        first.communicate()
        assert has_note(url, write_note(url))
        assert postmaster(data_dir) == started
    assert not is_running(data_dir)


def test_processes_that_start_and_stop_together_share_one_new_cluster(tmp_path, hold):
    holders = [hold(tmp_path) for _ in range(3)]
    assert len({ask(url_of(holder), "SELECT pg_postmaster_start_time()") for holder in holders}) == 1
    for holder in holders:
        holder.stdin.close()
    assert [holder.wait() for holder in holders] == [0, 0, 0]
    assert not is_running(tmp_path)


def test_ctrl_c_does_not_reach_postgres_and_an_orphan_is_adopted(data_dir, hold):
    holder = hold(data_dir)
    with psycopg.connect(url := url_of(holder), autocommit=True) as connection:
        started = postmaster(data_dir)
        os.killpg(holder.pid, signal.SIGINT)
        assert holder.stdout.readline() == "draining\n"
        assert os.getsid(started) != os.getsid(holder.pid)
        assert connection.execute("SELECT 1").fetchone() == (1,)
    note = write_note(url)
    holder.kill()
    holder.wait()
    with own_postgres(data_dir) as url:
        assert has_note(url, note)
        assert postmaster(data_dir) == started
    assert not is_running(data_dir)


def test_a_killed_postgres_comes_back_under_the_same_url(data_dir):
    with own_postgres(data_dir) as url:
        note, killed = write_note(url), postmaster(data_dir)
        os.kill(killed, signal.SIGKILL)
        wait_until(lambda: has_note(url, note))
        assert postmaster(data_dir) != killed


def test_a_reused_pid_neither_blocks_a_start_nor_gets_a_signal(data_dir, hold):
    holder = hold(data_dir)
    note = write_note(url_of(holder))
    kill_holder_and_postgres(holder, data_dir)
    with account_for(data_dir / "postgres/cluster").spawn(["sleep", "120"], subprocess.DEVNULL) as bystander:
        try:
            rest = pid_file(data_dir).read_text().partition("\n")[2]
            pid_file(data_dir).write_text(f"{bystander.pid}\n{rest}")
            with own_postgres(data_dir) as url:
                assert has_note(url, note)
            assert bystander.poll() is None
        finally:
            bystander.kill()


@on_linux
def test_a_backend_that_outlives_a_killed_postgres_does_not_block_a_start(data_dir, hold):
    holder = hold(data_dir)
    url = url_of(holder)
    note = write_note(url)
    busy = psycopg.connect(url)
    busy.pgconn.send_query(b"SET statement_timeout = '2min'; DO $$ BEGIN LOOP END LOOP; END $$")
    wait_until(lambda: ask(url, "SELECT count(*) FROM pg_stat_activity WHERE query ^@ 'SET statement'"))
    kill_holder_and_postgres(holder, data_dir)
    with own_postgres(data_dir) as url:
        assert has_note(url, note)
    busy.close()


def test_an_empty_pid_file_does_not_block_a_start(data_dir):
    pid_file(data_dir).touch()
    with own_postgres(data_dir) as url:
        assert has_note(url, write_note(url))


@on_linux
def test_a_kill_during_initdb_leaves_nothing_in_the_way(tmp_path, hold):
    holder = hold(tmp_path)
    wait_until((tmp_path / "postgres/cluster.new/PG_VERSION").exists)
    (initdb,) = Path(f"/proc/{holder.pid}/task/{holder.pid}/children").read_text().split()
    holder.kill()
    os.killpg(int(initdb), signal.SIGKILL)
    assert not (tmp_path / "postgres/cluster").exists()
    with own_postgres(tmp_path) as url:
        assert ask(url, "SELECT current_database()") == "tablelog"
    assert not (tmp_path / "postgres/cluster.new").exists()


def test_a_failed_start_quotes_the_log(data_dir):
    settings = data_dir / "postgres/cluster/postgresql.auto.conf"
    settings.write_text("shared_buffers = plenty\n")
    try:
        with pytest.raises(PostgresUnavailable, match=r"shared_buffers.*plenty"), own_postgres(data_dir):
            pass
    finally:
        settings.write_text("")


def test_settings_meant_for_another_server_are_disregarded(data_dir, monkeypatch):
    settings = {"PGHOSTADDR": "none", "PGPORT": "1", "PGUSER": "bo", "PGCHANNELBINDING": "require"}
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    with own_postgres(data_dir) as url:
        assert ask(url, "SELECT current_user") == "tablelog"
    monkeypatch.setenv("PGSSLMODE", "perhaps")
    with pytest.raises(PostgresUnavailable, match=r"sslmode.*perhaps"), own_postgres(data_dir):
        pass


def test_a_damaged_cluster_is_reported_and_left_alone(tmp_path):
    (tmp_path / "postgres/cluster").mkdir(parents=True)
    (tmp_path / "postgres/cluster/rows").write_text("kept")
    with pytest.raises(PostgresUnavailable, match="PG_VERSION"), own_postgres(tmp_path):
        pass
    assert (tmp_path / "postgres/cluster/rows").read_text() == "kept"


def test_a_data_folder_that_is_a_file_is_reported(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(PostgresUnavailable, match="Not a directory"), own_postgres(tmp_path / "file"):
        pass


def test_pg_dump_is_new_enough_for_the_server(data_dir):
    with own_postgres(data_dir) as url:
        note = write_note(url)
        pg_dump = find_program("pg_dump", at_least=int(ask(url, "SHOW server_version_num")) // 10000)
        assert note in subprocess.check_output([pg_dump, "--dbname", url], text=True)


@as_root
def test_a_copy_made_by_root_opens_and_postgres_is_not_root(data_dir, tmp_path):
    with own_postgres(data_dir) as url:
        note = write_note(url)
    copy = Path(shutil.copytree(data_dir, tmp_path / "copy"))
    with own_postgres(copy) as url:
        assert has_note(url, note)
        assert pid_file(copy).stat().st_uid != 0


@as_root
def test_an_ordinary_user_can_run_it_and_root_can_join(hold):
    nobody = pwd.getpwnam("nobody").pw_uid
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        os.chown(name, nobody, -1)
        programs = find_server(account_for(Path(name)), None)
        holder = hold(name, nobody, TABLELOG_POSTGRES_BIN=str(programs))
        started = ask(url_of(holder), "SELECT pg_postmaster_start_time()")
        assert pid_file(Path(name)).stat().st_uid == nobody
        with own_postgres(Path(name)) as url:
            assert ask(url, "SELECT pg_postmaster_start_time()") == started
        holder.communicate()
        assert not is_running(Path(name))
