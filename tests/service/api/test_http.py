"""What any HTTP client may count on."""

import asyncio
import socket
from urllib.parse import urlsplit
from uuid import UUID

import pytest

from service.http.requests import read_body
from service.problems import Problem
from tests.support.server import ok, refused


@pytest.mark.parametrize("path", ["", "/events", "/record", "/stream", "/nothing"])
def test_head_gives_the_status_and_type_of_get_and_leaves_the_connection_usable(server, app, path):
    game = app.new_game()
    with server.http.stream("GET", game.path + path, headers={"Authorization": f"Bearer {app.credential}"}) as got:
        head = app.request("HEAD", game.path + path)
    assert (head.status_code, head.content) == (got.status_code, b"")
    for name in ("content-type", "content-length", "etag"):
        assert head.headers.get(name) == got.headers.get(name)
    assert game.view()["version"] == 1


def test_head_needs_the_same_credential(server, app):
    assert server.http.head(app.new_game().path).status_code == 401
    assert server.http.head("/healthz").status_code == 200


@pytest.mark.parametrize(
    ("path", "allowed"),
    [
        ("/v1/games", "GET, HEAD, OPTIONS, POST"),
        (f"/v1/games/{UUID(int=0)}/tags", "GET, HEAD, OPTIONS, PUT"),
        (f"/v1/games/{UUID(int=0)}/moves", "OPTIONS, POST"),
        ("/v1/stats", "GET, HEAD, OPTIONS"),
    ],
)
def test_options_and_a_wrong_method_list_every_method(server, path, allowed):
    options, wrong = server.http.options(path), server.http.request("TRACE", path)
    assert (options.status_code, options.headers["allow"]) == (204, allowed)
    assert (wrong.status_code, wrong.headers["allow"]) == (405, allowed)


def test_a_poll_gets_304_until_the_view_changes(app):
    game = app.new_game("immunowars")
    etag = game.seats[0].get(game.path).headers["etag"]

    def poll(client, held=etag):
        return client.request("GET", game.path, {"If-None-Match": held})

    same = poll(game.seats[0])
    assert (same.status_code, same.content, same.headers["etag"]) == (304, b"", etag)
    assert poll(game.seats[0], f'"other", W/{etag}').status_code == 304
    assert poll(game.seats[1]).status_code == 200  # another hand
    assert refused(poll(app.server.client("tlt_unknown"))) == (401, "unauthorized")
    game.play(1)
    assert ok(poll(game.seats[0]))["version"] == 2


def test_a_body_shorter_than_its_stated_length_is_refused():
    async def receive():
        return {"type": "http.request", "body": b"{}", "more_body": False}

    with pytest.raises(Problem, match="before the body ended"):
        asyncio.run(read_body({b"content-length": b"3"}, receive, 100))


def test_readers_who_hang_up_leave_every_connection_to_the_database_in_the_pool(start_server):
    server = start_server(pool_size=2, database_timeout_s=3)
    game, address = server.admin.new_game(), urlsplit(server.url)
    request = f"GET {game.path}/stream HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {game.spectator.credential}\r\n\r\n"
    for _ in range(20):
        readers = [socket.create_connection((address.hostname, address.port), timeout=30) for _ in range(8)]
        for reader in readers:
            reader.sendall(request.encode())
            assert reader.recv(15) == b"HTTP/1.1 200 OK"
        ok(game.command(game.referee, "rulings", version=1, reason="This wakes every stream"))
        for reader in readers:
            reader.close()
    assert game.view()["version"] == 21
