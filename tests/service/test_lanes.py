"""Nobody waits for another's long work. A worker process that is paused stands for work that takes long."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager

import pytest

from tests.support.postgres import fresh_database
from tests.support.server import ok, refused, running_server
from tests.support.watching import eventually, in_lane, needs_proc

pytestmark = needs_proc

RATE = "/v1/stats/immunity/immunity-rate"
PLAYERS = [{"id": "ana", "name": "Ana"}, {"id": "bo", "name": "Bo"}]
EXPERT = {"id": "expert", "name": "Expert", "bot": "expert"}


@pytest.fixture(scope="module")
def server(cluster, tmp_path_factory):
    settings = {"stats_timeout_s": 3600, "task_processes": 2, "bot_pace_s": 0}
    with running_server(fresh_database(cluster), tmp_path_factory.mktemp("data"), **settings) as running:
        yield running


def finish_a_game(app):
    game = app.new_game(players=PLAYERS)
    ok(game.command(game.seats[0], "resign"))


@contextmanager
def paused(server, lane):
    [process] = eventually(lambda: in_lane(server, lane), f"a process for {lane}")
    os.kill(process, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(process, signal.SIGCONT)


@contextmanager
def flooded(server, lane, ask, requests):
    """One request is under way and 32 wait. The rest are refused, which shows that all have arrived."""
    ok(ask())
    with ThreadPoolExecutor(requests) as threads, paused(server, lane):
        asked = [threads.submit(ask) for _ in range(requests)]
        answered = as_completed(asked)
        for _ in range(requests - 33):
            assert refused(next(answered).result()) == (503, "overloaded")
        yield
        assert sum(not each.done() for each in asked) == 33
    assert sum(each.result().is_success for each in asked) == 33


def test_standings_do_not_wait_for_an_analysts_sql(server, app):
    analyst = server.admin.new_key("analyst")
    for _ in range(10):
        finish_a_game(app)
    with flooded(server, "SQL", lambda: analyst.post("/v1/sql", {"sql": "SELECT 1"}), 34):
        assert ok(app.get("/v1/standings"))["games"] == 10


def test_forty_questions_from_one_app_neither_refuse_nor_hold_up_anothers(server, app):
    busy = server.admin.new_key("app")
    finish_a_game(app)
    with flooded(server, "statistics", lambda: busy.get(RATE), 40):
        assert ok(app.get(RATE, fresh="true"))["games"] == 1


def test_one_apps_expert_bots_do_not_hold_up_anothers(server, app):
    busy = server.admin.new_key("app")
    crowd = [busy.new_game(players=[EXPERT, EXPERT | {"id": "other"}]) for _ in range(3)]
    with paused(server, "bots"):
        game = app.new_game(players=[EXPERT, PLAYERS[0]])
        eventually(lambda: game.view()["version"] > 1, "the other app's bot to move")
        assert any(each.view()["status"] == "playing" for each in crowd)
        for each in crowd:
            each.command(each.referee, "abandon")
