import pytest

from tests.support.server import ok, refused

END = b'{"type": "end_turn"}'


@pytest.fixture(scope="module")
def game(server):
    return server.admin.new_key("app").new_game()


@pytest.mark.parametrize(
    ("body", "status", "code", "named"),
    [
        (b'{"move": ', 400, "malformed_json", ""),
        (b"\xff\xfe\x00", 400, "malformed_json", ""),
        (b'{"move": %s, "client_id": "\xff"}' % END, 400, "malformed_json", "UTF-8"),
        (b"", 400, "invalid_field", "`move`"),
        (b"[]", 400, "invalid_field", "object"),
        (b'{"move": %s, "expected": 1}' % END, 400, "invalid_field", "`expected`"),
        (b'{"move": {"type": "end_turn", "extra": 1}}', 400, "invalid_field", "`move.extra`"),
        (b'{"move": {"type": "fly"}}', 400, "invalid_field", "play, waste, end_turn"),
        (b'{"move": {"type": "undo", "to_version": 1}}', 400, "invalid_field", "`move.type`"),
        (b'{"move": {"type": "waste", "card": 8}}', 400, "invalid_field", "`move.card`"),
        (b'{"move": {"type": "waste", "card": "1X"}}', 422, "unknown_card", "'1X'"),
        (b'{"move": %s, "seat": "0"}' % END, 400, "invalid_field", "`seat`"),
        (b'{"move": %s, "seat": true}' % END, 400, "invalid_field", "`seat`"),
        (b'{"move": %s, "expected_version": 1e400}' % END, 400, "invalid_field", "`expected_version`"),
        (b'{"move": %s, "expected_version": %s}' % (END, b"9" * 30), 400, "invalid_field", "`expected_version`"),
        (b'{"move": {"type": "roll", "value": %s}}' % (b"9" * 400), 400, "invalid_field", "`move.value`"),
        (b'{"move": {"type": "roll", "value": %s}}' % (b"9" * 9000), 400, "invalid_field", "`move"),
        (b'{"move": %s, "client_id": "a\\u0000"}' % END, 400, "invalid_text", "`client_id` holds a NUL"),
        (b'{"move": {"type": "reveal", "cards": ["\\ud800"]}}', 400, "invalid_text", "`move.cards[0]`"),
        (b'{"move": %s, "played_at": "2026-01-01T10:00:00"}' % END, 400, "invalid_field", "`played_at`"),
        (b'{"move": %s, "played_at": "0001-01-01T00:00:00+10:00"}' % END, 400, "invalid_field", "`played_at`"),
        (b'{"move": {"x": %s}}' % (b"[" * 30_000 + b"]" * 30_000), 400, "too_deep", "16"),
        (b'{"move": %s}' % END + b" " * 70_000, 413, "body_too_large", "65536"),
    ],
    ids=lambda value: repr(value)[:50],
)
def test_a_bad_move_is_explained_and_leaves_the_log_alone(game, body, status, code, named):
    response = game.seats[0].post(f"{game.path}/moves", body)
    assert refused(response) == (status, code)
    assert named in response.json()["detail"]
    assert game.view()["version"] == 1


def test_a_body_with_no_stated_length_is_cut_off_at_the_limit(game):
    response = game.seats[0].request("POST", f"{game.path}/moves", content=(b" " * 8192 for _ in range(9)))
    assert refused(response) == (413, "body_too_large")


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"players": ["Ana", "B\0"]}, "`players[1]`"),
        ({"players": ["Ana", {"id": "b", "name": "\udc00"}]}, "`players[1].name`"),
        ({"players": ["Ana", " "]}, "`players[1]`"),
        ({"players": ["Ana", "x" * 101]}, "`players[1]`"),
        ({"tags": ["\0"]}, "`tags[0]`"),
        ({"dealing": "Table"}, "`dealing`"),
    ],
)
def test_a_bad_new_game_names_its_field(app, fields, named):
    response = app.post("/v1/games", {"game": "immunity", "players": ["Ana", "Bo"]} | fields)
    assert refused(response)[0] == 400
    assert named in response.json()["detail"]
    assert ok(app.get("/v1/games"))["games"] == []


def test_any_other_text_stays_as_it_was_typed(app):
    names = ["Robert'); DROP TABLE events;--", '<b>"Zoë"</b> 🂡 %s \\u0000 [[[[[[[[[[[[[[[[[[[[']
    game = app.new_game(players=names)
    assert [player["name"] for player in game.view()["players"]] == names
    assert [each["id"] for each in ok(app.get("/v1/games", player=names[1]))["games"]] == [game.id]
    assert ok(app.get(f"{game.path}/audit"))["ok"]


@pytest.mark.parametrize(
    "query",
    ["at_version=0", "at_version=x", "at_version=" + "9" * 30, "seat=1&seat=2", "version=1", "seat=%00", "a=%ff"],
)
def test_a_bad_query_is_refused(game, query):
    assert refused(game.referee.request("GET", f"{game.path}?{query}"))[0] == 400


def test_a_route_with_no_dry_run_does_not_ignore_the_flag(app):
    assert refused(app.post("/v1/games", {"game": "immunity", "players": ["Ana", "Bo"]}, dry_run=True))[0] == 400


def test_unknown_routes_and_games_are_problems_too(game):
    assert refused(game.owner.get("/v1/nothing")) == (404, "not_found")
    assert refused(game.owner.get("/v1/games/nonsense")) == (404, "game_not_found")
    assert refused(game.owner.get("/v1/games/00000000-0000-4000-8000-000000000000")) == (404, "game_not_found")
    assert refused(game.owner.request("PATCH", game.path)) == (405, "method_not_allowed")
    assert refused(game.owner.get(f"{game.path}/moves")) == (405, "method_not_allowed")
