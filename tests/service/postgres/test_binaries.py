import os
import tempfile
from pathlib import Path

import psycopg
import pytest

from service.postgres import binaries
from service.postgres.account import account_for, current_account
from service.postgres.errors import PostgresUnavailable
from tests.support.canned import answering


def programs(folder, major):
    """Scripts that only report a version, which is all that choosing among installations looks at."""
    folder.mkdir(parents=True)
    for name in ("postgres", "initdb", "pg_dump"):
        (folder / name).write_text(f"#!/bin/sh\necho '{name} (PostgreSQL) {major}.2'\n")
        (folder / name).chmod(0o755)
    return folder


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.delenv("TABLELOG_POSTGRES_BIN", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(binaries, "USUAL_FOLDERS", [f"{tmp_path}/*/bin"])
    return {major: programs(tmp_path / f"{major}/bin", major) for major in (14, 15, 17)}


def test_a_new_cluster_gets_the_newest_and_an_old_one_its_own(machine):
    assert binaries.find_server(current_account(), None) == machine[17]
    assert binaries.find_server(current_account(), 15) == machine[15]


def test_a_client_program_is_the_nearest_that_is_new_enough(machine):
    assert binaries.find_program("pg_dump") == machine[15] / "pg_dump"
    assert binaries.find_program("pg_dump", at_least=16) == machine[17] / "pg_dump"


@pytest.mark.parametrize(
    ("named", "cluster", "reason"),
    [
        (14, None, "names Postgres 14, but this needs version 15 or newer"),
        (17, 15, r"names Postgres 17, but this needs version 15\."),
        (99, None, "there is no postgres in it"),
    ],
)
def test_an_unsuitable_setting_is_refused(machine, tmp_path, monkeypatch, named, cluster, reason):
    monkeypatch.setenv("TABLELOG_POSTGRES_BIN", f"{tmp_path}/{named}/bin")
    with pytest.raises(PostgresUnavailable, match=f"TABLELOG_POSTGRES_BIN.*{reason}"):
        binaries.find_server(current_account(), cluster)


@pytest.mark.skipif(os.geteuid() != 0, reason="changes user, which only root can")
def test_programs_that_only_root_can_reach_are_explained(machine, tmp_path, monkeypatch):
    tmp_path.chmod(0o700)
    monkeypatch.setenv("TABLELOG_POSTGRES_BIN", str(machine[17]))
    with pytest.raises(PostgresUnavailable, match=r"user \w+ cannot run postgres there"):
        binaries.find_server(account_for(tmp_path / "cluster"), None)


@pytest.mark.skipif(not os.environ.get("TABLELOG_TEST_DOWNLOADS"), reason="set TABLELOG_TEST_DOWNLOADS=1")
def test_two_first_starts_install_from_conda_forge_once(tmp_path, hold):
    with tempfile.TemporaryDirectory(dir="/tmp", prefix="tablelog cache ") as cache:
        Path(cache).chmod(0o755)
        settings = {"TABLELOG_POSTGRES_BIN": "conda-forge", "TABLELOG_POSTGRES_CACHE": cache}
        holders = [hold(tmp_path / name, **settings) for name in ("one", "two")]
        for holder in holders:
            url = holder.stdout.readline().strip()
            assert url, holder.stderr.read()
            with psycopg.connect(url) as connection:
                assert connection.info.server_version // 10000 == 18
        said = "".join(holder.communicate()[1] for holder in holders)
        assert said == f"Installing Postgres 18 from conda-forge into {Path(cache).resolve()}/postgresql-18\n"


def test_the_download_goes_to_a_conda_mirror(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.upper().endswith("_PROXY")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TABLELOG_POSTGRES_BIN", "conda-forge")
    monkeypatch.setenv("TABLELOG_POSTGRES_CACHE", str(tmp_path))
    with answering(404) as (url, asked):
        monkeypatch.setenv("CONDA_CHANNEL_ALIAS", f"{url}/mirror/")
        with pytest.raises(PostgresUnavailable, match="Could not install"):
            binaries.find_server(current_account(), None)
    assert asked
    assert all(path.startswith("/mirror/conda-forge/") for path in asked)
