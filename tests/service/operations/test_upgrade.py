"""A request that offers to switch protocol, as Java's default client and `curl --http2` do, is an ordinary request."""

import json
import re
import socket

import pytest

from tests.support.server import ok, refused

H2C = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AAMAAABkAAQCAAAAAAIAAAAA"}
STALE = b'{"expected_version": 99}'


def head(game, route, length, connection="Upgrade"):
    lines = [f"POST {game.path}/{route} HTTP/1.1", "Host: x", f"Authorization: Bearer {game.referee.credential}"]
    lines += [f"Connection: {connection}", "Upgrade: h2c", f"Content-Length: {length}", "", ""]
    return "\r\n".join(lines).encode()


def connect(server):
    return socket.create_connection((server.http.base_url.host, server.http.base_url.port), timeout=20)


@pytest.mark.parametrize("upgrade", ["h2c", "websocket"])
@pytest.mark.parametrize("chunked", [False, True])
def test_its_body_is_read(app, upgrade, chunked):
    game = app.new_game()
    body = iter([STALE[:5], STALE[5:]]) if chunked else STALE
    response = game.referee.request("POST", f"{game.path}/pause", H2C | {"Upgrade": upgrade}, content=body)
    assert refused(response) == (409, "version_conflict")
    assert ok(game.referee.request("GET", game.path, H2C))["version"] == 1


def test_requests_sent_together_keep_their_own_bodies(server, app):
    game, fresh = app.new_game(), b'{"expected_version": 1}'
    with connect(server) as connection:
        connection.sendall(
            head(game, "pause", len(STALE)) + STALE + head(game, "pause", len(fresh), "Upgrade, close") + fresh
        )
        assert re.findall(rb"HTTP/1.1 (\d+)", connection.makefile("rb").read()) == [b"409", b"201"]


def test_a_body_that_ends_early_is_not_acted_on(server, app):
    game = app.new_game()
    with connect(server) as connection:
        connection.sendall(head(game, "pause", 50) + b"{}")
        connection.shutdown(socket.SHUT_WR)
        assert b" 201 " not in connection.makefile("rb").read()
    assert game.view()["status"] == "playing"


def test_connect_is_refused(server):
    with connect(server) as connection:
        connection.sendall(b"CONNECT /healthz HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n")
        assert json.loads(connection.makefile("rb").read().partition(b"\r\n\r\n")[2])["code"] == "invalid_http"
