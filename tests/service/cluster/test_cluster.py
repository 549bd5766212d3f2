"""Work on a real Dask cluster gives what it gives on one machine, also when a worker or the scheduler is lost.

One file, so that one process of the test run starts the cluster.
"""

import json
import os
import subprocess
import sys
from contextlib import closing
from functools import partial

import polars as pl
import pytest
from click.testing import CliRunner
from polars.testing import assert_frame_equal

from projections import rebuild as rebuilding
from projections.lake import projector, tables
from projections.lake.folder import LakeUnavailable
from projections.lake.parts import Part, run_part
from service import cluster as clusters
from service.cli.main import main
from service.cluster import Cluster, ClusterUnavailable, OptionalCluster
from tests.support import tasks
from tests.support.dask_cluster import dask_cluster, free_ports
from tests.support.logs import Log
from tests.support.postgres import fresh_database
from tests.support.reviews import review_of
from tests.support.server import ROOT, TABLELOG, environment, ok
from tests.support.sums import forget_sums
from tests.support.watching import eventually

BOT = """
import os, random, signal

def play(view):
    trap = {trap!r}
    if os.path.exists(trap) and view["version"] > 20:
        os.rename(trap, trap + ".sprung")
        os.kill(os.getpid(), signal.SIGKILL)
    return {choice}
"""
GAMES = "SELECT game::text, version, scores::text FROM summaries ORDER BY created"


@pytest.fixture(scope="module")
def running_cluster():
    with dask_cluster() as running:
        yield running


@pytest.fixture
def dask(running_cluster):
    running_cluster.ensure_workers()
    return running_cluster


@pytest.fixture
def executor(dask):
    with Cluster(dask.address) as connected:
        yield connected


@pytest.fixture
def log(cluster, tmp_path):
    with closing(Log(fresh_database(cluster), tmp_path / "lake")) as opened:
        yield opened


def here(*arguments):
    """A command in this process, which has Dask loaded already."""
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def everything(log):
    lake = {table: log.select(table, "COLUMNS(*)::VARCHAR") for table in tables.PUBLIC}
    return log.connection.execute(GAMES).fetchall(), lake


@pytest.mark.parametrize(
    "study",
    [
        ("experiment", "immunity", "--players", 2, "--a-option", "rounds=1", "--b-option", "rounds=2", "--games", 6),
        ("worth", "immunowars", "--players", 2, "--games", 1),
    ],
    ids=lambda study: study[0],
)
def test_a_study_gives_the_same_answer(dask, study, monkeypatch):
    monkeypatch.setenv("TABLELOG_CLUSTER", dask.address)
    before = dask.tasks_done()
    local = here(*study, "--seed", 5, "--format", "json", "--cores", 1)
    assert dask.tasks_done() == before
    remote = here(*study, "--seed", 5, "--format", "json")
    assert dask.tasks_done() > before
    assert json.loads(remote.stdout)["rows"]
    assert remote.stdout == local.stdout


