"""Metrics, logs and request ids."""

import json
import os
import signal

import psycopg
import pytest

from service.observe.metrics import METRICS
from tests.support.holding import Sent
from tests.support.postgres import fresh_database
from tests.support.server import ADMIN_KEY, ROOT, ok, refused, running_server
from tests.support.watching import eventually, log_lines, needs_proc, scrape, stream, workers

METRICS_KEY = "only-for-prometheus"


@pytest.fixture(scope="module")
def server(cluster, tmp_path_factory):
    settings = {"workers": 2, "log_requests": "all", "metrics_key": METRICS_KEY, "lake_interval_s": 3600}
    with running_server(fresh_database(cluster), tmp_path_factory.mktemp("data"), **settings) as running:
        eventually(lambda: scrape(running.admin)("workers") == 2, "both workers")
        yield running


def line_of(server, response):
    wanted = response.headers["x-request-id"]
    return eventually(lambda: [line for line in log_lines(server) if line.get("request_id") == wanted], "its line")


def test_metrics_are_for_an_admin_or_the_metrics_key_which_opens_nothing_else(server, app):
    assert refused(server.client(None).get("/metrics")) == (401, "unauthorized")
    assert refused(server.client("a guess").get("/metrics")) == (401, "unauthorized")
    assert refused(app.get("/metrics")) == (403, "forbidden")
    assert refused(app.new_game().referee.get("/metrics")) == (403, "forbidden")
    assert scrape(server.client(METRICS_KEY))("database_up") == 1
    assert refused(server.client(METRICS_KEY).get("/v1/games")) == (401, "unauthorized")


@needs_proc
def test_counts_are_summed_over_workers_and_outlive_one(start_server):
    server = start_server(workers=2)  # its own, since it counts all that the server has done
    eventually(lambda: scrape(server.admin)("workers") == 2, "both workers")
    app = server.admin.new_key("app")

    def counts():
        now = scrape(server.admin)
        series = [("moves_total", {"game": "immunity"}), ("refusals_total", {"code": "not_your_turn"})]
        series += [("commit_seconds_count", {}), ("commit_batch_size_sum", {})]
        series += [("request_seconds_count", {"route": "/v1/games/{id}/moves", "status": "201"})]
        # A worker that has the game in memory from before the other's moves loses one commit, and tries again.
        lost = now("commit_conflicts_total") - before("commit_conflicts_total")
        return [
            now(name, **labels) - before(name, **labels) - lost * name.startswith("commit") for name, labels in series
        ]

    game = app.new_game()
    eventually(lambda: scrape(server.admin)("commit_batch_size_sum") == events_stored(server), "the last report")
    before = scrape(server.admin)
    for resting in workers(server):  # so that each worker takes two of the moves
        moves = [{"type": "waste", "card": card} for card in water(game)[:2]]
        seat = game.view()["to_act"][0]
        os.kill(resting, signal.SIGSTOP)
        try:
            assert [Sent(server.url, game, seat, move).answer()[0] for move in moves] == [201, 201]
            assert Sent(server.url, game, 1 - seat, {"type": "end_turn"}).answer()[0] == 422
        finally:
            os.kill(resting, signal.SIGCONT)
    eventually(lambda: counts() == [4, 2, 4, 4, 4], "both workers' reports")
    assert [counts() for _ in range(5)] == [[4, 2, 4, 4, 4]] * 5
    os.kill(resting, signal.SIGKILL)
    eventually(lambda: sum(line["message"] == "Serving." for line in log_lines(server)) == 3, "a new worker")
    assert counts() == [4, 2, 4, 4, 4]


def events_stored(server):
    with psycopg.connect(server.database_url) as connection:
        return connection.execute("SELECT count(*) FROM events").fetchone()[0]


def water(game):
    view = game.view()
    return view["table"]["seats"][view["to_act"][0]]["water"]


def test_open_streams_and_the_lakes_lag_are_gauged(server, app):
    game = app.new_game()
    with stream(game.spectator, game):
        eventually(lambda: scrape(server.admin)("open_streams") == 1, "the stream to be counted")
    eventually(lambda: scrape(server.admin)("open_streams") == 0, "the stream to be gone")
    ok(app.get("/v1/stats/immunity/immunity-rate", fresh=True))
    caught_up = scrape(server.admin)
    assert (caught_up("projection_lag_games"), caught_up("projection_lag_seconds")) == (0, 0)
    app.new_game(), app.new_game()
    behind = scrape(server.admin)
    assert behind("projection_lag_games") == 2
    assert 0 < behind("projection_lag_seconds") < scrape(server.admin)("projection_lag_seconds")


def test_the_manual_lists_every_metric():
    manual = (ROOT / "docs/reference/operations.md").read_text()
    names = [f"`tablelog_{name}{'_total' * (kind == 'counter')}`" for name, (kind, _) in METRICS.items()]
    assert [name for name in names if name not in manual] == []


def test_a_request_has_one_id_in_its_answer_and_its_log_line(server, app):
    game = app.new_game()
    response = game.move(0, {"type": "nonsense"})
    [line] = line_of(server, response)
    assert (line["method"], line["route"], line["game"]) == ("POST", "/v1/games/{id}/moves", game.id)
    assert (line["level"], line["status"], line["code"]) == ("info", 400, "invalid_field")
    assert len({server.http.get(path).headers["x-request-id"] for path in ("/healthz", "/healthz", "/nowhere")}) == 3


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("trace-4.2", True),
        ("x" * 65, False),
        ('a"b', False),
        ("two words", False),
        ("tlk_a-key", False),
        ("", False),
    ],
)
def test_a_clients_own_id_is_kept_if_it_is_sane(server, given, kept):
    response = server.http.get("/healthz", headers={"X-Request-Id": given})
    assert (response.headers["x-request-id"] == given) == kept
    assert line_of(server, response)[0]["status"] == 200


def test_no_credential_name_body_or_query_is_logged_even_when_postgres_quotes_them(server, app, database):
    game = app.new_game(players=[{"id": "SECRET-id", "name": "SECRET name"}, "Bo"])
    game.move(0, {"type": "SECRET-move"}, "SECRET-key", client_id="SECRET-client")
    app.get("/v1/games", player="SECRET-id")
    app.get("/SECRET-path")
    app.get("/v1/games/SECRET-game")
    server.client("SECRET-credential").get("/v1/games")
    erased = app.request("DELETE", "/v1/players/SECRET-id")
    assert line_of(server, erased)[0]["route"] == "/v1/players/{player}"
    # Postgres's error then quotes the row.
    database.execute("ALTER TABLE players ADD CONSTRAINT broken CHECK (name NOT LIKE 'SECRET%') NOT VALID")
    try:
        failed = app.post("/v1/games", {"game": "immunity", "players": ["SECRET too", "Bo"], "dealing": "server"})
    finally:
        database.execute("ALTER TABLE players DROP CONSTRAINT broken")
    assert refused(failed) == (500, "internal_error")
    [cause] = line_of(server, failed)[0]["errors"]
    assert cause["error"] == "CheckViolation (SQLSTATE 23514)"
    assert any(frame.startswith("service.store.appender:") for frame in cause["frames"])
    seen = json.dumps(log_lines(server)) + server.admin.get("/metrics").text + failed.text
    for secret in ("SECRET", ADMIN_KEY, METRICS_KEY, app.credential[4:], game.seats[0].credential[4:]):
        assert secret not in seen
