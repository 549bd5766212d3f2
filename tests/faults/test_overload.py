"""Past each bound, a request is refused at once, and those that were admitted are still served."""

import select
from collections import Counter

import pytest

from service.games.cache.games import MAX_WAITING_PER_GAME
from tests.support.holding import Sent, commits_held
from tests.support.postgres import fresh_database
from tests.support.server import running_server
from tests.support.watching import eventually

ORIGIN = "https://app.example.org"
MAX_REQUESTS = MAX_WAITING_PER_GAME + 10


@pytest.fixture(scope="module")
def server(cluster, tmp_path_factory):
    with running_server(
        fresh_database(cluster),
        tmp_path_factory.mktemp("data"),
        max_requests=MAX_REQUESTS,
        cors_origins=f"{ORIGIN}:443",
    ) as running:
        yield running


def flood(server, games, each, refusals, meanwhile=lambda: None):
    """With commits held up, send one move that many times to each game. The outcomes, counted."""
    moves = [(game, *game.next_move()) for game in games]
    with commits_held(server.database_url):
        sent = [Sent(server.url, *move, "the same") for move in moves for _ in range(each)]
        eventually(lambda: len(select.select(sent, [], [], 0)[0]) >= refusals, "the refusals")
        assert server.http.get("/healthz").status_code == 200
        meanwhile()
    outcomes = Counter((status, body.get("code")) for status, body in (each.answer() for each in sent))
    assert [game.view()["version"] for game in games] == [2] * len(games)
    return outcomes


def test_too_many_requests_for_one_game_get_429(server, app):
    outcomes = flood(server, [app.new_game()], MAX_WAITING_PER_GAME + 5, refusals=5)
    assert outcomes == {(201, None): MAX_WAITING_PER_GAME, (429, "game_busy"): 5}


def test_too_many_requests_in_all_get_503(server, app):
    def another_sites_page_can_read_it():
        asking = {"Origin": ORIGIN, "Access-Control-Request-Method": "GET"}
        assert server.http.options("/v1/games", headers=asking).status_code == 204
        answer = app.request("GET", "/v1/games", headers={"Origin": ORIGIN})
        assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (503, ORIGIN)
        assert "Retry-After" in answer.headers["access-control-expose-headers"]

    games = [app.new_game(), app.new_game()]
    outcomes = flood(server, games, MAX_REQUESTS // 2 + 10, 20, another_sites_page_can_read_it)
    assert outcomes == {(201, None): MAX_REQUESTS, (503, "overloaded"): 20}