def test_a_killed_worker_loses_no_game_and_an_edited_bot_is_played_as_it_now_is(dask, log, tmp_path):
    def simulate(*flags):
        command = "simulate immunity --games 6 --players 2 --option rounds=1 --seed 3 --bot mine:play".split()  # noqa: SIM905
        settings = environment(database_url=log.url, data_dir=tmp_path)
        done = subprocess.run([*TABLELOG, *command, *flags], env=settings, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def write_bot(choice):
        (tmp_path / "mine.py").write_text(BOT.format(trap=str(tmp_path / "trap"), choice=choice))

    write_bot('random.choice(view["legal_moves"])')
    (tmp_path / "trap").touch()
    assert "already" not in simulate("--cluster", dask.address)
    assert [worker.poll() for worker in dask.workers].count(-9) == 1
    remote = log.connection.execute(GAMES).fetchall()
    assert len(remote) == 6

    write_bot('view["legal_moves"][0]')
    assert "already" not in simulate("--cluster", dask.address)
    assert len(log.connection.execute(GAMES).fetchall()) == 12

    write_bot('random.choice(view["legal_moves"])')
    log.connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    simulate("--cores", "1")
    assert log.connection.execute(GAMES).fetchall() == remote


def test_a_rebuild_outlives_a_worker_that_dies_with_its_files_written(dask, log, tmp_path, monkeypatch):
    for _ in range(4):
        log.short_game()
    log.catch_up()
    before, old = everything(log), log.folder.current()
    monkeypatch.setattr(projector, "FULL_SEGMENT_EVENTS", 200)
    with Cluster(dask.address, partial(tasks.die_once_after, tmp_path / "died")) as fatal:
        done = rebuilding.rebuild(log.url, log.folder, executor=fatal)
    assert [worker.poll() for worker in dask.workers].count(-9) == 1
    assert (done.games, done.unreadable) == (4, [])
    assert everything(log) == before
    assert log.folder.current() != old
    files = log.folder.path.rglob("games.parquet")
    assert sum(pl.read_parquet(file).height for file in files) == 4


def test_statistics_give_the_same(executor, dask, log, monkeypatch):
    for seed in (0, 1, 2, 1):
        log.short_game(seed=seed)
    log.catch_up()
    for path in ("immunity/card-impact?by=type", "immunity/game-length"):
        forget_sums(monkeypatch)
        local, before = log.ask(path), dask.tasks_done()
        forget_sums(monkeypatch)
        remote = log.ask(path, executor=executor)
        assert dask.tasks_done() >= before + 2
        assert (remote.games, remote.excluded) == (local.games, local.excluded)
        assert local.rows.height
        assert_frame_equal(remote.rows, local.rows)


def test_a_worker_that_cannot_see_the_lake_says_so(executor, tmp_path):
    with pytest.raises(LakeUnavailable, match="Set TABLELOG_LAKE_URL"):
        executor.submit(run_part, len, Part(str(tmp_path / "elsewhere"), ()), None).result()


def test_a_worker_with_other_code_is_refused(executor, monkeypatch):
    assert executor.submit(pow, 2, 5).result() == 32
    monkeypatch.setattr(clusters, "code_digest", lambda: "of another version")
    with pytest.raises(ClusterUnavailable, match="another version of tablelog"):
        executor.submit(pow, 2, 5).result()


def test_a_server_and_a_rebuild_review_on_the_cluster(dask, start_server):
    server = start_server("--cluster", dask.address)
    game = server.admin.new_key("app").new_game()
    game.play(4)
    ok(game.command(game.seats[0], "resign"))
    counts = [dask.tasks_done()]
    review = review_of(game)
    counts.append(dask.tasks_done())
    assert ok(server.admin.get("/v1/stats/immunity/endings", fresh=True))["games"] == 1
    counts.append(dask.tasks_done())
    rebuilt = server.run("rebuild", "--reviews", "--cluster", dask.address)
    assert "Reviewed 1 game." in rebuilt.stdout, rebuilt.stderr
    assert [counts[1] - counts[0], counts[2] > counts[1], dask.tasks_done() - counts[2]] == [1, True, 2]
    assert review_of(game) == review
    assert json.loads(CliRunner().invoke(main, ["review", "-", "--format=json"], input=game.record()).stdout) == review
    assert "alone" not in server.log()


def test_with_no_scheduler_a_command_says_so_and_a_server_works_alone(monkeypatch, caplog):
    address = f"tcp://127.0.0.1:{free_ports(1)[0]}"
    monkeypatch.setattr(clusters, "CONNECT_S", 0.2)
    failed = here("worth", "immunowars", "--cluster", address)
    assert (failed.exit_code, f"No Dask scheduler answers at {address}" in failed.stderr) == (1, True)
    assert "not both" in here("worth", "immunowars", "--cluster", address, "--cores", 2).stderr
    assert OptionalCluster(address).run(lambda executor: executor) is None
    assert "works alone" in caplog.text


def test_without_the_settings_neither_library_is_loaded_and_without_the_extra_they_are_refused():
    script = """
import sys
sys.modules.update(dask=None, distributed=None, obstore=None)
import projections.rebuild, service.app.factory, service.cli.simulate, service.cli.worth
from service.settings import BadSetting, load_settings
load_settings()
try:
    load_settings(cluster="tcp://127.0.0.1:1")
except BadSetting as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", script], env=environment(), cwd=ROOT, capture_output=True, text=True)
    assert "tablelog[cluster]" in done.stdout, done.stderr


def test_when_the_scheduler_dies_a_task_fails_and_a_server_does_it_itself():
    with dask_cluster(1) as dask, Cluster(dask.address) as executor:
        servers = OptionalCluster(dask.address)
        assert servers.run(lambda executor: executor.submit(os.getpid).result()) == dask.workers[0].pid
        waiting = executor.submit(tasks.hang)
        eventually(lambda: any(dask.client.processing().values()), "the task to start")
        dask.scheduler.kill()
        with pytest.raises(ClusterUnavailable, match="was lost"):
            waiting.result(60)
        assert servers.run(lambda executor: executor) is None
