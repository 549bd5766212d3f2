"""Past each bound, a request is refused at once, and those that were admitted are still served."""

import select
from collections import Counter

import pytest

from service.games.cache.games import MAX_WAITING_PER_GAME
from tests.support.holding import Sent, commits_held
from tests.support.postgres import fresh_database
from tests.support.server import running_server
from tests.support.watching import eventually

MAX_REQUESTS = MAX_WAITING_PER_GAME + 10


@pytest.fixture(scope="module")
def server(cluster, tmp_path_factory):
    with running_server(fresh_database(cluster), tmp_path_factory.mktemp("data"), max_requests=MAX_REQUESTS) as running:
        yield running


def flood(server, games, each, refusals):
    """With commits held up, send one move that many times to each game. The outcomes, counted."""
    moves = [(game, *game.next_move()) for game in games]
    with commits_held(server.database_url):
        sent = [Sent(server.url, *move, "the same") for move in moves for _ in range(each)]
        eventually(lambda: len(select.select(sent, [], [], 0)[0]) >= refusals, "the refusals")
        assert server.http.get("/healthz").status_code == 200
    outcomes = Counter((status, body.get("code")) for status, body in (each.answer() for each in sent))
    assert [game.view()["version"] for game in games] == [2] * len(games)
    return outcomes


def test_too_many_requests_for_one_game_get_429(server, app):
    outcomes = flood(server, [app.new_game()], MAX_WAITING_PER_GAME + 5, refusals=5)
    assert outcomes == {(201, None): MAX_WAITING_PER_GAME, (429, "game_busy"): 5}


def test_too_many_requests_in_all_get_503(server, app):
    outcomes = flood(server, [app.new_game(), app.new_game()], MAX_REQUESTS // 2 + 10, refusals=20)
    assert outcomes == {(201, None): MAX_REQUESTS, (503, "overloaded"): 20}
