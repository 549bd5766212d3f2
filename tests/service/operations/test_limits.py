"""Rate limits, CORS, and senders that are slow or endless."""

import json
import socket
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from service.access.callers import Caller
from service.access.rates import RateLimits
from service.problems import Problem
from tests.support.postgres import fresh_database
from tests.support.server import refused, running_server
from tests.support.watching import eventually, log_lines

ORIGIN = "https://app.example.org"


@pytest.fixture(scope="module")
def server(cluster, tmp_path_factory):
    settings = {"key_rate_per_s": 10, "token_rate_per_s": 2, "request_timeout_s": 0.5}
    settings["cors_origins"] = f"{ORIGIN}/, http://localhost:3000"
    with running_server(fresh_database(cluster), tmp_path_factory.mktemp("data"), **settings) as running:
        yield running


def first_refusal(client, path):
    return next(response for _ in range(2000) if not (response := client.get(path)).is_success)


def test_a_key_or_token_past_its_rate_gets_429_and_others_do_not(server, app):
    game = app.new_game()
    for client, kind in ((game.spectator, "token may make 2 "), (app, "key may make 10 ")):
        response = first_refusal(client, game.path)
        assert (refused(response), response.headers["retry-after"]) == ((429, "rate_limited"), "1")
        assert kind in response.json()["detail"]
    assert game.referee.get(game.path).status_code == 200
    eventually(lambda: game.spectator.get(game.path).is_success, "the allowance to come back", 10)


def test_the_console_spends_the_same_allowance(server, app):
    form = {"credential": app.new_game().spectator.credential}
    responses = (server.http.post("/open", data=form, headers={"Origin": server.url}) for _ in range(200))
    page = next(response for response in responses if response.status_code != 303)
    assert (page.status_code, page.headers["retry-after"]) == (429, "1")
    assert "may make 2 requests a second" in page.text


def test_the_allowance_is_two_seconds_at_once_and_then_the_rate(monkeypatch):
    def admitted():
        count = 0
        with suppress(Problem):
            while count < 1000:
                limits.charge(Caller("app", "app:1", b"digest", app="1"))
                count += 1
        return count

    limits, now = RateLimits(8, 0), 1000.0
    monkeypatch.setattr("service.access.rates.monotonic", lambda: now)
    assert (admitted(), admitted()) == (16, 0)
    now += 1
    assert admitted() == 8
    now += 60
    assert admitted() == 16


def preflight(server, origin, headers="authorization,idempotency-key"):
    asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": headers}
    return server.http.options("/v1/games", headers={"Origin": origin, **asked})


def test_only_the_listed_origins_may_call_from_a_browser_and_never_with_cookies(server):
    allowed = preflight(server, ORIGIN)
    assert (allowed.status_code, allowed.headers["access-control-allow-origin"]) == (204, ORIGIN)
    problem = server.http.get("/v1/games", headers={"Origin": ORIGIN})
    assert (problem.status_code, problem.headers["access-control-allow-origin"]) == (401, ORIGIN)
    assert "retry-after" in problem.headers["access-control-expose-headers"].lower()
    assert "access-control-allow-credentials" not in {*allowed.headers, *problem.headers}
    for other in (f"{ORIGIN}.example.com", "https://appxexample.org", "null"):
        assert "access-control-allow-origin" not in preflight(server, other).headers
        assert "access-control-allow-origin" not in server.http.get("/healthz", headers={"Origin": other}).headers


def test_a_move_from_a_page_is_answered_for_the_listed_origins_alone(server, app):
    game = app.new_game()
    seat, move = game.next_move()
    origins = {"https://other.example.org": None, ORIGIN: ORIGIN}
    for origin, allowed in origins.items():
        headers = {"Origin": origin, "Idempotency-Key": "k"}
        moved = game.seats[seat].request("POST", f"{game.path}/moves", headers, json={"move": move})
        turned_away = server.http.post(f"{game.path}/moves", headers=headers)
        answers = [(each.status_code, each.headers.get("access-control-allow-origin")) for each in (moved, turned_away)]
        assert answers == [(201, allowed), (401, allowed)]


def test_a_page_may_send_its_librarys_headers_and_read_ours(server):
    sent = {"authorization", "cache-control", "if-none-match", "traceparent"}
    allowed = preflight(server, ORIGIN, ",".join(sent))
    assert allowed.status_code == 204
    assert sent <= set(allowed.headers["access-control-allow-headers"].lower().split(", "))
    file = server.admin.request("GET", "/v1/stats/immunity/game-length?format=csv", {"Origin": ORIGIN})
    ours = {name for name in file.headers if name.startswith("tablelog-")}
    assert len(ours) >= 3
    assert ours | {"etag"} <= set(file.headers["access-control-expose-headers"].lower().split(", "))


def exchange(server, *pieces):
    """Send the pieces, and read until the server closes the connection."""
    address, received = urlsplit(server.url), b""
    with socket.create_connection((address.hostname, address.port), timeout=30) as connection:
        with suppress(ConnectionError):
            for piece in pieces:
                connection.sendall(piece)
        with suppress(ConnectionError):
            while data := connection.recv(65536):
                received += data
    head, _, body = received.partition(b"\r\n\r\n")
    return (int(head.split()[1]), json.loads(body)["code"]) if received else None


def test_a_body_that_stops_coming_gets_408_and_changes_nothing(server, app):
    game = app.new_game()
    seat, move = game.next_move()
    body = json.dumps({"move": move})
    head = f"POST {game.path}/moves HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {game.seats[seat].credential}\r\n"
    assert exchange(server, f"{head}Content-Length: {len(body) + 1}\r\n\r\n{body}".encode()) == (408, "request_timeout")
    assert game.view()["version"] == 1
    eventually(lambda: any(line.get("code") == "request_timeout" for line in log_lines(server)), "its log line")


def test_a_silent_slow_endless_or_garbled_sender_is_dropped(server):
    assert exchange(server) is None
    assert exchange(server, b"GET /healthz HTTP/1.1\r\nHost: x\r\n") == (408, "request_timeout")
    assert exchange(server, b"GET /healthz HTTP/1.1\r\nX: ", *[b"x" * 65536] * 64) == (431, "headers_too_large")
    assert exchange(server, b"GET /healthz HTTP/1.1\r\nContent-Length: many\r\n\r\n") == (400, "invalid_http")


def test_a_request_that_succeeds_is_not_logged_by_default(server):
    server.http.get("/healthz")
    marker = server.http.get("/nowhere").headers["x-request-id"]
    eventually(lambda: marker in server.log(), "the failure's line")
    assert [line for line in log_lines(server) if line.get("status", 400) < 400] == []
