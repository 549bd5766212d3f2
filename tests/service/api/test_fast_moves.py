"""A move with no query is served ahead of Litestar. With `?dry_run=false` it goes through the route."""

import json
from uuid import uuid4

from tests.support.server import ok

OF_THE_MOMENT = {"date", "x-request-id"}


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
        (413, mover, game.id, legal + b" " * 2**16, {}),
        (409, mover, game.id, json.dumps({"move": move, "expected_version": 9}).encode(), {}),
        (422, mover, game.id, b'{"move": {"type": "end_turn"}}', {}),
        (201, mover, game.id.upper(), legal, {"Idempotency-Key": "k"}),
        (201, mover, game.id, legal, {"Idempotency-Key": "k", "Prefer": "return=minimal"}),
    ]
    for status, client, game_id, body, headers in cases:
        answers = []
        for query in ("", "?dry_run=false"):
            got = client.request("POST", f"/v1/games/{game_id}/moves{query}", headers, content=body)
            kept = {name: value for name, value in got.headers.items() if name not in OF_THE_MOMENT}
            answers.append((got.status_code, kept, got.content))
        assert answers[0] == answers[1]
        assert answers[0][0] == status, answers[0]
    assert ok(app.get(game.path))["version"] == 2
