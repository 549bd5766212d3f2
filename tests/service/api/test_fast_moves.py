"""A move with no query is served ahead of Litestar. With `?dry_run=false` it goes through the route."""

import json
import re
from uuid import uuid4

import pytest

from tests.support.server import ROOT, ok

OF_THE_MOMENT = {"date", "x-request-id"}


def status_both_ways(client, game_id, body, headers):
    answers = []
    for query in ("", "?dry_run=false"):
        got = client.request("POST", f"/v1/games/{game_id}/moves{query}", headers, content=body)
        kept = {name: value for name, value in got.headers.items() if name not in OF_THE_MOMENT}
        answers.append((got.status_code, kept, got.content))
    assert answers[0] == answers[1]
    return answers[0][0]


def test_both_ways_give_the_same_answers(server, app):
    game, other = app.new_game(), app.new_game()
    seat, move = game.next_move()
    mover, legal = game.seats[seat], json.dumps({"move": move}).encode()
    cases = [
        (401, server.client(None), game.id, legal, {}),
        (401, server.client("tlt_unknown"), game.id, legal, {}),
        (403, other.seats[seat], game.id, legal, {}),
        (403, game.spectator, game.id, legal, {}),
        (404, app, str(uuid4()), legal, {}),
        (404, server.admin.new_key("app"), game.id, legal, {}),
        (400, mover, game.id, b"", {}),
        (400, mover, game.id, b'{"move": ', {}),
        (400, mover, game.id, b'{"move": {"type": "jump"}}', {}),
        (400, mover, game.id, b'{"move": {}, "colour": 1}', {}),
        (400, mover, game.id, legal, {"Idempotency-Key": "k" * 256}),
        (400, mover, game.id, legal, {"Host": "not a host"}),
        (401, server.client(None), game.id, legal, {"Host": "odd~but-valid"}),
        (413, mover, game.id, legal + b" " * 2**16, {}),
        (409, mover, game.id, json.dumps({"move": move, "expected_version": 9}).encode(), {}),
        (422, mover, game.id, b'{"move": {"type": "end_turn"}}', {}),
        (201, mover, game.id.upper(), legal, {"Idempotency-Key": "k"}),
        (201, mover, game.id, legal, {"Idempotency-Key": "k", "Prefer": "return=minimal"}),
    ]
    for status, client, game_id, body, headers in cases:
        assert status_both_ways(client, game_id, body, headers) == status
    assert ok(app.get(game.path))["version"] == 2


@pytest.mark.parametrize("allowed", ["https://*.example.org", "*"])
def test_both_ways_give_a_page_the_same_headers(start_server, allowed):
    server = start_server(cors_origins=allowed)
    game = server.admin.new_game()
    seat, move = game.next_move()
    body = json.dumps({"move": move}).encode()
    for origin in ("https://app.example.org", "https://example.com", "null"):
        for cookie in ({}, {"Cookie": "a=b"}):
            headers = {"Origin": origin, "Idempotency-Key": "k"} | cookie
            assert status_both_ways(game.seats[seat], game.id, body, headers) == 201
            assert status_both_ways(server.client(None), game.id, body, headers) == 401


def test_the_service_imports_no_private_name_of_litestar():
    private = re.compile(r"(from|import) litestar.*[. ]_")
    assert [file for file in (ROOT / "service").rglob("*.py") if private.search(file.read_text())] == []
